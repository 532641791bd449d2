#include "core/scan/plan.h"

#include "core/scan/related.h"

struct plan {
    const struct job *job;
    bool finds_shadowed;
    struct related *related;
    atomic_bool *fields_seen;

    pthread_mutex_t lock;
    atomic_bool compiled;
    uint64_t bytes_seen;
    struct prefilter *for_rules, *for_masks;
};

struct plan *plan_new(const struct job *job, bool finds_shadowed)
{
    struct plan *plan = g_new0(struct plan, 1);
    plan->job = job;
    plan->finds_shadowed = finds_shadowed;
    plan->compiled = job->no_prefilter;
    const GPtrArray *wanted = job->rules->wanted_fields;
    plan->fields_seen = g_new0(atomic_bool, wanted ? wanted->len : 0);
    pthread_mutex_init(&plan->lock, NULL);
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    related_free(plan->related);
    prefilter_free(plan->for_rules);
    prefilter_free(plan->for_masks);
    pthread_mutex_destroy(&plan->lock);
    g_free(plan->fields_seen);
    g_free(plan);
}

const struct job *plan_job(const struct plan *plan)
{
    return plan->job;
}

bool plan_gather_related(struct plan *plan, struct block_source *source, GError **error)
{
    struct related *gathered = related_gather(plan, source, error);
    related_free(plan->related);
    plan->related = gathered;
    return gathered != NULL;
}

/* Compiling takes about as long as PCRE2 needs to try one pattern on four blocks, and then every
 * pattern on half a block. */
static bool compiling_pays(const struct plan *plan)
{
    const struct ruleset *rules = plan->job->rules;
    size_t patterns = rules->rule_count + rules->mask_count + rules->filter_count;
    return plan->bytes_seen * patterns > plan->job->limits.block_size * (4 + patterns / 2);
}

struct prefilters plan_prefilters(struct plan *plan, struct bytes text)
{
    if (!plan->compiled) {
        pthread_mutex_lock(&plan->lock);
        plan->bytes_seen += text.len;
        if (!plan->compiled && compiling_pays(plan)) {
            plan->for_rules = prefilter_for_rules(plan->job->rules, text);
            plan->for_masks = prefilter_for_masks(plan->job->rules, text);
            plan->compiled = true;
        }
        pthread_mutex_unlock(&plan->lock);
    }
    return plan->compiled ? (struct prefilters){ plan->for_rules, plan->for_masks }
                          : (struct prefilters){ 0 };
}

bool plan_finds_shadowed(const struct plan *plan)
{
    return plan->finds_shadowed;
}

atomic_bool *plan_fields_seen(struct plan *plan)
{
    return plan->fields_seen;
}

const struct related *plan_related(const struct plan *plan)
{
    return plan->related;
}
