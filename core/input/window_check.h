/* Notices an input to no record of which --since or --until can be applied. It reads times only
 * until it has met one. One thread at a time. */
#pragma once

#include "core/input/records/block.h"
#include "core/job/job.h"

struct window_check {
    bool has_met_time;
    uint64_t undated; /* records, not counting blank lines */
};

/* check starts zeroed. Does nothing if the job has no window. */
void window_check_add(struct window_check *check, const struct job *job, const struct block *block);
/* Notes the problem if at least min_records have been seen, and none had a time. */
void window_check_report(const struct window_check *check, uint64_t min_records,
                         const struct input *input, struct report *report);
