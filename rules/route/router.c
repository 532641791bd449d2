#include "rules/route/router.h"

#include "rules/base/bitset.h"

struct router {
    const struct ruleset *rules;
    bool finds_shadowed, expects_lines;
    uint64_t *enabled;     /* the rules that take records */
    GPtrArray *lookers;    /* and those that only look */
    struct bytes **groups; /* by rule, then by slot */
    struct hit *hits, *shadowed;
    struct matcher *matcher, *field_matcher;
    struct fields *fields;
    struct condition_tester *tester;
    GPtrArray *warnings;
    size_t filter_count;
    bool checks_layout; /* a rule set's own layout may give up */
    bool has_preamble;  /* either of those two */
};

struct router *router_new(const struct ruleset *rules, bool finds_shadowed)
{
    struct record_context context = { .layouts = &rules->layouts, .zone = rules->time.zone };
    struct router *router = g_new(struct router, 1);
    *router = (struct router){ .rules = rules,
                               .finds_shadowed = finds_shadowed,
                               .enabled = g_new0(uint64_t, bitset_words(rules->rule_count)),
                               .groups = g_new0(struct bytes *, rules->rule_count + 1),
                               .hits = g_new(struct hit, rules->rule_count + 1),
                               .shadowed = g_new(struct hit, rules->rule_count + 1),
                               .lookers = g_ptr_array_new(),
                               .matcher = matcher_new(),
                               .field_matcher = matcher_new(),
                               .fields = fields_new(&context),
                               .tester = condition_tester_new(),
                               .warnings = g_ptr_array_new(),
                               .filter_count = rules->filter_count,
                               .checks_layout = rules->names_fields && rules->layouts.count };
    router->has_preamble = router->filter_count || router->checks_layout;
    for (size_t i = 0; i < rules->rule_count; i++) {
        router->groups[i] = g_new0(struct bytes, MAX(rules->rules[i].group_count, 1));
        if (rules->rules[i].enabled && rules->rules[i].only_looks)
            g_ptr_array_add(router->lookers, &rules->rules[i]);
        else if (rules->rules[i].enabled)
            bitset_add(router->enabled, i);
    }
    return router;
}

void router_free(struct router *router)
{
    if (!router)
        return;
    for (struct bytes **groups = router->groups; *groups; groups++)
        g_free(*groups);
    g_free(router->groups);
    g_free(router->enabled);
    g_free(router->hits);
    g_free(router->shadowed);
    g_ptr_array_unref(router->lookers);
    matcher_free(router->matcher);
    matcher_free(router->field_matcher);
    fields_free(router->fields);
    condition_tester_free(router->tester);
    g_ptr_array_unref(router->warnings);
    g_free(router);
}

static void aim(struct router *router, struct bytes text)
{
    if (router->expects_lines)
        matcher_aim_at_line(router->matcher, text);
    else
        matcher_aim(router->matcher, text);
    fields_load(router->fields, text);
}

static inline enum match_result test(struct router *router, const struct pattern_test *test,
                                     struct bytes *groups)
{
    struct matcher *matcher = router->matcher;
    if (test->kind == TEST_JSON) {
        struct bytes value = field_text(test->field, router->fields);
        if (!value.data)
            return MATCH_NO;
        matcher = router->field_matcher;
        matcher_aim(matcher, value);
    }
    enum match_result result = matcher_find(matcher, test->pattern);
    if (result == MATCH_GAVE_UP)
        return result;
    if (test->kind == TEST_UNLESS)
        return result == MATCH_YES ? MATCH_NO : MATCH_YES;
    if (result == MATCH_YES)
        matcher_groups(matcher, test->pattern, groups + test->first_slot);
    return result;
}

/* The tests from `test` to `end` are all conditions. */
static enum match_result try_conditions(struct router *router, const struct pattern_test *test,
                                        const struct pattern_test *end,
                                        const struct pattern_test **obstacle)
{
    struct truth all = { MATCH_YES, NULL };
    for (; test < end && !truth_is_final(all); test++) {
        enum match_result before = all.result;
        all = truth_and(all, condition_test(test->condition, router->fields, router->tester));
        *obstacle = all.result == before ? *obstacle : test;
    }
    if (G_UNLIKELY(all.unlike) && !g_ptr_array_find(router->warnings, all.unlike, NULL))
        g_ptr_array_add(router->warnings, (char *)all.unlike);
    return all.result;
}

/* One failed test rejects the record, even if another one gave up. */
static inline enum match_result try_rule(struct router *router, const struct rule *rule,
                                         struct bytes text, const struct pattern_test **obstacle)
{
    struct bytes *groups = router->groups[rule->index];
    groups[0] = text;
    enum match_result whole = MATCH_YES;
    for (size_t i = 0; i < rule->test_count && whole != MATCH_NO; i++) {
        if (rule->tests[i].kind == TEST_WHERE) {
            /* A condition may read the groups, which a pattern that gave up has not set. */
            if (whole == MATCH_GAVE_UP)
                break;
            fields_set_groups(router->fields, groups);
            return try_conditions(router, rule->tests + i, rule->tests + rule->test_count,
                                  obstacle);
        }
        enum match_result result = test(router, &rule->tests[i], groups);
        if (result != MATCH_YES) {
            whole = result;
            *obstacle = &rule->tests[i];
        }
    }
    return whole;
}

