/* Copies what cannot be read at any offset into a part that can, a step at a time. One thread. */
#pragma once

#include "core/input/block.h"
#include "core/preview/log/part.h"
#include "core/preview/task.h"

struct spool;

/* Does a spool of these inputs hold finished records, which depend on the rules that form and date
 * them, rather than text? */
bool spool_forms_records(const struct job *job);

/* Of job->inputs: one, or several to merge. Borrows job's rules, and copies the rest. With growing,
 * the end of the input is only the end for now. */
struct spool *spool_new(const struct job *job, bool growing, GError **error);
void spool_free(struct spool *spool); /* accepts NULL */

/* READ_BLOCK if there may be more to do at once, READ_IDLE or READ_END. Damage to an input is a
 * message to errand. READ_FAILED means that the copy could not be written. */
enum read_status spool_step(struct spool *spool, struct errand *errand, GError **error);
/* For a growing input: it has paused, so its last record may be finished; it has ended. */
void spool_release_records(struct spool *spool);
void spool_stop_growing(struct spool *spool);

struct spool_state {
    struct part *part; /* borrowed */
    uint64_t size, mark_count;
    uint64_t consumed; /* of the inputs */
};
struct spool_state spool_state(const struct spool *spool);
