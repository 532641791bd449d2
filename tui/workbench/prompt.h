/* Asking the user: for a line of text, or for one key. Esc cancels either. */
#pragma once

#include "tui/terminal/styled_line.h"
#include "tui/workbench/bindings.h"
#include "tui/workbench/line_editor.h"
#include "tui/workbench/viewport.h"

enum history { HISTORY_PATTERN, HISTORY_PATH, HISTORY_PLACE, HISTORY_OTHER, HISTORY_COUNT };

/* How the text of a pattern prompt is read. */
enum syntax { SYNTAX_REGEX, SYNTAX_TEXT, SYNTAX_CONDITION };

/* The words that could stand at the end of the text. */
struct completions {
    size_t from;      /* the byte of the text where that word begins */
    GPtrArray *words; /* char *, likeliest first; frees them */
};

/* All but accept may be NULL. */
struct prompt_kind {
    /* After the text has changed, once for a burst of keys. May call prompt_reject. */
    void (*change)(struct workbench *workbench, const char *text);
    /* These two are called with the prompt closed, so they may open another. */
    void (*accept)(struct workbench *workbench, const char *text);
    void (*cancel)(struct workbench *workbench);
    /* Adds the rows that go under the text while there is no objection. */
    void (*describe)(const struct workbench *workbench, GPtrArray *rows);
    /* Lists the candidates; the prompt keeps those that begin as typed. */
    void (*complete)(const struct workbench *workbench, const char *text,
                     struct completions *completions);
};

struct prompt_request {
    const struct prompt_kind *kind;
    const char *label; /* is not copied */
    const char *text;  /* may be NULL */
    bool is_proposal;
    enum history history;
    unsigned contexts;    /* enum context, for keys of its own */
    bool allows_negation; /* a pattern may begin with ! */
};

struct prompt {
    const struct prompt_kind *kind; /* NULL: closed */
    const char *label;
    unsigned contexts;
    enum history history;
    struct line_editor editor;
    bool has_changed;
    /* With IN_PATTERN_PROMPT these are set, and the syntax is checked, before change is called. */
    enum syntax syntax;
    bool is_literal;       /* syntax is SYNTAX_TEXT */
    bool is_negated;       /* the pattern begins after a ! */
    bool syntax_is_chosen; /* and no longer guessed from the text */
    bool allows_negation;
    struct completions completions;
    struct cursor origin; /* where the log was when the prompt opened */
    char *error_text;     /* why the text cannot be accepted, or NULL */
    size_t objection_offset;
    GPtrArray *histories[HISTORY_COUNT];
    GPtrArray *entered[HISTORY_COUNT]; /* the part of each that is new since the start */
};

/* These two also load the histories from the state folder, and add to them there. */
void prompt_init(struct prompt *prompt);
void prompt_clear(struct prompt *prompt);

void prompt_open(struct workbench *workbench, struct prompt_request request);
/* offset is the byte of the text that is at fault, or SIZE_MAX. */
void prompt_reject(struct workbench *workbench, const char *reason, size_t offset);
/* Calls prompt_reject, and returns false, unless the text from the byte `from` on is a valid
 * pattern. */
bool prompt_check_pattern(struct workbench *workbench, size_t from);
void prompt_refresh(struct workbench *workbench);

void prompt_insert(struct workbench *workbench, const char *text);
void prompt_edit(struct workbench *workbench, int edit);
void prompt_choose_syntax(struct workbench *workbench, enum syntax syntax);
void prompt_next_syntax(struct workbench *workbench);
/* What Right would add to the text, or NULL. Valid until the text changes. */
const char *prompt_completion(const struct prompt *prompt);
bool prompt_has_completion(const struct workbench *workbench);
void prompt_go_right(struct workbench *workbench);
void prompt_accept(struct workbench *workbench);
void prompt_cancel(struct workbench *workbench);

struct answer {
    char key;
    const char *label;
    void (*act)(struct workbench *workbench); /* NULL: the same as Esc */
};

struct question {
    struct answer answers[4];                       /* ended by a key of 0 */
    void (*interrupt)(struct workbench *workbench); /* for Ctrl-C; NULL: the same as Esc */
};

void question_ask(struct workbench *workbench, const struct question *question, const char *format,
                  ...) G_GNUC_PRINTF(3, 4);
/* Other keys than the answers, Esc and Ctrl-C leave the question standing. */
void question_answer(struct workbench *workbench, uint32_t key);
