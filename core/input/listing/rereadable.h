/* The inputs of a batch run, held as they were when it began. */
#pragma once

#include "core/job/job.h"

/* Copies of the job's inputs, each with a snapshot, so that reading one that has been rewritten or
 * replaced fails. Those that changed last are kept open, as far as descriptors allow, and so
 * outlast a rotation. If the rules read twice, both passes get the same text: a pipe is replaced by
 * a copy in a temporary file, and its failure is a problem in the report. The array owns its
 * elements and their descriptors. */
GPtrArray *inputs_hold(const struct job *job, struct report *report, GError **error);
