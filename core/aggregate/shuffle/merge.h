/* Merging of sorted partials. */
#pragma once

#include "core/aggregate/shuffle/partial.h"

/* Gives consumer what the cursors hold, in order, and frees them. The partials of one key are
 * combined, into an aligned state, except that joined ones follow each other by position, and then
 * by cursor. Fails if a cursor or the consumer does, or if the job is cancelled. */
bool merge_cursors(const struct job *job, struct cursor **cursors, size_t count,
                   struct consumer consumer, GError **error);
