#include "tui/terminal/theme.h"

#include <stdlib.h>

enum { DEFAULT = -1, BLACK_256 = 16, WHITE_256 = 231, CURSOR_GREY_256 = 238 };

/* The on_default colours are of middle brightness, so they can be read on white and on black. */
static const struct {
    short on_default, on_grey, basic;
} inks[INK_COUNT] = {
    [INK_PLAIN] = { DEFAULT, WHITE_256, DEFAULT },
    [INK_FAINT] = { 244, 250, DEFAULT },
    [INK_ACCENT] = { 32, 117, COLOR_CYAN },
    [INK_GOOD] = { 34, 120, COLOR_GREEN },
    [INK_WARNING] = { 172, 221, COLOR_MAGENTA },
    [INK_BAD] = { 196, 210, COLOR_RED },
    [INK_FIRST_RULE] = { 33, 111, COLOR_CYAN },
    { 166, 215, COLOR_RED },
    { 35, 114, COLOR_GREEN },
    { 170, 219, COLOR_MAGENTA },
    { 136, 222, COLOR_BLUE },
    { 37, 123, COLOR_CYAN },
    { 168, 211, COLOR_RED },
    { 99, 147, COLOR_MAGENTA },
};

static enum { COLOURS_NONE, COLOURS_BASIC, COLOURS_256 } colours;

static short pair_number(int ink, int paper)
{
    return (short)(1 + paper * INK_COUNT + ink);
}

static void define_pairs(int ink)
{
    short own = inks[ink].on_default;
    if (colours == COLOURS_BASIC) {
        init_pair(pair_number(ink, PAPER_NONE), inks[ink].basic, DEFAULT);
        return;
    }
    init_pair(pair_number(ink, PAPER_NONE), own, DEFAULT);
    init_pair(pair_number(ink, PAPER_CURSOR), inks[ink].on_grey, CURSOR_GREY_256);
    init_pair(pair_number(ink, PAPER_INK), BLACK_256, inks[ink].on_grey);
}

void theme_start(void)
{
    const char *refused = getenv("NO_COLOR");
    colours = COLOURS_NONE;
    if ((refused && *refused) || !has_colors() || start_color() == ERR ||
        use_default_colors() == ERR)
        return;
    /* With direct colour, numbers past 7 are not those of the 256-colour palette. */
    colours = COLORS == 256 ? COLOURS_256 : COLOURS_BASIC;
    for (int ink = 0; ink < INK_COUNT; ink++)
        define_pairs(ink);
}

void theme_look_up(struct style style, attr_t *attributes, short *pair)
{
    *attributes = (style.emphasis & EMPHASIS_BOLD ? A_BOLD : 0) |
                  (style.emphasis & EMPHASIS_UNDERLINE ? A_UNDERLINE : 0);
    if (colours == COLOURS_256) {
        *pair = pair_number(style.ink, style.paper);
        return;
    }
    bool coloured = colours == COLOURS_BASIC && style.paper != PAPER_CURSOR;
    *pair = (short)(coloured ? pair_number(style.ink, PAPER_NONE) : 0);
    if (style.paper != PAPER_NONE)
        *attributes |= A_REVERSE;
    else if (style.ink == INK_FAINT)
        *attributes |= A_DIM;
    /* A mark has to stand out within the cursor's row, which is reversed too. */
    if (style.paper == PAPER_INK && !coloured)
        *attributes |= A_BOLD | A_UNDERLINE;
}
