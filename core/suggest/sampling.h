/* Reads a bounded, spread-out part of a job's inputs. */
#pragma once

#include "core/job/job.h"

/* The first lines of records that no rule of the job takes, as visible text, each ending in LF.
 * Long lines are cut. Damage is noted in report, which may
 * be NULL. The caller frees the text; NULL on failure. */
GString *sample_inputs(const struct job *job, struct report *report, GError **error);
