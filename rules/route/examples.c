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
    struct time_reader *time_reader;
    struct layout_matcher *layouts;
    struct bytes text; /* being tried */
};

static struct timestamp time_of_example(void *owner)
{
    struct example_runner *runner = owner;
    struct year_clues clues = { .file_changed =
                                    fields_context(router_fields(runner->router))->now.seconds };
    struct stamp stamp;
    return layout_find_stamp(runner->layouts, runner->time_reader, runner->text, &stamp)
               ? time_reader_settle(runner->time_reader, stamp, &clues)
               : (struct timestamp){ 0 };
}

static void runner_init(struct example_runner *runner, const struct ruleset *rules, bool prefilters)
{
    *runner = (struct example_runner){
        .masker = masker_new(rules),
        .router = router_new(rules, false),
        .prefilter = prefilters ? prefilter_for_rules(rules, bytes_of("")) : NULL,
        .prefilter_scan = prefilter_scan_new(),
        .time_reader = time_reader_new(&rules->time),
        .layouts = layout_matcher_new(&rules->layouts),
    };
    router_ignore_filters(runner->router);
    struct record_context *context = fields_context(router_fields(runner->router));
    context->now = timestamp_now(rules->time.zone);
    context->time = time_of_example;
    context->owner = runner;
}

static void runner_destroy(struct example_runner *runner)
{
    prefilter_scan_free(runner->prefilter_scan);
    prefilter_free(runner->prefilter);
    router_free(runner->router);
    masker_free(runner->masker);
    time_reader_free(runner->time_reader);
    layout_matcher_free(runner->layouts);
}

static void route(struct example_runner *runner, struct bytes text, struct verdict *verdict)
{
    const uint32_t starts[] = { 0, text.len };
    runner->text = text;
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
    static const char *const failures[][2] = {
        [TEST_CONTAINS] = { "text", "is not found" }, [TEST_MATCH] = { "pattern", "is not found" },
        [TEST_UNLESS] = { "pattern", "excludes it" }, [TEST_JSON] = { "pattern", "is not found" },
        [TEST_WHERE] = { "condition", "is false" },
    };
    g_string_append_printf(why, "the %s in line %u %s; ", failures[obstacle->kind][0],
                           obstacle->place.line, failures[obstacle->kind][1]);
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
    struct verdict verdict = { .outcome = OUTCOME_UNDECIDED, .culprit = "a mask" };
    struct bytes text = masked.data ? visible_text(masked, scratch) : masked;
    if (masked.data)
        route(runner, text, &verdict);

    if (verdict.outcome == OUTCOME_UNDECIDED) {
        if (verdict.gave_up)
            append_rule(why, verdict.gave_up);
        g_string_append_printf(why, "%s gives up on this line; simplify its pattern",
                               verdict.gave_up ? "" : verdict.culprit);
    } else if (example->taken && !took(&verdict, rule)) {
        explain_miss(why, runner->router, rule,
                     verdict.taker_count ? verdict.hits[verdict.taker_count - 1].rule : NULL, text);
    } else if (!example->taken && took(&verdict, rule)) {
        g_string_append_printf(
            why, "rule \"%s\" takes its counter-example; narrow its pattern, or add `unless`",
            rule->name);
    }
}

static void try_layout_example(GString *why, struct example_runner *runner,
                               const struct ruleset *rules, size_t index,
                               const struct example *example)
{
    struct layout_list alone = { rules->layouts.items + index, 1, rules->layouts.time_format };
    struct layout_matcher *matcher = layout_matcher_new(&alone);
    const char *name = rules->layout_notes[index].name;
    runner->text = bytes_in(example->text);
    const char *taker = layout_find(runner->layouts, runner->text)->layout;
    if (g_strcmp0(layout_find(matcher, runner->text)->layout, name) != 0)
        g_string_printf(why, "layout \"%s\" does not match its example from the start", name);
    else if (g_strcmp0(taker, name) != 0)
        g_string_printf(why, "an earlier layout takes the example of \"%s\"; reorder the two",
                        name);
    else if (layout_has_time(alone.items[0]) && !time_of_example(runner).known)
        g_string_printf(why,
                        "layout \"%s\" finds no time in its example; give a `time-format` that "
                        "fits the group `time`",
                        name);
    layout_matcher_free(matcher);
}

/* Unless why is empty. */
static void add_failure(GArray *failures, const struct rule *rule, const struct example *example,
                        const GString *why)
{
    if (!why->len)
        return;
    g_autofree char *place = place_text(example->place);
    struct example_failure failure = { rule, example, g_strdup_printf("%s: %s", place, why->str) };
    g_array_append_val(failures, failure);
}

struct example_results examples_run(const struct ruleset *rules)
{
    struct example_runner runner;
    runner_init(&runner, rules, rules->rule_count > MAX_RULES_WITHOUT_PREFILTER);
    GArray *failures = g_array_new(FALSE, FALSE, sizeof(struct example_failure));
    g_autoptr(GString) why = g_string_new(NULL);
    struct example_results results = { 0 };
    for (size_t i = 0; i < rules->layouts.count; i++) {
        for (guint k = 0; k < rules->layout_notes[i].examples->len; k++, results.run++) {
            const struct example *example =
                &g_array_index(rules->layout_notes[i].examples, struct example, k);
            buffer_clear(why);
            try_layout_example(why, &runner, rules, i, example);
            add_failure(failures, NULL, example, why);
        }
    }
    for (const struct rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        for (size_t i = 0; rule->enabled && i < rule->example_count; i++, results.run++) {
            const struct example *example = &rule->examples[i];
            buffer_clear(why);
            try_example(why, &runner, rule, example);
            add_failure(failures, rule, example, why);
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
    struct example_runner runner;
    runner_init(&runner, rules, false);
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
