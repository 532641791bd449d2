/* `newline` and `colors`: the two ways in which a file may differ from the input's bytes. */
#pragma once

#include "rules/route/ruleset.h"

static inline bool keeps_bytes(const struct ruleset *rules)
{
    return rules->newline == NEWLINE_KEEP && !rules->strips_colours;
}

/* The line end for a file, where the input had `original`. */
struct bytes restyled_line_end(const struct ruleset *rules, struct bytes original);
/* lines has no last line end. The result is lines itself, or replaces the contents of scratch. */
struct bytes restyled_lines(const struct ruleset *rules, struct bytes lines, GString *scratch);
