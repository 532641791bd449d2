/* Running a prefilter over a block. One nominator per thread and prefilter. */
#pragma once

#include "rules/route/prefilter/prefilter.h"

struct nominator;
struct nominator *nominator_new(void);
void nominator_free(struct nominator *nominator); /* accepts NULL */

/* text has no colour codes, and its records begin at starts[0..count], the last being its end.
 * With a NULL prefilter, everything is nominated. */
void nominator_scan(struct nominator *nominator, const struct prefilter *prefilter,
                    struct bytes text, const uint32_t *starts, size_t count);
/* The first record from this one on that has a nominee, or the count. Cheapest in rising order. */
size_t nominator_next(struct nominator *nominator, size_t record);
/* A bit for each nominee, valid until the next call; NULL stands for all. */
const uint64_t *nominator_nominees(struct nominator *nominator, size_t record);
