/* A row of styled characters, measured in terminal cells. Whatever bytes go in, only characters
 * that the locale can draw come out: the rest are spelled ^[, \xff or <U+202E>. */
#pragma once

#include "rules/base/bytes.h"
#include "tui/terminal/style.h"

enum { MOST_ACCENTS = 2 };

struct glyph {
    gunichar base, accents[MOST_ACCENTS]; /* unused accents are 0 */
    uint8_t cells;                        /* 1 or 2 */
    struct style style;
};

struct ribbon {
    GArray *glyphs; /* struct glyph */
    int width;
};

struct ribbon *ribbon_new(void);
void ribbon_free(struct ribbon *ribbon); /* accepts NULL */

void ribbon_add(struct ribbon *ribbon, struct style style, const char *text);
void ribbon_addf(struct ribbon *ribbon, struct style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void ribbon_add_bytes(struct ribbon *ribbon, struct style style, struct bytes text);
/* paint has a style for each byte of text; a character takes that of its first. */
void ribbon_add_painted(struct ribbon *ribbon, struct bytes text, const struct style *paint);
/* Adds at most `cells` cells of source, from the cell `from` on. Half a character is a space. */
void ribbon_add_part(struct ribbon *ribbon, const struct ribbon *source, int from, int cells);
/* Adds source and frees it. */
void ribbon_take(struct ribbon *ribbon, struct ribbon *source);
/* Makes the ribbon `width` wide with source, which it frees, at the right edge. What was there is
 * shortened to make room. */
void ribbon_take_right(struct ribbon *ribbon, struct ribbon *source, int width);

/* How many bytes of text fit into that many cells; at least one character. */
size_t ribbon_bytes_that_fit(struct bytes text, int cells);
int ribbon_cells_for(struct bytes text);

/* Repeats a one-cell symbol until the ribbon is `width` wide. */
void ribbon_fill(struct ribbon *ribbon, struct style style, const char *symbol, int width);
/* Ends a ribbon that is wider than `width` with an ellipsis. */
void ribbon_shorten(struct ribbon *ribbon, int width);
/* Shortens or pads it to exactly `width`. */
void ribbon_fit(struct ribbon *ribbon, int width);
/* Pads it to `width`, and gives the cursor's background to each cell that has none. */
void ribbon_select(struct ribbon *ribbon, int width);

/* Cuts source into rows of at most `width` cells, at spaces where it can. There is at least one
 * row, and each after the first is indented. The caller unrefs the array of struct ribbon *. */
GPtrArray *ribbon_wrap(const struct ribbon *source, int width, int indent);
/* An empty array that frees its ribbons. */
GPtrArray *ribbons_new(void);
/* Adds an empty ribbon to such an array, and returns it. */
struct ribbon *ribbons_add(GPtrArray *rows);
