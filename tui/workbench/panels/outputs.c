#include "core/output/folder.h"
#include "rules/expr/columns.h"
#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/panels/panels.h"

enum { COUNT_WIDTH = 11, SHARE_WIDTH = 8, BAR_WIDTH = 12 };

static const struct rule_count *selected_count(const struct workbench *workbench)
{
    return &preview_counts(workbench->preview)->by_rule[workbench->selected];
}

/* A file is one item, or one for each of its pieces. */
static size_t items_of(const struct file_count *file)
{
    return MAX(file->piece_count, 1);
}

static uint64_t records_of(const struct file_count *file, size_t item)
{
    return file->piece_count ? file->pieces[item].records : file->records;
}

static void add_file(const struct workbench *workbench, struct page *page,
                     const struct file_count *file, size_t item, uint64_t most)
{
    struct styled_line *row = page_add_item(page);
    if (!page_row_is_near(workbench, page))
        return;
    const struct rule_count *count = selected_count(workbench);
    const struct piece_count *piece = file->piece_count ? &file->pieces[item] : NULL;
    uint64_t records = records_of(file, item);
    enum colour colour = file_colour(workbench, file->path);
    g_autofree char *path =
        piece ? series_part(file->path, (unsigned)piece->index) : shown_path(file->path);
    styled_line_addf(row, PLAIN, "%*s%*s ", COUNT_WIDTH, text_count(records).text, SHARE_WIDTH,
                     text_share(records, count->taken + count->copies).text);
    add_bar(row, colour, records, most, BAR_WIDTH);
    styled_line_addf(row, in_colour(colour), " %s", path);
    if (piece)
        styled_line_addf(row, FAINT, "  %s", text_size(piece->bytes).text);
}

static void compose_files(const struct workbench *workbench, struct page *page)
{
    const struct rule_count *count = selected_count(workbench);
    const struct rule *rule = workbench_selected_rule(workbench);
    bool is_partial = count->has_more_files || !preview_counts(workbench->preview)->complete;
    uint64_t files = rule_count_files(count), most = 0;
    for (size_t i = 0; i < count->file_count; i++)
        for (size_t item = 0; item < items_of(&count->files[i]); item++)
            most = MAX(most, records_of(&count->files[i], item));
    styled_line_addf(page->title, bold(colour_of_rule(workbench, rule)), "%s%s file%s of rule %zu",
                     text_count(files).text, is_partial ? "+" : "", text_plural(files),
                     workbench->selected + 1);
    for (size_t i = 0; i < count->file_count; i++)
        for (size_t item = 0; item < items_of(&count->files[i]); item++)
            add_file(workbench, page, &count->files[i], item, most);
    if (!count->file_count)
        page_add_paragraph(page, FAINT, "No record goes to a file of this rule");
    if (rule->max_size && count->file_count && !count->files[0].piece_count)
        styled_line_add(page->footnote, FAINT, "In this format, only a run can tell the pieces");
    else
        styled_line_add(page->footnote, FAINT,
                        rule->max_size ? "The cursor above is where the selected piece begins"
                                       : "The log above shows the records of the selected file");
}

/* NULL if there is none. *item is which of its items is selected. */
static const struct file_count *selected_file(const struct workbench *workbench, size_t *item)
{
    const struct rule_count *count = selected_count(workbench);
    *item = workbench->panel.selected;
    for (size_t i = 0; i < count->file_count; *item -= items_of(&count->files[i++]))
        if (*item < items_of(&count->files[i]))
            return &count->files[i];
    return NULL;
}

static void view_selected_file(struct workbench *workbench)
{
    size_t item;
    const struct file_count *file = selected_file(workbench, &item);
    if (file)
        workbench_set_view(workbench, FILTER_FILE, file->path);
    if (file && file->piece_count)
        go_to(workbench, file->pieces[item].position);
}

