/* Whether tokens make one JSON object. Numbers may have any length, and values any depth. */
#pragma once

#include "rules/field/json_tokens.h"

/* partners has room for every token. For each bracket it gets the token of the matching one; the
 * rest of it is not touched. Escapes are not checked. */
bool json_is_object(const struct json_tokens *tokens, uint32_t *partners);
