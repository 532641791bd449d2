/* The run policy: which jobs each mode can run, so that no mode accepts what another refuses for
 * the same reason. Every entry to core calls job_check; tui only parses. */
#pragma once

#include "core/job/job.h"

/* Bits: a run that follows may keep a state file too. */
enum run_mode {
    RUN_BATCH = 0, /* also the preview, which shows what a batch would write */
    RUN_FOLLOW = 1 << 0,
    RUN_STATE = 1 << 1,
    RUN_CLUSTER = 1 << 2,
};

/* Reads the text of --since and --until, either of which may be NULL, in the zone of job->rules and
 * relative to job->now. Fails with ERROR_USAGE, also if no time lies between them. A time of
 * day sets no bound until log_date_bounds has given it a date. */
bool job_set_bounds(struct job *job, const char *since, const char *until, GError **error);

/* Fails with ERROR_USAGE if the job asks for what that mode cannot do. job->inputs may be NULL. */
bool job_check(const struct job *job, enum run_mode mode, GError **error);

/* Does a record's year depend on all the records of its log before it? */
bool job_counts_years(const struct job *job);
/* Does the input's clock start from the last time of the input before it? */
bool job_inherits_year(const struct job *job, const struct input *input);
