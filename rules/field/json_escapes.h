/* JSON's escapes. Half a surrogate pair, which UTF-8 cannot spell, stands for U+FFFD. */
#pragma once

#include "rules/base/bytes.h"

/* Of the escape that text begins with, or 0. */
size_t json_escape_length(struct bytes text);
/* Does every backslash begin an escape that JSON has? */
bool json_escapes_are_valid(struct bytes text);
/* Writes text with its escapes undone, which is never longer, and returns that length. */
size_t json_decode(struct bytes text, char *plain);

/* The same while keeping track of where each byte came from. Masks need it: a secret must not get
 * past them as \u0073ecret. Replaces the contents of plain and origins. origins, of uint32_t, gets
 * the offset in text of each byte of plain, and then text's length. */
void json_unescape(struct bytes text, GString *plain, GArray *origins);
