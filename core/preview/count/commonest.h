/* Finds the commonest of any number of keys, with exact counts, in bounded memory. The keys that
 * come first are counted in a table, and the others through temporary files. One thread at a time.
 */
#pragma once

#include "core/job/job.h"
#include "core/preview/count/capped_counts.h"

struct commonest;
/* Borrows job. */
struct commonest *commonest_new(const struct job *job, size_t wanted);
void commonest_free(struct commonest *commonest);

/* Adds part's counts, and empties part. Fails if a temporary file cannot be written. */
bool commonest_absorb(struct commonest *commonest, struct capped_counts *part, GError **error);
/* Once, after the last part. Until then, the two calls below know only the keys of the table. Fails
 * as commonest_absorb does, or if the job is cancelled. */
bool commonest_finish(struct commonest *commonest, GError **error);

/* The wanted number or fewer, as capped_counts_list gives them BY_COUNT. */
GPtrArray *commonest_list(const struct commonest *commonest);
uint64_t commonest_distinct(const struct commonest *commonest);
