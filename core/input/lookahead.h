/* Decodes a job's later compressed inputs while an earlier one is read. It has no threads: workers
 * that would wait for the reader lend theirs. Nothing here fails. An input that is damaged, or has
 * changed since, is left to be read from its start in its turn, so a run reports the same with it
 * as without. */
#pragma once

#include "core/input/decoders/stream.h"
#include "core/job/job.h"

struct lookahead;
/* Borrows job. NULL if it has one thread, or nothing to decode ahead. */
struct lookahead *lookahead_new(const struct job *job);
/* Accepts NULL. Every stream that was taken must have been freed. */
void lookahead_free(struct lookahead *lookahead);

/* Decodes one piece. False if there is none for now, or no room for it. Any thread. */
bool lookahead_work(struct lookahead *lookahead);

/* The reader calls this for each input in order, with the result of input_open, even -1. Returns a
 * stream that borrows fd and gives the text from its start, or NULL if none has been begun. */
struct stream *lookahead_take(struct lookahead *lookahead, size_t index, int fd);
