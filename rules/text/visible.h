/* A record as a terminal shows it, which is what rules see: without colour codes, the CR of each
 * CRLF, or the last line end. */
#pragma once

#include "rules/base/bytes.h"

/* The length of the colour code that text begins with, or 0. */
size_t colour_code_length(struct bytes text);
/* Appends text without its colour codes. */
void append_without_colours(GString *out, struct bytes text);

static inline struct bytes without_line_end(struct bytes raw)
{
    if (raw.len && raw.data[raw.len - 1] == '\n') {
        raw.len--;
        if (raw.len && raw.data[raw.len - 1] == '\r')
            raw.len--;
    }
    return raw;
}

/* The result points into raw where nothing has to be taken out, and else into scratch, whose
 * contents it replaces. */
struct bytes visible_text(struct bytes raw, GString *scratch);
/* The same for a record whose colour codes are already gone. */
struct bytes visible_lines(struct bytes colourless, GString *scratch);
