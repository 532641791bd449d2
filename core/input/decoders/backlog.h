/* Text that was decoded before its reader came for it. It is kept in memory while that lasts, and
 * then in a private temporary file without a name. */
#pragma once

#include "rules/base/bytes.h"

#include <sys/types.h>

enum { BACKLOG_PIECE_SIZE = 256 << 10 }; /* the unit of memory, and so the best size to add */

/* What the backlogs of one run may take together. Any thread. */
struct backlog_budget;
/* max_on_tmpfs bounds the files where TMPDIR is itself memory. With 0, no file is made anywhere. */
struct backlog_budget *backlog_budget_new(size_t memory, size_t max_on_tmpfs);
void backlog_budget_free(struct backlog_budget *budget);
bool backlog_budget_has_room(const struct backlog_budget *budget);

/* One thread at a time. Borrows budget. */
struct backlog;
struct backlog *backlog_new(struct backlog_budget *budget);
void backlog_free(struct backlog *backlog); /* accepts NULL */

/* Copies text, which took so many microseconds to decode. It cannot fail: what no file takes stays
 * in memory, and the budget then has no room until some of it has been read. */
void backlog_add(struct backlog *backlog, struct bytes text, int64_t microseconds);
/* Moves the oldest text to buffer. Returns its length, 0 if there is none, or -1 with
 * ERROR_FAILED. */
ssize_t backlog_read(struct backlog *backlog, char *buffer, size_t size, GError **error);
