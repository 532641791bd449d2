#include "rules/examples.h"

#include "rules/mask.h"
#include "rules/router.h"
#include "rules/visible.h"

static bool took(const struct verdict *verdict, const struct rule *rule)
{
    for (size_t i = 0; i < verdict->hit_count; i++)
        if (verdict->hits[i].rule == rule)
            return true;
    return false;
}

static void append_rule(GString *out, const struct rule *rule)
{
    g_autofree char *place = place_text(rule->place);
    g_string_append_printf(out, "rule \"%s\" (%s)", rule->name, place);
}

static void explain_miss(GString *why, struct router *router, const struct rule *rule,
                         const struct rule *taker, struct bytes text)
{
    const struct condition *obstacle = NULL;
    g_string_append_printf(why, "rule \"%s\" does not take its example: ", rule->name);
    if (router_try(router, rule, text, &obstacle) == MATCH_YES && taker) {
        append_rule(why, taker);
        g_string_append(why, " takes it first; reorder the two, or give that one continue = yes");
        return;
    }
    g_string_append_printf(
        why, "the %s in line %u %s; ", obstacle->kind == CONDITION_CONTAINS ? "text" : "pattern",
        obstacle->place.line, obstacle->kind == CONDITION_UNLESS ? "excludes it" : "is not found");
    if (taker)
        append_rule(why, taker);
    g_string_append(why, taker ? " takes it" : "no rule takes it");
}

/* Appends to why unless the example holds. masked is absent if a mask gave up. */
static void try_example(GString *why, struct router *router, const struct rule *rule,
                        const struct example *example, struct bytes masked)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    struct verdict verdict = { .outcome = OUTCOME_UNDECIDED };
    struct bytes text = masked.data ? visible_text(masked, scratch) : masked;
    if (masked.data)
        router_route(router, text, NULL, &verdict);

    if (verdict.outcome == OUTCOME_UNDECIDED) {
        if (verdict.gave_up)
            append_rule(why, verdict.gave_up);
        g_string_append_printf(why, "%s gives up on this line; simplify its pattern",
                               verdict.gave_up ? "" : "a mask");
    } else if (example->taken && !took(&verdict, rule)) {
        explain_miss(why, router, rule,
                     verdict.hit_count ? verdict.hits[verdict.hit_count - 1].rule : NULL, text);
    } else if (!example->taken && took(&verdict, rule)) {
        g_string_append_printf(
            why, "rule \"%s\" takes its counter-example; narrow its pattern, or add `unless`",
            rule->name);
    }
}

struct example_results examples_run(const struct ruleset *rules)
{
    struct masker *masker = masker_new(rules);
    struct router *router = router_new(rules, false);
    GArray *failures = g_array_new(FALSE, FALSE, sizeof(struct example_failure));
    g_autoptr(GString) why = g_string_new(NULL);
    struct example_results results = { 0 };
    for (const struct rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        for (size_t i = 0; rule->enabled && i < rule->example_count; i++, results.run++) {
            const struct example *example = &rule->examples[i];
            buffer_clear(why);
            try_example(why, router, rule, example,
                        masker_apply(masker, bytes_in(example->text), NULL));
            if (!why->len)
                continue;
            g_autofree char *place = place_text(example->place);
            struct example_failure failure = { rule, example,
                                               g_strdup_printf("%s: %s", place, why->str) };
            g_array_append_val(failures, failure);
        }
    }
    results.failure_count = failures->len;
    results.failures = (struct example_failure *)g_array_free(failures, FALSE);
    router_free(router);
    masker_free(masker);
    return results;
}

bool example_holds(const struct ruleset *rules, const struct rule *rule,
                   const struct example *example)
{
    struct masker *masker = masker_new(rules);
    struct router *router = router_new(rules, false);
    g_autoptr(GString) why = g_string_new(NULL);
    try_example(why, router, rule, example, masker_apply(masker, bytes_in(example->text), NULL));
    router_free(router);
    masker_free(masker);
    return why->len == 0;
}

void example_results_clear(struct example_results *results)
{
    for (size_t i = 0; i < results->failure_count; i++)
        g_free(results->failures[i].message);
    g_free(results->failures);
    *results = (struct example_results){ 0 };
}
