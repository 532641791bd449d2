/* Cuts the text of one input into blocks at record boundaries. It looks only at the lines near
 * each cut, so it keeps up with many workers. A large plain file is mapped instead of copied. */
#pragma once

#include "core/input/records/block.h"
#include "core/job/job.h"
#include "rules/text/visible.h"

struct cut_position {
    uint64_t offset; /* in the input's text, at the start of a line */
    bool started;    /* a line before it started a record */
};

struct cutter_options {
    struct cut_position from;
    uint64_t until; /* a record boundary; 0 is the end */
    bool growing, without_mapping;
    bool lines_only;       /* cut at any line end, ignoring record-start and multiline */
    struct stream *stream; /* to take, from lookahead_take; if NULL, the cutter makes its own */
};

/* How much text a block takes, unless a record is longer. */
static inline size_t cutter_block_size(const struct job *job)
{
    return MIN(job->limits.block_size, job->limits.max_record);
}

struct cutter;
/* Borrows job, input and report, and takes fd. */
struct cutter *cutter_new(const struct job *job, const struct input *input, int fd,
                          const struct cutter_options *options, struct report *report);
void cutter_free(struct cutter *cutter);

/* Fills block, as block_source's `next` does. */
enum read_status cutter_next(struct cutter *cutter, struct block *block, GError **error);
/* The same, but READ_IDLE in place of a wait for a pipe. */
enum read_status cutter_next_if_ready(struct cutter *cutter, struct block *block, GError **error);
/* Is this failure the end of the input, so that unfinished text is given as it is? A growing file
 * is read again later, from the last block given. */
bool cutter_ends_with(const struct cutter *cutter, const GError *failure);
/* The position after the last block given. */
struct cut_position cutter_position(const struct cutter *cutter);

/* May the last record of that block go on in lines that are yet to come? */
bool cutter_gave_all_lines(const struct cutter *cutter);

/* For a growing input. feed.h describes the calls of the same names. */
bool cutter_holds_record(const struct cutter *cutter);
void cutter_release_records(struct cutter *cutter);
void cutter_stop_growing(struct cutter *cutter, bool abandon);
void cutter_change_job(struct cutter *cutter, const struct job *job);
