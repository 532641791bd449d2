/* Keys that need or exclude one another. A key that would do nothing is a mistake, because whoever
 * wrote it expects something of it. */
#include "rules/file/reading.h"

/* The key's entry, or NULL if it has none or only repeats the default. */
static const struct entry *in_effect(const struct reading *reading, enum rule_key key)
{
    const struct entry *entry = entry_of(reading, key);
    const char *usual = rule_keys[key].usual;
    return entry && !(usual && g_ascii_strcasecmp(entry->line->value, usual) == 0) ? entry : NULL;
}

/* Refuses the keys from first to last, in the order of the table. */
static bool exclude(struct reading *reading, enum rule_key first, enum rule_key last,
                    enum rule_key excluder, const char *remedy)
{
    for (enum rule_key key = first; key <= last; key++) {
        const struct entry *entry = in_effect(reading, key);
        if (entry)
            return refuse_key(reading, entry, "`%s` does not go with %s = %s; %s",
                              rule_keys[key].name, rule_keys[excluder].name,
                              entry_of(reading, excluder)->line->value, remedy);
    }
    return true;
}

/* Refuses key unless the chosen reducer or format has the trait, and names those that do. */
static bool require_trait(struct reading *reading, enum rule_key key, enum rule_key chooser,
                          unsigned trait)
{
    const struct choice *terms = vocabulary_choices(reading->vocabulary, chooser);
    const struct entry *entry = in_effect(reading, key), *chosen = entry_of(reading, chooser);
    if (!entry || (chosen && terms[chosen->number].traits & trait))
        return true;
    g_autofree char *names = list_choices(reading, chooser, trait);
    return refuse_key(reading, entry, "`%s` does nothing here; it needs %s = %s",
                      rule_keys[key].name, rule_keys[chooser].name, names);
}

static bool check_reducer(struct reading *reading, const struct rule *rule)
{
    if (rule->reducer == NO_REDUCER)
        return true;
    const struct choice *reducer = &reading->vocabulary->reducers[rule->reducer];
    if (reducer->traits & CHOICE_IGNORES_VALUE && reducer->traits & CHOICE_RANKS && rule->value &&
        !rule->key)
        return refuse_key(reading, entry_of(reading, RULEKEY_VALUE),
                          "reduce = %s looks at keys, not values; write `key` in place of `value`",
                          reducer->name);
    return exclude(reading, RULEKEY_BEFORE, RULEKEY_RELATED, RULEKEY_REDUCE,
                   "copy records with a rule of its own above this one, with continue = yes");
}

static bool check_table(struct reading *reading, const struct rule *rule)
{
    const struct entry *top = entry_of(reading, RULEKEY_TOP);
    if (top && !rule->only_looks)
        return refuse_key(reading, top,
                          "`top` keeps the largest rows, and these have no size; add an aggregate "
                          "such as count() to the columns");
    static const char remedy[] = "a table has only its columns, so delete one of the two";
    return exclude(reading, RULEKEY_BEFORE, RULEKEY_RELATED, RULEKEY_COLUMNS, remedy) &&
           exclude(reading, RULEKEY_KEY, RULEKEY_SEPARATOR, RULEKEY_COLUMNS, remedy) &&
           exclude(reading, RULEKEY_PARTITIONS, RULEKEY_PARTITIONS, RULEKEY_COLUMNS, remedy);
}

static bool check_numbered_files(struct reading *reading, const struct rule *rule)
{
    unsigned fields = template_uses(rule->to);
    const struct entry *partitions = entry_of(reading, RULEKEY_PARTITIONS);
    if (rule->partitions > 1 && !(fields & USES_PART))
        return refuse_key(reading, partitions,
                          "`partitions` needs a name for each file; put {part} into `to`");
    if (rule->partitions > 1 && !rule->key && rule->reducer == NO_REDUCER)
        return refuse_key(reading, partitions,
                          "`partitions` spreads keys, and the rule has none; add a line such as "
                          "key = {1}");
    if (rule->max_size && !(fields & USES_INDEX))
        return refuse_key(reading, entry_of(reading, RULEKEY_MAX_SIZE),
                          "`max-size` needs a name for each file; put {index} into `to`");
    return true;
}

bool check_combinations(struct reading *reading, const struct rule *rule)
{
    static const char keep_one[] = "delete one of the two";
    if (rule->drops)
        return exclude(reading, RULEKEY_TO, RULEKEY_TO, RULEKEY_DROP, keep_one) &&
               exclude(reading, RULEKEY_BEFORE, RULEKEY_MAX_SIZE, RULEKEY_DROP, keep_one);
    if (!rule->to)
        return refuse_key(reading, &reading->header,
                          "rule \"%s\" has no destination; add to = FILE, or drop = yes",
                          rule->name);
    if (rule->format_traits & CHOICE_WRITES_SQL &&
        !exclude(reading, RULEKEY_KEY, RULEKEY_REDUCE, RULEKEY_FORMAT,
                 "that format reads whole records, so delete one of the two"))
        return false;
    const struct entry *top = entry_of(reading, RULEKEY_TOP);
    if (top && !rule->columns && rule->reducer == NO_REDUCER)
        return refuse_key(reading, top,
                          "`top` does nothing here; it needs `reduce`, or columns with an "
                          "aggregate, such as path, count()");
    return (rule->columns ? check_table(reading, rule)
                          : require_trait(reading, RULEKEY_TOP, RULEKEY_REDUCE, CHOICE_RANKS)) &&
           require_trait(reading, RULEKEY_SEPARATOR, RULEKEY_REDUCE, CHOICE_SEPARATES) &&
           require_trait(reading, RULEKEY_DIALECT, RULEKEY_FORMAT, CHOICE_WRITES_SQL) &&
           check_reducer(reading, rule) && check_numbered_files(reading, rule);
}
