/* How a job's inputs are divided among range steps. */
#pragma once

#include "core/job/job.h"

/* Whole inputs in a row or, if until is not 0, the records of one that start in [from, until). */
struct range {
    uint64_t first_input, input_count;
    uint64_t from, until;
};

/* An array of struct range, in input order, each of about split_size bytes where the inputs and the
 * rules allow a cut. NULL, with ERROR_USAGE, if the job cannot be spread. */
GArray *ranges_divide(const struct job *job, uint64_t split_size, GError **error);
