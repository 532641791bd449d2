/* Undoing JSON's escapes while keeping track of where each byte came from, which a parser does not
 * tell. Masks need it: a secret must not get past them as \u0073ecret. */
#pragma once

#include "rules/bytes.h"

/* Replaces the contents of plain and origins. origins, of uint32_t, gets the offset in text of each
 * byte of plain, and then text's length. */
void json_unescape(struct bytes text, GString *plain, GArray *origins);
