/* The inputs of a log that has several: their short names, and the panel that lists them. */
#pragma once

#include "tui/terminal/styled_line.h"

struct workbench;

/* draw/source_names.c */
bool has_several_sources(const struct workbench *workbench);
/* An input's name without the folders that all of them share. It points into name. */
const char *source_name(const struct workbench *workbench, const char *name);

/* The column that names each record's input. */
struct source_column {
    int width; /* 0 for a single input */
    const char *first;
    size_t shared_start, shared_end; /* bytes of the first input's name that all the names have */
};
struct source_column source_column_of(const struct workbench *workbench);
/* Fills the column; name is NULL for a line that goes on with a record. */
void add_source_label(struct styled_line *row, struct source_column column, const char *name);

/* panels/sources.c */
void show_sources(struct workbench *workbench);
void toggle_source(struct workbench *workbench);
void view_only_source(struct workbench *workbench);
void toggle_merging(struct workbench *workbench);
