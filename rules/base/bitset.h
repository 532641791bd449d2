/* Sets of rules or masks, as arrays of 64-bit words. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t bitset_words(size_t members)
{
    return members / 64 + 1;
}

static inline void bitset_add(uint64_t *set, size_t member)
{
    set[member / 64] |= (uint64_t)1 << member % 64;
}

static inline bool bitset_has(const uint64_t *set, size_t member)
{
    return set[member / 64] >> member % 64 & 1;
}
