/* What a person reads on standard error after a run. */
#pragma once

#include "core/job/job.h"

/* A table of the rules, which adds up to the records read; one of the files; and the totals. */
void summary_print(const struct report *report, const struct job *job, bool appends,
                   double seconds);
/* Every problem, the first warnings and, unless quiet, the hints. */
void summary_print_notes(const struct report *report, bool quiet);
