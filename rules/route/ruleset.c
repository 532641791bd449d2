#include "rules/route/ruleset.h"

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

static void rule_clear(struct rule *rule)
{
    for (size_t i = 0; i < rule->test_count; i++) {
        pattern_free(rule->tests[i].pattern);
        g_free(rule->tests[i].json_path);
    }
    for (size_t i = 0; i < rule->example_count; i++)
        g_string_free(rule->examples[i].text, TRUE);
    g_free(rule->name);
    g_free(rule->tests);
    g_free(rule->group_names);
    template_free(rule->to);
    template_free(rule->key);
    template_free(rule->value);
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

const char *ruleset_encoding_for(const struct ruleset *rules, const char *path)
{
    const char *named = input_choice_encoding(&rules->choice, path);
    return named ? named : rules->encoding;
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

struct ruleset_needs ruleset_needs(const struct ruleset *rules)
{
    struct ruleset_needs needs = { 0 };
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
        needs.reduces |= rule->reducer != NO_REDUCER;
        needs.relates |= rule->related != NULL;
    }
    return needs;
}
