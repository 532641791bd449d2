#include "tui/options/option_rules.h"

#include "rules/base/error.h"
#include "rules/file/rule_names.h"

/* An option that stands for a key: of [input] or [output], or of every rule of the command line. */
static const struct {
    enum option_id id;
    enum rule_key key;
} keys[] = {
    { OPTION_MULTILINE, RULEKEY_MULTILINE },     { OPTION_RECORD_START, RULEKEY_RECORD_START },
    { OPTION_ENCODING, RULEKEY_ENCODING },       { OPTION_INCLUDE, RULEKEY_INCLUDE },
    { OPTION_EXCLUDE, RULEKEY_EXCLUDE },         { OPTION_WHERE, RULEKEY_FILTER },
    { OPTION_UNMATCHED, RULEKEY_UNMATCHED },     { OPTION_MAX_UNMATCHED, RULEKEY_MAX_UNMATCHED },
    { OPTION_IGNORE_CASE, RULEKEY_IGNORE_CASE }, { OPTION_MAX_SIZE, RULEKEY_MAX_SIZE },
    { OPTION_COLUMNS, RULEKEY_COLUMNS },         { OPTION_TOP, RULEKEY_TOP },
    { OPTION_FORMAT, RULEKEY_FORMAT },
};

/* pattern is NULL for a rule that takes every record, and destination for standard output. */
static void add_rule(struct document *rules, GHashTable *names, const char *pattern,
                     const char *destination)
{
    size_t rule = document_rule_count(rules);
    g_autofree char *name = rule_names_propose(names, pattern ? pattern : "all", destination);
    document_insert_rule(rules, rule, name);
    if (pattern)
        document_set(rules, rule, RULEKEY_MATCH, 0, *pattern ? pattern : "^");
    document_set(rules, rule, RULEKEY_TO, 0, destination ? destination : "-");
}

/* Does an option say enough about the records that a -t needs no -e? */
static bool allows_lone_destination(const struct options *options)
{
    return options->given[OPTION_WHERE] || options->given[OPTION_COLUMNS] ||
           options->given[OPTION_MAX_SIZE];
}

/* Does an option say how to print the records, where no -e says which? */
static bool implies_rule(const struct options *options)
{
    return options->given[OPTION_COLUMNS] ||
           (!(options->mode & MODE_QUESTIONS) && options->given[OPTION_FORMAT] &&
            options->given[OPTION_WHERE]);
}

/* Under --suggest, --fields and --explain, --format and --top describe the answer, and not the
 * rules. --top 0 asks for all rows, as a rule without `top` does. */
static bool stands_for_key(const struct options *options, enum option_id id)
{
    if (id == OPTION_TOP && !options->numbers[id])
        return false;
    return !(options->mode & MODE_QUESTIONS) || (id != OPTION_FORMAT && id != OPTION_TOP);
}

/* Whoever types -w A -t a -w B -t b means two rules, and would get one filter for both. */
static bool check_filters_are_shared(const GArray *sequence, GError **error)
{
    static const enum option_id paired[] = { OPTION_WHERE, OPTION_TO, OPTION_WHERE, OPTION_TO };
    size_t seen = 0;
    for (size_t i = 0; i < sequence->len && seen < G_N_ELEMENTS(paired); i++)
        seen += g_array_index(sequence, struct given_option, i).id == paired[seen];
    return seen < G_N_ELEMENTS(paired) ||
           fail(error, ERROR_USAGE,
                "each -w filters all records, and does not belong to one -t. Write a rule file in "
                "which each rule has its own `where = ...`, or name the files after a field: -t "
                "'{.level}.log'");
}

static bool add_rules(struct options *options, const GArray *sequence, GError **error)
{
    g_autoptr(GHashTable) names = rule_names_new();
    const char *pattern = NULL; /* an -e waits until it is known whether a -t follows */
    const char *takes_all = NULL;
    for (size_t i = 0; i < sequence->len; i++) {
        struct given_option given = g_array_index(sequence, struct given_option, i);
        if (given.id != OPTION_MATCH && given.id != OPTION_TO)
            continue;
        if (takes_all)
            return fail(error, ERROR_USAGE,
                        "-t '%s' has no -e and takes every record, so no rule can follow it; give "
                        "it an -e: -e REGEX -t DEST",
                        takes_all);
        if (given.id == OPTION_TO && !pattern) {
            if (!allows_lone_destination(options))
                return fail(error, ERROR_USAGE,
                            "-t '%s' needs an -e of its own before it: -e REGEX -t DEST",
                            given.argument);
            takes_all = given.argument;
        }
        if (given.id == OPTION_TO || pattern)
            add_rule(options->rules, names, pattern, given.id == OPTION_TO ? given.argument : NULL);
        pattern = given.id == OPTION_MATCH ? given.argument : NULL;
    }
    if (pattern)
        add_rule(options->rules, names, pattern, NULL);
    if (!document_rule_count(options->rules) && implies_rule(options))
        add_rule(options->rules, names, NULL, NULL);
    return true;
}

static void set_key(struct options *options, enum rule_key key, const char *argument)
{
    const char *value = *argument ? argument : "yes";
    g_autofree char *caseless = key == RULEKEY_RECORD_START && options->given[OPTION_IGNORE_CASE]
                                    ? g_strconcat("(?i)", value, NULL)
                                    : NULL;
    if (rule_keys[key].section != SECTION_RULE)
        document_override(options->rules, key, caseless ? caseless : value);
    for (size_t rule = 0;
         rule_keys[key].section == SECTION_RULE && rule < document_rule_count(options->rules);
         rule++)
        document_set(options->rules, rule, key, 0, value);
}

static bool check_has_rule(const struct options *options, enum option_id id, enum rule_key key,
                           GError **error)
{
    bool has_other_use = id == OPTION_IGNORE_CASE && options->given[OPTION_RECORD_START];
    return rule_keys[key].section != SECTION_RULE || document_rule_count(options->rules) ||
           has_other_use ||
           fail(error, ERROR_USAGE,
                "--%s applies to the rules of -e, -t and -c, and there are none; in a rule file, "
                "put "
                "`%s` into the rule",
                option_table[id].name, rule_keys[key].name);
}

void option_rules_print_all(struct document *rules)
{
    g_autoptr(GHashTable) names = rule_names_new();
    add_rule(rules, names, NULL, NULL);
}

bool option_rules_build(struct options *options, const GArray *sequence, GError **error)
{
    if (!check_filters_are_shared(sequence, error) || !add_rules(options, sequence, error))
        return false;
    if (options->mode & (MODE_FIELDS | MODE_EXPLAIN))
        document_read_all_fields(options->rules);
    for (size_t i = 0; i < sequence->len; i++) {
        struct given_option given = g_array_index(sequence, struct given_option, i);
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
            if (keys[k].id != given.id || !stands_for_key(options, given.id))
                continue;
            if (!check_has_rule(options, given.id, keys[k].key, error))
                return false;
            set_key(options, keys[k].key, given.argument);
        }
    }
    return true;
}
