/* What has been written since the last checkpoint. Every change to an output is announced in the
 * state file first, with a checksum, so that a restart can tell its own bytes from anyone else's
 * and take back exactly those. */
#pragma once

#include "core/live/state.h"
#include "core/output/folder.h"

struct journal;
/* Borrows state. */
struct journal *journal_new(struct state *state);
void journal_free(struct journal *journal); /* accepts NULL */
struct folder_watcher journal_watcher(struct journal *journal);

/* Flushes the changed outputs to disk, and adds those in recent use to the next checkpoint. No
 * thread may be writing. */
bool journal_checkpoint(struct journal *journal, struct folder *folder, GError **error);

/* How many of a write's first bytes are noted, by which a write that was cut short is known. */
enum { JOURNAL_FIRST_BYTES = 32 };
/* How many of its last bytes an output is known by. */
enum { OUTPUT_END_SIZE = 256 };

/* Brings the outputs back to the checkpoint that state has just read. One that someone else has
 * changed is left alone, with a warning in report. The paths of those that were made after the
 * checkpoint, and are empty again, go to emptied. */
bool journal_undo(const struct state *state, struct folder *folder, const char *folder_name,
                  GPtrArray *emptied, struct report *report, GError **error);
