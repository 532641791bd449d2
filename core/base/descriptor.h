/* Conveniences on top of core/base/os.h, which report failure as it does. */
#pragma once

#include "core/base/os.h"

/* Closes fd. Returns true if ok is and the close succeeds; errno is the first failure's. */
bool close_after(int fd, bool ok);
/* The whole of a small regular file, or NULL. */
GBytes *read_whole_file(int fd);
/* Does path still name the file that fd has open? A file may be removed before it is locked. */
bool is_still_at(int fd, const char *path);
