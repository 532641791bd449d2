/* Conveniences on top of core/os.h, which report failure as it does. */
#pragma once

#include "core/os.h"

/* Closes fd after work that went well or not. True if both did; errno is the first failure's. */
bool close_after(int fd, bool ok);
/* The whole of a small regular file, or NULL. */
GBytes *read_whole_file(int fd);
/* Is fd still the file that path names? Asked after taking a lock on something removable. */
bool is_still_at(int fd, const char *path);
