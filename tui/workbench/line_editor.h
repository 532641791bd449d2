/* One line of UTF-8, edited as in readline. */
#pragma once

#include "rules/base/bytes.h"

/* line_editor_apply relies on this order: moves, deletions, cuts, the rest. */
enum edit {
    EDIT_LEFT,
    EDIT_RIGHT,
    EDIT_WORD_LEFT,
    EDIT_WORD_RIGHT,
    EDIT_HOME,
    EDIT_END,
    EDIT_BACKSPACE,
    EDIT_DELETE,
    EDIT_CUT_TO_SPACE,
    EDIT_CUT_WORD_LEFT,
    EDIT_CUT_WORD_RIGHT,
    EDIT_CUT_TO_HOME,
    EDIT_CUT_TO_END,
    EDIT_YANK,
    EDIT_TRANSPOSE,
    EDIT_OLDER,
    EDIT_NEWER,
};

struct line_editor {
    GString *text;
    size_t cursor;    /* a byte of text */
    bool is_proposal; /* typing replaces the text, and moving keeps it */
    GString *cut;     /* the text last cut; kept across lines for the next yank */
    GPtrArray *history;
    size_t recalled; /* the entry of the history being shown, or its length */
    char *unsent;    /* what was typed before an entry was recalled */
};

void line_editor_init(struct line_editor *editor);
void line_editor_clear(struct line_editor *editor);
/* Begins a new line. history is borrowed, and holds strings that it frees. */
void line_editor_begin(struct line_editor *editor, const char *text, GPtrArray *history);
/* Line ends at the edges of text are left out, and those within it become spaces. */
void line_editor_insert(struct line_editor *editor, const char *text);
void line_editor_apply(struct line_editor *editor, enum edit edit);
/* Makes the line the newest entry of its history. */
void line_editor_remember(struct line_editor *editor);
