/* Counts records by time and by rule. To bound its memory, it widens its cells as the times spread.
 * One thread at a time. */
#pragma once

#include "core/preview/counts.h"

#define NO_TAKER SIZE_MAX

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* The records in one cell: one interval of time, and one rule that took them first. */
struct time_bucket {
    struct timestamp earliest;
    int64_t latest; /* in milliseconds since 1970 */
    size_t rule;    /* or NO_TAKER */
    uint64_t records;
    log_position position; /* of the first */
    int64_t cell_width;    /* in milliseconds; set by timeline_time_buckets */
};

static inline int64_t milliseconds(struct timestamp time)
{
    return time.seconds * 1000 + time.nanoseconds / 1000000;
}

/* The milliseconds by which time is past a multiple of width, on the clock that it was written by.
 */
int64_t cell_lead(struct timestamp time, int64_t width);

struct timeline;
struct timeline *timeline_new(void);
void timeline_free(struct timeline *timeline); /* accepts NULL */

/* Adds records whose times all fall in one cell (see timeline_same_interval). */
void timeline_add(struct timeline *timeline, struct timestamp time, size_t rule, uint64_t records,
                  log_position position);
/* Do both times fall in the same cell? False if either is unknown. */
bool timeline_same_interval(const struct timeline *timeline, struct timestamp a,
                            struct timestamp b);
/* Adds part's counts to whole, empties part, and gives it whole's cell width. */
void timeline_absorb(struct timeline *whole, struct timeline *part);
/* Returns an array of struct time_bucket, sorted by time. The caller unrefs it. */
GArray *timeline_time_buckets(const struct timeline *timeline);

/* histogram.c. Spans and intervals are in milliseconds. */

struct timestamp timestamp_later_by(struct timestamp time, int64_t span);
/* The shortest of at least that length that fits a clock, such as 20 seconds or 3 hours. */
int64_t round_interval(int64_t at_least);
/* The bars of model for other counts, or NULL if counts is. The caller frees it with g_free. */
struct histogram *counts_histogram_like(const struct counts *counts, const struct histogram *model);
