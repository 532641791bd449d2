#include "tui/workbench/margin.h"

#include "tui/workbench/state.h"

enum { MARK_WIDTH = 2, MAX_COLUMN_WIDTH = 24, MAX_PARSED_LENGTH = 64 << 10 };

struct field_column {
    struct field *field;
    int width;
};

static void column_free(void *data)
{
    field_free(((struct field_column *)data)->field);
    g_free(data);
}

GPtrArray *margin_columns_new(void)
{
    return g_ptr_array_new_with_free_func(column_free);
}

static gboolean is_named(const void *column, const void *name)
{
    return g_str_equal(field_name(((const struct field_column *)column)->field), name);
}

bool is_column(const struct workbench *workbench, const char *name)
{
    return g_ptr_array_find_with_equal_func(workbench->columns, name, is_named, NULL);
}

void toggle_column(struct workbench *workbench, const char *name)
{
    guint at;
    if (g_ptr_array_find_with_equal_func(workbench->columns, name, is_named, &at)) {
        g_ptr_array_remove_index(workbench->columns, at);
        return;
    }
    struct field_column *column = g_new(struct field_column, 1);
    *column = (struct field_column){ field_resolve(NULL, name), 1 };
    g_ptr_array_add(workbench->columns, column);
    margin_fit_columns(workbench);
}

const struct row *raw_row(const struct workbench *workbench, const struct row *row)
{
    const struct window *window = preview_window(workbench->preview);
    for (size_t i = 0; i < window->count; i++)
        if (window->rows[i].readable == row)
            return &window->rows[i];
    return row;
}

static struct timestamp time_of_row(void *row)
{
    return ((const struct row *)row)->time;
}

static struct fields *row_fields_new(const struct workbench *workbench)
{
    const struct ruleset *rules = preview_window(workbench->preview)->rules;
    return fields_new(
        &(struct record_context){ &rules->layouts, rules->time.zone, .time = time_of_row });
}

/* A layout that the engine has not got through could freeze the screen, so such a row is empty. */
static void load_row(struct fields *fields, const struct row *row)
{
    bool is_safe = !row->pending && row->outcome != OUTCOME_UNDECIDED;
    fields_context(fields)->owner = (void *)row;
    fields_load(fields,
                bytes_slice(row->text, 0, is_safe ? MIN(row->text.len, MAX_PARSED_LENGTH) : 0));
}

static struct bytes cell_of(const struct field_column *column, struct fields *fields)
{
    struct bytes value = field_text(column->field, fields);
    value = value.len ? bytes_first_line(value) : bytes_of("");
    return bytes_slice(value, 0, styled_line_bytes_that_fit(value, 2 * MAX_COLUMN_WIDTH));
}

void margin_fit_columns(struct workbench *workbench)
{
    const struct window *window = preview_window(workbench->preview);
    if (!window || !workbench->columns->len)
        return;
    struct fields *fields = row_fields_new(workbench);
    for (size_t row = 0; row < window->count; row++) {
        load_row(fields, &window->rows[row]);
        for (guint i = 0; i < workbench->columns->len; i++) {
            struct field_column *column = workbench->columns->pdata[i];
            int cells = styled_line_cells_for(cell_of(column, fields));
            column->width = MIN(MAX(column->width, cells), MAX_COLUMN_WIDTH);
        }
    }
    fields_free(fields);
}

int margin_width(const struct workbench *workbench)
{
    int width = workbench->marks.all->len ? MARK_WIDTH : 0;
    for (guint i = 0; i < workbench->columns->len; i++)
        width += ((const struct field_column *)workbench->columns->pdata[i])->width + 1;
    return MIN(width, (workbench->width - panel_side_width(workbench)) / 2);
}

void add_margin(const struct workbench *workbench, struct styled_line *styled_line,
                const struct record_line *line, bool is_first)
{
    int width = margin_width(workbench);
    if (!width)
        return;
    const struct row *row = raw_row(workbench, line->row);
    struct styled_line *margin = styled_line_new();
    if (workbench->marks.all->len)
        styled_line_add(margin, bold(COLOUR_GOOD),
                        is_first && mark_on(workbench, row) ? "◆ " : "  ");
    struct fields *fields = is_first && workbench->columns->len ? row_fields_new(workbench) : NULL;
    if (fields)
        load_row(fields, row);
    for (guint i = 0; fields && i < workbench->columns->len; i++) {
        const struct field_column *column = workbench->columns->pdata[i];
        int end = margin->width + column->width;
        styled_line_add_bytes(margin, in_colour(COLOUR_ACCENT), cell_of(column, fields));
        styled_line_fit(margin, end);
        styled_line_add(margin, PLAIN, " ");
    }
    fields_free(fields);
    styled_line_fit(margin, width);
    styled_line_take(styled_line, margin);
}
