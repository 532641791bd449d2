/* Records per second, for each rule and for the unmatched, while a log is followed. */
#pragma once

#include "core/preview/counts.h"

struct rates {
    const struct ruleset *rules; /* the rules that were sampled; NULL before the first sample */
    int64_t sampled;             /* microseconds */
    uint64_t *totals;            /* by rule, and then the unmatched */
    double *per_second;          /* likewise */
};

void rates_clear(struct rates *rates);
/* Takes a sample if the counts have caught up and the last one is a second old. */
void rates_sample(struct rates *rates, const struct counts *counts, int64_t now);
/* slot is a rule, or the number of rules for the unmatched. 0 if these rules were not sampled. */
double rates_get(const struct rates *rates, const struct ruleset *rules, size_t slot);
