/* What a pass over the whole log finds. Each result owns all that it points to. */
#pragma once

#include "core/preview/position.h"
#include "rules/route/router.h"

struct file_count {
    char *path; /* as in struct destination */
    uint64_t records;
};

struct rule_count {
    uint64_t taken;
    uint64_t copies;                /* that `before`, `after` and `related` add */
    uint64_t shadowed;              /* records that it matches and an earlier rule takes */
    const struct rule *shadowed_by; /* the rule that takes most of those, or NULL */
    struct file_count *files;       /* by path */
    size_t file_count;
    bool has_more_files; /* too many to list */
};

struct value_count {
    struct bytes value; /* shortened if long */
    uint64_t records;
};

/* One group of the draft rule, over all the records that it matches. */
struct group_values {
    size_t slot;                /* in the rule's groups */
    struct value_count *values; /* the commonest few, commonest first */
    size_t count;
    size_t distinct;
    bool has_more; /* only the first `distinct` values were counted */
};

struct counts {
    const struct ruleset *rules;
    uint64_t records;
    uint64_t outcomes[OUTCOME_COUNT];
    struct rule_count *by_rule; /* one for each rule */
    /* For a draft: the rule's groups, or its whole match if it has none. */
    struct group_values *groups;
    size_t group_count;
    bool parts_traces; /* some rule separates a line from the rest of its stack trace */
    double progress;   /* from 0 to 1 */
    /* Everything read so far is counted. A followed log or an open pipe may bring more. */
    bool complete;
    GArray *time_buckets; /* for counts_histogram */
};

struct histogram_bar {
    struct timestamp time; /* where it begins */
    log_position position; /* of its first record; LOG_END if it has none */
    uint64_t records;
    uint64_t *by_rule; /* how many of them each rule was the first to take */
};

struct histogram {
    struct timestamp from, until; /* a few stray times outside these go to the outer bars */
    uint64_t tallest;
    size_t count;
    struct histogram_bar bars[];
};

/* Records over time in `columns` bars; quick enough for each redraw. NULL if no record has a time.
 * The caller frees it with g_free. */
struct histogram *counts_histogram(const struct counts *counts, size_t columns);

struct table_line {
    char *path;
    struct bytes key, value; /* shortened if long; either may be absent, as in struct reduced */
};

/* The first results of a rule that reduces, in the order of its files. */
struct reduced_table {
    struct table_line *lines;
    size_t count;
    uint64_t total;  /* results, listed or not */
    double progress; /* the part of the log that they cover */
    bool complete;
};
