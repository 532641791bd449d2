/* Sixteen bytes at a time, with the instructions that every processor of an architecture has. */
#pragma once

#include "rules/base/bytes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { CHUNK_SIZE = 16 };

/* A comparison gives a chunk with -1 where it holds. Bytes outside ASCII are negative. */
typedef signed char chunk __attribute__((vector_size(CHUNK_SIZE)));

static inline chunk chunk_at(const char *data)
{
    chunk bytes;
    memcpy(&bytes, data, sizeof bytes);
    return bytes;
}

/* The top bit of each byte, the first byte's lowest. */
static inline unsigned chunk_bits(chunk bytes)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)bytes);
#else
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    for (size_t i = 0; i < 2; i++)
        halves[i] = (GUINT64_FROM_LE(halves[i]) & 0x8080808080808080) * 0x0002040810204081 >> 56;
    return (unsigned)(halves[0] | halves[1] << 8);
#endif
}

/* The first offset from `at` on that holds a byte of a constant set, or the text's length. Words
 * are too short to repay a call of memchr. */
__attribute__((always_inline)) static inline size_t find_any(struct bytes text, size_t at,
                                                             const char *set)
{
    size_t count = strlen(set);
    if (G_UNLIKELY(text.len < CHUNK_SIZE)) {
        while (at < text.len && !(text.data[at] && strchr(set, text.data[at])))
            at++;
        return at;
    }
    for (; at < text.len; at += CHUNK_SIZE) {
        size_t from = MIN(at, text.len - CHUNK_SIZE);
        chunk bytes = chunk_at(text.data + from), hits = { 0 };
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            hits |= bytes == (signed char)set[i];
        unsigned bits = chunk_bits(hits) >> (at - from);
        if (bits)
            return at + __builtin_ctz(bits);
    }
    return text.len;
}
