/* A row of styled characters, measured in terminal cells. Whatever bytes go in, only characters
 * that the locale can draw come out: the rest are spelled ^[, \xff or <U+202E>. */
#pragma once

#include "rules/base/bytes.h"
#include "tui/terminal/style.h"

enum { MAX_ACCENTS = 2 };

struct glyph {
    gunichar base, accents[MAX_ACCENTS]; /* unused accents are 0 */
    uint8_t cells;                       /* 1 or 2 */
    struct style style;
};

struct styled_line {
    GArray *glyphs; /* struct glyph */
    int width;
};

struct styled_line *styled_line_new(void);
void styled_line_free(struct styled_line *styled_line); /* accepts NULL */

void styled_line_add(struct styled_line *styled_line, struct style style, const char *text);
void styled_line_addf(struct styled_line *styled_line, struct style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void styled_line_add_bytes(struct styled_line *styled_line, struct style style, struct bytes text);
/* paint has a style for each byte of text; a character takes that of its first. */
void styled_line_add_painted(struct styled_line *styled_line, struct bytes text,
                             const struct style *paint);
/* Adds at most `cells` cells of source, from the cell `from` on. Half a character is a space. */
void styled_line_add_part(struct styled_line *styled_line, const struct styled_line *source,
                          int from, int cells);
/* Adds source and frees it. */
void styled_line_take(struct styled_line *styled_line, struct styled_line *source);
/* Makes the styled line `width` wide with source, which it frees, at the right edge. What was there
 * is shortened to make room. */
void styled_line_take_right(struct styled_line *styled_line, struct styled_line *source, int width);

/* How many bytes of text fit into that many cells; at least one character. */
size_t styled_line_bytes_that_fit(struct bytes text, int cells);
int styled_line_cells_for(struct bytes text);

/* Repeats a one-cell symbol until the styled line is `width` wide. */
void styled_line_fill(struct styled_line *styled_line, struct style style, const char *symbol,
                      int width);
/* Ends a styled line that is wider than `width` with an ellipsis. */
void styled_line_shorten(struct styled_line *styled_line, int width);
/* Shortens or pads it to exactly `width`. */
void styled_line_fit(struct styled_line *styled_line, int width);
/* Pads it to `width`, and gives the cursor's background to each cell that has none. */
void styled_line_select(struct styled_line *styled_line, int width);

/* Cuts source into rows of at most `width` cells, at spaces where it can. There is at least one
 * row, and each after the first is indented. The caller unrefs the array of struct styled_line *.
 */
GPtrArray *styled_line_wrap(const struct styled_line *source, int width, int indent);
/* An empty array that frees its styled lines. */
GPtrArray *styled_lines_new(void);
/* Adds an empty styled line to such an array, and returns it. */
struct styled_line *styled_lines_add(GPtrArray *rows);
