/* Puts the terminal back when the program crashes, and then lets the crash take its course. */
#pragma once

#include <termios.h>

/* Call it after newterm. modes are those that the terminal had before. */
void rescue_arm(int tty, const struct termios *modes);
void rescue_disarm(void);