/* Returns whether later rules may still take the record. */
static inline bool take(struct verdict *verdict, const struct rule *rule)
{
    verdict->taker_count = ++verdict->hit_count;
    if (!rule->drops)
        verdict->outcome = OUTCOME_MATCHED;
    else if (verdict->outcome == OUTCOME_UNMATCHED)
        verdict->outcome = OUTCOME_DROPPED;
    return rule->continues;
}

/* Gives the verdict on a record that does not reach the rules. */
static bool reaches_rules(struct router *router, const uint64_t *candidates,
                          struct verdict *verdict)
{
    const struct ruleset *rules = router->rules;
    const struct pattern_test *obstacle = NULL;
    enum match_result result = MATCH_YES;
    if (router->filter_count && candidates && !bitset_has(candidates, rules->rule_count)) {
        result = MATCH_NO;
    } else if (router->checks_layout && fields_layout_gives_up(router->fields)) {
        result = MATCH_GAVE_UP;
        verdict->culprit = "a layout";
    } else if (router->filter_count) {
        result = try_conditions(router, rules->filters, rules->filters + router->filter_count,
                                &obstacle);
        verdict->culprit = result == MATCH_GAVE_UP ? "the `~` of a filter" : NULL;
    }
    if (result != MATCH_YES)
        verdict->outcome = result == MATCH_NO ? OUTCOME_FILTERED : OUTCOME_UNDECIDED;
    return result == MATCH_YES;
}

static inline void try_takers(struct router *router, struct bytes text, const uint64_t *candidates,
                              struct verdict *verdict)
{
    bool open = true;
    size_t words = bitset_words(router->rules->rule_count);
    for (size_t word = 0; word < words; word++) {
        uint64_t left = router->enabled[word] & (candidates ? candidates[word] : UINT64_MAX);
        for (; left; left &= left - 1) {
            const struct rule *rule = &router->rules->rules[word * 64 + __builtin_ctzll(left)];
            const struct pattern_test *obstacle = NULL;
            enum match_result result = try_rule(router, rule, text, &obstacle);
            if (result == MATCH_GAVE_UP && open) {
                verdict->outcome = OUTCOME_UNDECIDED;
                verdict->gave_up = rule;
                return;
            }
            if (result != MATCH_YES)
                continue;
            struct hit hit = { rule, router->groups[rule->index] };
            if (!open) {
                verdict->shadowed = router->shadowed;
                router->shadowed[verdict->shadowed_count++] = hit;
                continue;
            }
            router->hits[verdict->hit_count] = hit;
            if (!(open = take(verdict, rule)) && !router->finds_shadowed)
                return;
        }
    }
}

static void try_lookers(struct router *router, struct bytes text, const uint64_t *candidates,
                        struct verdict *verdict)
{
    for (guint i = 0; i < router->lookers->len; i++) {
        const struct rule *rule = router->lookers->pdata[i];
        const struct pattern_test *obstacle = NULL;
        if (candidates && !bitset_has(candidates, rule->index))
            continue;
        enum match_result result = try_rule(router, rule, text, &obstacle);
        if (result == MATCH_YES) {
            router->hits[verdict->hit_count++] = (struct hit){ rule, router->groups[rule->index] };
        } else if (result == MATCH_GAVE_UP && verdict->outcome != OUTCOME_UNDECIDED) {
            verdict->outcome = OUTCOME_UNDECIDED;
            verdict->gave_up = rule;
        }
    }
}

void router_route(struct router *router, struct bytes text, const uint64_t *candidates,
                  struct verdict *verdict)
{
    aim(router, text);
    *verdict = (struct verdict){ .outcome = OUTCOME_UNMATCHED, .hits = router->hits };
    if (G_UNLIKELY(router->has_preamble) && !reaches_rules(router, candidates, verdict))
        return;
    try_takers(router, text, candidates, verdict);
    if (router->lookers->len)
        try_lookers(router, text, candidates, verdict);
}

enum match_result router_try(struct router *router, const struct rule *rule, struct bytes text,
                             const struct pattern_test **obstacle)
{
    aim(router, text);
    return try_rule(router, rule, text, obstacle);
}

struct fields *router_fields(struct router *router)
{
    return router->fields;
}

void router_ignore_filters(struct router *router)
{
    router->filter_count = 0;
}

GPtrArray *router_warnings(struct router *router)
{
    return router->warnings;
}

void router_expect_lines(struct router *router, bool single_lines)
{
    router->expects_lines = single_lines;
}
