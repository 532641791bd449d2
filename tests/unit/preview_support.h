/* What the tests of core/preview share: one preview, and ways to wait for it. Each test runs in a
 * process of its own, so the preview is a global. */
#pragma once

#include "core/preview/preview.h"
#include "tests/unit/support.h"

extern struct preview *preview;
extern struct job preview_job;

/* Fails the test if the text has a mistake. The caller unrefs the result. */
const struct ruleset *rules_from(const char *text);

/* Sets preview_job, for inputs that are parted by spaces, and then opens the preview on it. */
void prepare_job(const char *rules, const char *inputs);
void open_job(void);
void open_preview(const char *rules, const char *inputs);
void close_preview(void);
void change_rules(const char *text);

/* Takes in what arrives within a short while. */
void pump(void);
/* Until the condition holds; Check's time limit ends a wait that is in vain. */
#define wait_until(condition)                                                                      \
    while (!(condition))                                                                           \
    pump()
void wait_for(unsigned kinds);

const struct counts *final_counts(void);
const struct window *window_for(struct window_request request);
/* The first words of the rows, parted by spaces, with > before the anchor's. Valid until the next
 * call. */
const char *words_of(const struct window *window);
const char *words_at(log_position position, size_t before, size_t after, struct filter filter);
/* Waits for a message, and checks that it holds part. */
void expect_message(const char *part);

/* "n1 TAIL" to "nCOUNT TAIL", a line each. */
void write_numbered(const char *path, unsigned count, const char *tail);
void append_file(const char *path, const char *text);
void write_gzip(const char *path, struct bytes text);

#define EVERYTHING ((struct filter){ .kind = FILTER_ALL })
