/* Whether tokens make one JSON object. Numbers may have any length, and values any depth. */
#pragma once

#include "rules/field/json_tokens.h"

#include <string.h>

/* These return where the thing ends, or NULL if it is not there. The text ends in five NULs. */

static inline const char *json_skip_digits(const char *at)
{
    const char *start = at;
    while (*at >= '0' && *at <= '9')
        at++;
    return at > start ? at : NULL;
}

static inline const char *json_skip_number(const char *at)
{
    at += *at == '-';
    at = *at == '0' ? at + 1 : json_skip_digits(at);
    if (at && *at == '.')
        at = json_skip_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = json_skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

/* A number, true, false or null. */
static inline const char *json_skip_word(const char *at)
{
    if (*at <= '9')
        return json_skip_number(at);
    if (memcmp(at, "true", 4) == 0 || memcmp(at, "null", 4) == 0)
        return at + 4;
    return memcmp(at, "false", 5) == 0 ? at + 5 : NULL;
}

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
