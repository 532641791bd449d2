/* Rows of untrusted text, made safe and aligned by terminal cells. */
#pragma once

#include <glib.h>

struct table;

/* columns has a '<' (left) or '>' (right) for each column, and is borrowed. A cell that is not the
 * last of its row is shortened to widest. */
struct table *table_new(const char *columns, size_t widest);
/* Takes a string for each column. */
void table_add(struct table *table, ...);
/* Appends the lines to out, and frees the table. */
void table_finish(struct table *table, GString *out);
