/* The records of a block one by one, each with its mark, for the stages that put records into
 * blocks of their own. One thread at a time. */
#pragma once

#include "core/input/records/block.h"
#include "core/job/job.h"

struct cursor;
/* Borrows job and report, which may be NULL. Without `dates`, it leaves times unknown. */
struct cursor *cursor_new(const struct job *job, bool dates, struct report *report);
void cursor_free(struct cursor *cursor); /* accepts NULL */

/* Moves on to the source's next block. A block whose file shrank is ERROR_DAMAGED. */
enum read_status cursor_advance(struct cursor *cursor, struct block_source *source, GError **error);
/* False after the block's last record. *raw is valid until the cursor advances. */
bool cursor_next(struct cursor *cursor, struct bytes *raw, struct mark *mark);
/* The block it is in. */
const struct block *cursor_block(const struct cursor *cursor);
