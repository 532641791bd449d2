#include "tui/workbench/draw/draw.h"

enum { FEWEST_LOG_ROWS = 3, HEIGHT_FOR_HISTOGRAM = 16, HEIGHT_FOR_TALL_HISTOGRAM = 30 };

/* The parts whose size depends on what they say. */
struct parts {
    struct page page; /* its rows are NULL without a sheet */
    GPtrArray *footer;
    int cursor_column;
};

static struct parts compose_parts(const struct bench *bench)
{
    struct parts parts = { 0 };
    if (bench->sheet.kind)
        parts.page = sheet_page(bench);
    parts.footer = draw_footer(bench, parts.page.footnote, &parts.cursor_column);
    return parts;
}

static void clear_parts(struct parts *parts)
{
    if (parts->page.rows)
        page_clear(&parts->page);
    g_ptr_array_unref(parts->footer);
}

static int take(int *left, int wanted)
{
    int given = CLAMP(wanted, 0, *left);
    *left -= given;
    return given;
}

static int wanted_histogram_rows(const struct bench *bench)
{
    const struct counts *counts = preview_counts(bench->preview);
    g_autofree struct histogram *histogram = counts_histogram(counts, 1);
    const struct row *row = viewport_line(&bench->viewport).row;
    /* While recounting, keep the histogram's rows if the cursor's record has a time, so that the
     * log does not jump. */
    if (bench->height < HEIGHT_FOR_HISTOGRAM || bench->width < 3 * HISTOGRAM_MARGIN ||
        !(histogram || (row && row->time.known)))
        return 0;
    return bench->height < HEIGHT_FOR_TALL_HISTOGRAM ? 1 : 2;
}

static int wanted_panel_rows(const struct bench *bench, const struct parts *parts, int left)
{
    if (!bench->sheet.kind)
        return MIN((int)rule_list_length(bench), left / (bench->rules_have_focus ? 2 : 3));
    int rows = (int)parts->page.rows->len;
    return bench->sheet.kind->may_hide_log ? rows : MIN(rows, (left + 3) / 2);
}

static struct layout arrange(const struct bench *bench, const struct parts *parts)
{
    struct layout layout = { 0 };
    int left = bench->height;
    bool is_asking = bench->prompt.kind || bench->question || bench->message.text;
    layout.footer_rows = take(&left, is_asking ? 1 : 0);
    layout.log_rows = take(&left, bench->sheet.kind ? 0 : 1);
    layout.bar_rows = take(&left, 1);
    layout.title_rows = take(&left, 1);
    layout.footer_rows += take(&left, (int)parts->footer->len - layout.footer_rows);
    layout.divider_rows = take(&left, left >= FEWEST_LOG_ROWS);
    int histogram_rows = wanted_histogram_rows(bench);
    layout.panel_rows = take(&left, wanted_panel_rows(bench, parts, left - histogram_rows));
    layout.histogram_rows = take(&left, left >= histogram_rows + 2 ? histogram_rows : 0);
    layout.log_rows += left;

    layout.log_top = layout.title_rows + layout.histogram_rows;
    layout.panel_top = layout.log_top + layout.log_rows + layout.divider_rows;
    layout.gutter_width = gutter_width(bench);
    layout.text_width = MAX(bench->width - layout.gutter_width, 1);
    return layout;
}

struct layout layout_of(const struct bench *bench)
{
    struct parts parts = compose_parts(bench);
    struct layout layout = arrange(bench, &parts);
    clear_parts(&parts);
    return layout;
}

static struct ribbon *panel_title(const struct bench *bench, struct page *page, int height)
{
    struct ribbon *title = page->rows ? g_steal_pointer(&page->title) : ribbon_new();
    size_t length = page->rows ? page->rows->len : rule_list_length(bench);
    size_t first = page->rows ? (size_t)bench->sheet.top : first_listed_rule(bench, height);
    if (!page->rows)
        ribbon_add(title, bench->rules_have_focus ? bold(INK_ACCENT) : STRONG, "Rules");
    if (!page->rows && !bench->rules_have_focus && bench->book.rules->rule_count)
        ribbon_add(title, FAINT, " (Tab)");
    if (first > 0)
        ribbon_addf(title, FAINT, " ↑%zu", first);
    if (first + (size_t)height < length)
        ribbon_addf(title, FAINT, " ↓%zu more", length - first - (size_t)height);
    return title;
}

static void draw_page(const struct bench *bench, struct page *page, int height, GPtrArray *rows)
{
    const struct sheet *sheet = &bench->sheet;
    if (sheet->selected < page->items->len)
        ribbon_select(page->rows->pdata[g_array_index(page->items, int, sheet->selected)],
                      bench->width);
    for (int i = sheet->top; i < MIN(sheet->top + height, (int)page->rows->len); i++)
        g_ptr_array_add(rows, g_steal_pointer(&page->rows->pdata[i]));
}

static void end_part_at(GPtrArray *rows, int row)
{
    while ((int)rows->len < row)
        ribbons_add(rows);
    g_ptr_array_set_size(rows, row);
}

struct frame draw_frame(const struct bench *bench)
{
    struct parts parts = compose_parts(bench);
    struct layout layout = arrange(bench, &parts);
    struct frame frame = { .rows = ribbons_new(), .cursor_row = -1 };
    GPtrArray *rows = frame.rows;

    if (layout.title_rows)
        draw_title(bench, rows);
    if (layout.histogram_rows)
        draw_histogram(bench, layout.histogram_rows, rows);
    end_part_at(rows, layout.log_top);
    draw_log(bench, &layout, rows);
    end_part_at(rows, layout.log_top + layout.log_rows);
    if (layout.divider_rows)
        draw_divider(bench, panel_title(bench, &parts.page, layout.panel_rows), rows);
    if (bench->sheet.kind)
        draw_page(bench, &parts.page, layout.panel_rows, rows);
    else
        draw_rules(bench, layout.panel_rows, rows);
    end_part_at(rows, layout.panel_top + layout.panel_rows);
    if (parts.cursor_column >= 0) {
        frame.cursor_row = (int)rows->len;
        frame.cursor_column = parts.cursor_column;
    }
    for (int i = 0; i < layout.footer_rows; i++)
        g_ptr_array_add(rows, g_steal_pointer(&parts.footer->pdata[i]));
    if (layout.bar_rows)
        draw_key_bar(bench, rows);

    for (guint i = 0; i < rows->len; i++)
        ribbon_shorten(rows->pdata[i], bench->width);
    clear_parts(&parts);
    return frame;
}
