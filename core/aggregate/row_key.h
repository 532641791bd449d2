/* Keys that sort, as bytes, the way a table needs. A row's key is its plain cells, and begins no
 * other row's key. A value that `distinct` or a percentile needs has the row's key followed by
 *
 *     MEASURE KIND VALUE
 *
 * so a merge gives each row and then its values, numbers in rising order, without holding any. */
#pragma once

#include "rules/field/term.h"

/* Cells sort one by one as their bytes do, and an absent one first. */
void row_key_append_cell(GString *key, struct bytes text);
/* Takes the first cell off key. Its text points into key or replaces the contents of scratch. */
struct bytes row_key_take_cell(struct bytes *key, GString *scratch);

void row_key_append_text(GString *key, size_t measure, struct bytes text);
void row_key_append_number(GString *key, size_t measure, enum quantity_kind kind,
                           const struct decimal *number);

/* What follows the row's key. */
struct kept_value {
    size_t measure;
    enum quantity_kind kind; /* QUANTITY_NONE for a text */
    struct bytes code;
};

static inline struct kept_value row_key_value(struct bytes rest)
{
    return (struct kept_value){ (uint8_t)rest.data[0], (uint8_t)rest.data[1],
                                bytes_slice(rest, 2, rest.len) };
}

struct decimal kept_value_number(struct kept_value value);

/* Appends bytes that sort larger numbers first, and an absent one last. None begins another. number
 * is a plain decimal in shortest form. */
void row_key_append_rank(GString *key, struct bytes number);
