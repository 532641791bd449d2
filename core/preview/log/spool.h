/* A spool copies an input that cannot be read at an offset, such as a compressed one, into a
 * temporary file, a step at a time. One thread. */
#pragma once

#include "core/input/feed.h"
#include "core/preview/log/part.h"
#include "core/preview/task/task.h"

struct spool;

/* Does the spool hold finished records rather than plain text? It then depends on the rules that
 * form and date records. */
bool spool_forms_records(const struct job *job);

/* Spools job->inputs: one input, or several to merge. Borrows job's rules, and copies the rest. Of
 * options, a spool of text heeds only `growing`, and a merge nothing. */
struct spool *spool_new(const struct job *job, const struct feed_options *options, GError **error);
void spool_free(struct spool *spool); /* accepts NULL */

/* READ_BLOCK if there may be more to do at once, READ_IDLE or READ_END. Damage to an input is a
 * message to task run. READ_FAILED means that the copy could not be written. */
enum read_status spool_step(struct spool *spool, struct task_run *task_run, GError **error);
/* For a growing input. Call the first when it has paused, to copy the record held back, and the
 * second when it has ended. */
void spool_release_records(struct spool *spool);
void spool_stop_growing(struct spool *spool);

/* What the next generation inherits, once a step has not given READ_BLOCK. NULL unless the spool
 * holds the records of one input. The caller frees it. */
struct handover *spool_handover(const struct spool *spool);

struct spool_state {
    struct part *part; /* borrowed */
    uint64_t size, mark_count;
    uint64_t consumed; /* of the inputs */
};
struct spool_state spool_state(const struct spool *spool);
