/* Asking the user: for a line of text, or for one key. Esc cancels either. */
#pragma once

#include "tui/terminal/ribbon.h"
#include "tui/workbench/bindings.h"
#include "tui/workbench/line_editor.h"
#include "tui/workbench/viewport.h"

enum history { HISTORY_PATTERN, HISTORY_PATH, HISTORY_PLACE, HISTORY_OTHER, HISTORY_COUNT };

/* All but accept may be NULL. */
struct prompt_kind {
    /* After the text has changed, once for a burst of keys. May call prompt_object. */
    void (*change)(struct bench *bench, const char *text);
    /* These two are called with the prompt closed, so they may open another. */
    void (*accept)(struct bench *bench, const char *text);
    void (*cancel)(struct bench *bench);
    /* Adds the rows that go under the text while there is no objection. */
    void (*describe)(const struct bench *bench, GPtrArray *rows);
};

struct prompt_request {
    const struct prompt_kind *kind;
    const char *label; /* is not copied */
    const char *text;  /* may be NULL */
    bool is_proposal;
    enum history history;
    unsigned contexts; /* enum context, for keys of its own */
};

struct prompt {
    const struct prompt_kind *kind; /* NULL: closed */
    const char *label;
    unsigned contexts;
    struct line_editor editor;
    bool has_changed;
    bool is_literal;
    struct cursor origin; /* where the log was when the prompt opened */
    char *objection;      /* why the text cannot be accepted, or NULL */
    size_t objection_offset;
    GPtrArray *histories[HISTORY_COUNT];
};

void prompt_init(struct prompt *prompt);
void prompt_clear(struct prompt *prompt);

void prompt_open(struct bench *bench, struct prompt_request request);
/* offset is the byte of the text that is at fault, or SIZE_MAX. */
void prompt_object(struct bench *bench, const char *reason, size_t offset);
/* Calls prompt_object, and returns false, unless the text from the byte `from` on is a valid
 * pattern. */
bool prompt_check_pattern(struct bench *bench, size_t from);
void prompt_refresh(struct bench *bench);

void prompt_insert(struct bench *bench, const char *text);
void prompt_edit(struct bench *bench, int edit);
void prompt_toggle_literal(struct bench *bench);
void prompt_accept(struct bench *bench);
void prompt_cancel(struct bench *bench);

struct answer {
    char key;
    const char *label;
    void (*act)(struct bench *bench); /* NULL: the same as Esc */
};

struct question {
    struct answer answers[4];               /* ended by a key of 0 */
    void (*interrupt)(struct bench *bench); /* for Ctrl-C; NULL: the same as Esc */
};

void question_ask(struct bench *bench, const struct question *question, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Other keys than the answers, Esc and Ctrl-C leave the question standing. */
void question_answer(struct bench *bench, uint32_t key);
