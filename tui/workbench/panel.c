#include "tui/workbench/state.h"

struct styled_line *page_add_row(struct page *page)
{
    struct styled_line *row = styled_lines_add(page->rows);
    styled_line_add(row, PLAIN, " ");
    return row;
}

struct styled_line *page_add_item(struct page *page)
{
    int row = (int)page->rows->len;
    g_array_append_val(page->items, row);
    return page_add_row(page);
}

void page_add_heading(struct page *page, const char *heading)
{
    if (page->rows->len)
        page_add_row(page);
    styled_line_add(page_add_row(page), STRONG, heading);
}

void page_add_wrapped(struct page *page, struct styled_line *text, int indent)
{
    g_autoptr(GPtrArray) rows = styled_line_wrap(text, page->width - 2, indent);
    for (guint i = 0; i < rows->len; i++)
        styled_line_take(page_add_row(page), g_steal_pointer(&rows->pdata[i]));
    styled_line_free(text);
}

void page_add_paragraph(struct page *page, struct style style, const char *text)
{
    struct styled_line *paragraph = styled_line_new();
    styled_line_add(paragraph, style, text);
    page_add_wrapped(page, paragraph, 0);
}

bool page_row_is_near(const struct workbench *workbench, const struct page *page)
{
    return ABS((int)page->rows->len - workbench->panel.top) <= workbench->height;
}

void page_clear(struct page *page)
{
    styled_line_free(page->title);
    styled_line_free(page->footnote);
    g_ptr_array_unref(page->rows);
    g_array_unref(page->items);
}

struct page panel_page(const struct workbench *workbench)
{
    struct page page = { .width = workbench->width,
                         .title = styled_line_new(),
                         .rows = styled_lines_new(),
                         .items = g_array_new(FALSE, FALSE, sizeof(int)),
                         .footnote = styled_line_new() };
    workbench->panel.kind->compose(workbench, &page);
    return page;
}

void panel_open(struct workbench *workbench, const struct panel_kind *kind)
{
    panel_close(workbench);
    workbench->panel =
        (struct panel){ .kind = kind, .height = workbench->height / 2, .reveals = true };
}

void panel_close(struct workbench *workbench)
{
    const struct panel_kind *kind = g_steal_pointer(&workbench->panel.kind);
    if (kind && kind->close)
        kind->close(workbench);
    if (kind && workbench->panel.state)
        kind->free_state(g_steal_pointer(&workbench->panel.state));
}

static void select_item(struct workbench *workbench, size_t item)
{
    if (item == workbench->panel.selected)
        return;
    workbench->panel.selected = item;
    workbench->panel.reveals = true;
    if (workbench->panel.kind->select)
        workbench->panel.kind->select(workbench);
}

static void keep_within(struct panel *panel, const struct page *page)
{
    if (panel->reveals && panel->selected < page->items->len) {
        int row = g_array_index(page->items, int, panel->selected);
        panel->top = MAX(MIN(panel->top, panel->selected ? row : 0), row - panel->height + 1);
        panel->reveals = false;
    }
    panel->top = MAX(MIN(panel->top, (int)page->rows->len - panel->height), 0);
}

void panel_move(struct workbench *workbench, int steps)
{
    struct panel *panel = &workbench->panel;
    struct page page = panel_page(workbench);
    int64_t wanted = (int64_t)panel->selected + steps;
    int64_t reached = CLAMP(wanted, 0, MAX((int64_t)page.items->len - 1, 0));
    select_item(workbench, (size_t)reached);
    keep_within(panel, &page);
    panel->top += (int)(wanted - reached);
    keep_within(panel, &page);
    page_clear(&page);
}

void panel_turn_pages(struct workbench *workbench, int pages)
{
    panel_move(workbench, pages * MAX(workbench->panel.height - 1, 1));
}

void panel_click(struct workbench *workbench, int row)
{
    struct page page = panel_page(workbench);
    for (guint item = 0; item < page.items->len; item++)
        if (g_array_index(page.items, int, item) == workbench->panel.top + row)
            select_item(workbench, item);
    page_clear(&page);
}

void panel_on_change(struct workbench *workbench, unsigned changes)
{
    if (workbench->panel.kind && workbench->panel.kind->on_change)
        workbench->panel.kind->on_change(workbench, changes);
}

void panel_settle(struct workbench *workbench, int height)
{
    struct panel *panel = &workbench->panel;
    if (!panel->kind)
        return;
    struct page page = panel_page(workbench);
    panel->reveals |= height != panel->height;
    panel->height = height;
    if (page.items->len)
        panel->selected = MIN(panel->selected, page.items->len - 1);
    keep_within(panel, &page);
    page_clear(&page);
}
