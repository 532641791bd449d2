/* Records as the workbench draws them. Each result owns all that it points to. Text is the log's
 * own, masked but not made safe for a terminal, and is followed by a NUL. */
#pragma once

#include "core/preview/filter_stack.h"
#include "core/preview/position.h"
#include "core/scan/scanner.h"
#include "rules/route/mask.h"

struct row_group {
    struct bytes value; /* absent if the group took no part */
    struct span span;   /* empty if the value is not in the row's text, as a decoded JSON field */
    bool is_whole;      /* the whole match of one condition, not a group within it */
};

struct row_hit {
    const struct rule *rule;
    bool shadowed;            /* it matches, but an earlier rule took the record */
    struct row_group *groups; /* rule->group_count, named by rule->group_names */
};

struct row_destination {
    char *path;              /* the rendered path, as in struct destination */
    const struct rule *rule; /* NULL for the unmatched and the undecided file */
    enum delivery_cause cause;
    /* What the file or the reducer gets, without the last line end, where that is not simply the
     * record: key TAB value, JSON, SQL. Else absent. Empty if the format waits for a later record.
     */
    struct bytes written;
};

enum tint_kind { TINT_DIM, TINT_LEVEL };

struct tint {
    struct span span; /* may reach past the row's text */
    enum tint_kind kind;
};

struct row {
    log_position position, end;
    struct bytes text; /* what the rules saw; lines are parted by LF */
    size_t length;     /* of the whole text, of which a very long record keeps only the start */
    uint64_t line;     /* of its first line, from 1 in each input; 0 while unknown */
    struct timestamp time;
    char *input; /* the input's name */

    bool pending; /* a bare line whose verdict is not in yet; the rest is empty */
    enum outcome outcome;
    const struct rule *gave_up; /* as in struct verdict */
    struct row_hit *hits;       /* those that took it, then the shadowed */
    size_t hit_count;
    struct row_destination *destinations;
    size_t destination_count;
    struct span *found; /* occurrences of the search pattern, or else of the filter's id */
    size_t found_count;

    enum log_level level;
    size_t cause_at; /* where the text names the root cause of its stack trace, or 0 */
    struct tint *tints;
    size_t tint_count;
    /* The same row with another text: time, level, message, then the other fields. NULL if the
     * record has no fields to go by. */
    struct row *readable;
    bool is_hard_to_read; /* without that: JSON, logfmt, or a long header */
    size_t status_end;    /* in the text of a request, which a narrow screen cuts off; else 0 */

    struct arena *memory; /* owns all the above */
};

enum filter_kind {
    FILTER_ALL,
    FILTER_RULE,      /* what the rule takes or copies */
    FILTER_MATCHES,   /* what the rule matches, even if an earlier one takes it */
    FILTER_FILE,      /* what the rule sends to the path `text` */
    FILTER_UNMATCHED, /* what no rule takes */
    FILTER_ID,        /* records that hold `text` as a whole word */
};

struct filter {
    enum filter_kind kind;
    size_t rule;
    const char *text;
    struct filter_stack *stack; /* records must pass these too; may be NULL */
    bool is_bounded;            /* leave out what since, until or `where` in [input] filter */
};

/* A copy has its own text and its own reference to the stack, until it is cleared. */
struct filter filter_copy(struct filter filter);
void filter_clear(struct filter *filter);
bool filter_equal(struct filter a, struct filter b);

static inline bool filter_passes_all(struct filter filter)
{
    return filter.kind == FILTER_ALL && !filter.stack && !filter.is_bounded;
}

/* A pattern to look for. One that does not compile finds nothing. */
struct search {
    const char *pattern; /* NULL: none */
    unsigned flags;      /* enum pattern_flags */
};

struct window_request {
    log_position position;
    size_t before, after; /* rows before the anchor, and from it on */
    struct filter filter;
    struct search search;
};

/* Neighbouring rows of those that pass a filter. */
struct window {
    const struct ruleset *rules; /* those that the rows point into; they may since have changed */
    uint64_t serial;             /* what preview_ask_window returned */
    struct row *rows;
    size_t count;
    /* The row that holds the position, or else the first after it; count if there is none. */
    size_t anchor;
    bool at_start, at_end; /* the rows reach the start of the log; its present end */
    bool complete;         /* false: verdicts or more rows are on their way */
    log_position reached;  /* how far the search for more rows has come */
};

enum trial_result {
    TRIAL_TOOK,
    TRIAL_SHADOWED, /* it matches, but an earlier rule took the record */
    TRIAL_STOPPED,  /* the obstacle does not hold */
    TRIAL_GAVE_UP,  /* the obstacle's pattern gave up */
    TRIAL_DISABLED,
};

struct trial {
    enum trial_result result;
    const struct pattern_test *obstacle;
};

/* One record, and why it went where it did. */
struct detail {
    const struct ruleset *rules;
    struct row row;       /* keeps far more of a long record than a window does */
    struct trial *trials; /* one for each rule */
    struct json_field *fields;
    size_t field_count;
    char **ids; /* ids that other records may share, likeliest first; ended by NULL */
};