/* Keeps the same file selected when counting changes the order. */
static void keep_selection(struct workbench *workbench, unsigned changes)
{
    const struct rule_count *count = selected_count(workbench);
    size_t item;
    const struct file_count *file = selected_file(workbench, &item);
    if (workbench->view.kind != FILTER_FILE)
        view_selected_file(workbench);
    if (!(changes & CHANGED_COUNTS) || (file && !g_strcmp0(file->path, workbench->view.text)))
        return;
    for (size_t i = 0, first = 0; i < count->file_count; first += items_of(&count->files[i++]))
        if (!g_strcmp0(count->files[i].path, workbench->view.text))
            workbench->panel.selected = first;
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

/* Keeps the files apart. Values that are no numbers stay in the file's order. */
static int by_size(const void *a, const void *b)
{
    const struct table_line *one = *(struct table_line *const *)a,
                            *other = *(struct table_line *const *)b;
    if (!g_str_equal(one->path, other->path))
        return one < other ? -1 : 1;
    double mine = one->value.data ? g_ascii_strtod(one->value.data, NULL) : 0,
           theirs = other->value.data ? g_ascii_strtod(other->value.data, NULL) : 0;
    return (mine < theirs) - (mine > theirs);
}

/* Of const struct table_line *, as they are listed, without the headers of `columns`. The caller
 * unrefs the array. */
static GPtrArray *listed_lines(const struct workbench *workbench)
{
    const struct reduced_table *table = preview_table(workbench->preview);
    const struct rule *rule = workbench_selected_rule(workbench);
    GPtrArray *lines = g_ptr_array_new();
    for (size_t i = 0; table && i < table->count; i++)
        if (!rule->columns || (i && g_str_equal(table->lines[i].path, table->lines[i - 1].path)))
            g_ptr_array_add(lines, &table->lines[i]);
    if (rule->reducer != NO_REDUCER &&
        rule_store_vocabulary()->reducers[rule->reducer].traits & CHOICE_RANKS)
        g_ptr_array_sort(lines, by_size);
    return lines;
}

static void add_table(const struct workbench *workbench, struct page *page,
                      const struct reduced_table *table)
{
    g_autoptr(GPtrArray) lines = listed_lines(workbench);
    int widest = 0;
    for (size_t i = 0; i < table->count; i++)
        widest = MAX(widest, styled_line_cells_for(table->lines[i].key));
    for (size_t i = 0; i < lines->len; i++) {
        const struct table_line *line = lines->pdata[i];
        g_autofree char *path = shown_path(line->path);
        if (i == 0 || !g_str_equal(line->path, ((struct table_line *)lines->pdata[i - 1])->path)) {
            page_add_heading(page, path);
            if (workbench_selected_rule(workbench)->columns)
                styled_line_add_bytes(page_add_row(page), FAINT, line[-1].key);
        }
        struct styled_line *row = page_add_item(page);
        styled_line_add_bytes(row, PLAIN, line->key);
        if (!line->value.data)
            continue;
        styled_line_fit(row, MIN(widest + 1, page->width * 2 / 3));
        styled_line_add(row, PLAIN, "  ");
        styled_line_add_bytes(row, bold(COLOUR_ACCENT), line->value);
    }
    if (table->total > table->count)
        styled_line_addf(page_add_row(page), FAINT, "… and %s more; `top` keeps the largest of all",
                         text_count(table->total - table->count).text);
}

/* An aligned row begins with its first cell, which two spaces end. */
static void filter_by_first_cell(struct workbench *workbench, const struct columns *columns,
                                 char *row)
{
    char *end = strstr(g_strchug(row), "  ");
    const struct term *term = columns->all[0].aggregate ? NULL : columns->terms->pdata[0];
    if (!term || term->kind != TERM_FIELD || field_is_group(term->field)) {
        workbench_set_view(workbench, FILTER_RULE, NULL);
        return;
    }
    g_autoptr(GString) condition = g_string_new(NULL);
    condition_append_equals(condition, bytes_of(field_name(term->field)),
                            (struct bytes){ row, end ? (size_t)(end - row) : strlen(row) });
    filter_by_condition(workbench, condition->str);
}

void table_view_key(struct workbench *workbench)
{
    g_autoptr(GPtrArray) lines = listed_lines(workbench);
    const struct columns *columns = workbench_selected_rule(workbench)->columns;
    if (workbench->panel.selected >= lines->len)
        return;
    g_autofree char *key =
        g_strdup(((struct table_line *)lines->pdata[workbench->panel.selected])->key.data);
    panel_close(workbench);
    workbench->rules_have_focus = false;
    if (key && columns)
        filter_by_first_cell(workbench, columns, key);
    else if (key && *key)
        view_id(workbench, key);
}

static void compose_table(const struct workbench *workbench, struct page *page)
{
    const struct reduced_table *table = preview_table(workbench->preview);
    uint64_t total = table ? table->total : 0;
    styled_line_addf(page->title,
                     bold(colour_of_rule(workbench, workbench_selected_rule(workbench))),
                     "%s result%s of rule %zu", text_count(total).text, text_plural(total),
                     workbench->selected + 1);
    if (table)
        add_table(workbench, page, table);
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
    static const struct panel_kind kind = { IN_TABLE, .may_hide_log = true,
                                            .compose = compose_table, .close = close_table };
    panel_open(workbench, &kind);
    preview_ask_table(workbench->preview, workbench->selected);
}
