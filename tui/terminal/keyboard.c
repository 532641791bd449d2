#include "tui/terminal/keyboard.h"

#include <curses.h>

enum { ESCAPE_DELAY_MS = 25 };
/* Codes for sequences that curses does not name, above those it gives to extended keys. */
enum { CODE_PASTE_BEGIN = 0x7000, CODE_PASTE_END, CODE_CONTROL_LEFT, CODE_CONTROL_RIGHT };

static const struct {
    wint_t code;
    uint32_t key;
} special_keys[] = {
    { KEY_UP, PRESS_UP },
    { KEY_DOWN, PRESS_DOWN },
    { KEY_LEFT, PRESS_LEFT },
    { KEY_RIGHT, PRESS_RIGHT },
    { CODE_CONTROL_LEFT, PRESS_CONTROL_LEFT },
    { CODE_CONTROL_RIGHT, PRESS_CONTROL_RIGHT },
    { KEY_HOME, PRESS_HOME },
    { KEY_END, PRESS_END },
    { KEY_PPAGE, PRESS_PAGE_UP },
    { KEY_NPAGE, PRESS_PAGE_DOWN },
    { KEY_DC, PRESS_DELETE },
    { KEY_BTAB, PRESS_BACK_TAB },
    { KEY_F(1), PRESS_F1 },
    { KEY_ENTER, PRESS_ENTER },
    { KEY_BACKSPACE, PRESS_BACKSPACE },
};

/* Terminals disagree about Home and End, often with their own terminfo entry too. */
static const struct {
    const char *sequence;
    int code;
} sequences[] = {
    { "\033[200~", CODE_PASTE_BEGIN },
    { "\033[201~", CODE_PASTE_END },
    { "\033[1;5D", CODE_CONTROL_LEFT },
    { "\033[1;5C", CODE_CONTROL_RIGHT },
    { "\033[H", KEY_HOME },
    { "\033OH", KEY_HOME },
    { "\033[1~", KEY_HOME },
    { "\033[F", KEY_END },
    { "\033OF", KEY_END },
    { "\033[4~", KEY_END },
};

void keyboard_start(struct keyboard *keyboard)
{
    *keyboard = (struct keyboard){ .paste = g_string_new(NULL) };
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    typeahead(-1);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(sequences); i++) {
        define_key(sequences[i].sequence, 0);
        define_key(sequences[i].sequence, sequences[i].code);
    }
}

void keyboard_clear(struct keyboard *keyboard)
{
    g_string_free(keyboard->paste, TRUE);
}

static uint32_t read_mouse(struct event *event)
{
    MEVENT mouse;
    if (getmouse(&mouse) != OK)
        return 0;
    event->row = mouse.y;
    event->column = mouse.x;
    if (mouse.bstate & BUTTON4_PRESSED)
        return PRESS_WHEEL_UP;
    if (mouse.bstate & BUTTON5_PRESSED)
        return PRESS_WHEEL_DOWN;
    if (mouse.bstate & BUTTON1_RELEASED)
        return PRESS_RELEASE;
    return mouse.bstate & BUTTON1_PRESSED ? PRESS_CLICK : 0;
}

/* This and the next three return 0 if the input is not yet a whole event. */
static uint32_t special_key(struct keyboard *keyboard, wint_t code, struct event *event)
{
    if (code == CODE_PASTE_BEGIN) {
        keyboard->pasting = true;
        buffer_clear(keyboard->paste);
    } else if (code == CODE_PASTE_END && keyboard->pasting) {
        keyboard->pasting = false;
        event->text = keyboard->paste->str;
        return PRESS_PASTE;
    }
    if (keyboard->pasting)
        return 0;
    if (code == KEY_MOUSE)
        return read_mouse(event);
    for (size_t i = 0; i < G_N_ELEMENTS(special_keys); i++)
        if (special_keys[i].code == code)
            return special_keys[i].key;
    return 0;
}

/* Drops the rest of a key that curses does not know, which would otherwise be typed as text. */
static bool skip_control_sequence(void)
{
    wint_t code;
    bool has_skipped = false;
    while (get_wch(&code) == OK) {
        has_skipped = true;
        if (code >= '@')
            break;
    }
    return has_skipped;
}

/* Alt sends Esc, with the key right behind it. */
static uint32_t key_after_escape(void)
{
    wint_t code;
    int kind = get_wch(&code);
    if (kind == OK && code == '[' && skip_control_sequence())
        return 0;
    if (kind == OK && code != PRESS_ESCAPE)
        return ALT(code);
    if (kind == KEY_CODE_YES && code == KEY_BACKSPACE)
        return ALT(PRESS_BACKSPACE);
    if (kind != ERR)
        ungetch((int)code);
    return PRESS_ESCAPE;
}

static uint32_t ordinary_key(struct keyboard *keyboard, wint_t code)
{
    /* Ctrl-C ends a paste, in case the terminal's end marker was lost. */
    if (keyboard->pasting && code != CONTROL('c')) {
        if (code)
            g_string_append_unichar(keyboard->paste, code);
        return 0;
    }
    keyboard->pasting = false;
    if (code == '\n')
        return PRESS_ENTER;
    if (code == CONTROL('h'))
        return PRESS_BACKSPACE;
    return code == PRESS_ESCAPE ? key_after_escape() : code;
}

bool keyboard_read(struct keyboard *keyboard, struct event *event)
{
    *event = (struct event){ 0 };
    while (!event->key) {
        wint_t code;
        int kind = get_wch(&code);
        if (kind == ERR)
            return false;
        event->key = kind == KEY_CODE_YES ? special_key(keyboard, code, event)
                                          : ordinary_key(keyboard, code);
    }
    return true;
}
