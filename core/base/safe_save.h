/* Replacing a small file so that a reader, or a crash, finds the old content or the new. */
#pragma once

#include "core/base/readers.h"

/* Writes a hidden temporary file beside the target, flushes it and renames it. A symbolic link is
 * followed, and the mode and owner are kept. A pipe or a device is simply written to. The folder
 * must exist. On failure (ERROR_FAILED) the old file is intact, unless only the last step failed,
 * the flush of the folder, which leaves the new one. */
bool safe_save(const char *path, struct bytes content, GError **error);
/* The same, but nobody beside readers can read the result, whatever mode the old file had. */
bool safe_save_for(struct readers readers, const char *path, struct bytes content, GError **error);

/* The file that saving to path would replace or make. The caller frees it. */
char *safe_save_target(const char *path);
/* Removes the temporary files of saves that were killed. Only for a caller that knows that nobody
 * else is saving to path. */
void safe_save_remove_leftovers(const char *path);
