/* Each file that a run makes carries an extended attribute, so that a later run can tell it from a
 * log. Some file systems have no such attributes; there no file has the mark. */
#pragma once

#include <stdbool.h>
#include <sys/xattr.h>

#define OUTPUT_MARK "user.logsplit"

static inline void set_output_mark(int fd)
{
    fsetxattr(fd, OUTPUT_MARK, "", 0, 0);
}

static inline bool has_output_mark(const char *path)
{
    return getxattr(path, OUTPUT_MARK, NULL, 0) >= 0;
}
