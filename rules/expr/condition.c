/* Testing a record against a condition. */
#include "rules/expr/tree.h"
#include "rules/field/peek.h"

struct condition_tester {
    struct matcher *matcher;
    GString *scratch;
};

void condition_set_zone(struct condition *condition, GTimeZone *zone)
{
    for (guint i = 0; i < condition->nodes->len; i++) {
        GArray *operands = ((struct node *)condition->nodes->pdata[i])->operands;
        for (guint k = 0; operands && k < operands->len; k++)
            operand_set_zone(&g_array_index(operands, struct operand, k), zone);
    }
}

void condition_free(struct condition *condition)
{
    if (!condition)
        return;
    g_free(condition->source);
    g_ptr_array_unref(condition->nodes);
    g_ptr_array_unref(condition->terms);
    g_free(condition);
}

const char *condition_source(const struct condition *condition)
{
    return condition->source;
}

const GPtrArray *condition_terms(const struct condition *condition)
{
    return condition->terms;
}

unsigned condition_needs(const struct condition *condition)
{
    unsigned needs = 0;
    for (guint i = 0; i < condition->terms->len; i++)
        needs |= field_needs(((const struct term *)condition->terms->pdata[i])->field);
    return needs;
}

bool condition_looks_like_pattern(const struct condition *condition)
{
    return condition->looks_like_pattern;
}

struct condition_tester *condition_tester_new(void)
{
    struct condition_tester *tester = g_new(struct condition_tester, 1);
    *tester = (struct condition_tester){ matcher_new(), g_string_new(NULL) };
    return tester;
}

void condition_tester_free(struct condition_tester *tester)
{
    if (!tester)
        return;
    matcher_free(tester->matcher);
    g_string_free(tester->scratch, TRUE);
    g_free(tester);
}

static struct truth truth_of(bool holds)
{
    return (struct truth){ holds ? MATCH_YES : MATCH_NO, NULL };
}

static struct truth truth_not(struct truth truth)
{
    if (truth.result != MATCH_GAVE_UP)
        truth.result = truth.result == MATCH_YES ? MATCH_NO : MATCH_YES;
    return truth;
}

/* Logs write a dash, or nothing, where there is no value, and that deserves no warning. */
static const char *warning_about(const struct node *node, struct bytes value)
{
    struct number number;
    if (!value.len || bytes_equal(value, bytes_of("-")))
        return NULL;
    return node->lacks_unit && number_parse(value, &number) ? node->lacks_unit : node->unlike;
}

static bool is_among_sorted(const struct operand *operands, size_t count, const struct term *term,
                            struct bytes value)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        enum order order = operand_compare(&operands[middle], term, value, NULL);
        if (order == ORDER_LESS)
            high = middle;
        else if (order == ORDER_GREATER)
            low = middle + 1;
        else
            return order == ORDER_EQUAL;
    }
    return false;
}

static struct truth compare_value(const struct node *node, struct bytes value,
                                  struct fields *fields, struct condition_tester *tester)
{
    const struct operand *operand = (const struct operand *)node->operands->data;
    const struct operand *end = operand + node->operands->len;
    if (is_among_sorted(operand, node->sorted_texts, node->term, value) ||
        is_among_sorted(operand + node->sorted_texts, node->sorted_numbers, node->term, value))
        return truth_of(!node->negated);
    operand += node->sorted_texts + node->sorted_numbers;
    unsigned orders = 0;
    for (; operand < end && !(orders & node->orders); operand++)
        orders |= operand->kind == OPERAND_TIME || operand->kind == OPERAND_AGE
                      ? operand_compare_time(operand, node->term, fields)
                      : operand_compare(operand, node->term, value, tester->matcher);
    if (orders & node->orders)
        return truth_of(!node->negated);
    if (orders & ORDER_GAVE_UP)
        return (struct truth){ MATCH_GAVE_UP, NULL };
    if (orders & ORDER_UNLIKE && node->unlike)
        return (struct truth){ MATCH_NO, warning_about(node, value) };
    return truth_of(node->negated);
}

static bool fails_unparsed(const struct node *node, struct fields *fields,
                           struct condition_tester *tester)
{
    struct peeked_numbers numbers;
    if (node->term->kind != TERM_FIELD || !field_peek_numbers(node->term->field, fields, &numbers))
        return false;
    for (size_t i = 0; i < numbers.count; i++) {
        struct truth truth = compare_value(node, numbers.texts[i], fields, tester);
        if (truth.result != MATCH_NO || truth.unlike)
            return false;
    }
    return true;
}

static inline struct truth compare(const struct node *node, struct fields *fields,
                                   struct condition_tester *tester)
{
    const struct operand *operand = (const struct operand *)node->operands->data;
    bool by_number = operand->kind == OPERAND_NUMBER || operand->kind == OPERAND_DURATION;
    if (by_number && fails_unparsed(node, fields, tester))
        return truth_of(false);
    bool by_time = operand->kind == OPERAND_TIME || operand->kind == OPERAND_AGE;
    struct bytes value =
        by_time ? operand->text : term_value(node->term, fields, tester->scratch).text;
    if (!value.data || (by_time && !fields_time(fields).known))
        return truth_of(false);
    return compare_value(node, value, fields, tester);
}

static struct truth test(const struct node *node, struct fields *fields,
                         struct condition_tester *tester)
{
    if (node->kind == NODE_COMPARISON)
        return compare(node, fields, tester);
    if (node->kind == NODE_HAS)
        return truth_of(term_value(node->term, fields, tester->scratch).text.data);
    if (node->kind == NODE_NOT)
        return truth_not(test(node->first, fields, tester));

    /* `a or b` is `not (not a and not b)`. */
    bool is_or = node->kind == NODE_OR;
    struct truth all = truth_of(true);
    for (const struct node *child = node->first; child && !truth_is_final(all);
         child = child->next) {
        struct truth truth = test(child, fields, tester);
        all = truth_and(all, is_or ? truth_not(truth) : truth);
    }
    return is_or ? truth_not(all) : all;
}

struct truth condition_test(const struct condition *condition, struct fields *fields,
                            struct condition_tester *tester)
{
    return test(condition->root, fields, tester);
}
