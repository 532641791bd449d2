/* How a character looks, by role. theme.c maps roles to what the terminal can show. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { RULE_INK_COUNT = 8 };

enum ink {
    INK_PLAIN,
    INK_FAINT,
    INK_ACCENT,
    INK_GOOD,
    INK_WARNING,
    INK_BAD,
    INK_FIRST_RULE,
    INK_COUNT = INK_FIRST_RULE + RULE_INK_COUNT,
};

enum paper {
    PAPER_NONE,
    PAPER_CURSOR, /* the selected row, and the title */
    PAPER_INK,    /* the ink's colour becomes the background */
    PAPER_COUNT,
};

enum emphasis { EMPHASIS_BOLD = 1, EMPHASIS_UNDERLINE = 2 };

struct style {
    uint8_t ink, paper, emphasis;
};

#define PLAIN ((struct style){ .ink = INK_PLAIN })
#define FAINT ((struct style){ .ink = INK_FAINT })
#define STRONG ((struct style){ .emphasis = EMPHASIS_BOLD })

static inline struct style inked(enum ink ink)
{
    return (struct style){ .ink = ink };
}

static inline struct style bold(enum ink ink)
{
    return (struct style){ .ink = ink, .emphasis = EMPHASIS_BOLD };
}

static inline struct style marked(enum ink ink)
{
    return (struct style){ .ink = ink, .paper = PAPER_INK };
}

static inline enum ink rule_ink(size_t rule)
{
    return INK_FIRST_RULE + rule % RULE_INK_COUNT;
}
