/* A log's headers repeat, apart from their digits. This remembers the beginnings that are sure to
 * give a certain built-in layout and the same groups, whatever follows them, and so spares most
 * records the patterns. One per thread. */
#pragma once

#include "rules/field/layout_table.h"

/* As matcher_offsets gives them. */
struct known_header {
    const struct layout *layout;
    unsigned count;
    size_t offsets[];
};

struct header_memo;
struct header_memo *header_memo_new(void);
void header_memo_free(struct header_memo *memo);

/* text has this mark in place of its time. NULL if its beginning is not known; else valid until the
 * next call. */
const struct known_header *header_memo_find(struct header_memo *memo, struct bytes text,
                                            enum time_mark mark);
/* The text last given was not found, and the layout at this position is the first to match it. Now
 * and then this pays for finding out how much of the text decides that. */
void header_memo_learn(struct header_memo *memo, struct bytes text, enum time_mark mark,
                       uint8_t position, size_t match_end);
