/* Searching for many literals at once: all that logsplit uses of libhs. */
#pragma once

#include "rules/bytes.h"

struct literal {
    const char *text;
    bool caseless;
    unsigned id;
};

struct literal_search;
/* NULL if libhs is left out of the build, cannot run on this processor, or refuses. */
struct literal_search *literal_search_new(const struct literal *literals, size_t count);
void literal_search_free(struct literal_search *search); /* accepts NULL */

/* The arguments are those of libhs's callback: `end` is the offset after the occurrence. */
typedef int literal_found(unsigned id, unsigned long long start, unsigned long long end,
                          unsigned flags, void *context);

/* *scratch is NULL at first, and belongs to one thread and one search. False if the search could
 * not be made. */
bool literal_search_run(const struct literal_search *search, void **scratch, struct bytes text,
                        literal_found *found, void *context);
void literal_search_free_scratch(void *scratch); /* accepts NULL */

/* libhs's version, or why it is not active. */
const char *literal_search_version(void);
