/* Finds names that are not one ASCII word: 王小明, Иван Петров, Nguyễn Văn An. They differ in their
 * number of tokens, so the columns of kinds.c do not line them up. */
#pragma once

#include "core/suggest/kinds.h"

struct name_place {
    const struct kind *kind;
    size_t first, end; /* slots */
};

/* An array of struct name_place, at most one for each kind. The caller unrefs it. */
GArray *find_names(GPtrArray *kinds);
