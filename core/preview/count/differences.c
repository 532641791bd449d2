/* Runs --explain with a view as the selection. */
#include "core/explain/explain.h"
#include "core/preview/count/ranker.h"
#include "core/preview/log/blocks.h"
#include "core/preview/record_filter.h"
#include "core/preview/task/arena.h"

struct comparison {
    struct task_run *task_run;
    const struct ranking_order *order;
    const struct job *job;
};

static struct block_source *open_log(void *context, struct report *report G_GNUC_UNUSED)
{
    const struct comparison *comparison = context;
    return log_blocks(comparison->order->subject.log, comparison->job, comparison->task_run);
}

static void *filter_new(void *context)
{
    const struct comparison *comparison = context;
    struct record_filter *record_filter = g_new(struct record_filter, 1);
    record_filter_init(record_filter, comparison->order->request.filter, (struct search){ 0 });
    return record_filter;
}

static void filter_free(void *record_filter)
{
    record_filter_destroy(record_filter);
    g_free(record_filter);
}

static enum match_result selects(void *record_filter, struct scanner *scanner,
                                 const struct routed *routed)
{
    return record_filter_passes(record_filter, scanner, routed) ? MATCH_YES : MATCH_NO;
}

static void add_names(GPtrArray *names, const struct condition *condition)
{
    const GPtrArray *terms = condition ? condition_terms(condition) : NULL;
    for (guint i = 0; terms && i < terms->len; i++)
        g_ptr_array_add(names, (char *)field_name(((const struct term *)terms->pdata[i])->field));
    if (!terms)
        g_ptr_array_add(names, "@record");
}

/* The fields that the filter tests, which it would be no news to find. The caller unrefs them. */
static GPtrArray *tested_names(struct filter filter, const struct ruleset *rules)
{
    GPtrArray *names = g_ptr_array_new();
    for (const struct filter_stack *top = filter.stack; top; top = top->below)
        add_names(names, top->condition);
    if (filter.kind == FILTER_ID)
        add_names(names, NULL);
    bool is_of_rule = filter.kind == FILTER_RULE || filter.kind == FILTER_FILE;
    for (size_t i = 0;
         is_of_rule && filter.rule < rules->rule_count && i < rules->rules[filter.rule].test_count;
         i++)
        add_names(names, rules->rules[filter.rule].tests[i].condition);
    return names;
}

static struct ranking *ranking_of(const struct explanation *explanation)
{
    struct ranking *ranking = ranking_new(explanation->findings->len);
    for (guint i = 0; i < explanation->findings->len; i++) {
        const struct finding *finding = &g_array_index(explanation->findings, struct finding, i);
        char *where = arena_string(ranking->memory, finding->where);
        const char *time = finding->first_at;
        ranking->rows[ranking->count++] =
            (struct ranked){ bytes_of(where), where, finding->records.inside,
                             finding->records.outside,
                             time ? arena_string(ranking->memory, time) : NULL };
    }
    ranking->inside = explanation->records.inside;
    ranking->outside = explanation->records.outside;
    ranking->complete = true;
    return ranking;
}

void differences_work(struct task_run *task_run, void *request)
{
    const struct ranking_order *order = request;
    struct filter filter = order->request.filter;
    struct job job = order->subject.routing->job;
    g_autoptr(GPtrArray) inputs = log_inputs(order->subject.log);
    job.inputs = inputs; /* only their size is read */
    job.progress = task_run_progress(task_run);
    g_autoptr(GPtrArray) names = tested_names(filter, job.rules);
    struct selector selector = { filter_new, filter_free, selects, names };
    struct comparison comparison = { task_run, order, &job };
    GError *error = NULL;
    struct explanation *explanation = explain(
        &(struct explain_request){ &job, DEFAULT_FINDINGS, open_log,
                                   filter.stack || filter.kind != FILTER_ALL ? &selector : NULL,
                                   .context = &comparison },
        &error);
    task_run_post_error(task_run, &error);
    task_run_publish(task_run, explanation ? ranking_of(explanation) : ranking_new(0));
    explanation_free(explanation);
}
