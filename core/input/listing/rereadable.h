/* The inputs of a batch run, held as they were when it began. */
#pragma once

#include "core/job/job.h"

/* Copies of the job's inputs, each with a snapshot, so that reading one that has been rewritten or
 * replaced fails. Those that changed last are kept open, as far as descriptors allow, and so
 * outlast a rotation. If the rules read twice, both passes get the same text: a pipe is replaced by
 * a copy in a temporary file, and its failure is a problem in the report. The array owns its
 * elements and their descriptors. */
GPtrArray *inputs_hold(const struct job *job, struct report *report, GError **error);
/* The same for a run that reads twice whatever its rules. reader names it in messages; NULL means
 * that one pass is enough. */
GPtrArray *inputs_hold_for_two_passes(const struct job *job, const char *reader,
                                      struct report *report, GError **error);
