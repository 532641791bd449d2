/* The sums behind a struct counts, in bounded memory. Each counting thread keeps a ledger, and
 * they are added up between slices of the work. One thread at a time. */
#pragma once

#include "core/preview/count/timeline.h"
#include "core/scan/scanner.h"

struct ledger;
/* Borrows rules. draft_rule is the one whose groups are counted, or SIZE_MAX. */
struct ledger *ledger_new(const struct ruleset *rules, size_t draft_rule);
void ledger_free(struct ledger *ledger);

/* Counts the record, or run of records, that starts at position. */
void ledger_enter(struct ledger *ledger, struct scanner *scanner, const struct routed *routed,
                  log_position position);
/* Adds part's sums to whole, and empties part. */
void ledger_absorb(struct ledger *whole, struct ledger *part);

struct arena;
/* Fills in all but the rules and the progress. The caller unrefs counts->moments. */
void ledger_report(const struct ledger *ledger, struct counts *counts, struct arena *memory);
