/* What follows from the fields that a rule set names. */
#include "rules/route/ruleset.h"

#include "rules/expr/columns.h"

struct gathering {
    struct ruleset *rules;
    GHashTable *wanted[2]; /* the names so far, of fields and of JSON paths */
    bool is_optional;
};

/* A healthy log may well lack @cause. */
static void add_term(struct gathering *gathering, const struct term *term)
{
    const struct field *field = term->field;
    gathering->rules->names_fields |= !field_is_json_path(field);
    if (!gathering->is_optional && !field_is_group(field) && !field_is_builtin(field) &&
        g_hash_table_add(gathering->wanted[field_is_json_path(field)], (char *)field_name(field)))
        g_ptr_array_add(gathering->rules->wanted_fields, (void *)field);
}

static void add_template(struct gathering *gathering, const struct template *template)
{
    const struct term *term;
    for (size_t at = 0; template && (term = template_next_term(template, &at));)
        add_term(gathering, term);
}

static void add_tests(struct gathering *gathering, const struct pattern_test *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const GPtrArray *terms = tests[i].condition ? condition_terms(tests[i].condition) : NULL;
        for (guint k = 0; terms && k < terms->len; k++)
            add_term(gathering, terms->pdata[k]);
    }
}

static void add_rule(struct gathering *gathering, const struct rule *rule)
{
    gathering->is_optional = rule->optional;
    add_tests(gathering, rule->tests, rule->test_count);
    add_template(gathering, rule->to);
    add_template(gathering, rule->key);
    add_template(gathering, rule->value);
    for (size_t i = 0; rule->columns && i < rule->columns->terms->len; i++)
        add_term(gathering, columns_term(rule->columns, i));
}

static void set_zone(struct pattern_test *tests, size_t count, GTimeZone *zone)
{
    for (size_t i = 0; i < count && zone; i++)
        if (tests[i].condition)
            condition_set_zone(tests[i].condition, zone);
}

void ruleset_settle_fields(struct ruleset *rules, bool sets_multiline)
{
    g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    struct gathering gathering = { rules, { fields, paths }, false };
    rules->wanted_fields = g_ptr_array_new();
    rules->names_fields = rules->reads_all_fields;
    add_tests(&gathering, rules->filters, rules->filter_count);
    add_template(&gathering, rules->unmatched);
    set_zone(rules->filters, rules->filter_count, rules->time.zone);
    for (struct rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        if (rule->enabled)
            add_rule(&gathering, rule);
        set_zone(rule->tests, rule->test_count, rules->time.zone);
    }
    rules->keeps_traces = rules->names_fields && !sets_multiline;
    rules->layouts.time_format = rules->time.match ? NULL : rules->time.format;
}
