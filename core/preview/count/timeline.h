/* Counts records by time and by rule, in bounded memory: the wider the times spread, the coarser
 * it counts. One thread at a time. */
#pragma once

#include "core/preview/counts.h"

#define NO_TAKER SIZE_MAX

/* Records of one stretch of time that one rule was the first to take. */
struct moment {
    struct timestamp earliest;
    int64_t latest; /* in milliseconds since 1970 */
    size_t rule;    /* or NO_TAKER */
    uint64_t records;
    log_position position; /* of the first */
};

struct timeline;
struct timeline *timeline_new(void);
void timeline_free(struct timeline *timeline); /* accepts NULL */

/* Adds records that have one time, or times that timeline_blurs. */
void timeline_add(struct timeline *timeline, struct timestamp time, size_t rule, uint64_t records,
                  log_position position);
/* Are these known times too close to be told apart? */
bool timeline_blurs(const struct timeline *timeline, struct timestamp a, struct timestamp b);
/* Empties part into whole, and leaves it as coarse as whole is. */
void timeline_absorb(struct timeline *whole, struct timeline *part);
/* Of struct moment, by time. The caller unrefs it. */
GArray *timeline_moments(const struct timeline *timeline);
