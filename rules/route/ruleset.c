#include "rules/route/ruleset.h"

#include "rules/expr/columns.h"

char *place_text(struct place place)
{
    return place.line ? g_strdup_printf("%s:%u:%u", place.file, place.line, place.column)
                      : g_strdup(place.file);
}

const struct ruleset *ruleset_ref(const struct ruleset *rules)
{
    atomic_fetch_add(&((struct ruleset *)rules)->references, 1);
    return rules;
}

const char *test_source(const struct pattern_test *test)
{
    return test->condition ? condition_source(test->condition) : pattern_source(test->pattern);
}

static void tests_free(struct pattern_test *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pattern_free(tests[i].pattern);
        field_free(tests[i].field);
        condition_free(tests[i].condition);
    }
    g_free(tests);
}

static void layouts_free(struct ruleset *rules)
{
    for (size_t i = 0; i < rules->layouts.count; i++) {
        GArray *examples = rules->layout_notes[i].examples;
        g_free(rules->layout_notes[i].name);
        for (guint k = 0; k < examples->len; k++)
            g_string_free(g_array_index(examples, struct example, k).text, TRUE);
        g_array_unref(examples);
        layout_free(rules->layouts.items[i]);
    }
    g_free(rules->layouts.items);
    g_free(rules->layout_notes);
}

static void rule_clear(struct rule *rule)
{
    tests_free(rule->tests, rule->test_count);
    for (size_t i = 0; i < rule->example_count; i++)
        g_string_free(rule->examples[i].text, TRUE);
    g_free(rule->name);
    g_free(rule->group_names);
    template_free(rule->to);
    template_free(rule->key);
    template_free(rule->value);
    columns_free(rule->columns);
    g_free(rule->separator);
    pattern_free(rule->related);
    g_free(rule->examples);
}

static void ruleset_free(struct ruleset *rules)
{
    for (size_t i = 0; i < rules->rule_count; i++)
        rule_clear(&rules->rules[i]);
    for (size_t i = 0; i < rules->mask_count; i++)
        pattern_free(rules->masks[i]);
    g_free(rules->rules);
    pattern_free(rules->record_start);
    g_free(rules->encoding);
    input_choice_clear(&rules->choice);
    g_free(rules->masks);
    pattern_free(rules->time.match);
    g_free(rules->time.format);
    g_clear_pointer(&rules->time.zone, g_time_zone_unref);
    layouts_free(rules);
    tests_free(rules->filters, rules->filter_count);
    g_clear_pointer(&rules->wanted_fields, g_ptr_array_unref);
    template_free(rules->unmatched);
    g_ptr_array_unref(rules->file_names);
    g_free(rules);
}

void ruleset_unref(const struct ruleset *rules)
{
    struct ruleset *owned = (struct ruleset *)rules;
    if (owned && atomic_fetch_sub(&owned->references, 1) == 1)
        ruleset_free(owned);
}

bool ruleset_only_looks(const struct ruleset *rules)
{
    size_t looking = 0, taking = 0;
    for (const struct rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++)
        *(rule->only_looks ? &looking : &taking) += rule->enabled;
    return looking && !taking && !rules->unmatched;
}

static void add_destination(struct ruleset_needs *needs, const struct template *to)
{
    if (!to)
        return;
    bool is_stdout = strcmp(template_source(to), "-") == 0;
    needs->fields |= template_uses(to);
    needs->writes_stdout |= is_stdout;
    needs->writes_files |= !is_stdout;
}

static bool tests_need_time(const struct pattern_test *tests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tests[i].condition && condition_needs(tests[i].condition) & NEEDS_TIME)
            return true;
    return false;
}

struct ruleset_needs ruleset_needs(const struct ruleset *rules)
{
    struct ruleset_needs needs = { 0 };
    bool reads_time =
        rules->reads_all_fields || tests_need_time(rules->filters, rules->filter_count);
    add_destination(&needs, rules->unmatched);
    for (size_t i = 0; i < rules->rule_count; i++) {
        const struct rule *rule = &rules->rules[i];
        if (!rule->enabled)
            continue;
        add_destination(&needs, rule->to);
        needs.fields |= rule->key ? template_uses(rule->key) : 0;
        needs.fields |= rule->value ? template_uses(rule->value) : 0;
        needs.before = MAX(needs.before, rule->before);
        needs.after = MAX(needs.after, rule->after);
        needs.reduces |= rule_reduces(rule);
        needs.relates |= rule->related != NULL;
        reads_time |= tests_need_time(rule->tests, rule->test_count);
        for (size_t k = 0; rule->columns && k < rule->columns->terms->len; k++)
            reads_time |= field_needs(columns_term(rule->columns, k)->field) & NEEDS_TIME;
    }
    needs.prints_time = needs.fields & USES_TIME;
    needs.fields |= reads_time ? USES_TIME : 0;
    return needs;
}
