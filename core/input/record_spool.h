/* A temporary file that holds the records of many inputs, with their marks, so that each input can
 * be read back later at the cost of one small buffer and no descriptor. One thread at a time. */
#pragma once

#include "core/input/records/block.h"

struct record_spool;
/* Records are packed in chunks of about chunk_size bytes. Fails with ERROR_FAILED, as do the rest.
 */
struct record_spool *record_spool_new(size_t chunk_size, GError **error);
void record_spool_free(struct record_spool *spool); /* accepts NULL */

/* One input's part of the spool. */
struct spooled_input {
    const struct input *input;
    uint64_t offset, end; /* of the chunks that have not been read */
    GString *chunk;
    size_t position; /* in chunk */
};

/* For each input in turn: add its records, and then finish it. The caller clears *out. */
bool record_spool_add(struct record_spool *spool, struct bytes raw, struct mark mark,
                      GError **error);
bool record_spool_finish(struct record_spool *spool, const struct input *input,
                         struct spooled_input *out, GError **error);

/* READ_BLOCK for a record, valid until the next call for this input; READ_END or READ_FAILED. */
enum read_status record_spool_next(struct record_spool *spool, struct spooled_input *from,
                                   struct bytes *raw, struct mark *mark, GError **error);
void spooled_input_clear(struct spooled_input *spooled);
