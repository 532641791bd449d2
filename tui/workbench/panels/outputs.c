#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/panels/panels.h"

enum { COUNT_WIDTH = 11, SHARE_WIDTH = 8, BAR_WIDTH = 12 };

static const struct rule_count *selected_count(const struct workbench *workbench)
{
    return &preview_counts(workbench->preview)->by_rule[workbench->selected];
}

static void compose_files(const struct workbench *workbench, struct page *page)
{
    const struct rule_count *count = selected_count(workbench);
    enum colour colour = rule_colour(workbench->selected);
    bool is_partial = count->has_more_files || !preview_counts(workbench->preview)->complete;
    uint64_t total = count->taken + count->copies, most = 0;
    for (size_t i = 0; i < count->file_count; i++)
        most = MAX(most, count->files[i].records);
    styled_line_addf(page->title, bold(colour), "%s%s file%s of rule %zu",
                     text_count(count->file_count).text, is_partial ? "+" : "",
                     text_plural(count->file_count), workbench->selected + 1);
    for (size_t i = 0; i < count->file_count; i++) {
        struct styled_line *row = page_add_item(page);
        if (!page_row_is_near(workbench, page))
            continue;
        uint64_t records = count->files[i].records;
        g_autofree char *path = shown_path(count->files[i].path);
        styled_line_addf(row, PLAIN, "%*s%*s ", COUNT_WIDTH, text_count(records).text, SHARE_WIDTH,
                         text_share(records, total).text);
        add_bar(row, colour, records, most, BAR_WIDTH);
        styled_line_addf(row, in_colour(colour), " %s", path);
    }
    if (!count->file_count)
        page_add_paragraph(page, FAINT, "No record goes to a file of this rule");
    styled_line_add(page->footnote, FAINT, "The log above shows the records of the selected file");
}

static void view_selected_file(struct workbench *workbench)
{
    const struct rule_count *count = selected_count(workbench);
    if (workbench->panel.selected < count->file_count)
        workbench_set_view(workbench, FILTER_FILE, count->files[workbench->panel.selected].path);
}

/* Keeps the same file selected when counting adds files above it. */
static void keep_selection(struct workbench *workbench, unsigned changes)
{
    const struct rule_count *count = selected_count(workbench);
    if (workbench->view.kind != FILTER_FILE)
        view_selected_file(workbench);
    for (size_t i = 0; changes & CHANGED_COUNTS && i < count->file_count; i++)
        if (!g_strcmp0(count->files[i].path, workbench->view.text))
            workbench->panel.selected = i;
}

static void view_everything(struct workbench *workbench)
{
    workbench_set_view(workbench, FILTER_ALL, NULL);
}

void show_files(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_FILES, .compose = compose_files,
                                            .select = view_selected_file,
                                            .on_change = keep_selection, .close = view_everything };
    panel_open(workbench, &kind);
    view_selected_file(workbench);
}

void files_keep_view(struct workbench *workbench)
{
    struct view view = { workbench->view.kind, g_strdup(workbench->view.text) };
    panel_close(workbench);
    workbench_set_view(workbench, view.kind, view.text);
    workbench->rules_have_focus = false;
    g_free(view.text);
}

static void add_table(struct page *page, const struct reduced_table *table)
{
    int widest = 0;
    for (size_t i = 0; i < table->count; i++)
        widest = MAX(widest, styled_line_cells_for(table->lines[i].key));
    for (size_t i = 0; i < table->count; i++) {
        const struct table_line *line = &table->lines[i];
        g_autofree char *path = shown_path(line->path);
        if (i == 0 || !g_str_equal(line->path, line[-1].path))
            page_add_heading(page, path);
        struct styled_line *row = page_add_row(page);
        styled_line_add_bytes(row, PLAIN, line->key);
        if (!line->value.data)
            continue;
        styled_line_fit(row, MIN(widest + 1, page->width * 2 / 3));
        styled_line_add(row, PLAIN, "  ");
        styled_line_add_bytes(row, bold(COLOUR_ACCENT), line->value);
    }
    if (table->total > table->count)
        styled_line_addf(page_add_row(page), FAINT, "… and %s more",
                         text_count(table->total - table->count).text);
}

static void compose_table(const struct workbench *workbench, struct page *page)
{
    const struct reduced_table *table = preview_table(workbench->preview);
    uint64_t total = table ? table->total : 0;
    styled_line_addf(page->title, bold(rule_colour(workbench->selected)), "%s result%s of rule %zu",
                     text_count(total).text, text_plural(total), workbench->selected + 1);
    if (table)
        add_table(page, table);
    if (!table || !table->complete)
        styled_line_addf(page->footnote, in_colour(COLOUR_WARNING),
                         "Partial: from the first %d%% of the log",
                         table ? (int)(table->progress * 100) : 0);
}

static void close_table(struct workbench *workbench)
{
    preview_cancel(workbench->preview, CHANGED_TABLE);
}

void show_table(struct workbench *workbench)
{
    static const struct panel_kind kind = { .may_hide_log = true,
                                            .compose = compose_table,
                                            .close = close_table };
    panel_open(workbench, &kind);
    preview_ask_table(workbench->preview, workbench->selected);
}
