/* Records on standard output. A pipe or a file gets the bytes. A terminal gets colours, tabs and
 * line ends, and each byte of any other control, or of invalid UTF-8, as \xNN. Both calls fail with
 * ERROR_CLOSED_PIPE or ERROR_FAILED. */
#pragma once

#include "core/job/job.h"

/* Prints whole records to job->output.stdout_fd. */
bool print_records(const struct job *job, const struct bytes *parts, size_t count, GError **error);
/* Prints the records that are held in the regular file fd, which messages call name. */
bool print_file(const struct job *job, int fd, const char *name, GError **error);
