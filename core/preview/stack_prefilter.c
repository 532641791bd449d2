#include "core/preview/stack_prefilter.h"

#include "rules/route/prefilter/prefilter_scan.h"

enum { SAMPLE_SIZE = 128 << 10 }; /* more than a screenful, which would not repay compiling */

struct stack_prefilter {
    GArray *tests;   /* struct pattern_test */
    GString *sample; /* NULL once it is full */
    struct prefilter *prefilter;
    struct prefilter_scan *scan;
};

struct stack_prefilter *stack_prefilter_new(const struct filter_stack *stack)
{
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(struct pattern_test));
    for (; stack; stack = stack->below) {
        struct pattern_test test = { stack->condition ? TEST_WHERE : TEST_MATCH, stack->pattern,
                                     .condition = stack->condition };
        if (!stack->hides)
            g_array_append_val(tests, test);
    }
    if (!tests->len)
        return NULL;
    struct stack_prefilter *prefilter = g_new(struct stack_prefilter, 1);
    *prefilter = (struct stack_prefilter){ g_steal_pointer(&tests), g_string_new(NULL),
                                           .scan = prefilter_scan_new() };
    return prefilter;
}

void stack_prefilter_free(struct stack_prefilter *prefilter)
{
    if (!prefilter)
        return;
    g_array_unref(prefilter->tests);
    if (prefilter->sample)
        g_string_free(prefilter->sample, TRUE);
    prefilter_scan_free(prefilter->scan);
    prefilter_free(prefilter->prefilter);
    g_free(prefilter);
}

static void add_to_sample(struct stack_prefilter *prefilter, struct bytes record)
{
    bytes_append(prefilter->sample, bytes_slice(record, 0, MIN(record.len, SAMPLE_SIZE)));
    if (prefilter->sample->len < SAMPLE_SIZE)
        return;
    struct ruleset rules = { .filters = (struct pattern_test *)prefilter->tests->data,
                             .filter_count = prefilter->tests->len };
    prefilter->prefilter = prefilter_for_rules(&rules, bytes_in(prefilter->sample));
    g_string_free(g_steal_pointer(&prefilter->sample), TRUE);
}

bool stack_prefilter_passes(struct stack_prefilter *prefilter, struct bytes record)
{
    if (!record.len)
        return true;
    if (prefilter->sample)
        add_to_sample(prefilter, record);
    const uint32_t starts[] = { 0, (uint32_t)record.len };
    prefilter_scan_run(prefilter->scan, prefilter->prefilter, record, starts, 1);
    return prefilter_scan_next(prefilter->scan, 0) == 0;
}
