/* Narrowing the view by time and by filters, and writing what is left. */
#pragma once

#include "core/preview/preview.h"

struct workbench;

struct narrowing {
    char *since, *until;        /* the window, as --since and --until take it; NULL: open */
    struct filter_stack *stack; /* the filters of & */
    struct filter_stack *typed; /* those and the one at the prompt, or NULL */
    bool is_dragging;           /* the button went down on the bars */
    int drag_column;
};

/* Sets the job's bounds too. Fails with ERROR_USAGE, and then still needs clearing. */
bool narrowing_init(struct narrowing *narrowing, struct job *job, const char *since,
                    const char *until, GError **error);
void narrowing_clear(struct narrowing *narrowing);

/* actions/time_window.c */
void ask_window(struct workbench *workbench);
/* direction is -1 for the window's start, and 1 for its end. */
void bound_at_cursor(struct workbench *workbench, int direction);
void zoom_to(struct workbench *workbench, struct timestamp since, struct timestamp until);
void go_to_window(struct workbench *workbench);
/* What gives a time of day its date: the log's times, and of several the cursor's. */
struct day_choice workbench_day_choice(const struct workbench *workbench);
/* The window as briefly as the log allows, or NULL if there is none. The caller frees it. */
char *window_label(const struct workbench *workbench);

/* actions/filtering.c */
void ask_filter(struct workbench *workbench);
/* Says so if the condition is none. */
void filter_by_condition(struct workbench *workbench, const char *condition);
/* filter is one of the present stack. */
void remove_filter(struct workbench *workbench, const struct filter_stack *filter);
void drop_filter(struct workbench *workbench);
void make_filters_a_rule(struct workbench *workbench);
/* Adds the window and the filters to filter. The result borrows from the workbench. */
struct filter narrowed(const struct workbench *workbench, struct filter filter);
bool has_filters(const struct workbench *workbench);
bool view_is_narrowed(const struct workbench *workbench);
/* How many records are in the view. *is_exact is false while they are being counted. */
uint64_t view_size(const struct workbench *workbench, bool *is_exact);

/* actions/exporting.c */
struct export_settings {
    char *path;       /* as last typed */
    char *piece_size; /* NULL: one file */
    char *folder;     /* of the path; the runner borrows it */
    bool redacts;
    char *columns; /* of a table to write in place of the records, or NULL */
    GString *rows; /* whole lines in place of the view, or NULL; without columns, finished CSV */
};
void export_settings_clear(struct export_settings *settings);
void ask_export(struct workbench *workbench);
/* Takes over columns and rows, which are as in struct export_settings. */
void ask_table_export(struct workbench *workbench, char *columns, GString *rows);
void toggle_redaction(struct workbench *workbench);
void ask_piece_size(struct workbench *workbench);
/* Waits for the runner, and tells the outcome. */
void finish_export(struct workbench *workbench);

/* panels/ranking.c */
void ask_count(struct workbench *workbench);
void show_values(struct workbench *workbench, const char *term);
void show_differences(struct workbench *workbench);
void ranking_filter(struct workbench *workbench, int keeps);
void ranking_export(struct workbench *workbench);
