/* The key=value pairs of a line, as logfmt and people write them. */
#pragma once

#include "rules/base/bytes.h"

struct pair {
    struct bytes key;
    struct bytes value; /* without its quotes */
    bool has_escapes;
};

/* A copy goes on from the same place. */
struct pair_reader {
    struct bytes line;
    size_t at;
    size_t word_end; /* of the last bare value, in which more pairs may begin */
    size_t bracket;  /* the first opening one; SIZE_MAX until it has been looked for */
};

static inline struct pair_reader pair_reader_for(struct bytes line)
{
    return (struct pair_reader){ .line = line, .bracket = SIZE_MAX };
}

/* False after the last. The pair points into the line. Time is linear in the line's length. */
bool pair_reader_next(struct pair_reader *reader, struct pair *pair);

enum { MAX_INDEXED_SIGNS = 512 };

/* Where a line's equals signs stand outside quoted values. To find a few keys by it costs less than
 * to read every pair. */
struct pair_index {
    struct bytes line;
    size_t count, signs[MAX_INDEXED_SIGNS];
};

/* Borrows line, and leaves out the signs from the offset `until` on. False if there are too many.
 */
bool pair_index_fill(struct pair_index *index, struct bytes line, size_t until);
/* The last pair with this key that a reader would give. False if there is none. */
bool pair_index_find(const struct pair_index *index, struct bytes key, struct pair *pair);

/* Writes a value with its \" and \\ undone, which is never longer, and returns that length. */
size_t pair_unescape(struct bytes value, char *plain);
