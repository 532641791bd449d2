/* Draws the bench's state as a frame. Nothing here changes the bench. */
#pragma once

#include "tui/terminal/terminal.h"
#include "tui/workbench/bench.h"

/* frame.c */

/* From the top: title, histogram, log, divider, panel (the rules or a sheet), footer, key bar. On a
 * small screen some get no rows. */
struct layout {
    int title_rows, histogram_rows, log_rows, divider_rows, panel_rows, footer_rows, bar_rows;
    int log_top, panel_top;
    int gutter_width, text_width;
};
struct layout layout_of(const struct bench *bench);
/* Exactly bench->height rows, none wider than bench->width. The caller unrefs them. */
struct frame draw_frame(const struct bench *bench);

/* The other files add the rows of one part each. */

/* header.c */
void draw_title(const struct bench *bench, GPtrArray *rows);

/* histogram.c */
enum { HISTOGRAM_MARGIN = 11 }; /* cells on either side of the bars */
/* The bars as they are drawn; NULL if no record has a time. The caller frees it with g_free. */
struct histogram *bench_histogram(const struct bench *bench);
/* The bar that the cursor is in, or -1. */
int cursor_bar(const struct bench *bench, const struct histogram *histogram);
void draw_histogram(const struct bench *bench, int height, GPtrArray *rows);

/* log_pane.c */
int gutter_width(const struct bench *bench);
void draw_log(const struct bench *bench, const struct layout *layout, GPtrArray *rows);
/* Returns part of a row's text with its matches highlighted; those of the rule `lit` most
 * strongly. */
struct ribbon *painted_text(const struct row *row, struct bytes part, size_t lit);

/* rules_pane.c */
size_t rule_list_length(const struct bench *bench);
size_t first_listed_rule(const struct bench *bench, int height);
void draw_rules(const struct bench *bench, int height, GPtrArray *rows);

/* divider.c; takes over title */
void draw_divider(const struct bench *bench, struct ribbon *title, GPtrArray *rows);

/* footer.c: the prompt, a question, a message or a hint. *cursor_column is -1 without a prompt,
 * which else is the first row. footnote is that of the open sheet, or NULL. */
GPtrArray *draw_footer(const struct bench *bench, const struct ribbon *footnote,
                       int *cursor_column);

/* hints.c: a tip for the footer, when it has nothing else to show */
void draw_hint(const struct bench *bench, GPtrArray *rows);

/* key_bar.c */
void draw_key_bar(const struct bench *bench, GPtrArray *rows);
/* Adds a row with the keys that do not fit in the bar. */
void draw_more_keys(const struct bench *bench, GPtrArray *rows);

/* pieces.c */
/* A bar of exactly `cells` cells, filled in proportion. Any part above 0 shows. */
void add_bar(struct ribbon *row, enum ink ink, uint64_t part, uint64_t whole, int cells);
void add_conditions(struct ribbon *row, const struct rule *rule, struct style style);
/* A rendered path, with {index} where the sink will put a number. The caller frees it. */
char *shown_path(const char *path);
