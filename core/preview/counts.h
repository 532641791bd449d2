/* What a pass over the whole log finds. Each result owns all that it points to. */
#pragma once

#include "core/preview/position.h"
#include "rules/route/router.h"

/* One of the files that `max-size` cuts a destination into. */
struct piece_count {
    log_position position; /* of its first record */
    uint64_t index, records;
    uint64_t bytes; /* before compression */
};

struct file_count {
    char *path; /* as in struct destination */
    uint64_t records;
    /* In order; of very many, the first ones and the last. None if only a run can tell. */
    struct piece_count *pieces;
    size_t piece_count;
};

struct rule_count {
    uint64_t taken;
    uint64_t copies;                /* that `before`, `after` and `related` add */
    uint64_t shadowed;              /* records that it matches and an earlier rule takes */
    const struct rule *shadowed_by; /* the rule that takes most of those, or NULL */
    struct file_count *files;       /* largest first */
    size_t file_count;
    bool has_more_files; /* too many to list */
};

/* How many files the rule writes, each piece counted as one. */
static inline uint64_t rule_count_files(const struct rule_count *count)
{
    uint64_t files = 0;
    for (size_t i = 0; i < count->file_count; i++) {
        const struct file_count *file = &count->files[i];
        files += file->piece_count ? file->pieces[file->piece_count - 1].index + 1 : 1;
    }
    return files;
}

struct group_value {
    struct bytes value; /* shortened if long */
    uint64_t records;
};

/* One group of the draft rule, over all the records that it matches. */
struct group_values {
    size_t slot;                /* in the rule's groups */
    struct group_value *values; /* the commonest few, commonest first */
    size_t count;
    size_t distinct;
    bool has_more; /* only the first `distinct` values were counted */
};

/* In front of a pattern, this makes \w take the letters of all scripts. */
#define LETTERS_OF_ANY_SCRIPT "(*UTF)(*UCP)"

/* Records that the draft's pattern finds if it ignores case, or is taken as plain text: valid only
 * while it has no hit. And those where it finds more with LETTERS_OF_ANY_SCRIPT. */
enum near_miss { MISS_CASE, MISS_TEXT, MISS_LETTERS, NEAR_MISS_COUNT };
struct near_miss_counts {
    uint64_t records[NEAR_MISS_COUNT];
    bool is_partial; /* only some of a large log was searched */
};

struct counts {
    const struct ruleset *rules;
    uint64_t records;
    uint64_t outcomes[OUTCOME_COUNT];
    struct rule_count *by_rule; /* one for each rule */
    /* For a draft: the rule's groups, or its whole match if it has none. */
    struct group_values *groups;
    size_t group_count;
    struct near_miss_counts near_misses;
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
    int64_t interval;             /* of each bar, in milliseconds */
    uint64_t tallest;
    size_t count;
    struct histogram_bar bars[];
};

/* Records over time in at most `columns` bars; quick enough for each redraw. NULL if no record has
 * a time. The caller frees it with g_free. */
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
