#include "tui/terminal/theme.h"

#include <stdlib.h>

enum { DEFAULT = -1, BLACK_256 = 16, WHITE_256 = 231, CURSOR_GREY_256 = 238 };

/* The on_default colours are of middle brightness, so they can be read on white and on black. Red
 * is for errors alone. That leaves four basic colours that suit both, so the later files are also
 * underlined. */
static const struct {
    short on_default, on_grey, basic;
    attr_t basic_emphasis;
} palette[COLOUR_COUNT] = {
    [COLOUR_PLAIN] = { DEFAULT, WHITE_256, DEFAULT, 0 },
    [COLOUR_FAINT] = { 244, 250, DEFAULT, 0 },
    [COLOUR_ACCENT] = { 32, 117, COLOR_CYAN, 0 },
    [COLOUR_GOOD] = { 34, 120, COLOR_GREEN, 0 },
    [COLOUR_WARNING] = { 172, 221, COLOR_MAGENTA, 0 },
    [COLOUR_BAD] = { 196, 210, COLOR_RED, 0 },
    [COLOUR_FIRST_FILE] = { 33, 75, COLOR_CYAN, 0 }, /* blue */
    { 34, 83, COLOR_GREEN, 0 },                      /* green */
    { 200, 213, COLOR_MAGENTA, 0 },                  /* magenta */
    { 136, 220, COLOR_BLUE, 0 },                     /* ochre */
    { 37, 51, COLOR_CYAN, A_UNDERLINE },             /* teal */
    { 99, 141, COLOR_GREEN, A_UNDERLINE },           /* violet */
    { 132, 181, COLOR_MAGENTA, A_UNDERLINE },        /* mauve */
    { 65, 151, COLOR_BLUE, A_UNDERLINE },            /* sage */
};

static enum { COLOURS_NONE, COLOURS_BASIC, COLOURS_256 } colours;

static short pair_number(int colour, int background)
{
    return (short)(1 + background * COLOUR_COUNT + colour);
}

static void define_pairs(int colour)
{
    short own = palette[colour].on_default;
    if (colours == COLOURS_BASIC) {
        init_pair(pair_number(colour, BACKGROUND_NONE), palette[colour].basic, DEFAULT);
        return;
    }
    init_pair(pair_number(colour, BACKGROUND_NONE), own, DEFAULT);
    init_pair(pair_number(colour, BACKGROUND_CURSOR), palette[colour].on_grey, CURSOR_GREY_256);
    init_pair(pair_number(colour, BACKGROUND_BAR), own, palette[COLOUR_FAINT].on_default);
    init_pair(pair_number(colour, BACKGROUND_COLOUR), BLACK_256, palette[colour].on_grey);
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
    for (int colour = 0; colour < COLOUR_COUNT; colour++)
        define_pairs(colour);
}

void theme_look_up(struct style style, attr_t *attributes, short *pair)
{
    *attributes = (style.emphasis & EMPHASIS_BOLD ? A_BOLD : 0) |
                  (style.emphasis & EMPHASIS_UNDERLINE ? A_UNDERLINE : 0);
    if (colours == COLOURS_256) {
        *pair = pair_number(style.colour, style.background);
        return;
    }
    if (style.background == BACKGROUND_BAR)
        style.background = BACKGROUND_NONE;
    bool coloured = colours == COLOURS_BASIC && style.background != BACKGROUND_CURSOR;
    *pair = (short)(coloured ? pair_number(style.colour, BACKGROUND_NONE) : 0);
    if (coloured)
        *attributes |= palette[style.colour].basic_emphasis;
    if (style.background != BACKGROUND_NONE)
        *attributes |= A_REVERSE;
    else if (style.colour == COLOUR_FAINT)
        *attributes |= A_DIM;
    /* A mark has to stand out within the cursor's row, which is reversed too. */
    if (style.background == BACKGROUND_COLOUR && !coloured)
        *attributes |= A_BOLD | A_UNDERLINE;
}
