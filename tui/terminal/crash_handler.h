/* Puts the terminal back when the program crashes, and then lets the crash take its course. */
#pragma once

#include <termios.h>

/* Call it after newterm. modes are those that the terminal had before. */
void crash_handler_arm(int tty, const struct termios *modes);
void crash_handler_disarm(void);
