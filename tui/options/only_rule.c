#include "tui/options/only_rule.h"

#include "rules/base/error.h"
#include "rules/base/nearest.h"

static const struct rule *find_rule(const struct ruleset *rules, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < rules->rule_count; i++) {
        g_ptr_array_add(names, rules->rules[i].name);
        if (g_str_equal(rules->rules[i].name, name))
            return &rules->rules[i];
    }
    const char *nearest = nearest_word(bytes_of(name), (const char **)names->pdata, names->len);
    if (nearest)
        fail(error, ERROR_USAGE, "--only '%s': no rule has this name; did you mean %s?", name,
             nearest);
    else
        fail(error, ERROR_USAGE,
             "--only '%s': no rule has this name; a run with --dry-run lists the rules", name);
    return NULL;
}

static void print_records(struct document *document, size_t rule)
{
    document_remove(document, rule, RULEKEY_DROP, 0);
    document_remove(document, rule, RULEKEY_MAX_SIZE, 0);
    document_remove(document, rule, RULEKEY_PARTITIONS, 0);
    document_set(document, rule, RULEKEY_TO, 0, "-");
}

static void drop_records(struct document *document, size_t rule)
{
    document_remove(document, rule, RULEKEY_TO, 0);
    for (enum rule_key key = RULEKEY_BEFORE; key <= RULEKEY_MAX_SIZE; key++)
        document_remove(document, rule, key, 0);
    document_set(document, rule, RULEKEY_DROP, 0, "yes");
    document_set(document, rule, RULEKEY_OPTIONAL, 0, "yes");
}

static void switch_off(struct document *document, size_t rule)
{
    document_set(document, rule, RULEKEY_ENABLED, 0, "no");
}

bool only_rule_rewrite(GPtrArray *documents, const struct ruleset *rules, const char *name,
                       GError **error)
{
    const struct rule *chosen = find_rule(rules, name, error), *rule = rules->rules;
    if (!chosen)
        return false;
    if (!chosen->enabled)
        return fail(error, ERROR_USAGE,
                    "--only '%s': that rule is switched off; delete its `enabled` line", name);
    for (size_t i = 0; i < documents->len; i++) {
        struct document *document = documents->pdata[i];
        document_remove(document, NO_RULE, RULEKEY_UNMATCHED, 0);
        for (size_t number = 0; number < document_rule_count(document); number++, rule++) {
            if (rule == chosen)
                print_records(document, number);
            else if (rule->only_looks)
                switch_off(document, number);
            else
                drop_records(document, number);
        }
    }
    return true;
}
