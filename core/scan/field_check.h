/* What a run that names fields must tell its user, whatever the prefilter skips: that no record has
 * one of them, or that an input is one JSON array. One per thread. */
#pragma once

#include "core/job/report.h"
#include "core/scan/block_text.h"

struct field_check;
/* Borrows rules, and seen, which is as for field_watch_new. */
struct field_check *field_check_new(const struct ruleset *rules, atomic_bool *seen);
void field_check_free(struct field_check *check); /* accepts NULL */

/* Looks at how each input begins that begins in this block. */
void field_check_starts(struct field_check *check, const struct records *records,
                        struct record_run text);
/* While this is true, each record must be shown to it. */
bool field_check_wants_more(struct field_check *check);
void field_check_record(struct field_check *check, struct fields *fields);

/* Moves what it has found to report, from the thread that is delivering. */
void field_check_report(struct field_check *check, struct report *report);
