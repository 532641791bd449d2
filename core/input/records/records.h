/* The records of one block. One per thread; loading the next block reuses the memory. */
#pragma once

#include "core/input/records/block.h"
#include "core/input/records/framer.h"
#include "core/input/records/lines.h"

struct records {
    struct bytes text; /* the block's, or a copy without its NUL holes */
    uint32_t *starts;  /* count + 1 offsets into text */
    size_t count;
    size_t line_count;
    size_t started; /* how many began with a line that starts a record */
    size_t nuls_skipped;
    bool may_hide;     /* as in struct lines */
    GArray *undecided; /* uint32_t, rising: records on a line of which record-start gave up */

    const struct block *block;
    struct framer *framer;
    struct lines lines;
    GString *without_holes;
    GArray *block_offsets; /* uint32_t: starts in the block's own text, if that had holes */
};

/* Borrows rules. */
void records_init(struct records *records, const struct ruleset *rules);
void records_destroy(struct records *records);
/* Borrows block until the next load. */
void records_load(struct records *records, const struct block *block);

static inline struct bytes records_at(const struct records *records, size_t index)
{
    return bytes_slice(records->text, records->starts[index], records->starts[index + 1]);
}

/* Where a record begins in the block's own text; index may be the count. */
size_t records_offset(const struct records *records, size_t index);

static inline const struct input *records_input(const struct records *records, size_t index)
{
    const GArray *marks = records->block->marks;
    return marks->len ? g_array_index(marks, struct mark, index).input : records->block->input;
}
