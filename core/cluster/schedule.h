/* What the plan step fixed, as the later steps see it. */
#pragma once

#include "core/cluster/parcel.h"
#include "core/cluster/ranges.h"
#include "core/cluster/totals.h"
#include "core/cluster/work.h"

/* What a range step leaves: its summary, and the file that holds its parcels. */
#define RANGE_SUMMARY_TYPE "(" TOTALS_TYPE PARCEL_LIST_TYPE ")"
#define RANGE_DATA "data"

struct schedule {
    struct work work;
    /* The step's job with the plan's clock, zone, bounds and left_out. It has no inputs at first.
     */
    struct job job;
    unsigned range_count, shares;
    struct readers readers; /* of all the inputs */

    struct ruleset zoned_rules; /* a shallow copy */
    GTimeZone *zone;
    GVariant *inputs, *ranges;
};

/* Borrows both arguments. Fails if there is no plan, if that was made for other rules or options,
 * or if it has no such step. */
struct schedule *schedule_read(const struct job *job, const struct cluster_step *step,
                               GError **error);
void schedule_free(struct schedule *schedule); /* accepts NULL */

struct range schedule_range(const struct schedule *schedule, unsigned number);
/* The caller frees it. Fails if the file is not what the plan saw; it may have grown. */
struct input *schedule_input(const struct schedule *schedule, size_t index, GError **error);
/* Adds the range's inputs to the job, and fails likewise. */
bool schedule_take_inputs(struct schedule *schedule, struct range range, GError **error);
/* Adds all the inputs to the job, unchecked, so that none of them is written to. */
void schedule_protect_inputs(struct schedule *schedule);
