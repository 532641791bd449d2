/* The times of a block's records, read only when asked for. One per thread. */
#pragma once

#include "core/input/records/dater.h"
#include "core/scan/block_text.h"

struct block_times {
    const struct ruleset *rules;
    struct dater *dater;
    const struct records *records;
    struct record_run text;
    struct clock start;
    size_t known_until; /* the record before this one has the time `known` */
    struct timestamp known;
    GArray *all; /* struct timestamp; filled under `year`, where each time depends on the last */
};

/* Borrows rules. */
void block_times_init(struct block_times *times, const struct ruleset *rules);
void block_times_destroy(struct block_times *times);
/* Borrows records and their masked text. */
void block_times_load(struct block_times *times, const struct records *records,
                      struct record_run text);
/* As scanner_pass_clock and scanner_time. */
void block_times_pass_clock(struct block_times *times);
struct timestamp block_times_at(struct block_times *times, size_t index);
