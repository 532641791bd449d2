/* Dates the lines that have only a time of day. The last is dated by the file's last change, and
 * each midnight between a line and the last puts it a day earlier. So the first such line that is
 * asked about makes the input be read ahead to its end; other logs cost nothing. */
#pragma once

#include "core/input/records/block.h"
#include "core/job/job.h"

/* What reading ahead has found in one text, which may grow. Shared between threads. */
struct midnight_cache;
struct midnight_cache *midnight_cache_new(void);
void midnight_cache_free(struct midnight_cache *cache); /* accepts NULL */

/* The midnights of one feed's input. Reference-counted, since blocks outlive their feed. */
struct midnights;
/* Borrows job, input and report, which may be NULL. No line before `from` will be asked about. A
 * growing input passes its descriptor, which is duplicated, since its name may move on; any other
 * passes -1. cache is borrowed; with NULL it has its own. */
struct midnights *midnights_new(const struct job *job, const struct input *input, int growing_fd,
                                uint64_t from, struct midnight_cache *cache, struct report *report);
/* These four accept NULL. */
struct midnights *midnights_ref(struct midnights *midnights);
void midnights_unref(struct midnights *midnights);
void midnights_change_job(struct midnights *midnights, const struct job *job);
/* Gives the block a reference. Call it with each block in order: a pipe cannot be read ahead, so
 * it is dated as it comes, and it is a problem in the report if that proves to be wrong. */
void midnights_attach(struct midnights *midnights, struct block *block);

/* Does the input's first block have such a line? If so, every feed of a part of it reads it all. */
bool midnights_are_counted(const struct job *job, const struct input *input);

/* The lines that start in [from, until) are of the day that begins at this wall time. */
struct day_span {
    uint64_t from, until;
    int64_t midnight;
};
/* Any thread. False if the input cannot be read ahead, or the job was cancelled. */
bool midnights_find_day(struct midnights *midnights, uint64_t offset, struct day_span *span);
