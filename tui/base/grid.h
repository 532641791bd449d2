/* Rows of untrusted text, made safe and aligned by terminal cells. */
#pragma once

#include <glib.h>

struct grid;

/* columns has a '<' (left) or '>' (right) for each column, and is borrowed. A cell that is not the
 * last of its row is shortened to widest. */
struct grid *grid_new(const char *columns, size_t widest);
/* Takes a string for each column. */
void grid_add(struct grid *grid, ...);
/* Appends the lines to out, and frees the grid. */
void grid_finish(struct grid *grid, GString *out);
