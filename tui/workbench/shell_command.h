/* A command as text that can be copied from the screen and pasted into a shell. */
#pragma once

#include <glib.h>

/* Quotes each of words (char *). Bytes that the screen cannot draw as themselves are spelled
 * $'\ooo'. Lines are at most `width` cells wide, and all but the last end in a backslash. The
 * caller frees the text. */
char *shell_command(const GPtrArray *words, int width);
