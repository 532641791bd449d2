/* Short lists that outlast the program, such as the entries of a prompt. Each is a file in
 * $XDG_STATE_HOME/logsplit/ that only its owner can read. They are a convenience, so a list that
 * cannot be read is empty, and one that cannot be written is left as it is. */
#pragma once

#include <glib.h>

/* Of char *, oldest first. The caller unrefs the array. */
GPtrArray *recent_load(const char *list);
/* Makes the entries (char *) the newest of the list, as it now is on disk. */
void recent_add(const char *list, const GPtrArray *entries);
/* Makes a copy of entry the newest of a list in memory. */
void recent_remember(GPtrArray *entries, const char *entry);
