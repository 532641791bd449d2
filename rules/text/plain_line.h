/* A quick test that spares most lines the separate searches for each byte that can hide text. */
#pragma once

#include "rules/base/bytes.h"

/* True only if line has no NUL, CR, ESC or BOM. False proves nothing: it is also the answer for
 * other control bytes, and for a line so short or so long that memchr is quicker. */
static inline bool is_surely_plain(struct bytes line)
{
    enum { WIDTH = 16, MAX_LENGTH = 384, FIRST_OF_BOM = 0xef };
    if (line.len <= WIDTH || line.len > MAX_LENGTH)
        return false;
    const char *last = line.data + line.len - WIDTH;
    uint8_t __attribute__((vector_size(WIDTH))) piece;
    memcpy(&piece, last, WIDTH);
    int8_t __attribute__((vector_size(WIDTH))) found = (piece <= '\033') | (piece == FIRST_OF_BOM);
    /* The lines of a stack trace begin with a tab. */
    for (const char *at = line.data + (line.data[0] == '\t'); at < last; at += WIDTH) {
        memcpy(&piece, at, WIDTH);
        found |= (piece <= '\033') | (piece == FIRST_OF_BOM);
    }
    uint64_t halves[2];
    memcpy(halves, &found, WIDTH);
    return !(halves[0] | halves[1]);
}
