#include "tui/workbench/state.h"

enum { WIDTH_FOR_SIDE_PANEL = 120, MAX_SIDE_PANEL_WIDTH = 64 };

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
    g_clear_pointer(&workbench->panel.search, g_free);
}

int panel_side_width(const struct workbench *workbench)
{
    const struct panel_kind *kind = workbench->panel.kind;
    bool is_beside = kind && kind->goes_beside && workbench->width >= WIDTH_FOR_SIDE_PANEL;
    return is_beside ? MIN(workbench->width / 3, MAX_SIDE_PANEL_WIDTH) : 0;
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

static int row_of(const struct page *page, size_t item)
{
    return item < page->items->len ? g_array_index(page->items, int, item) : HIDDEN_ITEM;
}

/* Goes over up to *steps listed items, and leaves in *steps those that it could not take. */
static size_t step_over(const struct page *page, size_t item, int *steps)
{
    int direction = *steps < 0 ? -1 : 1;
    for (size_t at = item + (size_t)direction; *steps && at < page->items->len;
         at += (size_t)direction) {
        if (row_of(page, at) != HIDDEN_ITEM) {
            item = at;
            *steps -= direction;
        }
    }
    return item;
}

static size_t nearest_listed(const struct page *page, size_t item)
{
    item = page->items->len ? MIN(item, page->items->len - 1) : item;
    for (int direction = 1; direction >= -1 && row_of(page, item) == HIDDEN_ITEM; direction -= 2)
        item = step_over(page, item, &(int){ direction });
    return item;
}

static void keep_within(struct panel *panel, const struct page *page)
{
    int row = row_of(page, panel->selected);
    if (panel->reveals && row != HIDDEN_ITEM) {
        bool is_first = panel->selected == nearest_listed(page, 0);
        panel->top = MAX(MIN(panel->top, is_first ? 0 : row), row - panel->height + 1);
        panel->reveals = false;
    }
    panel->top = MAX(MIN(panel->top, (int)page->rows->len - panel->height), 0);
    panel->finds_nothing = page->items->len && row == HIDDEN_ITEM;
    panel->is_long = (int)page->rows->len > panel->height;
}

void panel_move(struct workbench *workbench, int steps)
{
    struct panel *panel = &workbench->panel;
    struct page page = panel_page(workbench);
    select_item(workbench, step_over(&page, panel->selected, &steps));
    keep_within(panel, &page);
    panel->top += steps;
    keep_within(panel, &page);
    page_clear(&page);
}

void panel_select(struct workbench *workbench, size_t item)
{
    struct page page = panel_page(workbench);
    select_item(workbench, nearest_listed(&page, item));
    keep_within(&workbench->panel, &page);
    page_clear(&page);
}

void panel_set_search(struct workbench *workbench, const char *text)
{
    struct panel *panel = &workbench->panel;
    g_free(panel->search);
    panel->search = text && *text ? g_strdup(text) : NULL;
    panel->top = 0;
    panel->reveals = true;
    panel_select(workbench, panel->search ? 0 : panel->selected);
}

static void end_search(struct workbench *workbench)
{
    panel_set_search(workbench, NULL);
}

void panel_ask_search(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .change = panel_set_search,
                                             .accept = panel_set_search,
                                             .cancel = end_search };
    prompt_open(workbench,
                (struct prompt_request){ &kind, "search the list", .history = HISTORY_OTHER });
}

void panel_back_out(struct workbench *workbench)
{
    if (workbench->panel.search)
        end_search(workbench);
    else
        panel_close(workbench);
}

bool panel_is_long(const struct workbench *workbench)
{
    return workbench->panel.is_long || workbench->panel.search;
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
        select_item(workbench, nearest_listed(&page, panel->selected));
    keep_within(panel, &page);
    page_clear(&page);
}
