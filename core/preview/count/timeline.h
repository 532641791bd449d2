/* Counts records by time and by rule. To bound its memory, it widens its cells as the times spread.
 * One thread at a time. */
#pragma once

#include "core/preview/counts.h"

#define NO_TAKER SIZE_MAX

/* The records in one cell: one interval of time, and one rule that took them first. */
struct time_bucket {
    struct timestamp earliest;
    int64_t latest; /* in milliseconds since 1970 */
    size_t rule;    /* or NO_TAKER */
    uint64_t records;
    log_position position; /* of the first */
};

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
