/* Each file that a run makes carries an extended attribute, so that a later run can tell it from a
 * log. Some file systems have no such attributes; there a folder that a run makes holds an
 * empty hidden folder instead. */
#pragma once

#include <stdbool.h>
#include <sys/xattr.h>

#define OUTPUT_MARK "user.logsplit"
#define OUTPUT_FOLDER_MARK ".logsplit"

static inline void set_output_mark(int fd)
{
    fsetxattr(fd, OUTPUT_MARK, "", 0, 0);
}

static inline bool has_output_mark(const char *path)
{
    return getxattr(path, OUTPUT_MARK, NULL, 0) >= 0;
}
