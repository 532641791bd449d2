/* The terminal: keys in, rows out. It is /dev/tty, so standard input and output stay free for logs.
 * One at a time, opened before any thread is started, because it blocks the signals it reads. It
 * puts the terminal back as it was on suspension, on a crash and when it is closed. */
#pragma once

#include "tui/terminal/event.h"
#include "tui/terminal/styled_line.h"

/* One screenful. */
struct frame {
    GPtrArray *rows;               /* struct styled_line *, from the top */
    int cursor_row, cursor_column; /* a negative row hides the cursor */
};

struct terminal;
/* NULL, with ERROR_USAGE, if there is no terminal that can be drawn on. */
struct terminal *terminal_open(GError **error);
void terminal_close(struct terminal *terminal);

void terminal_size(int *width, int *height);
void terminal_show(const struct frame *frame);
/* Makes the next terminal_show draw every cell anew. */
void terminal_forget_screen(void);
/* Stops the process group, as Ctrl-Z does in a shell, and returns when it is continued. */
void terminal_suspend(struct terminal *terminal);

/* Lends the terminal to a command, given as its path and arguments, until that ends. Returns its
 * wait status, or -1 if it could not be started. */
int terminal_run(struct terminal *terminal, char **words);

/* Waits for a key, a resize, one of the descriptors (negative ones are skipped) or the timeout in
 * milliseconds (negative: none). Returns 0, or the signal that asks the program to end. */
int terminal_wait(struct terminal *terminal, const int *descriptors, size_t count, int timeout);
/* The next pending event, if there is one. Never waits. */
bool terminal_read(struct terminal *terminal, struct event *event);
