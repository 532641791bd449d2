#include "rules/file/keys.h"

const char *const section_names[SECTION_KIND_COUNT] = { "input", "output", "rule", "layout" };

/* The position of a choice is the value of its enum in rules/route/ruleset.h. */
#define CHOICES(...) .choices = ((const char *const[]){ __VA_ARGS__, NULL })

// clang-format off
const struct rule_key_info rule_keys[RULEKEY_NONE] = {
    [RULEKEY_MULTILINE] = { SECTION_INPUT, "multiline", VALUE_SWITCH,
        .usual = "no", .option = "--multiline",
        .help = "A line that begins with a timestamp starts a record; others continue it" },
    [RULEKEY_RECORD_START] = { SECTION_INPUT, "record-start", VALUE_PATTERN,
        .option = "--record-start",
        .help = "A line that matches this pattern starts a record; others continue it" },
    [RULEKEY_ENCODING] = { SECTION_INPUT, "encoding", VALUE_STRING,
        .repeats = true, .option = "--encoding",
        .help = "Convert to UTF-8 from this encoding: GBK, or for some files GBK *-win.log" },
    [RULEKEY_INCLUDE] = { SECTION_INPUT, "include", VALUE_STRING,
        .repeats = true, .option = "--include",
        .help = "In a folder or archive, read only the files that fit a glob: *.log*" },
    [RULEKEY_EXCLUDE] = { SECTION_INPUT, "exclude", VALUE_STRING,
        .repeats = true, .option = "--exclude",
        .help = "In a folder or archive, leave out the files that fit this glob: *.txt" },
    [RULEKEY_UNWRAP] = { SECTION_INPUT, "unwrap", VALUE_CHOICE,
        .usual = "none", CHOICES("none", "cri", "docker", "compose"),
        .help = "Take a container runtime's wrapping off each line, and join partial lines" },
    [RULEKEY_MASK] = { SECTION_INPUT, "mask", VALUE_PATTERN, .repeats = true,
        .help = "Every occurrence of this pattern, or of its group 1, becomes ***" },
    [RULEKEY_TIME_MATCH] = { SECTION_INPUT, "time-match", VALUE_PATTERN,
        .help = "A pattern whose group 1 is the record's timestamp" },
    [RULEKEY_TIME_FORMAT] = { SECTION_INPUT, "time-format", VALUE_STRING,
        .help = "The timestamp's layout, for strptime: %d.%m.%Y %H:%M:%S" },
    [RULEKEY_TIMEZONE] = { SECTION_INPUT, "timezone", VALUE_STRING, .usual = "local",
        .help = "The zone of times that name none: UTC, +08:00, Europe/Berlin" },
    [RULEKEY_YEAR] = { SECTION_INPUT, "year", VALUE_NUMBER,
        .help = "The year in which the log begins, if its dates name none" },
    [RULEKEY_FILTER] = { SECTION_INPUT, "where", VALUE_CONDITION, .repeats = true,
        .option = "--where",
        .help = "Rules see only the records that meet this condition: level >= warn" },

    [RULEKEY_UNMATCHED] = { SECTION_OUTPUT, "unmatched", VALUE_PATH, .option = "--unmatched",
        .help = "The file for records that no rule takes; - is standard output" },
    [RULEKEY_MAX_UNMATCHED] = { SECTION_OUTPUT, "max-unmatched", VALUE_STRING,
        .option = "--max-unmatched",
        .help = "More unmatched records than this, such as 100 or 5%, end with status 3" },
    [RULEKEY_NEWLINE] = { SECTION_OUTPUT, "newline", VALUE_CHOICE,
        .usual = "keep", CHOICES("keep", "lf", "crlf"),
        .help = "The line ends to write" },
    [RULEKEY_COLORS] = { SECTION_OUTPUT, "colors", VALUE_CHOICE,
        .usual = "keep", CHOICES("keep", "strip"),
        .help = "Whether colour codes reach the files; rules never see them" },

    [RULEKEY_MATCH] = { SECTION_RULE, "match", VALUE_PATTERN, .repeats = true, .option = "--match",
        .help = "A pattern (PCRE2) that the record must match" },
    [RULEKEY_CONTAINS] = { SECTION_RULE, "contains", VALUE_TEXT, .repeats = true,
        .help = "Plain text that the record must hold" },
    [RULEKEY_JSON] = { SECTION_RULE, "json", VALUE_JSON_TEST, .repeats = true,
        .help = "A JSON field and a pattern that it must match: http.status ^5" },
    [RULEKEY_UNLESS] = { SECTION_RULE, "unless", VALUE_PATTERN, .repeats = true,
        .help = "A pattern that the record must not match" },
    [RULEKEY_WHERE] = { SECTION_RULE, "where", VALUE_CONDITION, .repeats = true,
        .help = "A condition on the record's fields: status >= 500 and took > 1s" },
    [RULEKEY_IGNORE_CASE] = { SECTION_RULE, "ignore-case", VALUE_SWITCH, .usual = "no",
        .help = "All of this rule's patterns and texts ignore letter case" },
    [RULEKEY_TO] = { SECTION_RULE, "to", VALUE_PATH, .option = "--to",
        .help = "The file to write, such as errors/{1}.log.gz; - is standard output" },
    [RULEKEY_DROP] = { SECTION_RULE, "drop", VALUE_SWITCH, .usual = "no",
        .help = "Count the records and write them nowhere, in place of `to`" },
    [RULEKEY_CONTINUE] = { SECTION_RULE, "continue", VALUE_SWITCH, .usual = "no",
        .help = "Later rules see the record too" },
    [RULEKEY_ENABLED] = { SECTION_RULE, "enabled", VALUE_SWITCH, .usual = "yes",
        .help = "A rule that is switched off stays in the file and takes nothing" },
    [RULEKEY_OPTIONAL] = { SECTION_RULE, "optional", VALUE_SWITCH, .usual = "no",
        .help = "Give no warning if the rule matches nothing" },
    [RULEKEY_BEFORE] = { SECTION_RULE, "before", VALUE_NUMBER, .usual = "0",
        .help = "Also copy this many records before each one taken" },
    [RULEKEY_AFTER] = { SECTION_RULE, "after", VALUE_NUMBER, .usual = "0",
        .help = "Also copy this many records after each one taken" },
    [RULEKEY_RELATED] = { SECTION_RULE, "related", VALUE_PATTERN,
        .help = "Also copy records that share this pattern's group 1 with one taken" },
    [RULEKEY_COLUMNS] = { SECTION_RULE, "columns", VALUE_COLUMNS, .option = "--columns",
        .help = "Write a table of fields or aggregates: path, count(), p99(took) as slow" },
    [RULEKEY_KEY] = { SECTION_RULE, "key", VALUE_TEMPLATE,
        .help = "Write key TAB value; the key is a template, such as {1}" },
    [RULEKEY_VALUE] = { SECTION_RULE, "value", VALUE_TEMPLATE,
        .help = "A template to write in place of the record, such as {time:%T} {1}" },
    [RULEKEY_REDUCE] = { SECTION_RULE, "reduce", VALUE_CHOICE,
        .help = "Write one result for each key, sorted by key" },
    [RULEKEY_SEPARATOR] = { SECTION_RULE, "separator", VALUE_STRING, .usual = ",",
        .help = "What reduce = join puts between values" },
    [RULEKEY_TOP] = { SECTION_RULE, "top", VALUE_NUMBER, .option = "--top",
        .help = "Keep only this many of the largest results, largest first" },
    [RULEKEY_PARTITIONS] = { SECTION_RULE, "partitions", VALUE_NUMBER, .usual = "1",
        .help = "Spread the keys over this many files, which {part} numbers" },
    [RULEKEY_FORMAT] = { SECTION_RULE, "format", VALUE_CHOICE, .usual = "text",
        .option = "--format",
        .help = "How records are written" },
    [RULEKEY_DIALECT] = { SECTION_RULE, "dialect", VALUE_CHOICE,
        CHOICES("standard", "mysql"),
        .help = "The SQL that format = mybatis writes; mysql also escapes backslashes" },
    [RULEKEY_MAX_SIZE] = { SECTION_RULE, "max-size", VALUE_SIZE, .option = "--max-size",
        .help = "Start the next {index} before a file would pass this size: 100M" },
    [RULEKEY_EXAMPLE] = { SECTION_RULE, "example", VALUE_TEXT, .repeats = true,
        .help = "A line that this rule must take; --check tries it" },
    [RULEKEY_COUNTER_EXAMPLE] = { SECTION_RULE, "counter-example", VALUE_TEXT, .repeats = true,
        .help = "A line that this rule must not take; --check tries it" },
    [RULEKEY_ESCAPED_EXAMPLE] = { SECTION_RULE, "escaped-example", VALUE_ESCAPED_TEXT,
        .repeats = true,
        .help = "An example with edge spaces or several lines: \\n, \\t, \\x20, \\\\" },
    [RULEKEY_ESCAPED_COUNTER_EXAMPLE] = { SECTION_RULE, "escaped-counter-example",
        VALUE_ESCAPED_TEXT, .repeats = true,
        .help = "A counter-example with edge spaces or several lines" },

    [RULEKEY_LAYOUT_MATCH] = { SECTION_LAYOUT, "match", VALUE_PATTERN,
        .help = "A pattern whose named groups are the parts of a record's header" },
    [RULEKEY_LAYOUT_TIME_FORMAT] = { SECTION_LAYOUT, "time-format", VALUE_STRING,
        .help = "The form of the group `time`, for strptime" },
    [RULEKEY_LAYOUT_EXAMPLE] = { SECTION_LAYOUT, "example", VALUE_TEXT, .repeats = true,
        .help = "A line that must have this layout; --check tries it" },
    [RULEKEY_LAYOUT_ESCAPED_EXAMPLE] = { SECTION_LAYOUT, "escaped-example", VALUE_ESCAPED_TEXT,
        .repeats = true,
        .help = "An example with edge spaces or several lines" },
};
// clang-format on

