/* Inputs that can be read twice. */
#pragma once

#include "core/job.h"

/* The job's inputs, with each pipe replaced by a copy of all its bytes in a temporary file. The
 * array owns its elements and those files. A pipe that fails is a problem in the report. */
GPtrArray *rereadable_inputs(const struct job *job, struct report *report, GError **error);
