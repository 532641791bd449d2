/* Composing a panel's page, and narrowing it to the rows that a search finds. */
#include "tui/workbench/state.h"

/* What the search knows of a row, beside its text. */
struct row_note {
    char *keywords;
    bool is_heading;
};

static void note_clear(void *note)
{
    g_free(((struct row_note *)note)->keywords);
}

static struct row_note *last_note(struct page *page)
{
    g_array_set_size(page->notes, page->rows->len);
    return &g_array_index(page->notes, struct row_note, page->rows->len - 1);
}

static char *plain_text(const struct styled_line *row)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < row->glyphs->len; i++)
        g_string_append_unichar(text, g_array_index(row->glyphs, struct glyph, i).base);
    return g_string_free(text, FALSE);
}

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
    page_mark_heading(page);
}

void page_add_wrapped(struct page *page, struct styled_line *text, int indent)
{
    g_autoptr(GPtrArray) rows = styled_line_wrap(text, page->width - 2, indent);
    /* A search keeps all of a short paragraph, but of a long one only the rows that it finds. */
    g_autofree char *whole = rows->len > 1 && rows->len <= 4 ? plain_text(text) : NULL;
    for (guint i = 0; i < rows->len; i++) {
        styled_line_take(page_add_row(page), g_steal_pointer(&rows->pdata[i]));
        if (whole)
            page_add_keywords(page, whole);
    }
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
    return workbench->panel.search ||
           ABS((int)page->rows->len - workbench->panel.top) <= workbench->height;
}

void page_clear(struct page *page)
{
    styled_line_free(page->title);
    styled_line_free(page->footnote);
    styled_line_free(page->legend);
    g_ptr_array_unref(page->rows);
    g_array_unref(page->items);
    g_array_unref(page->notes);
}

void page_add_keywords(struct page *page, const char *text)
{
    struct row_note *note = last_note(page);
    g_free(note->keywords);
    note->keywords = g_utf8_make_valid(text, -1);
}

void page_mark_heading(struct page *page)
{
    last_note(page)->is_heading = true;
}

static bool holds_any(const char *text, char **words)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    for (; *words; words++)
        if (**words && strstr(folded, *words))
            return true;
    return false;
}

static void narrow(struct page *page, const char *search)
{
    g_autofree char *valid = g_utf8_make_valid(search, -1), *folded = g_utf8_casefold(valid, -1);
    g_auto(GStrv) words = g_strsplit(folded, "|", 0);
    g_autoptr(GPtrArray) all = page->rows;
    page->rows = styled_lines_new();
    g_array_set_size(page->notes, all->len);
    void **heading = NULL;
    for (guint row = 0, item = 0; row < all->len; row++) {
        const struct row_note *note = &g_array_index(page->notes, struct row_note, row);
        g_autofree char *text = plain_text(all->pdata[row]);
        bool is_found = !note->is_heading && (holds_any(text, words) ||
                                              (note->keywords && holds_any(note->keywords, words)));
        if (note->is_heading)
            heading = &all->pdata[row];
        if (is_found && heading && *heading)
            g_ptr_array_add(page->rows, g_steal_pointer(heading));
        if (item < page->items->len && g_array_index(page->items, int, item) == (int)row)
            g_array_index(page->items, int, item++) = is_found ? (int)page->rows->len : HIDDEN_ITEM;
        if (is_found)
            g_ptr_array_add(page->rows, g_steal_pointer(&all->pdata[row]));
    }
    styled_line_add(page->title, PLAIN, " ");
    styled_line_addf(page->title, marked(COLOUR_WARNING), " /%s ", search);
    if (!page->rows->len)
        styled_line_add(page_add_row(page), FAINT, "No row holds this text");
}

struct page panel_page(const struct workbench *workbench)
{
    int side = panel_side_width(workbench);
    struct page page = { .workbench = workbench,
                         .width = side ? side - 1 : workbench->width,
                         .title = styled_line_new(),
                         .rows = styled_lines_new(),
                         .items = g_array_new(FALSE, FALSE, sizeof(int)),
                         .footnote = styled_line_new(),
                         .legend = styled_line_new(),
                         .notes = g_array_new(FALSE, TRUE, sizeof(struct row_note)) };
    g_array_set_clear_func(page.notes, note_clear);
    workbench->panel.kind->compose(workbench, &page);
    if (workbench->panel.search)
        narrow(&page, workbench->panel.search);
    return page;
}
