#include "tui/workbench/bench.h"

struct ribbon *page_add_row(struct page *page)
{
    struct ribbon *row = ribbons_add(page->rows);
    ribbon_add(row, PLAIN, " ");
    return row;
}

struct ribbon *page_add_item(struct page *page)
{
    int row = (int)page->rows->len;
    g_array_append_val(page->items, row);
    return page_add_row(page);
}

void page_add_heading(struct page *page, const char *heading)
{
    if (page->rows->len)
        page_add_row(page);
    ribbon_add(page_add_row(page), STRONG, heading);
}

void page_add_wrapped(struct page *page, struct ribbon *text, int indent)
{
    g_autoptr(GPtrArray) rows = ribbon_wrap(text, page->width - 2, indent);
    for (guint i = 0; i < rows->len; i++)
        ribbon_take(page_add_row(page), g_steal_pointer(&rows->pdata[i]));
    ribbon_free(text);
}

void page_add_paragraph(struct page *page, struct style style, const char *text)
{
    struct ribbon *paragraph = ribbon_new();
    ribbon_add(paragraph, style, text);
    page_add_wrapped(page, paragraph, 0);
}

bool page_row_is_near(const struct bench *bench, const struct page *page)
{
    return ABS((int)page->rows->len - bench->sheet.top) <= bench->height;
}

void page_clear(struct page *page)
{
    ribbon_free(page->title);
    ribbon_free(page->footnote);
    g_ptr_array_unref(page->rows);
    g_array_unref(page->items);
}

struct page sheet_page(const struct bench *bench)
{
    struct page page = { .width = bench->width,
                         .title = ribbon_new(),
                         .rows = ribbons_new(),
                         .items = g_array_new(FALSE, FALSE, sizeof(int)),
                         .footnote = ribbon_new() };
    bench->sheet.kind->compose(bench, &page);
    return page;
}

void sheet_open(struct bench *bench, const struct sheet_kind *kind)
{
    sheet_close(bench);
    bench->sheet = (struct sheet){ .kind = kind, .height = bench->height / 2, .reveals = true };
}

void sheet_close(struct bench *bench)
{
    const struct sheet_kind *kind = g_steal_pointer(&bench->sheet.kind);
    if (kind && kind->close)
        kind->close(bench);
    if (kind && bench->sheet.state)
        kind->free_state(g_steal_pointer(&bench->sheet.state));
}

static void select_item(struct bench *bench, size_t item)
{
    if (item == bench->sheet.selected)
        return;
    bench->sheet.selected = item;
    bench->sheet.reveals = true;
    if (bench->sheet.kind->select)
        bench->sheet.kind->select(bench);
}

static void keep_within(struct sheet *sheet, const struct page *page)
{
    if (sheet->reveals && sheet->selected < page->items->len) {
        int row = g_array_index(page->items, int, sheet->selected);
        sheet->top = MAX(MIN(sheet->top, sheet->selected ? row : 0), row - sheet->height + 1);
        sheet->reveals = false;
    }
    sheet->top = MAX(MIN(sheet->top, (int)page->rows->len - sheet->height), 0);
}

void sheet_move(struct bench *bench, int steps)
{
    struct sheet *sheet = &bench->sheet;
    struct page page = sheet_page(bench);
    int64_t wanted = (int64_t)sheet->selected + steps;
    int64_t reached = CLAMP(wanted, 0, MAX((int64_t)page.items->len - 1, 0));
    select_item(bench, (size_t)reached);
    keep_within(sheet, &page);
    sheet->top += (int)(wanted - reached);
    keep_within(sheet, &page);
    page_clear(&page);
}

void sheet_turn_pages(struct bench *bench, int pages)
{
    sheet_move(bench, pages * MAX(bench->sheet.height - 1, 1));
}

void sheet_click(struct bench *bench, int row)
{
    struct page page = sheet_page(bench);
    for (guint item = 0; item < page.items->len; item++)
        if (g_array_index(page.items, int, item) == bench->sheet.top + row)
            select_item(bench, item);
    page_clear(&page);
}

void sheet_hear(struct bench *bench, unsigned news)
{
    if (bench->sheet.kind && bench->sheet.kind->hear)
        bench->sheet.kind->hear(bench, news);
}

void sheet_settle(struct bench *bench, int height)
{
    struct sheet *sheet = &bench->sheet;
    if (!sheet->kind)
        return;
    struct page page = sheet_page(bench);
    sheet->reveals |= height != sheet->height;
    sheet->height = height;
    if (page.items->len)
        sheet->selected = MIN(sheet->selected, page.items->len - 1);
    keep_within(sheet, &page);
    page_clear(&page);
}
