/* Drives a workbench without a terminal: keys in, the text of its frames out. One at a time. */
#pragma once

#include "tui/workbench/state.h"

#define ESC "\033"
#define ERRORS_AND_WARNINGS                                                                        \
    "[rule errors]\nmatch = ERROR\nto = error.log\n\n[rule warnings]\nmatch = WARN\nto = "         \
    "warn.log\n"

/* The caller frees these. Each row ends in LF. */
char *text_of(const struct styled_line *styled_line);
char *text_of_rows(const GPtrArray *rows);

/* Opens a.log, which it writes, with t.rules if rules is not NULL. The output folder is out. */
struct workbench *drive(const char *log, const char *rules);
/* A log of `count` lines, one a second from 10:00:00: "... INFO step 7;". Each tenth is a WARN and
 * each hundredth an ERROR. Valid until the next call. */
const char *steps_log(int count);
/* A fixture's teardown. */
void drive_no_more(void);

/* Each character is a key, and \n is Enter. All background work ends before the next key. */
void press(const char *keys);
void press_event(struct event event);
/* As if they were all typed before anything could happen. */
void press_at_once(const char *keys);
void resize(int width, int height);

/* These are valid until the next call of the same one. */
const char *screen(void);
const char *cursor_text(void);
const char *rules_text(void);

/* NULL expects no file. */
void assert_file(const char *path, const char *expected);

#define assert_screen(part, is_wanted)                                                             \
    do {                                                                                           \
        const char *shown_ = screen();                                                             \
        ck_assert_msg((strstr(shown_, (part)) != NULL) == (is_wanted), "\"%s\" in\n%s", (part),    \
                      shown_);                                                                     \
    } while (0)
#define assert_shown(part) assert_screen(part, true)
#define assert_not_shown(part) assert_screen(part, false)
#define assert_cursor_on(part)                                                                     \
    do {                                                                                           \
        const char *line_ = cursor_text();                                                         \
        assert_contains(line_, (part));                                                            \
    } while (0)
#define assert_rules_hold(part)                                                                    \
    do {                                                                                           \
        const char *rules_ = rules_text();                                                         \
        assert_contains(rules_, (part));                                                           \
    } while (0)
