/* Walks over a log and copies the records that pass a record filter into rows. One thread. */
#pragma once

#include "core/preview/output_preview.h"
#include "core/preview/record_filter.h"

struct row_maker {
    struct reader reader;
    struct record_filter record_filter;
    size_t most_text; /* of one row */
    /* Called for every record, with its row, which it takes over, or with NULL if it does not pass.
     * Returns false to end the walk. */
    bool (*take)(void *context, const struct visit *visit, struct row *row);
    void *context;
    struct line_cache line_cache;
    struct time_reader *stamps; /* during a walk */
};

/* As reader_walk. */
bool row_maker_walk(struct row_maker *maker, log_position from, log_position until);
void row_clear(struct row *row);
