/* --merge: interleaves the records of all the inputs by time, holding one block of each. Records
 * of equal time come in the order of their inputs, and each input keeps its own order. Inputs
 * that do not fit in the memory or the descriptors are first copied to a temporary file. */
#pragma once

#include "core/input/records/block.h"
#include "core/job/job.h"

/* Borrows job and report, which may be NULL. A damaged input is a problem in the report. */
struct block_source *merge_new(const struct job *job, struct report *report);
