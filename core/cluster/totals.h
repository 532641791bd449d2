/* A step's report on its way to the commit. */
#pragma once

#include "core/report.h"

/* Outcomes, tallies, rules, notes, outputs. */
#define TOTALS_TYPE "(atata(aytt)a(uay)a(aytt))"

/* A floating reference. */
GVariant *totals_save(const struct report *report);
/* Adds the counts, notes and outputs to those of report. */
void totals_add(struct report *report, GVariant *totals);
