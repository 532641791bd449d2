#include "rules/route/examples.h"

#include "rules/route/mask.h"
#include "rules/route/prefilter/prefilter_scan.h"
#include "rules/route/router.h"
#include "rules/text/visible.h"

/* With more rules than this, trying each example on every rule above it would take too long. */
enum { MAX_RULES_WITHOUT_PREFILTER = 200 };

struct example_runner {
    struct masker *masker;
    struct router *router;
    struct prefilter *prefilter; /* may be NULL */
    struct prefilter_scan *prefilter_scan;
};

static struct example_runner runner_new(const struct ruleset *rules, bool prefilters)
{
    return (struct example_runner){ masker_new(rules), router_new(rules, false),
                                    prefilters ? prefilter_for_rules(rules, bytes_of("")) : NULL,
                                    prefilter_scan_new() };
}

static void runner_destroy(struct example_runner *runner)
{
    prefilter_scan_free(runner->prefilter_scan);
    prefilter_free(runner->prefilter);
    router_free(runner->router);
    masker_free(runner->masker);
}

static void route(struct example_runner *runner, struct bytes text, struct verdict *verdict)
{
    const uint32_t starts[] = { 0, text.len };
    prefilter_scan_run(runner->prefilter_scan, runner->prefilter, text, starts, 1);
    router_route(runner->router, text, prefilter_scan_candidates(runner->prefilter_scan, 0),
                 verdict);
}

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
    const struct pattern_test *obstacle = NULL;
    g_string_append_printf(why, "rule \"%s\" does not take its example: ", rule->name);
    if (router_try(router, rule, text, &obstacle) == MATCH_YES && taker) {
        append_rule(why, taker);
        g_string_append(why, " takes it first; reorder the two, or give that one continue = yes");
        return;
    }
    g_string_append_printf(
        why, "the %s in line %u %s; ", obstacle->kind == TEST_CONTAINS ? "text" : "pattern",
        obstacle->place.line, obstacle->kind == TEST_UNLESS ? "excludes it" : "is not found");
    if (taker)
        append_rule(why, taker);
    g_string_append(why, taker ? " takes it" : "no rule takes it");
}

/* Appends to why unless the example holds. */
static void try_example(GString *why, struct example_runner *runner, const struct rule *rule,
                        const struct example *example)
{
    struct bytes masked = masker_apply(runner->masker, bytes_in(example->text), NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    struct verdict verdict = { .outcome = OUTCOME_UNDECIDED };
    struct bytes text = masked.data ? visible_text(masked, scratch) : masked;
    if (masked.data)
        route(runner, text, &verdict);

    if (verdict.outcome == OUTCOME_UNDECIDED) {
        if (verdict.gave_up)
            append_rule(why, verdict.gave_up);
        g_string_append_printf(why, "%s gives up on this line; simplify its pattern",
                               verdict.gave_up ? "" : "a mask");
    } else if (example->taken && !took(&verdict, rule)) {
        explain_miss(why, runner->router, rule,
                     verdict.hit_count ? verdict.hits[verdict.hit_count - 1].rule : NULL, text);
    } else if (!example->taken && took(&verdict, rule)) {
        g_string_append_printf(
            why, "rule \"%s\" takes its counter-example; narrow its pattern, or add `unless`",
            rule->name);
    }
}

struct example_results examples_run(const struct ruleset *rules)
{
    struct example_runner runner =
        runner_new(rules, rules->rule_count > MAX_RULES_WITHOUT_PREFILTER);
    GArray *failures = g_array_new(FALSE, FALSE, sizeof(struct example_failure));
    g_autoptr(GString) why = g_string_new(NULL);
    struct example_results results = { 0 };
    for (const struct rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        for (size_t i = 0; rule->enabled && i < rule->example_count; i++, results.run++) {
            const struct example *example = &rule->examples[i];
            buffer_clear(why);
            try_example(why, &runner, rule, example);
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
    runner_destroy(&runner);
    return results;
}

bool example_holds(const struct ruleset *rules, const struct rule *rule,
                   const struct example *example)
{
    struct example_runner runner = runner_new(rules, false);
    g_autoptr(GString) why = g_string_new(NULL);
    try_example(why, &runner, rule, example);
    runner_destroy(&runner);
    return why->len == 0;
}

void example_results_clear(struct example_results *results)
{
    for (size_t i = 0; i < results->failure_count; i++)
        g_free(results->failures[i].message);
    g_free(results->failures);
    *results = (struct example_results){ 0 };
}
