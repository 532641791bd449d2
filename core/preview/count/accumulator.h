/* The sums behind a struct counts, in bounded memory. Each counting thread keeps an accumulator,
 * and they are added up between slices of the work. One thread at a time. */
#pragma once

#include "core/preview/count/timeline.h"
#include "core/scan/scanner.h"

struct accumulator;
/* Borrows rules. draft_rule is the one whose groups are counted, or SIZE_MAX. */
struct accumulator *accumulator_new(const struct ruleset *rules, size_t draft_rule);
void accumulator_free(struct accumulator *accumulator);

/* Counts the record, or run of records, that starts at position. */
void accumulator_enter(struct accumulator *accumulator, struct scanner *scanner,
                       const struct routed *routed, log_position position);
/* Adds part's sums to whole, and empties part. */
void accumulator_absorb(struct accumulator *whole, struct accumulator *part);
/* Call it when whole has absorbed all records up to some place, and none after it. */
void accumulator_end_slice(struct accumulator *whole);

struct arena;
/* Fills in all but the rules and the progress. The caller unrefs counts->moments. */
void accumulator_report(const struct accumulator *accumulator, struct counts *counts,
                        struct arena *memory);
