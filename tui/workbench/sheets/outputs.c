#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/sheets/sheets.h"

enum { COUNT_WIDTH = 11, SHARE_WIDTH = 8, BAR_WIDTH = 12 };

static const struct rule_count *selected_count(const struct bench *bench)
{
    return &preview_counts(bench->preview)->by_rule[bench->selected];
}

static void compose_files(const struct bench *bench, struct page *page)
{
    const struct rule_count *count = selected_count(bench);
    enum ink ink = rule_ink(bench->selected);
    bool is_partial = count->has_more_files || !preview_counts(bench->preview)->complete;
    uint64_t total = count->taken + count->copies, most = 0;
    for (size_t i = 0; i < count->file_count; i++)
        most = MAX(most, count->files[i].records);
    ribbon_addf(page->title, bold(ink), "%s%s file%s of rule %zu",
                text_count(count->file_count).text, is_partial ? "+" : "",
                text_plural(count->file_count), bench->selected + 1);
    for (size_t i = 0; i < count->file_count; i++) {
        struct ribbon *row = page_add_item(page);
        if (!page_row_is_near(bench, page))
            continue;
        uint64_t records = count->files[i].records;
        g_autofree char *path = shown_path(count->files[i].path);
        ribbon_addf(row, PLAIN, "%*s%*s ", COUNT_WIDTH, text_count(records).text, SHARE_WIDTH,
                    text_share(records, total).text);
        add_bar(row, ink, records, most, BAR_WIDTH);
        ribbon_addf(row, inked(ink), " %s", path);
    }
    if (!count->file_count)
        page_add_paragraph(page, FAINT, "No record goes to a file of this rule");
    ribbon_add(page->footnote, FAINT, "The log above shows the records of the selected file");
}

static void view_selected_file(struct bench *bench)
{
    const struct rule_count *count = selected_count(bench);
    if (bench->sheet.selected < count->file_count)
        bench_set_view(bench, FILTER_FILE, count->files[bench->sheet.selected].path);
}

/* Keeps the same file selected when counting adds files above it. */
static void keep_selection(struct bench *bench, unsigned news)
{
    const struct rule_count *count = selected_count(bench);
    if (bench->view.kind != FILTER_FILE)
        view_selected_file(bench);
    for (size_t i = 0; news & NEWS_COUNTS && i < count->file_count; i++)
        if (!g_strcmp0(count->files[i].path, bench->view.text))
            bench->sheet.selected = i;
}

static void view_everything(struct bench *bench)
{
    bench_set_view(bench, FILTER_ALL, NULL);
}

void show_files(struct bench *bench)
{
    static const struct sheet_kind kind = { IN_FILES, .compose = compose_files,
                                            .select = view_selected_file, .hear = keep_selection,
                                            .close = view_everything };
    sheet_open(bench, &kind);
    view_selected_file(bench);
}

void files_keep_view(struct bench *bench)
{
    struct view view = { bench->view.kind, g_strdup(bench->view.text) };
    sheet_close(bench);
    bench_set_view(bench, view.kind, view.text);
    bench->rules_have_focus = false;
    g_free(view.text);
}

static void add_table(struct page *page, const struct reduced_table *table)
{
    int widest = 0;
    for (size_t i = 0; i < table->count; i++)
        widest = MAX(widest, ribbon_cells_for(table->lines[i].key));
    for (size_t i = 0; i < table->count; i++) {
        const struct table_line *line = &table->lines[i];
        g_autofree char *path = shown_path(line->path);
        if (i == 0 || !g_str_equal(line->path, line[-1].path))
            page_add_heading(page, path);
        struct ribbon *row = page_add_row(page);
        ribbon_add_bytes(row, PLAIN, line->key);
        if (!line->value.data)
            continue;
        ribbon_fit(row, MIN(widest + 1, page->width * 2 / 3));
        ribbon_add(row, PLAIN, "  ");
        ribbon_add_bytes(row, bold(INK_ACCENT), line->value);
    }
    if (table->total > table->count)
        ribbon_addf(page_add_row(page), FAINT, "… and %s more",
                    text_count(table->total - table->count).text);
}

static void compose_table(const struct bench *bench, struct page *page)
{
    const struct reduced_table *table = preview_table(bench->preview);
    uint64_t total = table ? table->total : 0;
    ribbon_addf(page->title, bold(rule_ink(bench->selected)), "%s result%s of rule %zu",
                text_count(total).text, text_plural(total), bench->selected + 1);
    if (table)
        add_table(page, table);
    if (!table || !table->complete)
        ribbon_addf(page->footnote, inked(INK_WARNING), "Partial: from the first %d%% of the log",
                    table ? (int)(table->progress * 100) : 0);
}

static void close_table(struct bench *bench)
{
    preview_cancel(bench->preview, NEWS_TABLE);
}

void show_table(struct bench *bench)
{
    static const struct sheet_kind kind = { .may_hide_log = true,
                                            .compose = compose_table,
                                            .close = close_table };
    sheet_open(bench, &kind);
    preview_ask_table(bench->preview, bench->selected);
}
