/* Lines for standard error, and the exit status that goes with them. */
#pragma once

#include "core/job/report.h"

enum exit_status { STATUS_DONE, STATUS_FAILED, STATUS_USAGE, STATUS_PARTLY_DONE };

/* Prints one line, made safe for a terminal, after "logsplit: " unless it opens with
 * FILE:LINE:COLUMN, which editors look for at the start. */
void message_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void message_note(const struct note *note);
/* Says why, unless the run was cancelled or nobody reads its output. */
enum exit_status message_failure(const GError *error);
