/* The cursor's place in the log, and the rows around it. A move within the preview's last window
 * takes effect at once. The part of a move that leads beyond it is kept (pending_lines) until the
 * next window arrives. */
#pragma once

#include "core/preview/preview.h"
#include "tui/workbench/record_lines.h"

struct cursor {
    log_position position; /* LOG_END sticks to the end as the log grows */
    int line;              /* among the record's lines */
    int row;               /* of the screen, from the top of the log */
};

/* Where the cursor is to go once that part of the log has arrived. */
struct jump {
    log_position position;
    uint64_t line; /* of the input; 0 for the record's first */
    bool to_match; /* or else to the line with the match */
};

struct viewport {
    struct preview *preview;
    struct look look;
    int height;
    struct cursor cursor;

    struct window_request request; /* the last one made; its strings are owned */
    uint64_t asked;                /* its serial */
    uint64_t needed;               /* the first serial with this filter and this search */
    bool is_jumping;
    struct jump jump;
    int pending_lines, pending_rows;
};

void viewport_init(struct viewport *view, struct preview *preview);
void viewport_clear(struct viewport *view);
void viewport_set_filter(struct viewport *view, struct filter filter);
void viewport_set_search(struct viewport *view, struct search search);

/* Both take the cursor through the log; a scroll keeps it on its row of the screen. */
void viewport_move(struct viewport *view, int lines);
void viewport_scroll(struct viewport *view, int lines);
/* To the first line of the next record, or of the one before. */
void viewport_step_record(struct viewport *view, int direction);
void viewport_jump(struct viewport *view, struct jump jump);
void viewport_return_to(struct viewport *view, struct cursor cursor);
/* Moves the cursor to the record that it is drawn on. The two differ when a filter hides the
 * cursor's own record. */
void viewport_adopt_record(struct viewport *view);
/* Finishes pending moves and jumps, and asks for the rows that may be needed next. */
void viewport_settle(struct viewport *view);

/* The position of the record that the cursor is on, or is jumping to. */
log_position viewport_position(const struct viewport *view);
/* The position of the first record on the screen; during a jump, its target. */
log_position viewport_top(const struct viewport *view);
bool viewport_is_at_end(const struct viewport *view);
/* Have all the rows for the present place and filter arrived? */
bool viewport_is_current(const struct viewport *view);
/* The record's own line under the cursor, never a readable one; its row is NULL if there is none.
 * Borrowed from the preview. */
struct record_line viewport_line(const struct viewport *view);
/* The struct record_line of each row, and the cursor's index there. The caller unrefs the array. */
GArray *viewport_screen(const struct viewport *view, int *cursor_row);
