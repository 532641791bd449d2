#include "rules/file/reading.h"

#include "rules/file/rule_names.h"

enum { MAX_RULES = 100000 };

/* seen maps the names in this document to their lines. */
static bool compile_rule(struct reading *reading, struct rule *rule, GHashTable *seen)
{
    char *name = reading->header.line->value;
    if (++reading->rules_compiled > MAX_RULES)
        return refuse_key(
            reading, &reading->header,
            "more than %d rules; let one rule write to many files, with a group of its "
            "pattern in `to`: {1}.log",
            MAX_RULES);
    unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(seen, name));
    if (earlier)
        return refuse_value(reading, &reading->header, 0,
                            "line %u has a rule named \"%s\" too; rename one of the two", earlier,
                            name);
    g_hash_table_insert(seen, name, GUINT_TO_POINTER(reading->header.line_number));
    bool ok = build_rule(reading, rule) && check_combinations(reading, rule);
    forget_entries(reading, SECTION_RULE);
    return ok;
}

/* The document's rules go to own, which has room for them. */
static bool compile_document(struct reading *reading, struct ruleset *rules, struct rule *own)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *sections = reading->document->sections;
    unsigned line_number = 0;
    for (size_t i = 0, rule = 0; i < sections->len; i++) {
        const struct section *section = sections->pdata[i];
        reading->rule = section_is(section, SECTION_RULE) ? rule++ : NO_RULE;
        if (!read_section(reading, section, &line_number))
            return false;
        if (reading->rule != NO_RULE && !compile_rule(reading, &own[reading->rule], seen))
            return false;
        if (section_is(section, SECTION_LAYOUT) && !build_layout(reading, rules))
            return false;
        forget_entries(reading, SECTION_LAYOUT);
    }
    reading->rule = NO_RULE;
    return build_settings(reading, rules);
}

/* Of the rules that share a name, the first in a file keeps it. */
static void make_names_distinct(struct ruleset *rules, const struct document *const *documents,
                                size_t count, size_t option_rules)
{
    g_autoptr(GHashTable) all = rule_names_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        rule_names_reserve(all, documents[i]);
    for (size_t i = 0; i < rules->rule_count; i++) {
        struct rule *rule = &rules->rules[(option_rules + i) % rules->rule_count];
        if (g_hash_table_contains(seen, rule->name)) {
            g_autofree char *shared = rule->name;
            rule->name = rule_names_claim(all, shared);
        }
        g_hash_table_add(seen, rule->name);
    }
}

/* Compiles either the documents of options or the others, from rule number `first` on. */
static bool compile_some(struct reading *reading, const struct document *const *documents,
                         size_t count, bool options, struct ruleset *rules, size_t first)
{
    for (size_t i = 0; i < count; i++) {
        if (documents[i]->holds_options != options)
            continue;
        char *file = g_strdup(documents[i]->name);
        g_ptr_array_add(rules->file_names, file);
        reading->document = documents[i];
        reading->document_index = i;
        reading->file = file;
        bool ok = compile_document(reading, rules, rules->rules + first);
        reading_clear(reading);
        if (!ok)
            return false;
        first += document_rule_count(documents[i]);
    }
    return true;
}

const struct ruleset *ruleset_compile(const struct document *const *documents, size_t count,
                                      const struct vocabulary *vocabulary, struct rule_fault *fault,
                                      GError **error)
{
    struct ruleset *rules = g_new0(struct ruleset, 1);
    atomic_init(&rules->references, 1);
    rules->file_names = g_ptr_array_new_with_free_func(g_free);
    size_t option_rules = 0;
    for (size_t i = 0; i < count; i++) {
        rules->rule_count += document_rule_count(documents[i]);
        option_rules += documents[i]->holds_options ? document_rule_count(documents[i]) : 0;
    }
    rules->rules = g_new0(struct rule, MAX(rules->rule_count, 1));

    struct reading reading = { .vocabulary = vocabulary, .fault = fault, .error = error };
    if (!compile_some(&reading, documents, count, false, rules, option_rules) ||
        !compile_some(&reading, documents, count, true, rules, 0)) {
        ruleset_unref(rules);
        return NULL;
    }
    for (size_t i = 0; i < rules->rule_count; i++) {
        rules->rules[i].set = rules;
        rules->rules[i].index = i;
    }
    ruleset_settle_fields(rules, reading.sets_multiline);
    if (count > 1)
        make_names_distinct(rules, documents, count, option_rules);
    return rules;
}
