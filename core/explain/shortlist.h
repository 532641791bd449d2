/* Which candidates are worth counting: those that add something to the stronger ones. */
#pragma once

#include "core/explain/candidates.h"

/* Up to `count` of the candidates, in their order: an array of const struct candidate *. */
GPtrArray *shortlist(const struct profile *profile, const GArray *candidates, size_t count);
