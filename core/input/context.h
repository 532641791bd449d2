/* Context for `before` and `after`: gives each block the records around it, so that any thread can
 * work out all the copies of its own records without asking another. */
#pragma once

#include "core/input/records/block.h"
#include "core/input/saved.h"
#include "core/job/job.h"

#define CONTEXT_SAVED "(tta(aybt" SAVED_TIME "))"

/* Borrows job and report, which may be NULL, and takes source. When that is idle, the records that
 * wait for their following context are given without it. */
struct block_source *context_new(const struct job *job, struct block_source *source,
                                 struct report *report);
/* Has any rule `before` or `after`? If not, context_add_if_needed returns source itself. */
bool context_is_needed(const struct job *job);
struct block_source *context_add_if_needed(const struct job *job, struct block_source *source,
                                           struct report *report);

/* Between blocks, on a source from context_new. */
void context_change_job(struct block_source *base, const struct job *job);
/* A floating reference of type CONTEXT_SAVED, masked unless masker is NULL, and taking that back
 * into a new context. What 1.0 did not save goes in extras. */
GVariant *context_save(const struct block_source *base, struct masker *masker,
                       GVariantDict *extras);
void context_restore(struct block_source *base, GVariant *saved, GVariantDict *extras,
                     const struct input *input);
