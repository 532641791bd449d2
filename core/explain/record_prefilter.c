#include "core/explain/record_prefilter.h"

#include "rules/base/bitset.h"
#include "rules/route/prefilter/prefilter_scan.h"

enum { SAMPLE_SIZE = 128 << 10 }; /* more than a screenful, which would not repay compiling */

struct record_prefilter {
    GArray *members; /* struct rule, with only its tests */
    GString *sample; /* NULL once it is full */
    struct prefilter *prefilter;
    struct prefilter_scan *scan;
    const uint64_t *candidates; /* NULL: all */
};

static void clear_member(void *member)
{
    g_free(((struct rule *)member)->tests);
}

struct record_prefilter *record_prefilter_new(void)
{
    struct record_prefilter *prefilter = g_new(struct record_prefilter, 1);
    *prefilter = (struct record_prefilter){ g_array_new(false, true, sizeof(struct rule)),
                                            g_string_new(NULL), .scan = prefilter_scan_new() };
    g_array_set_clear_func(prefilter->members, clear_member);
    return prefilter;
}

void record_prefilter_free(struct record_prefilter *prefilter)
{
    g_array_unref(prefilter->members);
    if (prefilter->sample)
        g_string_free(prefilter->sample, TRUE);
    prefilter_scan_free(prefilter->scan);
    prefilter_free(prefilter->prefilter);
    g_free(prefilter);
}

void record_prefilter_add(struct record_prefilter *prefilter, size_t member,
                          struct pattern_test test)
{
    g_array_set_size(prefilter->members, member + 1);
    struct rule *rule = &g_array_index(prefilter->members, struct rule, member);
    rule->index = member;
    rule->enabled = true;
    rule->tests = g_renew(struct pattern_test, rule->tests, rule->test_count + 1);
    rule->tests[rule->test_count++] = test;
}

static void add_to_sample(struct record_prefilter *prefilter, struct bytes record)
{
    bytes_append(prefilter->sample, bytes_slice(record, 0, MIN(record.len, SAMPLE_SIZE)));
    if (prefilter->sample->len < SAMPLE_SIZE)
        return;
    struct ruleset rules = { .rules = (struct rule *)prefilter->members->data,
                             .rule_count = prefilter->members->len };
    prefilter->prefilter = prefilter_for_rules(&rules, bytes_in(prefilter->sample));
    g_string_free(g_steal_pointer(&prefilter->sample), TRUE);
}

void record_prefilter_load(struct record_prefilter *prefilter, struct bytes record)
{
    prefilter->candidates = NULL;
    if (!record.len || !prefilter->members->len)
        return;
    if (prefilter->sample)
        add_to_sample(prefilter, record);
    const uint32_t starts[] = { 0, (uint32_t)record.len };
    prefilter_scan_run(prefilter->scan, prefilter->prefilter, record, starts, 1);
    prefilter->candidates = prefilter_scan_candidates(prefilter->scan, 0);
}

bool record_prefilter_allows(const struct record_prefilter *prefilter, size_t member)
{
    return !prefilter->candidates || bitset_has(prefilter->candidates, member);
}
