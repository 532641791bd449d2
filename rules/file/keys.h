/* The one table of the rule file's keys. The parser, the workbench's edit form and the test of the
 * manual all read it. */
#pragma once

#include "rules/base/bytes.h"

enum section_kind {
    SECTION_INPUT,
    SECTION_OUTPUT,
    SECTION_RULE,
    SECTION_LAYOUT,
    SECTION_KIND_COUNT
};
extern const char *const section_names[SECTION_KIND_COUNT];

enum value_kind {
    /* Raw to the end of the line. */
    VALUE_PATTERN,
    VALUE_JSON_TEST, /* PATH PATTERN */
    VALUE_CONDITION,
    VALUE_COLUMNS,
    VALUE_TEXT,
    VALUE_ESCAPED_TEXT, /* with \n, \t, \xNN and \\ */
    /* These may be quoted, and followed by a comment. */
    VALUE_SWITCH, /* yes or no */
    VALUE_CHOICE,
    VALUE_NUMBER,
    VALUE_SIZE,
    VALUE_PATH,
    VALUE_TEMPLATE,
    VALUE_STRING,
};

static inline bool value_is_raw(enum value_kind kind)
{
    return kind <= VALUE_ESCAPED_TEXT;
}

/* In the order in which a form shows them and a new section lists them. */
enum rule_key {
    RULEKEY_MULTILINE,
    RULEKEY_RECORD_START,
    RULEKEY_ENCODING,
    RULEKEY_INCLUDE,
    RULEKEY_EXCLUDE,
    RULEKEY_UNWRAP,
    RULEKEY_MASK,
    RULEKEY_TIME_MATCH,
    RULEKEY_TIME_FORMAT,
    RULEKEY_TIMEZONE,
    RULEKEY_YEAR,
    RULEKEY_FILTER, /* the `where` of [input] */

    RULEKEY_UNMATCHED,
    RULEKEY_MAX_UNMATCHED,
    RULEKEY_NEWLINE,
    RULEKEY_COLORS,

    RULEKEY_MATCH,
    RULEKEY_CONTAINS,
    RULEKEY_JSON,
    RULEKEY_UNLESS,
    RULEKEY_WHERE,
    RULEKEY_IGNORE_CASE,
    RULEKEY_TO,
    RULEKEY_DROP,
    RULEKEY_CONTINUE,
    RULEKEY_ENABLED,
    RULEKEY_OPTIONAL,
    RULEKEY_BEFORE,
    RULEKEY_AFTER,
    RULEKEY_RELATED,
    RULEKEY_COLUMNS,
    RULEKEY_KEY,
    RULEKEY_VALUE,
    RULEKEY_REDUCE,
    RULEKEY_SEPARATOR,
    RULEKEY_TOP,
    RULEKEY_PARTITIONS,
    RULEKEY_FORMAT,
    RULEKEY_DIALECT,
    RULEKEY_MAX_SIZE,
    RULEKEY_EXAMPLE,
    RULEKEY_COUNTER_EXAMPLE,
    RULEKEY_ESCAPED_EXAMPLE,
    RULEKEY_ESCAPED_COUNTER_EXAMPLE,

    RULEKEY_COUNT, /* of those that a document can get and set, and a form shows */

    RULEKEY_LAYOUT_MATCH = RULEKEY_COUNT,
    RULEKEY_LAYOUT_TIME_FORMAT,
    RULEKEY_LAYOUT_EXAMPLE,
    RULEKEY_LAYOUT_ESCAPED_EXAMPLE,

    RULEKEY_NONE, /* also the count of all */
};

struct rule_key_info {
    enum section_kind section;
    const char *name;
    enum value_kind kind;
    bool repeats;
    const char *help;           /* one line, at most 76 columns */
    const char *usual;          /* the default, if a value can express it */
    const char *const *choices; /* read these through rule_key_choice */
    const char *option;         /* the command-line option that stands for the key, if any */
};
extern const struct rule_key_info rule_keys[RULEKEY_NONE];

/* RULEKEY_NONE if there is no such key. Letter case is ignored, and `_` or a space may be `-`. Of
 * keys that share the name it gives this section's, or else that of a rule. */
enum rule_key rule_key_named(struct bytes name, enum section_kind section);

/* A format or a reducer, as far as the rule file must know it. */
enum choice_trait {
    CHOICE_IGNORES_VALUE = 1 << 0, /* a reducer that looks at keys alone */
    CHOICE_RANKS = 1 << 1,         /* a reducer whose results are numbers, for `top` */
    CHOICE_SEPARATES = 1 << 2,     /* a reducer that reads `separator` */
    CHOICE_WRITES_SQL = 1 << 3,    /* a format that reads `dialect` and needs whole records */
    CHOICE_WRITES_TABLES = 1 << 4, /* a format that goes with `columns` */
    CHOICE_NEEDS_COLUMNS = 1 << 5, /* and with nothing else */
};
struct choice {
    const char *name;
    unsigned traits;
};

/* The names that core's registries supply. Each list ends with a NULL name. */
struct vocabulary {
    const struct choice *formats, *reducers;
};

/* key is `format` or `reduce`. */
static inline const struct choice *vocabulary_choices(const struct vocabulary *vocabulary,
                                                      enum rule_key key)
{
    return key == RULEKEY_FORMAT ? vocabulary->formats : vocabulary->reducers;
}

/* The values of a VALUE_SWITCH or VALUE_CHOICE key, one by one; NULL past the last. */
const char *rule_key_choice(enum rule_key key, size_t index, const struct vocabulary *vocabulary);
