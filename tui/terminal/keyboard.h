/* Turns what curses reads into events. */
#pragma once

#include "tui/terminal/event.h"

struct keyboard {
    GString *paste;
    bool pasting;
};

/* After newterm. */
void keyboard_start(struct keyboard *keyboard);
void keyboard_clear(struct keyboard *keyboard);
/* False if no whole event is pending. */
bool keyboard_read(struct keyboard *keyboard, struct event *event);
