#include "tui/workbench/kinds.h"

/* Of char *: the pattern cut at each | outside groups and classes. The caller unrefs the array. */
static GPtrArray *alternatives_of(const char *pattern)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    const char *start = pattern;
    bool is_in_class = false;
    int depth = 0;
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && at[1]) {
            at++;
        } else if (is_in_class || *at == '[') {
            is_in_class = *at != ']';
        } else if (*at == '|' && depth == 0) {
            g_ptr_array_add(parts, g_strndup(start, (size_t)(at - start)));
            start = at + 1;
        } else {
            depth += (*at == '(') - (*at == ')');
        }
    }
    g_ptr_array_add(parts, g_strdup(start));
    return parts;
}

void kinds_in_pattern(const char *pattern, GHashTable *patterns)
{
    g_autoptr(GPtrArray) parts = alternatives_of(pattern);
    for (guint i = 0; i < parts->len; i++)
        g_hash_table_add(patterns, g_steal_pointer(&parts->pdata[i]));
}

void kinds_in_rules(const struct ruleset *rules, GHashTable *patterns)
{
    for (size_t i = 0; i < rules->rule_count; i++) {
        const struct rule *rule = &rules->rules[i];
        if (rule->enabled && rule->test_count && rule->tests[0].kind == TEST_MATCH)
            kinds_in_pattern(pattern_source(rule->tests[0].pattern), patterns);
    }
}

/* The rule's `match`, if that is all that it asks of a record beside `unless`; else NULL. */
static const char *only_match(const struct document *document, size_t rule)
{
    bool is_alone = document_value_count(document, rule, RULEKEY_MATCH) == 1 &&
                    !document_value(document, rule, RULEKEY_CONTAINS, 0) &&
                    !document_value(document, rule, RULEKEY_WHERE, 0) &&
                    !document_value(document, rule, RULEKEY_JSON, 0);
    return is_alone ? document_value(document, rule, RULEKEY_MATCH, 0) : NULL;
}

/* After (?x) or \Q, for example, a further alternative would not mean what it says. */
static bool may_change_later_meaning(const char *pattern)
{
    for (const char *at = pattern; (at = strstr(at, "(?")); at++)
        if (!strchr(":<=!>P", at[2]))
            return true;
    return strstr(pattern, "\\Q") || strstr(pattern, "(*");
}

static size_t add_twin(struct document *document, size_t rule, const char *pattern)
{
    g_autofree char *name =
        document_propose_name(document, document_rule_name(document, rule), NULL);
    document_insert_rule(document, rule + 1, name);
    document_set(document, rule + 1, RULEKEY_MATCH, 0, pattern);
    for (enum rule_key key = RULEKEY_TO; key < RULEKEY_EXAMPLE; key++) {
        g_autofree char *value = g_strdup(document_value(document, rule, key, 0));
        if (value)
            document_set(document, rule + 1, key, 0, value);
    }
    return rule + 1;
}

size_t kind_add(struct document *document, size_t rule, const char *pattern)
{
    for (size_t nth = document_value_count(document, rule, RULEKEY_UNLESS); nth-- > 0;)
        if (g_str_equal(document_value(document, rule, RULEKEY_UNLESS, nth), pattern))
            document_remove(document, rule, RULEKEY_UNLESS, nth);
    const char *match = only_match(document, rule);
    if (!match || may_change_later_meaning(match))
        return add_twin(document, rule, pattern);
    g_autoptr(GPtrArray) parts = alternatives_of(match);
    g_autofree char *wider = g_strconcat(match, "|", pattern, NULL);
    if (!g_ptr_array_find_with_equal_func(parts, pattern, g_str_equal, NULL))
        document_set(document, rule, RULEKEY_MATCH, 0, wider);
    return rule;
}

void kind_release(struct document *document, size_t rule, const char *pattern)
{
    const char *match = only_match(document, rule);
    g_autoptr(GPtrArray) parts = alternatives_of(match ? match : "");
    guint at;
    if (parts->len > 1 && g_ptr_array_find_with_equal_func(parts, pattern, g_str_equal, &at)) {
        g_ptr_array_remove_index(parts, at);
        g_ptr_array_add(parts, NULL);
        g_autofree char *rest = g_strjoinv("|", (char **)parts->pdata);
        document_set(document, rule, RULEKEY_MATCH, 0, rest);
        return;
    }
    size_t nth = 0;
    for (const char *unless; (unless = document_value(document, rule, RULEKEY_UNLESS, nth)); nth++)
        if (g_str_equal(unless, pattern))
            return;
    document_set(document, rule, RULEKEY_UNLESS, nth, pattern);
}
