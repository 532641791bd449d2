#include "rules/route/prefilter/condition_fragments.h"

#include "rules/expr/tree.h"
#include "rules/field/journal_bytes.h"

/* More digits would add spellings and hardly make a number rarer. */
enum { MAX_DIGITS = 8 };

/* Every spelling of a number has its significant digits, with at most a point among them. */
static void add_number(const struct number *number, GArray *sets)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    for (size_t i = 0; i < number->digits.len && digits->len < MAX_DIGITS; i++)
        if (number->digits.data[i] != '.')
            g_string_append_c(digits, number->digits.data[i]);
    if (!digits->len)
        return;
    struct fragment_set set = { g_ptr_array_new_with_free_func(g_free), false };
    g_ptr_array_add(set.strings, g_strdup(digits->str));
    for (int point = 1; point < (int)digits->len; point++)
        g_ptr_array_add(set.strings,
                        g_strdup_printf("%.*s.%s", point, digits->str, digits->str + point));
    g_array_append_val(sets, set);
}

static void add_operand(const struct operand *operand, GArray *sets)
{
    if (operand->kind == OPERAND_TEXT)
        fragment_sets_add_text(sets, operand->text.data);
    else if (operand->kind == OPERAND_PATTERN)
        fragment_sets_add(sets, operand->pattern);
    else if (operand->kind == OPERAND_NUMBER && !operand->has_duration)
        add_number(&operand->number, sets);
}

static GPtrArray *branches_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

static GArray *add_branch(GPtrArray *branches)
{
    g_ptr_array_add(branches, fragment_sets_new());
    return branches->pdata[branches->len - 1];
}

static void add_comparison(const struct node *node, GArray *sets)
{
    const struct term *term = node->term;
    if (node->negated || node->orders != ORDER_EQUAL || term->kind != TERM_FIELD ||
        !field_is_quoted_from_record(term->field))
        return;
    g_autoptr(GPtrArray) branches = branches_new();
    for (guint i = 0; i < node->operands->len; i++)
        add_operand(&g_array_index(node->operands, struct operand, i), add_branch(branches));
    guint first = sets->len;
    fragment_sets_add_any(sets, branches);
    /* journald may write a message as an array of numbers. */
    for (guint i = first; field_is_message(term->field) && i < sets->len; i++)
        g_ptr_array_add(g_array_index(sets, struct fragment_set, i).strings,
                        g_strdup(JOURNAL_MESSAGE_KEY));
}

static void add_node(const struct node *node, GArray *sets)
{
    if (node->kind == NODE_COMPARISON) {
        add_comparison(node, sets);
    } else if (node->kind == NODE_AND) {
        for (const struct node *child = node->first; child; child = child->next)
            add_node(child, sets);
    } else if (node->kind == NODE_OR) {
        g_autoptr(GPtrArray) branches = branches_new();
        for (const struct node *child = node->first; child; child = child->next)
            add_node(child, add_branch(branches));
        fragment_sets_add_any(sets, branches);
    }
}

void condition_add_fragments(const struct condition *condition, GArray *sets)
{
    add_node(condition->root, sets);
}
