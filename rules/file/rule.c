/* One [rule] section. */
#include "rules/file/reading.h"

static const enum rule_key test_keys[] = {
    [TEST_CONTAINS] = RULEKEY_CONTAINS,
    [TEST_MATCH] = RULEKEY_MATCH,
    [TEST_UNLESS] = RULEKEY_UNLESS,
    [TEST_JSON] = RULEKEY_JSON,
};

static size_t count_entries(const struct reading *reading, const enum rule_key *keys, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += reading->entries[keys[i]] ? reading->entries[keys[i]]->len : 0;
    return total;
}

static unsigned case_flag(const struct reading *reading)
{
    return number_of(reading, RULEKEY_IGNORE_CASE, false) ? PATTERN_CASELESS : 0;
}

static bool build_test(struct reading *reading, const struct entry *entry,
                       struct pattern_test *test)
{
    struct bytes value = bytes_of(entry->line->value), pattern = value;
    if (test->kind == TEST_JSON) {
        struct bytes path;
        split_json_test(value, &path, &pattern);
        if (!pattern.len)
            return refuse_value(reading, entry, value.len,
                                "`json` needs a field, a space and a pattern, such as "
                                "level ^error$; the pattern ^ takes any value");
        g_autofree char *name = g_strndup(path.data, path.len);
        test->field = field_resolve_json(name);
    }
    unsigned literal = test->kind == TEST_CONTAINS ? PATTERN_LITERAL : 0;
    test->place = place_of(reading, entry);
    test->pattern =
        read_pattern(reading, entry, pattern.data - value.data, case_flag(reading) | literal);
    return test->pattern;
}

static bool build_tests(struct reading *reading, struct rule *rule)
{
    size_t kinds = G_N_ELEMENTS(test_keys);
    size_t conditions = count_entries(reading, &(enum rule_key){ RULEKEY_WHERE }, 1);
    rule->tests =
        g_new0(struct pattern_test, count_entries(reading, test_keys, kinds) + conditions);
    for (enum test_kind kind = 0; kind < kinds; kind++) {
        const struct entry *entry;
        for (size_t nth = 0; (entry = nth_entry(reading, test_keys[kind], nth)); nth++) {
            struct pattern_test *test = &rule->tests[rule->test_count++];
            test->kind = kind;
            if (!build_test(reading, entry, test))
                return false;
        }
    }
    return true;
}

/* Returns how many of the slots have a number. */
static size_t assign_slots(struct rule *rule)
{
    static const enum test_kind order[] = { TEST_MATCH, TEST_JSON, TEST_CONTAINS };
    GPtrArray *names = g_ptr_array_new();
    size_t numbered = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        for (size_t j = 0; j < rule->test_count; j++) {
            struct pattern_test *test = &rule->tests[j];
            if (test->kind != order[i])
                continue;
            test->first_slot = names->len;
            for (unsigned group = 0; group <= pattern_group_count(test->pattern); group++)
                g_ptr_array_add(names, (char *)pattern_group_name(test->pattern, group));
            numbered = numbered ? numbered : names->len;
        }
    }
    if (!names->len)
        g_ptr_array_add(names, NULL);
    rule->group_count = names->len;
    rule->group_names = (const char **)g_ptr_array_free(names, FALSE);
    return MAX(numbered, 1);
}

static bool build_template(struct reading *reading, enum rule_key key, struct template_scope scope,
                           unsigned more_fields, struct template **template)
{
    const struct entry *entry = entry_of(reading, key);
    if (!entry)
        return true;
    scope.is_path = key == RULEKEY_TO;
    scope.fields |= more_fields;
    *template = read_template(reading, entry, &scope);
    return *template;
}

static bool build_conditions(struct reading *reading, struct rule *rule)
{
    struct field_scope scope = { rule->group_names, rule->group_count };
    const struct entry *entry;
    for (size_t nth = 0; (entry = nth_entry(reading, RULEKEY_WHERE, nth)); nth++)
        if (!read_condition(reading, entry, &scope, case_flag(reading),
                            &rule->tests[rule->test_count++]))
            return false;
    return true;
}

static bool build_templates(struct reading *reading, struct rule *rule, size_t numbered)
{
    struct template_scope scope = {
        .fields = RECORD_USES | USES_GROUP | USES_RULE,
        .group_names = rule->group_names,
        .group_count = rule->group_count,
        .numbered_count = numbered,
    };
    unsigned key = entry_of(reading, RULEKEY_KEY) ? USES_KEY : 0;
    return build_template(reading, RULEKEY_KEY, scope, 0, &rule->key) &&
           build_template(reading, RULEKEY_VALUE, scope, key, &rule->value) &&
           build_template(reading, RULEKEY_TO, scope, key | USES_PART | USES_INDEX, &rule->to);
}

static bool build_related(struct reading *reading, struct rule *rule)
{
    const struct entry *entry = entry_of(reading, RULEKEY_RELATED);
    if (!entry)
        return true;
    rule->related = read_pattern(reading, entry, 0, case_flag(reading));
    return rule->related &&
           (pattern_group_count(rule->related) ||
            refuse_value(reading, entry, 0,
                         "`related` has no group; put ( ) around the value that the records "
                         "share, as in request=(\\w+)"));
}

static void build_examples(const struct reading *reading, struct rule *rule)
{
    GArray *examples = g_array_new(FALSE, FALSE, sizeof(struct example));
    read_examples(reading, RULEKEY_EXAMPLE, true, examples);
    read_examples(reading, RULEKEY_ESCAPED_EXAMPLE, true, examples);
    read_examples(reading, RULEKEY_COUNTER_EXAMPLE, false, examples);
    read_examples(reading, RULEKEY_ESCAPED_COUNTER_EXAMPLE, false, examples);
    rule->example_count = examples->len;
    rule->examples = (struct example *)g_array_free(examples, FALSE);
}

bool build_rule(struct reading *reading, struct rule *rule)
{
    const struct entry *reduce = entry_of(reading, RULEKEY_REDUCE);
    const struct entry *separator = entry_of(reading, RULEKEY_SEPARATOR);
    *rule = (struct rule){
        .name = g_strdup(reading->header.line->value),
        .place = place_of(reading, &reading->header),
        .enabled = number_of(reading, RULEKEY_ENABLED, true),
        .optional = number_of(reading, RULEKEY_OPTIONAL, false),
        .continues = number_of(reading, RULEKEY_CONTINUE, false),
        .drops = number_of(reading, RULEKEY_DROP, false),
        .format = number_of(reading, RULEKEY_FORMAT, 0),
        .dialect = number_of(reading, RULEKEY_DIALECT, DIALECT_UNSET),
        .reducer = reduce ? (int)reduce->number : NO_REDUCER,
        .separator =
            g_strdup(separator ? separator->line->value : rule_keys[RULEKEY_SEPARATOR].usual),
        .top = number_of(reading, RULEKEY_TOP, 0),
        .partitions = number_of(reading, RULEKEY_PARTITIONS, 1),
        .max_size = number_of(reading, RULEKEY_MAX_SIZE, 0),
        .before = number_of(reading, RULEKEY_BEFORE, 0),
        .after = number_of(reading, RULEKEY_AFTER, 0),
    };
    rule->format_traits = reading->vocabulary->formats[rule->format].traits;
    build_examples(reading, rule);
    if (!build_tests(reading, rule))
        return false;
    size_t numbered = assign_slots(rule);
    return build_conditions(reading, rule) && build_templates(reading, rule, numbered) &&
           build_table(reading, rule) && build_related(reading, rule);
}
