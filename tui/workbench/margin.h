/* The margin between the gutter and the log's text: a record's mark, and fields as columns. */
#pragma once

#include "tui/terminal/styled_line.h"
#include "tui/workbench/record_lines.h"

struct workbench;

/* Of the fields that are columns. The caller unrefs it. */
GPtrArray *margin_columns_new(void);
bool is_column(const struct workbench *workbench, const char *name);
void toggle_column(struct workbench *workbench, const char *name);
/* Widens the columns for the rows that have arrived. They never shrink, so the text stays put. */
void margin_fit_columns(struct workbench *workbench);

int margin_width(const struct workbench *workbench);
/* Adds margin_width cells, which are blank unless the line is the first shown of its record. */
void add_margin(const struct workbench *workbench, struct styled_line *styled_line,
                const struct record_line *line, bool is_first);

/* The row as the log has it, for one that may be its readable twin. */
const struct row *raw_row(const struct workbench *workbench, const struct row *row);
