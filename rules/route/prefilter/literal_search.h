/* Searching for many literals at once: all that logsplit uses of libhs. */
#pragma once

#include "rules/route/prefilter/literal.h"

struct literal_search;
/* NULL if libhs is left out of the build, cannot run on this processor, or refuses. */
struct literal_search *literal_search_new(const struct literal *literals, size_t count);
void literal_search_free(struct literal_search *search); /* accepts NULL */

/* *scratch is NULL at first, and belongs to one thread and one search. False if the search could
 * not be made. */
bool literal_search_run(const struct literal_search *search, void **scratch, struct bytes text,
                        literal_found *found, void *context);
void literal_search_free_scratch(void *scratch); /* accepts NULL */

/* libhs's version, or why it is not active. */
const char *literal_search_version(void);
