/* Reads a bounded, spread-out part of a job's inputs. */
#pragma once

#include "core/job/job.h"

/* The records that no rule of the job takes, as an array that owns a GString * of visible text for
 * each. Very long ones are cut. Damage is noted in report, which may be NULL. NULL on failure. */
GPtrArray *sample_inputs(const struct job *job, struct report *report, GError **error);
