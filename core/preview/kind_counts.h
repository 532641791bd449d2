/* Suggestions come from a sample. This counts them over the whole log, and finds the rare kinds
 * that the sample missed. */
#pragma once

#include "core/suggest/suggest.h"

struct reader;

/* Sets the records of each struct suggestion * in list to what it takes of all the unmatched, and
 * returns their number. With adds_rare, adds kinds for the records that none takes. After a
 * cancellation the counts mean nothing. */
size_t kind_counts(struct reader *reader, GPtrArray *list, bool adds_rare);

/* The caller frees it with suggestion_free. */
struct suggestion *suggestion_copy(const struct suggestion *suggestion);
