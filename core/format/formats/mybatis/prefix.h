/* What a log's layout puts before MyBatis's arrow: time, level, thread, mapper, in any order. */
#pragma once

#include "rules/base/bytes.h"

enum prefix_part {
    PREFIX_NAMES,   /* thread, mapper, request id */
    PREFIX_NUMBERS, /* all that stand alone, other than times of day */
    PREFIX_IDS,     /* those of them that can be a process id, and so are no date or elapsed time */
};

/* Appends the words of one part, each with a space. Returns whether one of them names a thread. */
bool prefix_append_part(struct bytes prefix, enum prefix_part part, GString *out);
/* Has a message begun by its end, or is it the header of a message that MyBatis would not log? */
bool prefix_quotes_arrow(struct bytes prefix);
