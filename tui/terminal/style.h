/* How a character looks, by role. theme.c maps roles to what the terminal can show. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { FILE_COLOUR_COUNT = 8 };

enum colour {
    COLOUR_PLAIN,
    COLOUR_FAINT,
    COLOUR_ACCENT,
    COLOUR_GOOD,
    COLOUR_WARNING,
    COLOUR_BAD,
    COLOUR_FIRST_FILE,
    COLOUR_COUNT = COLOUR_FIRST_FILE + FILE_COLOUR_COUNT,
};

enum background {
    BACKGROUND_NONE,
    BACKGROUND_CURSOR, /* the selected row, and the title */
    BACKGROUND_COLOUR, /* the colour's colour becomes the background */
    BACKGROUND_BAR,    /* the rest of a bar of the histogram, behind its lower part */
    BACKGROUND_COUNT,
};

enum emphasis { EMPHASIS_BOLD = 1, EMPHASIS_UNDERLINE = 2 };

struct style {
    uint8_t colour, background, emphasis;
};

#define PLAIN ((struct style){ .colour = COLOUR_PLAIN })
#define FAINT ((struct style){ .colour = COLOUR_FAINT })
#define STRONG ((struct style){ .emphasis = EMPHASIS_BOLD })

static inline struct style in_colour(enum colour colour)
{
    return (struct style){ .colour = colour };
}

static inline struct style bold(enum colour colour)
{
    return (struct style){ .colour = colour, .emphasis = EMPHASIS_BOLD };
}

static inline struct style marked(enum colour colour)
{
    return (struct style){ .colour = colour, .background = BACKGROUND_COLOUR };
}
