/* A feed gives the blocks of one input: its stream cut at record boundaries, unwrapped, and with
 * context around each block, as far as the rules ask for these. */
#pragma once

#include "core/input/handover.h"
#include "core/input/midnights.h"
#include "core/input/records/block.h"

struct feed_options {
    /* The records whose first line starts in [from, until) of the input's text; 0 and 0 mean all.
     * Only for a plain regular file without `unwrap`; such a feed adds no context. It looks back
     * as far as it must to know whether a record has started, and what time it is. */
    uint64_t from, until;
    /* The input is still being written: the feed holds back what may be unfinished, gives
     * READ_IDLE in place of READ_END, and never maps the file. */
    bool growing;
    GVariant *saved;       /* go on where feed_save left off; may be NULL */
    bool without_context;  /* for a caller that adds it itself, or needs none */
    bool without_mapping;  /* for one of many open feeds, whose mapped pages would add up */
    struct stream *stream; /* as cutter_options.stream, for a feed of all the input */
    struct clock *clock;   /* NULL: the feed has its own, so it must outlive its blocks */
    /* Under `unwrap`, for a feed that is never saved; it is borrowed. NULL: the feed has its own.
     */
    struct wrapped_blocks *wrapped_blocks;
    /* For feeds that read one text again and again; must outlive the blocks. May be NULL. */
    struct midnight_cache *midnight_cache;

    /* From the generation before; may be NULL, and is copied. With `saved`, it matters only if
     * feed_needs_handover. */
    const struct handover *inherited;
    bool has_successor; /* so the partial lines at the input's end are kept for that */
    /* The generations' feeds all have this clock, which the workers may be advancing, and so a
     * handover leaves it alone. */
    bool shares_clock;
};

/* Borrows job, input and report, and takes fd. Warnings and counts go to report, which may be
 * NULL. The source fails with ERROR_DAMAGED after the records that could be read, and then ends. */
struct block_source *feed_new(const struct job *job, const struct input *input, int fd,
                              const struct feed_options *options, struct report *report);

/* What the next generation inherits, once the feed has ended or is idle and its blocks have been
 * handled. The caller frees it. */
struct handover *feed_handover(const struct block_source *base);
/* The same for a feed that is gone, from what it saved, which may be NULL. Borrows fd, which is -1
 * if the file is gone too. */
struct handover *feed_recall_handover(const struct job *job, const struct input *input, int fd,
                                      GVariant *saved);
/* Does a feed that starts from saved, which may be NULL, need options.inherited? */
bool feed_needs_handover(GVariant *saved);

/* The rest is for growing feeds, between blocks, when all the blocks given have been handled. */

/* Is a record held back that only more input, or a release, can finish? */
bool feed_holds_record(const struct block_source *base);
/* The next read gives the held records too, though not an unfinished last line. */
void feed_release_records(struct block_source *base);
/* As options.has_successor. */
void feed_expect_successor(struct block_source *base);
/* At the end of a run: notes a problem if --since or --until could be applied to no record. */
void feed_check_window(struct block_source *base);
/* The input will grow no more: the feed reads to its end, gives everything, and ends. */
void feed_stop_growing(struct block_source *base);
/* As feed_stop_growing, but reads nothing more, because the file now holds something else. */
void feed_abandon(struct block_source *base);
/* Goes on under other rules, which have the same `encoding` and `unwrap`. */
void feed_change_job(struct block_source *base, const struct job *job);
/* How much of the input's text has been given or saved. */
uint64_t feed_offset(const struct block_source *base);
/* The offset and whatever else a later feed needs, as a floating reference. It holds nothing
 * that a mask hides. */
GVariant *feed_save(const struct block_source *base);
/* Is this something that feed_save could have returned? */
bool feed_can_restore(GVariant *saved);
