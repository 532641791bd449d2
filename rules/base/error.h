/* The one GError domain. A message is a whole explanation for a person: it names the file, the
 * place and the remedy. It may quote a file name or a rule, so tui/ escapes it before showing it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LOGSPLIT_ERROR (logsplit_error_quark())
GQuark logsplit_error_quark(void);

enum error_code {
    ERROR_FAILED,      /* exit 1 */
    ERROR_EXISTS,      /* exit 1: a destination is there, and neither --force nor --append given */
    ERROR_USAGE,       /* exit 2: bad options or rules */
    ERROR_DAMAGED,     /* exit 3: this input ends here; the run goes on with the next */
    ERROR_CANCELLED,   /* the job's cancel flag was set */
    ERROR_CLOSED_PIPE, /* nobody reads standard output any more */
};

/* Both set *error, if error is not NULL, and return false. */
bool fail(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds ": " and the text of errno to the message, and leaves errno as it was. */
bool fail_errno(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
