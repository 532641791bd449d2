/* A row of a table as one run of bytes: each cell is a word of length and flags, then its text. */
#pragma once

#include "rules/base/bytes.h"

struct cell {
    struct bytes text; /* may be absent; shorter than 2^30 bytes */
    bool is_number;    /* an aggregate, or what JSON gave as a number */
};

enum { CELL_IS_PRESENT = 1, CELL_IS_NUMBER = 2, CELL_FLAG_BITS = 2 };

static inline void cells_append(GString *row, struct cell cell)
{
    uint32_t word = (uint32_t)cell.text.len << CELL_FLAG_BITS |
                    (cell.text.data ? CELL_IS_PRESENT : 0) | (cell.is_number ? CELL_IS_NUMBER : 0);
    char *place = buffer_extend(row, sizeof word + cell.text.len);
    memcpy(place, &word, sizeof word);
    bytes_copy(place + sizeof word, cell.text);
}

/* Takes the first cell off a row that has one. Its text points into the row. */
static inline struct cell cells_take(struct bytes *row)
{
    uint32_t word;
    memcpy(&word, row->data, sizeof word);
    struct bytes text = { row->data + sizeof word, word >> CELL_FLAG_BITS };
    *row = bytes_slice(*row, sizeof word + text.len, row->len);
    return (struct cell){ word & CELL_IS_PRESENT ? text : (struct bytes){ 0 },
                          word & CELL_IS_NUMBER };
}

/* The same; false after the last. */
static inline bool cells_next(struct bytes *row, struct cell *cell)
{
    if (!row->len)
        return false;
    *cell = cells_take(row);
    return true;
}
