/* One split in steps, which a scheduler may run on many machines that share a file system:
 *
 *   plan      fixes the inputs and the clock, and cuts the inputs into ranges
 *   range:N   routes one range; all ranges may run side by side
 *   merge:N   writes one share of the destinations, from every range; likewise
 *   commit    publishes the shares and removes the work
 *
 * Range and merge steps may be repeated, even at the same time: the first result stands. Every step
 * gets the same job, except that only the plan reads job->inputs, which may be NULL later. */
#pragma once

#include "core/job/job.h"

enum step_kind { STEP_PLAN, STEP_RANGE, STEP_MERGE, STEP_COMMIT };

#define DEFAULT_SPLIT_SIZE ((uint64_t)128 << 20)
enum { DEFAULT_SHARES = 8, MAX_SHARES = 1000 };

struct cluster_step {
    enum step_kind kind;
    unsigned number; /* of the range or the share, from 0 */
    const char *work_folder;
    /* All the text that the rules were compiled from. A step is refused unless it is the plan's. */
    const char *rules_text;
    uint64_t split_size; /* for the plan; at least 1 */
    unsigned shares;     /* for the plan; 1 to MAX_SHARES */
};

/* Sets kind and number from a name such as "range:3". Fails with ERROR_USAGE. */
bool cluster_parse_step(const char *name, struct cluster_step *step, GError **error);

/* Returns the names of the range and merge steps, one a line, for the caller to free. NULL on
 * failure, which is ERROR_USAGE for a job that cannot be spread. */
char *cluster_plan(const struct job *job, const struct cluster_step *step, GError **error);
/* A damaged input does not fail these two: it is a problem in the commit's report. */
bool cluster_range(const struct job *job, const struct cluster_step *step, GError **error);
bool cluster_merge(const struct job *job, const struct cluster_step *step, GError **error);
/* Returns what engine_split would have returned. */
struct report *cluster_commit(const struct job *job, const struct cluster_step *step,
                              GError **error);
