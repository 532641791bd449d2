/* Searching for a few literals by two rare bytes of each. For so few it is faster than
 * libhs, which cannot know what is rare in this log. A search is immutable. */
#pragma once

#include "rules/route/prefilter/literal.h"

struct pair_search;
/* Copies the literals; sample is some of the log. NULL if there are too many, if the sample has too
 * many false matches, or if the processor lacks AVX2. */
struct pair_search *pair_search_new(const struct literal *literals, size_t count,
                                    struct bytes sample);
void pair_search_free(struct pair_search *search); /* accepts NULL */

/* Reports every occurrence, in the order of their starts. */
void pair_search_run(const struct pair_search *search, struct bytes text, literal_found *found,
                     void *context);
