/* The task that counts a log, on the engine's threads. It publishes a struct count_result at
 * intervals and when it ends. */
#pragma once

#include "core/preview/counts.h"
#include "core/preview/reader.h"
#include "core/preview/rows.h"

struct counter;

struct count_result {
    struct counts counts;
    struct log_range kept; /* holds all that is counted and not filtered; 0 to 0 if nothing */
    /* If the rules have `related`: a routing that knows the values, for the rows. Else NULL. */
    struct routing *related;
    /* In the last result: the sums so far, for a request that goes on from them. Else NULL. */
    struct counter *counter;
    struct arena *memory;
};

/* Returns a result whose counts are all zero. */
struct count_result *count_result_new(const struct ruleset *rules, size_t draft_rule);

/* earlier is the last result for the same rules. If the log has only grown since, counting
 * continues from there; no task run may still be using its counter. */
void *count_order(struct subject subject, size_t draft_rule, const struct count_result *earlier);
/* The same for only the records that pass filter and search, which it copies. earlier may be NULL.
 */
void *count_order_within(struct subject subject, struct filter filter, struct search search,
                         const struct count_result *earlier);
task_work count_work;
