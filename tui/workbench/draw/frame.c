#include "tui/workbench/draw/draw.h"

enum { MIN_LOG_ROWS = 3, SMALL_SCREEN_HEIGHT = 30 };

/* The parts whose size depends on what they say. */
struct parts {
    struct page page; /* its rows are NULL without a panel */
    GPtrArray *footer;
    int cursor_column;
};

static struct parts compose_parts(const struct workbench *workbench)
{
    struct parts parts = { 0 };
    if (workbench->panel.kind)
        parts.page = panel_page(workbench);
    parts.footer =
        draw_footer(workbench, parts.page.rows ? &parts.page : NULL, &parts.cursor_column);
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

static int part_for_rules(const struct workbench *workbench)
{
    if (workbench->rules_have_focus)
        return 2;
    return workbench->height < SMALL_SCREEN_HEIGHT ? 4 : 3;
}

static int wanted_pane_rows(const struct workbench *workbench, const struct parts *parts, int left)
{
    if (!workbench->panel.kind)
        return MIN((int)rule_list_length(workbench), left / part_for_rules(workbench));
    int rows = panel_side_width(workbench) ? 0 : (int)parts->page.rows->len;
    return workbench->panel.kind->may_hide_log ? rows : MIN(rows, (left + 3) / 2);
}

static struct geometry arrange(const struct workbench *workbench, const struct parts *parts)
{
    struct geometry geometry = { 0 };
    int left = workbench->height;
    bool is_asking = workbench->prompt.kind || workbench->question || workbench->message.text;
    geometry.footer_rows = take(&left, is_asking ? 1 : 0);
    geometry.log_rows = take(&left, workbench->panel.kind ? 0 : 1);
    geometry.bar_rows = take(&left, 1);
    geometry.title_rows = take(&left, 1);
    geometry.footer_rows += take(&left, (int)parts->footer->len - geometry.footer_rows);
    geometry.divider_rows = take(&left, left >= MIN_LOG_ROWS);
    int histogram_rows = histogram_height(workbench);
    geometry.pane_rows = take(&left, wanted_pane_rows(workbench, parts, left - histogram_rows));
    geometry.histogram_rows = take(&left, left >= histogram_rows + 2 ? histogram_rows : 0);
    geometry.log_rows += left;

    geometry.log_top = geometry.title_rows + geometry.histogram_rows;
    geometry.pane_top = geometry.log_top + geometry.log_rows + geometry.divider_rows;
    geometry.gutter_width = gutter_width(workbench);
    geometry.text_width = MAX(workbench->width - margin_width(workbench) -
                                  panel_side_width(workbench) - geometry.gutter_width,
                              1);
    return geometry;
}

struct geometry geometry_of(const struct workbench *workbench)
{
    struct parts parts = compose_parts(workbench);
    struct geometry geometry = arrange(workbench, &parts);
    clear_parts(&parts);
    return geometry;
}

static struct styled_line *panel_title(const struct workbench *workbench, struct page *page,
                                       int height)
{
    struct styled_line *title = page->rows ? g_steal_pointer(&page->title) : styled_line_new();
    size_t length = page->rows ? page->rows->len : rule_list_length(workbench);
    size_t first = page->rows ? (size_t)workbench->panel.top : first_listed_rule(workbench, height);
    if (!page->rows)
        styled_line_add(title, workbench->rules_have_focus ? bold(COLOUR_ACCENT) : STRONG, "Rules");
    if (!page->rows && !workbench->rules_have_focus && workbench->book.rules->rule_count)
        styled_line_add(title, FAINT, " (Tab)");
    if (first > 0)
        styled_line_addf(title, FAINT, " ↑%zu", first);
    if (first + (size_t)height < length)
        styled_line_addf(title, FAINT, " ↓%zu more", length - first - (size_t)height);
    return title;
}

static void draw_page(const struct workbench *workbench, struct page *page, int height,
                      GPtrArray *rows)
{
    const struct panel *panel = &workbench->panel;
    if (panel->selected < page->items->len &&
        g_array_index(page->items, int, panel->selected) != HIDDEN_ITEM)
        styled_line_select(page->rows->pdata[g_array_index(page->items, int, panel->selected)],
                           page->width);
    for (int i = panel->top; i < MIN(panel->top + height, (int)page->rows->len); i++)
        g_ptr_array_add(rows, g_steal_pointer(&page->rows->pdata[i]));
}

/* Narrows the last `height` rows, and puts the page to their right. */
static void draw_page_beside(const struct workbench *workbench, struct page *page, int height,
                             GPtrArray *rows)
{
    g_autoptr(GPtrArray) side = styled_lines_new();
    draw_page(workbench, page, height, side);
    for (int i = 0; i < height; i++) {
        struct styled_line **row = (struct styled_line **)&rows->pdata[(int)rows->len - height + i];
        struct styled_line *joined = styled_line_new();
        styled_line_add_part(joined, *row, 0, workbench->width - page->width - 1);
        styled_line_fill(joined, PLAIN, " ", workbench->width - page->width - 1);
        styled_line_add(joined, FAINT, "│");
        if (i < (int)side->len)
            styled_line_take(joined, g_steal_pointer(&side->pdata[i]));
        styled_line_free(*row);
        *row = joined;
    }
}

static void end_part_at(GPtrArray *rows, int row)
{
    while ((int)rows->len < row)
        styled_lines_add(rows);
    g_ptr_array_set_size(rows, row);
}

struct frame draw_frame(const struct workbench *workbench)
{
    struct parts parts = compose_parts(workbench);
    struct geometry geometry = arrange(workbench, &parts);
    struct frame frame = { .rows = styled_lines_new(), .cursor_row = -1 };
    GPtrArray *rows = frame.rows;

    if (geometry.title_rows)
        draw_title(workbench, rows);
    if (geometry.histogram_rows)
        draw_histogram(workbench, geometry.histogram_rows, rows);
    end_part_at(rows, geometry.log_top);
    draw_log(workbench, &geometry, rows);
    end_part_at(rows, geometry.log_top + geometry.log_rows);
    int page_rows = panel_side_width(workbench) ? geometry.log_rows : geometry.pane_rows;
    if (panel_side_width(workbench))
        draw_page_beside(workbench, &parts.page, page_rows, rows);
    if (geometry.divider_rows)
        draw_divider(workbench, panel_title(workbench, &parts.page, page_rows), rows);
    if (!workbench->panel.kind)
        draw_rules(workbench, geometry.pane_rows, rows);
    else if (!panel_side_width(workbench))
        draw_page(workbench, &parts.page, geometry.pane_rows, rows);
    end_part_at(rows, geometry.pane_top + geometry.pane_rows);
    if (parts.cursor_column >= 0) {
        frame.cursor_row = (int)rows->len;
        frame.cursor_column = parts.cursor_column;
    }
    for (int i = 0; i < geometry.footer_rows; i++)
        g_ptr_array_add(rows, g_steal_pointer(&parts.footer->pdata[i]));
    if (geometry.bar_rows)
        draw_key_bar(workbench, rows);

    for (guint i = 0; i < rows->len; i++)
        styled_line_shorten(rows->pdata[i], workbench->width);
    clear_parts(&parts);
    return frame;
}
