/* Whether tokens make one JSON object. Numbers may have any length, and values any depth. */
#pragma once

#include "rules/field/json_tokens.h"

enum { JSON_KEY_SLOTS = 64 };

/* Spares most searches among an object's members. */
struct json_keys {
    bool is_complete; /* false if a key may have an escape, or has a blank before its colon */
    uint32_t last[JSON_KEY_SLOTS]; /* the token of the last key, at any depth, in each slot; or 0 */
};

/* For a key that begins with an ASCII character. */
static inline unsigned json_key_slot(char first, size_t len)
{
    return (5 * len + (size_t)first) % JSON_KEY_SLOTS;
}

/* partners has room for every token. For each bracket it gets the token of the matching one, and
 * for each key that of its object; the rest of it is not touched. Escapes are not checked. */
bool json_is_object(const struct json_tokens *tokens, uint32_t *partners, struct json_keys *keys);
