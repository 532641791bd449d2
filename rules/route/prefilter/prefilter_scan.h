/* Running a prefilter over a block. One prefilter scan per thread and prefilter. */
#pragma once

#include "rules/route/prefilter/prefilter.h"

struct prefilter_scan;
struct prefilter_scan *prefilter_scan_new(void);
void prefilter_scan_free(struct prefilter_scan *prefilter_scan); /* accepts NULL */

/* Where the scan for line ends may leave leads for the next run; NULL if it would have no use for
 * them. prefilter may be NULL. */
struct pair_leads *prefilter_scan_leads(struct prefilter_scan *prefilter_scan,
                                        const struct prefilter *prefilter);
/* text has no colour codes, and its records begin at starts[0..count], the last being its end.
 * With a NULL prefilter, everything is nominated. */
void prefilter_scan_run(struct prefilter_scan *prefilter_scan, const struct prefilter *prefilter,
                        struct bytes text, const uint32_t *starts, size_t count);
/* The first record from this one on that has a candidate, or the count. Cheapest in rising order.
 */
size_t prefilter_scan_next(struct prefilter_scan *prefilter_scan, size_t record);
/* A bit for each candidate, valid until the next call; NULL stands for all. */
const uint64_t *prefilter_scan_candidates(struct prefilter_scan *prefilter_scan, size_t record);
