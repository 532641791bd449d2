#include "tui/cli/table.h"

#include "tui/text.h"

struct table {
    const char *columns;
    size_t column_count, widest;
    GPtrArray *cells; /* row by row */
    size_t widths[];
};

struct table *table_new(const char *columns, size_t widest)
{
    struct table *table = g_malloc0(sizeof *table + strlen(columns) * sizeof *table->widths);
    *table =
        (struct table){ columns, strlen(columns), widest, g_ptr_array_new_with_free_func(g_free) };
    return table;
}

void table_add(struct table *table, ...)
{
    va_list cells;
    va_start(cells, table);
    for (size_t column = 0; column < table->column_count; column++) {
        g_autofree char *safe = text_safe(bytes_of(va_arg(cells, const char *)));
        bool is_last = column + 1 == table->column_count;
        char *cell = text_shorten(safe, is_last ? SIZE_MAX : table->widest);
        table->widths[column] = MAX(table->widths[column], text_width(cell));
        g_ptr_array_add(table->cells, cell);
    }
    va_end(cells);
}

static void append_row(const struct table *table, char *const *cells, GString *out)
{
    size_t blanks = 0; /* written only when text follows them */
    for (size_t column = 0; column < table->column_count; column++) {
        size_t spare = table->widths[column] - text_width(cells[column]);
        size_t before = table->columns[column] == '>' ? spare : 0;
        blanks += before;
        if (*cells[column]) {
            g_string_append_printf(out, "%*s%s", (int)blanks, "", cells[column]);
            blanks = 0;
        }
        blanks += spare - before + 2;
    }
    g_string_append_c(out, '\n');
}

void table_finish(struct table *table, GString *out)
{
    for (size_t first = 0; first < table->cells->len; first += table->column_count)
        append_row(table, (char **)table->cells->pdata + first, out);
    g_ptr_array_unref(table->cells);
    g_free(table);
}
