/* The workbench's only interface to a log. Every call is for one thread and returns at once: the
 * engine that writes the files does the work in the background.
 *
 * Ask for something, wait until preview_descriptor is readable, call preview_update, and read the
 * result. A new request cancels the last of its kind. When the rules change or the log grows, the
 * window, the explanation, the counts and the table are recomputed without a new request. A result
 * is borrowed until the next call that takes a preview which is not const. */
#pragma once

#include "core/preview/counts.h"
#include "core/preview/ranking.h"
#include "core/preview/rows.h"
#include "rules/time/time_of_day.h"

struct preview;

/* Copies what it needs of job: its rules, inputs, `now`, bounds, `merge` and limits. arguments,
 * which may be NULL, are those that the inputs were listed from; following lists them again to
 * find new files. Starts to read and to count. */
struct preview *preview_new(const struct job *job, const char *const *arguments, GError **error);
/* Accepts NULL. Work in progress is abandoned, not waited for. */
void preview_free(struct preview *preview);

enum preview_changes {
    CHANGED_LOG = 1 << 0, /* the status, or a message */
    CHANGED_WINDOW = 1 << 1,
    CHANGED_DETAIL = 1 << 2,
    CHANGED_SEEK = 1 << 3,
    CHANGED_COUNTS = 1 << 4, /* of the rules, the draft, the view or the search */
    CHANGED_TABLE = 1 << 5,
    CHANGED_SUGGESTIONS = 1 << 6,
    CHANGED_HINTS = 1 << 7,
    CHANGED_EXAMPLES = 1 << 8,
    CHANGED_SPAN = 1 << 9,
    CHANGED_RANKING = 1 << 10,
};

int preview_descriptor(const struct preview *preview);
/* Takes in what has arrived, and returns its kinds as enum preview_changes. */
unsigned preview_update(struct preview *preview);
/* Is a result of any of these kinds being worked on? CHANGED_LOG: is input being copied? */
bool preview_is_busy(const struct preview *preview, unsigned kinds);
/* Withdraws the requests of these kinds: seek, explanation, table, ranking, suggestions. */
void preview_cancel(struct preview *preview, unsigned kinds);

/* The log */

struct log_status {
    uint64_t size; /* of the text so far */
    size_t input_count;
    bool loading;          /* input is being decompressed, converted, unwrapped or merged */
    bool pipe_open;        /* a pipe may bring more */
    const char *shortfall; /* why part of an input could not be copied and is not shown, or NULL */
    /* Inputs that a run would refuse for their encoding are not shown. This can change with the
     * rules. refusal is the reason for the first, or NULL. */
    const char *refusal;
    size_t refused_count;
};
struct log_status preview_status(const struct preview *preview);
/* The oldest message not yet taken, such as that a file shrank; else NULL. The caller frees it. */
char *preview_take_message(struct preview *preview);
/* While on, the log grows with its files, through rotation. Its tail is the window at LOG_END. */
void preview_follow(struct preview *preview, bool on);
/* Reads the inputs anew, merged or not. Positions from before then mean other records. */
void preview_set_merging(struct preview *preview, bool merges);
/* Goes by the two ends of each input, whatever the bounds. Unknown until it arrives. */
struct time_span preview_span(const struct preview *preview);
/* Between positions and parts of the log's size, from 0 to 1. */
double preview_fraction(const struct preview *preview, log_position position);
log_position preview_position_at(const struct preview *preview, double fraction);
/* The inputs for a job that splits what is previewed; a pipe is replaced by what it has brought,
 * and a file that has lost its name comes with a descriptor.
 * The caller unrefs the array, which may outlive the preview. */
GPtrArray *preview_inputs(const struct preview *preview);
/* Adds a problem for each pipe whose copy was cut off, because a run of preview_inputs sees only an
 * ordinary end of file. Unlike the other calls, this one is safe on any thread. */
void preview_report_cut_pipes(const struct preview *preview, struct report *report);

/* The rules. The preview takes its own reference to each rule set. */

/* Replaces the job's `since` and `until`. They take effect when the rules are next set. */
void preview_set_bounds(struct preview *preview, struct timestamp since, struct timestamp until);
void preview_set_rules(struct preview *preview, const struct ruleset *rules);
/* Tries out a rule set while it is typed: all results but preview_counts come from it until draft
 * is NULL or the rules are set. rule is the one being edited, or SIZE_MAX. */