static bool spells(struct bytes typed, const char *name)
{
    if (typed.len != strlen(name))
        return false;
    for (size_t i = 0; i < typed.len; i++) {
        char letter = typed.data[i];
        if ((letter == '_' || letter == ' ' ? '-' : g_ascii_tolower(letter)) != name[i])
            return false;
    }
    return true;
}

enum rule_key rule_key_named(struct bytes name, enum section_kind section)
{
    enum rule_key found = RULEKEY_NONE;
    for (enum rule_key key = 0; key < RULEKEY_NONE; key++) {
        if (!spells(name, rule_keys[key].name))
            continue;
        if (rule_keys[key].section == section)
            return key;
        if (found == RULEKEY_NONE || rule_keys[key].section == SECTION_RULE)
            found = key;
    }
    return found;
}

const char *rule_key_choice(enum rule_key key, size_t index, const struct vocabulary *vocabulary)
{
    static const char *const switches[] = { "no", "yes", NULL };
    const char *const *choices =
        rule_keys[key].kind == VALUE_SWITCH ? switches : rule_keys[key].choices;
    const struct choice *terms = vocabulary_choices(vocabulary, key);
    for (size_t i = 0;; i++) {
        const char *choice = choices ? choices[i] : terms[i].name;
        if (!choice || i == index)
            return choice;
    }
}
