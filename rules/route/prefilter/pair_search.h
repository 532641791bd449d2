/* Searching for a few literals by two rare bytes of each. For so few it is faster than
 * libhs, which cannot know what is rare in this log. A search is immutable. */
#pragma once

#include "rules/route/prefilter/literal.h"
#include "rules/route/prefilter/pair_leads.h"

struct pair_search;
/* Copies the literals; sample is some of the log. NULL if there are too many, if the sample has too
 * many false matches, or if the processor lacks AVX2. */
struct pair_search *pair_search_new(const struct literal *literals, size_t count,
                                    struct bytes sample);
void pair_search_free(struct pair_search *search); /* accepts NULL */

const struct probes *pair_search_probes(const struct pair_search *search);

/* Reports every occurrence, in the order of their starts. leads, which may be NULL, spare it that
 * much of the search if they are of its probes and of this text. */
void pair_search_run(const struct pair_search *search, struct bytes text,
                     const struct pair_leads *leads, literal_found *found, void *context);
