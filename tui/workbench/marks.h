/* Marked records, each with an optional note. They are kept in the state folder, by the INPUT
 * arguments, in a file that only its owner can read. */
#pragma once

#include "core/preview/rows.h"
#include "tui/terminal/styled_line.h"

struct bars;
struct workbench;

struct log_mark {
    log_position position;
    struct timestamp time;
    uint32_t fingerprint; /* of the first line, to tell whether the record is still there */
    uint64_t line;        /* 0 if unknown */
    char *input, *note;
    char *text; /* the first line, shortened and without secrets */
};

struct marks {
    GPtrArray *all;                /* struct log_mark *, by time and then by position */
    char *file;                    /* NULL for a pipe, which is another log the next time */
    struct log_mark *noted;        /* the one whose note is being typed; it may be new */
    const struct log_mark *sought; /* the cursor is on its way to this one; or NULL */
};

/* marks.c */
/* arguments ends with NULL. A file that cannot be read gives no marks. */
void marks_init(struct marks *marks, const char *const *arguments);
void marks_clear(struct marks *marks);
/* The caller frees it with mark_free, or hands it to marks_put. */
struct log_mark *mark_new(const struct row *row);
void mark_free(struct log_mark *mark); /* accepts NULL */
bool mark_is_on(const struct log_mark *mark, const struct row *row);
/* These two save the marks, and fail only in that. */
bool marks_put(struct marks *marks, struct log_mark *mark, GError **error);
bool marks_remove(struct marks *marks, const struct log_mark *mark, GError **error);
/* As CSV. The caller frees it. */
GString *marks_timeline(const struct marks *marks);

/* panels/mark_list.c */
/* The mark of a row as the log has it, or NULL. */
struct log_mark *mark_on(const struct workbench *workbench, const struct row *row);
bool has_marks(const struct workbench *workbench);
void toggle_mark(struct workbench *workbench);
void ask_note(struct workbench *workbench);
void show_marks(struct workbench *workbench);
void marks_edit_note(struct workbench *workbench);
void marks_delete(struct workbench *workbench);
void marks_export(struct workbench *workbench);
/* Goes by the time instead, if the cursor has arrived and finds another record in the mark's place.
 */
void check_sought_mark(struct workbench *workbench);
/* Draws the marks into the row above the bars. */
void add_marks_to_axis(const struct workbench *workbench, struct styled_line *axis,
                       const struct bars *bars);
