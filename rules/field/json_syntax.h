/* Whether tokens make one JSON object. Numbers may have any length, and values any depth. */
#pragma once

#include "rules/field/json_tokens.h"

static inline uint64_t json_key_bit(char first, size_t len)
{
    return (uint64_t)1 << (5 * len + (size_t)first) % 64;
}

/* partners has room for every token. For each bracket it gets the token of the matching one; the
 * rest of it is not touched. *key_bits gets at least the bit of each key that begins with an ASCII
 * character, which spares most searches for a key that is not there. Escapes are not checked. */
bool json_is_object(const struct json_tokens *tokens, uint32_t *partners, uint64_t *key_bits);
