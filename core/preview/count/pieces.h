/* Where `max-size` will cut a file. Workers note their records in any order, and the cuts are made
 * once a whole stretch of the log has been noted. One thread at a time. */
#pragma once

#include "core/preview/counts.h"
#include "core/preview/task/arena.h"
#include "core/scan/scanner.h"

struct pieces;
struct pieces *pieces_new(void);
void pieces_free(struct pieces *pieces);

/* Ignores a delivery that `max-size` does not apply to, or whose size only a run can tell. */
void pieces_note(struct pieces *pieces, struct scanner *scanner, const struct routed *routed,
                 const struct delivery *delivery, log_position position);
/* Moves part's notes to whole. */
void pieces_absorb(struct pieces *whole, struct pieces *part);
/* No later note may be for a record before those noted so far. */
void pieces_cut(struct pieces *pieces);
/* Fills in the pieces of file, by its path. */
void pieces_report(const struct pieces *pieces, struct file_count *file, struct arena *memory);
