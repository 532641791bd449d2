/* The text of one input: decompressed or unpacked according to its magic number, then converted
 * to UTF-8 if an encoding is named. A UTF-8 BOM is left for the reader. One thread at a time. */
#pragma once

#include "core/job/input.h"

#include <stdatomic.h>

enum { MAX_TAPPED = 8 << 20 };

struct ruleset;
struct stream_options {
    const char *encoding;        /* NULL: no conversion */
    const struct ruleset *rules; /* if set, stream_new takes the input's encoding from them */
    bool only_unpacks;           /* give what the decoders give, be it text or not */
    GString *tap;     /* if set, gets all that is read from a pipe, which is idle past MAX_TAPPED */
    bool keeps_utf16; /* without an encoding: give UTF-16 and UTF-32 as they are, not refuse */
    /* Without an encoding: refuse an input whose non-ASCII text is mostly not UTF-8. A regular file
     * is read through for that before it gives any text; a pipe, and what a file gains later, are
     * judged as they come. */
    bool needs_utf8;
    bool starts_within; /* the caller will skip text, so only what it reads is judged */
    bool is_staged;     /* a failed run leaves no trace, so a late refusal is ERROR_FAILED */
    size_t max_record;  /* bounds what a length field in the input can make us allocate */
    /* The input is still being written. Reading never waits, and the end of a regular file is only
     * the end for now. */
    bool growing;
    const atomic_bool *cancel; /* may be NULL; ends a wait on a pipe with ERROR_CANCELLED */
};

struct job;
/* For text that the job's rules will see. The caller adds growing and starts_within. */
struct stream_options stream_options_for(const struct job *job);
/* Fails as a run would before the first record of this regular file. That may take reading all of
 * it, which job->progress can cancel. */
bool stream_check_text(const struct job *job, const struct input *input, GError **error);
/* Is this failure of a stream one that naming the input's encoding would mend? */
bool stream_refused_encoding(const GError *error);

enum { STREAM_END = 0, STREAM_FAILED = -1, STREAM_IDLE = -2 };

struct stream;
/* Borrows input and fd, and reads nothing yet. A regular file is read from its start. */
struct stream *stream_new(const struct input *input, int fd, const struct stream_options *options);
void stream_free(struct stream *stream); /* accepts NULL */

/* Returns how many bytes it stored, which may be fewer than size, or else:
 *   STREAM_END
 *   STREAM_IDLE    nothing for now; only if may_wait is false or the input is growing
 *   STREAM_FAILED  ERROR_DAMAGED, once all the text before the damage has been returned. That
 *                  covers a failed read, a refused encoding, a change since input->snapshot, and
 *                  a file that is not growing and ends short of input->size. */
ssize_t stream_read(struct stream *stream, char *buffer, size_t size, bool may_wait,
                    GError **error);

struct backlog;
/* Takes backlog, which holds all that has been read, and will give that again. From now on it
 * borrows fd, which is the same file. Reads may then fail as backlog_read does, too. */
void stream_put_back(struct stream *stream, struct backlog *backlog, int fd);

/* The input will grow no more, so its next end is the real one. */
void stream_stop_growing(struct stream *stream);

/* Known once a read has returned bytes: the text is the regular file's own bytes, so the caller
 * may map the file, and seek. */
bool stream_is_plain(const struct stream *stream);
void stream_seek(struct stream *stream, uint64_t offset);

/* How far into the file itself reading has come. */
uint64_t stream_consumed(const struct stream *stream);
/* Roughly what its decoders take, once a read has returned bytes; 0 if it has none. */
size_t stream_decoder_memory(const struct stream *stream);
/* What the text is converted from, once a read has returned bytes; NULL if it is not. */
const char *stream_encoding(const struct stream *stream);
/* How many bytes did not convert from the encoding, and passed through as they were. */
uint64_t stream_unconverted(const struct stream *stream);
