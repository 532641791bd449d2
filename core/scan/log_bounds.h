/* --since and --until as times of day, which take their date from the log. */
#pragma once

#include "core/job/job.h"

/* Replaces each bound that is a time of day by one with its date; either may be NULL, and the
 * caller frees both. Only then does it read job->inputs: both ends of a plain file, and all of any
 * other. Fails with ERROR_USAGE if the log has that time on several days or has no times, or if an
 * input can be read only once. */
bool log_date_bounds(const struct job *job, char **since, char **until, GError **error);
