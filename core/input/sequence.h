/* All the inputs of a job as one source of blocks: one after another, or interleaved by time. */
#pragma once

#include "core/input/handover.h"
#include "core/input/records/block.h"

/* Borrows job and report, which may be NULL. A damaged input is a problem in the report, and
 * reading goes on. The source must outlive its blocks. */
struct block_source *sequence_new(const struct job *job, bool with_context, struct report *report);
/* With context, for a job without --merge whose first input inherits a handover. That may be NULL,
 * and is borrowed. */
struct block_source *sequence_new_after(const struct job *job, const struct handover *inherited,
                                        struct report *report);
