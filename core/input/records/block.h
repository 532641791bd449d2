/* A block is the unit of work: whole records, many of them, in input order. */
#pragma once

#include "core/job/input.h"

/* The time that undated records inherit, carried from each block of an input to the next. */
struct clock {
    struct timestamp last;
    const struct input *input; /* where it was read; another input only takes its year */
};

struct record_head;

/* A record that was formed and dated before it was put in a block. */
struct mark {
    uint32_t end;   /* in the block's text */
    bool undecided; /* record-start gave up on one of its lines */
    const struct input *input;
    uint64_t offset; /* in the input's text; for an unwrapped record, of the line that began it */
    struct timestamp time;
    struct record_head *continues; /* NULL unless it is a tail; the block keeps it alive */
};

struct mapping;
struct midnights;

struct block {
    struct bytes text; /* whole lines, each ending in LF; in storage or in the mapping */
    const struct input *input;
    uint64_t offset;         /* of text within the input's text, where there are no marks */
    uint64_t padding;        /* a BOM or hole that was dropped from the start of its first line */
    bool before_first_start; /* no earlier line of this input started a record */
    /* Advanced, in block order, by whoever dates the records; NULL starts undated. Not used where
     * there are marks. It must outlive the work on the block. */
    struct clock *clock;

    struct record_head *continues; /* as a mark's, for the first record where there are none */

    /* struct mark, if the text alone does not tell where records end, whose they are or when:
     * after unwrapping, merging, or adding context. Else empty. */
    GArray *marks;
    bool marks_lack_times; /* so the records are dated by the clock after all */
    /* Context for `before` and `after`. The first `lead` and last `trail` records belong to the
     * neighbouring blocks. The block before this one saw the first `settled` records. */
    size_t lead, trail, settled;

    GSList *heads; /* a reference for each tail */
    GString *storage;
    struct mapping *mapping;
    struct midnights *midnights; /* a reference, to date lone times of day; may be NULL */
};

void block_init(struct block *block);
/* Empties the block and keeps its memory. */
void block_reset(struct block *block);
void block_destroy(struct block *block);
/* Copies a record, which ends in LF, into storage and marks it. mark.end is filled in. */
void block_add_record(struct block *block, struct bytes raw, struct mark mark);
/* Makes the first record of a block without marks the tail of head. */
void block_continue(struct block *block, struct record_head *head);
/* The head of the record at index; NULL unless that is a tail. */
static inline struct record_head *block_head_at(const struct block *block, size_t index)
{
    if (block->marks->len)
        return g_array_index(block->marks, struct mark, index).continues;
    return index ? NULL : block->continues;
}
/* The memory that its text and marks take. */
static inline size_t block_footprint(const struct block *block)
{
    return block->text.len + block->marks->len * sizeof(struct mark);
}
/* Fails with ERROR_DAMAGED if the block's file has shrunk beneath it, so that what was read from
 * text is void. */
bool block_check(const struct block *block, GError **error);
/* Copies the text out of the mapping, if it is in one, and then checks it: for records that go
 * into another block, where no later check could find them. */
bool block_detach(struct block *block, GError **error);
/* That failure. Returns false. */
bool fail_truncated(GError **error, const struct input *input);

enum read_status {
    READ_BLOCK,
    READ_END,
    READ_IDLE, /* nothing more for now; only from a growing input */
    READ_FAILED,
};

/* Anything that gives blocks. next gets an empty block, and is called by one thread at a time. */
struct block_source {
    enum read_status (*next)(struct block_source *source, struct block *block, GError **error);
    void (*free)(struct block_source *source);
    /* May be NULL. For any number of threads, beside `next`, that would else wait for their turn at
     * it: does a little of what a later `next` would have to do. False if there is nothing. */
    bool (*work_ahead)(struct block_source *source);
};

void block_source_free(struct block_source *source); /* accepts NULL */
