/* What the pattern that is being typed would find if it were read another way. One per thread. */
#pragma once

#include "core/preview/counts.h"
#include "core/scan/scanner.h"

struct near_misses;
/* Borrows rule. NULL unless its only test is a pattern. */
struct near_misses *near_misses_new(const struct rule *rule);
void near_misses_free(struct near_misses *near); /* accepts NULL */

/* Adds the records to *found. The ways that matter only to a rule without hits are left out if
 * rule_has_hits. */
void near_misses_enter(struct near_misses *near, const struct scanner *scanner,
                       const struct routed *routed, bool rule_has_hits,
                       struct near_miss_counts *found);
