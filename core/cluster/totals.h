/* Stores a step's report, so that the commit can add it to its own. */
#pragma once

#include "core/job/report.h"

/* Outcomes, tallies, rules, notes, outputs, the names of fields. */
#define TOTALS_TYPE "(atata(aytt)a(uay)a(aytt)a(ayu))"

/* A floating reference. */
GVariant *totals_save(const struct report *report);
/* Adds the counts, notes, outputs and names to those of report. */
void totals_add(struct report *report, GVariant *totals);
