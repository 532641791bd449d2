#include "core/preview/filter_stack.h"

static void filter_stack_clear(void *object)
{
    struct filter_stack *stack = object;
    shared_unref(stack->below);
    g_free(stack->text);
    pattern_free(stack->pattern);
    condition_free(stack->condition);
}

struct filter_stack *filter_stack_push(struct filter_stack *below, enum filter_syntax syntax,
                                       bool hides, const char *text, const struct ruleset *rules,
                                       GError **error)
{
    struct filter_stack *stack = shared_new(sizeof *stack, filter_stack_clear);
    *stack = (struct filter_stack){ shared_ref(below), syntax, hides, .text = g_strdup(text) };
    if (syntax == FILTER_BY_CONDITION)
        stack->condition = condition_compile(text, NULL, 0, NULL, error);
    else
        stack->pattern =
            pattern_compile(text, syntax == FILTER_BY_TEXT ? PATTERN_LITERAL : 0, NULL, error);
    if (stack->condition && rules->time.zone)
        condition_set_zone(stack->condition, rules->time.zone);
    if (!stack->condition && !stack->pattern)
        g_clear_pointer(&stack, shared_unref);
    return stack;
}
