/* Draws the workbench's state as a frame. Nothing here changes the workbench. */
#pragma once

#include "tui/terminal/terminal.h"
#include "tui/workbench/state.h"

/* frame.c */

/* From the top: title, histogram, log, divider, panel (the rules or a panel), footer, key bar. On a
 * small screen some get no rows. */
struct geometry {
    int title_rows, histogram_rows, log_rows, divider_rows, pane_rows, footer_rows, bar_rows;
    int log_top, pane_top;
    int gutter_width, text_width;
};
struct geometry geometry_of(const struct workbench *workbench);
/* Exactly workbench->height rows, none wider than workbench->width. The caller unrefs them. */
struct frame draw_frame(const struct workbench *workbench);

/* The other files add the rows of one part each. */

/* header.c */
void draw_title(const struct workbench *workbench, GPtrArray *rows);

/* histogram.c */
int histogram_height(const struct workbench *workbench);
void draw_histogram(const struct workbench *workbench, int height, GPtrArray *rows);

/* log_pane.c */
int gutter_width(const struct workbench *workbench);
void draw_log(const struct workbench *workbench, const struct geometry *geometry, GPtrArray *rows);
/* Returns part of a row's text with its matches highlighted; those of the rule `lit` most
 * strongly. */
struct styled_line *painted_text(const struct workbench *workbench, const struct row *row,
                                 struct bytes part, size_t highlighted_rule);

/* rules_pane.c */
size_t rule_list_length(const struct workbench *workbench);
size_t first_listed_rule(const struct workbench *workbench, int height);
/* The rule on that row of the list, or else the number of rules. */
size_t rule_on_row(const struct workbench *workbench, int height, int row);
void draw_rules(const struct workbench *workbench, int height, GPtrArray *rows);

/* divider.c; takes over title */
void draw_divider(const struct workbench *workbench, struct styled_line *title, GPtrArray *rows);

/* footer.c: the prompt, a question, a message or a hint. *cursor_column is -1 without a prompt,
 * which else is the first row. page is that of the open panel, or NULL. */
GPtrArray *draw_footer(const struct workbench *workbench, const struct page *page,
                       int *cursor_column);

/* hints.c: a tip for the footer, when it has nothing else to show */
void draw_hint(const struct workbench *workbench, GPtrArray *rows);

/* key_bar.c */
void draw_key_bar(const struct workbench *workbench, GPtrArray *rows);

/* pieces.c */
/* A bar of exactly `cells` cells, filled in proportion. Any part above 0 shows. */
void add_bar(struct styled_line *row, enum colour colour, uint64_t part, uint64_t whole, int cells);
void add_pattern_tests(struct styled_line *row, const struct rule *rule, struct style style);
/* A rendered path, with {index} where the sink will put a number. The caller frees it. */
char *shown_path(const char *path);
