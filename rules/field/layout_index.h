/* Narrows the built-in layouts down to the few that a line's first bytes allow. It is one trie for
 * all threads, which grows with the lines it sees: PCRE2 says once, for each new beginning, which
 * patterns could still match. All digits count as 0 there, so a built-in layout must not ask for
 * any other among its first 16 bytes; one that spells a digit at all is slower (header_memo.h). */
#pragma once

#include "rules/field/layout_table.h"

enum { NO_MORE_LAYOUTS = UINT8_MAX };

/* The positions, in order, of the layouts without a time-format that may match this text, which has
 * this mark. They end with NO_MORE_LAYOUTS, and are never freed. It may aim matcher elsewhere. */
const uint8_t *layout_index_find(struct matcher *matcher, struct bytes text, enum time_mark mark);
