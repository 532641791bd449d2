/* The way from a cutter to the unwrapper. Blocks may be cut ahead of their turn, so that workers
 * that would wait for the reader can take their wrapping off. */
#pragma once

#include "core/input/cutter.h"
#include "core/input/unwrap/unwrapped_lines.h"

struct wrapped_blocks;
/* Borrows job. With cuts_ahead, the cutter's position tells nothing of what has been given. */
struct wrapped_blocks *wrapped_blocks_new(const struct job *job, bool cuts_ahead);
void wrapped_blocks_free(struct wrapped_blocks *blocks); /* accepts NULL */

/* As cutter_next. *lines is valid until the next call. After anything but READ_BLOCK, no block is
 * left, and the next call may bring another cutter. One thread at a time. */
enum read_status wrapped_blocks_next(struct wrapped_blocks *blocks, struct cutter *cutter,
                                     const struct unwrapped_lines **lines, GError **error);
/* Drops the blocks that were cut ahead, for a reader that leaves its cutter before the end. */
void wrapped_blocks_discard(struct wrapped_blocks *blocks);

/* Unwraps one block that was cut ahead. False if there is none. Any thread. */
bool wrapped_blocks_work(struct wrapped_blocks *blocks);
