/* A compiled rule set: immutable, reference-counted and shared between threads.
 * rules/file/compile.h makes one from rule files. */
#pragma once

#include "rules/expr/condition.h"
#include "rules/route/input_choice.h"
#include "rules/template/template.h"

#include <stdatomic.h>

/* Where something was written, for FILE:LINE:COLUMN. Lines and columns count from 1. */
struct place {
    const char *file;      /* owned by the rule set */
    unsigned line, column; /* 0 on the command line, where file names the option */
};
/* "FILE:LINE:COLUMN", or the option. The caller frees it. */
char *place_text(struct place place);

enum test_kind { TEST_CONTAINS, TEST_MATCH, TEST_UNLESS, TEST_JSON, TEST_WHERE };

struct pattern_test {
    enum test_kind kind;
    struct pattern *pattern;     /* NULL for TEST_WHERE */
    struct field *field;         /* TEST_JSON only */
    struct condition *condition; /* TEST_WHERE only */
    size_t first_slot; /* of its group 0 among the rule's groups; `unless` and `where` have none */
    struct place place;
};

/* Its pattern or condition, as written. */
const char *test_source(const struct pattern_test *test);

struct example {
    GString *text; /* a record, without its last line end */
    bool taken;    /* false for a counter-example */
    struct place place;
};

/* What --check needs to know of a [layout] section. */
struct layout_note {
    char *name;
    GArray *examples; /* struct example */
};

enum sql_dialect { DIALECT_STANDARD, DIALECT_MYSQL, DIALECT_UNSET };
enum { NO_REDUCER = -1 };

struct columns; /* rules/expr/columns.h */

struct rule {
    char *name;
    const struct ruleset *set;
    size_t index; /* in the rule set */
    struct place place;
    bool enabled, continues, drops;
    bool optional;   /* matching nothing deserves no warning */
    bool only_looks; /* its columns have an aggregate: it sees every record, and takes none */

    /* Ordered by kind, which is cheapest first, and then as written. */
    struct pattern_test *tests;
    size_t test_count;
    /* Slots hold the groups of `match`, then of `json`, then of `contains`, each with its group 0,
     * so the numbered groups come first. A rule with none of these has one slot: the record. */
    const char **group_names;
    size_t group_count;

    struct template *to;          /* NULL if the rule drops */
    struct template *key, *value; /* NULL if not given */
    struct columns *columns;      /* NULL if not given */
    unsigned format;              /* index into the vocabulary's formats; 0 is text */
    unsigned format_traits;       /* enum choice_trait */
    enum sql_dialect dialect;
    int reducer; /* index into the vocabulary's reducers, or NO_REDUCER */
    char *separator;
    unsigned top;        /* 0: all */
    unsigned partitions; /* at least 1 */
    uint64_t max_size;   /* 0: no limit */

    unsigned before, after;
    struct pattern *related; /* has a group 1 */

    struct example *examples;
    size_t example_count;
};

/* Does it write nothing until the input has ended? */
static inline bool rule_reduces(const struct rule *rule)
{
    return rule->reducer != NO_REDUCER || rule->only_looks;
}

enum unwrap_kind { UNWRAP_NONE, UNWRAP_CRI, UNWRAP_DOCKER, UNWRAP_COMPOSE };
enum newline_style { NEWLINE_KEEP, NEWLINE_LF, NEWLINE_CRLF };

struct unmatched_limit {
    bool is_set, is_percent;
    double value;
};

struct ruleset {
    struct rule *rules; /* the switched-off ones too */
    size_t rule_count;

    struct pattern *record_start; /* wins over multiline */
    bool multiline;
    /* The rules name a field and neither of those is set: a record starts where it would under
     * `multiline`, at a JSON object, and at key=value. */
    bool keeps_traces;
    char *encoding; /* a name that iconv accepts, or NULL; choice may overrule it */
    struct input_choice choice;
    enum unwrap_kind unwrap;
    struct pattern **masks;
    size_t mask_count;
    struct time_settings time;
    struct layout_list layouts;
    struct layout_note *layout_notes; /* one for each */
    struct pattern_test *filters;     /* the `where` of [input] */
    size_t filter_count;

    bool names_fields;     /* in `where` or {.TERM}, or by reading all */
    bool reads_all_fields; /* as --fields does */
    /* const struct field *, each name once: those that deserve a warning if no record has them */
    GPtrArray *wanted_fields;

    struct template *unmatched; /* NULL: counted, not written */
    struct unmatched_limit max_unmatched;
    enum newline_style newline;
    bool strips_colours;

    GPtrArray *file_names; /* what the places point to */
    atomic_uint references;
};

/* The last step of compiling: works out what depends on the fields that all the parts name. */
void ruleset_settle_fields(struct ruleset *rules, bool sets_multiline);

const struct ruleset *ruleset_ref(const struct ruleset *rules);
void ruleset_unref(const struct ruleset *rules); /* accepts NULL */

/* Is each enabled rule a table that takes no records, so that "unmatched" means nothing? */
bool ruleset_only_looks(const struct ruleset *rules);

/* What the enabled rules and `unmatched` need, taken together. */
struct ruleset_needs {
    unsigned fields;  /* enum template_use; conditions add USES_TIME */
    bool prints_time; /* a template does */
    unsigned before, after;
    bool reduces, relates;
    bool writes_files, writes_stdout;
};
struct ruleset_needs ruleset_needs(const struct ruleset *rules);

static inline bool ruleset_groups_lines(const struct ruleset *rules)
{
    return rules->record_start || rules->multiline || rules->keeps_traces;
}
