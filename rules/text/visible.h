/* A record as a terminal shows it, which is what rules see: without colour codes, the escapes of a
 * hyperlink or a title, a BOM at the start of a line, text that a CR has overwritten, the CR of
 * each CRLF, or the last line end. */
#pragma once

#include "rules/base/bytes.h"

#define UTF8_BOM "\xef\xbb\xbf"

/* The length of the colour code that text begins with, or 0. */
size_t colour_code_length(struct bytes text);
/* Appends text without its colour codes. */
void append_without_colours(GString *out, struct bytes text);
/* Appends what a terminal shows of text, and its line ends as they are. If origins is not NULL, it
 * gets a uint32_t for each byte appended: its offset in text. */
void append_shown(GString *out, struct bytes text, GArray *origins);
/* Does text hide more than colour codes? */
bool has_hidden_text(struct bytes text);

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
/* The same, but hidden text stays. A mask must see that, since a file gets it. */
struct bytes colourless_text(struct bytes raw, GString *scratch);
/* The same for a record that has been through append_shown. */
struct bytes visible_lines(struct bytes shown, GString *scratch);
