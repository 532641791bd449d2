/* What a file holds, as far as a listing must know: text, an archive, or plainly neither. Nothing
 * here fails: what cannot be read counts as text, so that its stream reports the cause. A call
 * that opens a regular file sets its decoder_memory, and with takes_snapshot completes the snapshot
 * that input_of_file began. */
#pragma once

#include "core/job/job.h"

enum content { CONTENT_TEXT, CONTENT_NO_TEXT, CONTENT_ZIP, CONTENT_TAR };

enum { CONTENT_HEAD_SIZE = 512 }; /* holds every magic number */

static inline bool content_is_archive(enum content content)
{
    return content == CONTENT_ZIP || content == CONTENT_TAR;
}

/* From a file's name and its first CONTENT_HEAD_SIZE bytes or more, after any decoders: what its
 * magic number says, or else CONTENT_TEXT. */
enum content content_by_magic(const char *name, struct bytes head);

/* Is this regular file, under any decoders, a zip or a tar? Else CONTENT_TEXT. */
enum content content_find_archive(struct input *input, bool takes_snapshot);
/* The same for a pipe, whose head becomes what was read. It waits for no longer than wait_ms,
 * unless that is negative or compressed data has begun, and not once the job is cancelled. */
enum content content_find_archive_in_pipe(const struct job *job, struct input *pipe, int wait_ms);

/* Verdicts on files, for as long as they do not change. One thread at a time. */
struct content_cache;
struct content_cache *content_cache_new(void);
void content_cache_free(struct content_cache *cache); /* accepts NULL */

/* For a regular file that was found, not named. encoding and cache may be NULL. UTF-16, and a
 * packing that streams refuse by name, count as text. */
enum content content_judge(struct input *input, const char *encoding, bool takes_snapshot,
                           struct content_cache *cache);
