/* What comes from the terminal, without any trace of curses. */
#pragma once

#include "rules/base/bytes.h"

#define CONTROL(letter) ((letter)&0x1f)
#define ALT(key) ((key) | PRESS_WITH_ALT)

/* A key is a Unicode character or one of these. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,

    PRESS_FIRST_SPECIAL = 0x110000,
    PRESS_UP = PRESS_FIRST_SPECIAL,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_CONTROL_LEFT,
    PRESS_CONTROL_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_F1,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_CLICK,
    PRESS_RELEASE,
    PRESS_PASTE,

    PRESS_WITH_ALT = 0x1000000,
};

struct event {
    uint32_t key;
    int row, column;  /* of a click */
    const char *text; /* of a paste; valid until the next event */
};

static inline bool key_is_text(uint32_t key)
{
    return key < PRESS_FIRST_SPECIAL && !g_unichar_iscntrl(key);
}
