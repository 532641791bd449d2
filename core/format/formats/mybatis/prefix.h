/* What a log's layout puts before MyBatis's arrow: time, level, thread, mapper, in any order. */
#pragma once

#include "rules/field/field.h"

/* Appends three strings, each ended by NUL, of words that each end in a space:
 * - the names (thread, mapper, request id), and then arrow;
 * - the numbers that stand alone, other than times of day;
 * - those of them that can be a process id, and so are no date or elapsed time.
 * Returns whether one of the names is a thread's. */
bool prefix_append_parts(struct bytes prefix, struct bytes arrow, GString *out);
/* Has a message begun by its end, or is it the header of a message that MyBatis would not log?
 * fields holds the record that it begins. */
bool prefix_quotes_arrow(struct bytes prefix, struct fields *fields);
