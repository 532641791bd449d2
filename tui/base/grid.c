#include "tui/base/grid.h"

#include "tui/base/text.h"

struct grid {
    const char *columns;
    size_t column_count, widest;
    GPtrArray *cells; /* row by row */
    size_t widths[];
};

struct grid *grid_new(const char *columns, size_t widest)
{
    struct grid *grid = g_malloc0(sizeof *grid + strlen(columns) * sizeof *grid->widths);
    *grid =
        (struct grid){ columns, strlen(columns), widest, g_ptr_array_new_with_free_func(g_free) };
    return grid;
}

void grid_add(struct grid *grid, ...)
{
    va_list cells;
    va_start(cells, grid);
    for (size_t column = 0; column < grid->column_count; column++) {
        g_autofree char *safe = text_safe(bytes_of(va_arg(cells, const char *)));
        bool is_last = column + 1 == grid->column_count;
        char *cell = text_shorten(safe, is_last ? SIZE_MAX : grid->widest);
        grid->widths[column] = MAX(grid->widths[column], text_width(cell));
        g_ptr_array_add(grid->cells, cell);
    }
    va_end(cells);
}

static void append_row(const struct grid *grid, char *const *cells, GString *out)
{
    size_t blanks = 0; /* written only when text follows them */
    for (size_t column = 0; column < grid->column_count; column++) {
        size_t spare = grid->widths[column] - text_width(cells[column]);
        size_t before = grid->columns[column] == '>' ? spare : 0;
        blanks += before;
        if (*cells[column]) {
            g_string_append_printf(out, "%*s%s", (int)blanks, "", cells[column]);
            blanks = 0;
        }
        blanks += spare - before + 2;
    }
    g_string_append_c(out, '\n');
}

void grid_finish(struct grid *grid, GString *out)
{
    for (size_t first = 0; first < grid->cells->len; first += grid->column_count)
        append_row(grid, (char **)grid->cells->pdata + first, out);
    g_ptr_array_unref(grid->cells);
    g_free(grid);
}
