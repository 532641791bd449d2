/* Where --report goes. The path "-" is standard output. */
#pragma once

#include "tui/options/options.h"

/* Before the run: can the report be written, and will that harm no other file of the run? Both
 * calls do nothing without --report. */
bool report_file_check(const struct options *options, const struct job *job, GError **error);
/* A regular file is replaced whole or not at all. */
bool report_file_write(const struct options *options, const struct job *job,
                       const struct report *report, GError **error);
/* Removes a report that was written for a run whose files then had to be taken back. */
void report_file_withdraw(const struct options *options);
