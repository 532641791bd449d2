/* Writing to the files of os_temporary_file() without filling their file system. */
#pragma once

#include "core/base/os.h"

/* Writes all the parts at fd's offset, unless that would use the reserve: a tenth of the free space
 * that the process has seen in TMPDIR, and at most 1 GiB. Then nothing is written. Fails with
 * ERROR_FAILED and "cannot keep WHAT in /tmp: CAUSE (TMPDIR names another folder)", where WHAT is
 * made from the format. Any thread may call it; it asks the system for the free space each time,
 * so pass blocks, not records. */
bool temporary_write(int fd, const struct bytes *parts, size_t count, GError **error,
                     const char *what_format, ...) G_GNUC_PRINTF(5, 6);
/* That failure, for another cause. Returns false. */
bool temporary_fail(GError **error, const char *what, const char *cause);

/* How much may be kept beside fd only to save time: a quarter of the free space, and no more than
 * max_in_memory where the file system is memory. */
uint64_t temporary_spare_room(int fd, uint64_t max_in_memory);
