/* Narrows the built-in layouts down to the few that a line's first bytes allow. It is a trie that
 * grows with the lines it sees: PCRE2 says once, for each new beginning, which patterns could still
 * match. All digits count as 0 there, so a built-in layout must not ask for any other among its
 * first bytes. One per thread. */
#pragma once

#include "rules/field/layout_table.h"

enum { NO_MORE_LAYOUTS = UINT8_MAX };

struct layout_index;
struct layout_index *layout_index_new(void);
void layout_index_free(struct layout_index *index); /* accepts NULL */

/* The positions, in order, of the layouts without a time-format that may match this text, which has
 * this mark. They end with NO_MORE_LAYOUTS, and are valid until the next call. Aims matcher. */
const uint8_t *layout_index_find(struct layout_index *index, struct matcher *matcher,
                                 struct bytes text, enum time_mark mark);
