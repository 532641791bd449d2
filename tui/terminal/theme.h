/* Styles as curses attributes, for 256 colours, 8 colours or none (also under NO_COLOR). */
#pragma once

#include "tui/terminal/style.h"

#include <curses.h>

/* Once, after newterm. */
void theme_start(void);
void theme_look_up(struct style style, attr_t *attributes, short *pair);