void preview_set_draft(struct preview *preview, const struct ruleset *draft, size_t rule);

/* Runs the examples of the rules last set. The first that fails becomes a message. */
void preview_try_examples(struct preview *preview);

/* Never NULL. The counts are for the rules last set, and restart from 0 when those change. */
const struct counts *preview_counts(const struct preview *preview);
/* Likewise for the draft; NULL without one. */
const struct counts *preview_draft_counts(const struct preview *preview);

/* Of the records that pass the filter of the last window request, if that has a stack or an id; and
 * of those among them that its search finds. NULL without one, and until the first arrive. */
const struct counts *preview_view_counts(const struct preview *preview);
const struct counts *preview_found_counts(const struct preview *preview);
/* Of the errors that pass the window's filter: by level or, without one, by a status of 500 or
 * more. NULL until the first arrive, which is after the rules' counts, and while there is a draft.
 */
const struct counts *preview_error_counts(const struct preview *preview);

/* Rows */

/* Copies request, and returns the serial number that the windows which answer it will carry. */
uint64_t preview_ask_window(struct preview *preview, const struct window_request *request);
/* The last window to arrive, which stays until the next does; NULL before the first. */
const struct window *preview_window(const struct preview *preview);

void preview_ask_detail(struct preview *preview, log_position position);
/* NULL until it arrives, or if there is no record there. */
const struct detail *preview_detail(const struct preview *preview);

/* Seeks */

enum seek_kind {
    SEEK_NEXT,     /* the first record after the one at `from` that passes filter and search */
    SEEK_PREVIOUS, /* the last such record before it */
    SEEK_LINE,     /* the record with that line of the input at `from`, or the input's last */
    SEEK_TIME,     /* the first record at or after that time */
};

struct seek_request {
    enum seek_kind kind;
    log_position from;
    bool inclusive; /* SEEK_NEXT may stay on the record at `from` */
    struct filter filter;
    struct search search;
    uint64_t line;
    struct timestamp time;
};

struct seek_result {
    bool found;
    log_position position;
};

/* Copies request. */
void preview_ask_seek(struct preview *preview, const struct seek_request *request);
/* After CHANGED_SEEK, which comes once for each seek that is not cancelled. */
struct seek_result preview_seek_result(const struct preview *preview);

/* Reduced tables */

void preview_ask_table(struct preview *preview, size_t rule);
/* NULL until the first arrives. It has no lines if the rule does not reduce. */
const struct reduced_table *preview_table(const struct preview *preview);

/* Rankings */

/* Copies request. Values are counted again as the log grows; differences are not. */
void preview_ask_ranking(struct preview *preview, const struct ranking_request *request);
/* NULL until the first arrives. */
const struct ranking *preview_ranking(const struct preview *preview);
/* Differences come only at the end. This is how far they are, from 0 to 1; 0 if that is unknown. */
double preview_differences_progress(const struct preview *preview);

/* Advice */

struct suggestions {
    GPtrArray *list;    /* as suggester_suggest gives it */
    size_t sample_size; /* unmatched records that it was made from */
    double scale;       /* multiply a suggestion's count by this to estimate it for the whole log */
    bool is_exact;      /* all of the log was counted; until then, better results follow */
};

/* For the records that no rule takes. top is as for suggester_suggest. */
void preview_ask_suggestions(struct preview *preview, unsigned top);
/* NULL until they arrive. */
const struct suggestions *preview_suggestions(const struct preview *preview);

/* Facts about a sample of the log's lines, independent of the rules. */
struct hints {
    enum unwrap_kind wrapping; /* a container runtime's wrapping that is still on the lines */
    bool has_stack_traces;     /* that `multiline` would keep whole */
    char **presets;            /* the names of those that fit; ended by NULL */
    char **own_sets; /* likewise the saved sets and the rule files here, the last used first */
    GString *lines;  /* the sample, masked */
};

/* Computed without a request, at the start and after a change of `encoding` or `unwrap`. NULL until
 * they arrive. */
const struct hints *preview_hints(const struct preview *preview);
