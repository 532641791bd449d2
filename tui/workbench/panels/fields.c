/* The field panel: the fields of the record under the cursor, each with its commonest values in the
 * view, and then the fields that only other records have. */
#include "rules/expr/condition.h"
#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"

enum { MAX_OTHER_VALUES = 3, MAX_VALUE_LENGTH = 512, SHARE_WIDTH = 7 };

/* A field with the record's value, or one of its other values. */
struct field_row {
    GString *name;
    GString *value;   /* NULL: the record lacks the field */
    uint64_t records; /* of the view that have this value; 0 if unknown */
    uint64_t distinct;
    bool is_first, is_cut;
};

struct field_panel {
    GArray *rows; /* struct field_row, one for each item */
    struct filter filter;
    log_position position;
    uint64_t records;
};

static struct field_panel *panel_of(const struct workbench *workbench)
{
    return workbench->panel.state;
}

static void row_clear(void *data)
{
    struct field_row *row = data;
    g_string_free(row->name, TRUE);
    if (row->value)
        g_string_free(row->value, TRUE);
}

static GArray *rows_new(void)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct field_row));
    g_array_set_clear_func(rows, row_clear);
    return rows;
}

static struct field_row *add_row(GArray *rows, struct bytes name, struct bytes value)
{
    struct field_row row = { g_string_new_len(name.data, (gssize)name.len),
                             .is_cut = value.len > MAX_VALUE_LENGTH };
    if (value.data)
        row.value = g_string_new_len(value.data, (gssize)MIN(value.len, MAX_VALUE_LENGTH));
    g_array_append_val(rows, row);
    return &g_array_index(rows, struct field_row, rows->len - 1);
}

/* summary may be NULL. Among many values, a rare one says nothing about the view. */
static void add_field(GArray *rows, struct bytes name, struct bytes own,
                      const struct field_summary *summary)
{
    struct field_row *first = add_row(rows, name, own);
    first->is_first = true;
    if (!summary)
        return;
    first->distinct = summary->distinct;
    for (size_t i = 0; own.data && i < summary->count; i++)
        if (bytes_equal(summary->values[i].label, own))
            first->records = summary->values[i].inside;
    for (size_t i = 0, added = 0; i < summary->count && added < MAX_OTHER_VALUES; i++) {
        const struct ranked *value = &summary->values[i];
        bool is_telling = summary->distinct <= summary->count ||
                          (value->inside > 1 && value->inside * 100 >= summary->records);
        if (!is_telling || (own.data && bytes_equal(value->label, own)))
            continue;
        add_row(rows, name, value->label)->records = value->inside;
        added++;
    }
}

static bool is_never_in_detail(struct bytes name)
{
    return bytes_equal(name, bytes_of("time")) || bytes_equal(name, bytes_of("@layout"));
}

static GArray *list_rows(const struct detail *detail, const struct ranking *ranking)
{
    GArray *rows = rows_new();
    size_t count = ranking ? ranking->field_count : 0;
    bool *is_listed = g_new0(bool, count + 1);
    for (size_t i = 0; detail && i < detail->field_count; i++) {
        const struct json_field *field = &detail->fields[i];
        size_t at = 0;
        while (at < count && !bytes_equal(ranking->fields[at].name, field->path))
            at++;
        is_listed[at] = true;
        if (!field->is_container)
            add_field(rows, field->path, field->value, at < count ? &ranking->fields[at] : NULL);
    }
    for (size_t i = 0; i < count; i++)
        if (!is_listed[i] && !is_never_in_detail(ranking->fields[i].name))
            add_field(rows, ranking->fields[i].name, (struct bytes){ 0 }, &ranking->fields[i]);
    g_free(is_listed);
    return rows;
}

static const struct field_row *selected_row(const struct workbench *workbench)
{
    const GArray *rows = panel_of(workbench)->rows;
    size_t item = workbench->panel.selected;
    return item < rows->len ? &g_array_index(rows, struct field_row, item) : NULL;
}

/* The selection stays on its value if that is still listed, and else on its field. */
static void renew_rows(struct workbench *workbench)
{
    const struct ranking *ranking = preview_ranking(workbench->preview);
    struct field_panel *panel = panel_of(workbench);
    const struct field_row *selected = selected_row(workbench);
    GArray *old = panel->rows;
    panel->rows = list_rows(preview_detail(workbench->preview), ranking);
    panel->records = ranking ? ranking->inside : 0;
    for (guint i = 0; selected && i < panel->rows->len; i++) {
        const struct field_row *row = &g_array_index(panel->rows, struct field_row, i);
        if (g_string_equal(row->name, selected->name) &&
            (row->is_first || (!selected->is_first && g_string_equal(row->value, selected->value))))
            workbench->panel.selected = i;
    }
    g_array_unref(old);
    workbench->panel.reveals = true;
}

static void keep_up(struct workbench *workbench, unsigned changes)
{
    struct field_panel *panel = panel_of(workbench);
    workbench_update_view(workbench);
    viewport_settle(&workbench->viewport);
    const struct row *row = viewport_line(&workbench->viewport).row;
    if (changes & (CHANGED_DETAIL | CHANGED_RANKING))
        renew_rows(workbench);
    if (row && row->position != panel->position)
        preview_ask_detail(workbench->preview, panel->position = row->position);
    if (filter_equal(panel->filter, workbench->viewport.request.filter))
        return;
    filter_clear(&panel->filter);
    panel->filter = filter_copy(workbench->viewport.request.filter);
    preview_ask_ranking(workbench->preview,
                        &(struct ranking_request){ panel->filter, EVERY_FIELD });
}

static void draw_row(const struct workbench *workbench, struct page *page,
                     const struct field_row *field)
{
    struct styled_line *row = page_add_item(page);
    if (!page_row_is_near(workbench, page))
        return;
    if (field->is_first) {
        styled_line_add_bytes(row, bold(field->value ? COLOUR_ACCENT : COLOUR_FAINT),
                              bytes_in(field->name));
        if (is_column(workbench, field->name->str))
            styled_line_add(row, FAINT, " (column)");
    }
    styled_line_fill(row, PLAIN, " ", MAX(row->width + 1, MIN(page->width / 3, 20)));
    if (field->value && field->value->len)
        styled_line_add_bytes(row, field->is_first ? STRONG : PLAIN,
                              bytes_first_line(bytes_in(field->value)));
    else
        styled_line_add(row, FAINT, field->value ? "(empty)" : "(not in this record)");
    struct styled_line *share = styled_line_new();
    if (field->records)
        styled_line_addf(share, FAINT, "%*s ", SHARE_WIDTH,
                         text_share(field->records, panel_of(workbench)->records).text);
    styled_line_take_right(row, share, page->width);
    page_add_keywords(page, field->name->str);
}

static void compose(const struct workbench *workbench, struct page *page)
{
    const struct field_panel *panel = panel_of(workbench);
    const struct ranking *ranking = preview_ranking(workbench->preview);
    const struct field_row *selected = selected_row(workbench);
    styled_line_add(page->title, STRONG, "Fields");
    for (guint i = 0; i < panel->rows->len; i++)
        draw_row(workbench, page, &g_array_index(panel->rows, struct field_row, i));
    if (!panel->rows->len)
        page_add_paragraph(page, FAINT,
                           ranking && ranking->complete ? "These records have no fields"
                                                        : "Reading…");
    if (!ranking || !ranking->complete)
        styled_line_addf(page->footnote, in_colour(COLOUR_WARNING),
                         "Partial: from the first %d%% of the log",
                         ranking ? (int)(ranking->progress * 100) : 0);
    else if (selected && selected->records)
        styled_line_addf(page->footnote, FAINT, "This value is in %s of the view's %s records",
                         text_count(selected->records).text, text_count(panel->records).text);
    else if (selected && selected->distinct)
        styled_line_addf(page->footnote, FAINT, "This field has %s value%s in this view",
                         text_count(selected->distinct).text, text_plural(selected->distinct));
}

static void close_fields(struct workbench *workbench)
{
    preview_cancel(workbench->preview, CHANGED_RANKING | CHANGED_DETAIL);
}

static void free_panel(void *data)
{
    struct field_panel *panel = data;
    g_array_unref(panel->rows);
    filter_clear(&panel->filter);
    g_free(panel);
}

void show_fields(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_FIELDS,
                                            .goes_beside = true,
                                            .compose = compose,
                                            .on_change = keep_up,
                                            .close = close_fields,
                                            .free_state = free_panel };
    panel_open(workbench, &kind);
    struct field_panel *panel = workbench->panel.state = g_new(struct field_panel, 1);
    *panel = (struct field_panel){ rows_new(), filter_copy(workbench->viewport.request.filter),
                                   .position = LOG_END };
    preview_ask_ranking(workbench->preview,
                        &(struct ranking_request){ panel->filter, EVERY_FIELD });
}

/* The selected field's name as a term, or NULL. The caller frees it. */
static char *selected_term(const struct workbench *workbench)
{
    const struct field_row *row = selected_row(workbench);
    GString *term = row ? g_string_new(NULL) : NULL;
    if (term)
        condition_append_name(term, bytes_in(row->name));
    return term ? g_string_free(term, FALSE) : NULL;
}

void fields_filter(struct workbench *workbench, int keeps)
{
    const struct field_row *row = selected_row(workbench);
    if (!row)
        return;
    if (row->is_cut) {
        workbench_say(workbench, COLOUR_WARNING,
                      "This value is too long to filter by; & takes a pattern");
        return;
    }
    /* `not` in place of !=, so that hiding a value keeps the records without the field. */
    g_autoptr(GString) condition = g_string_new(keeps ? "" : "not ");
    if (row->value) {
        condition_append_equals(condition, bytes_in(row->name), bytes_in(row->value));
    } else {
        g_string_append(condition, "has ");
        condition_append_name(condition, bytes_in(row->name));
    }
    filter_by_condition(workbench, condition->str);
}

void fields_count(struct workbench *workbench)
{
    g_autofree char *term = selected_term(workbench);
    if (term)
        show_values(workbench, term);
}

void fields_toggle_column(struct workbench *workbench)
{
    if (selected_row(workbench))
        toggle_column(workbench, selected_row(workbench)->name->str);
}

void fields_split(struct workbench *workbench)
{
    g_autofree char *term = selected_term(workbench);
    if (!term)
        return;
    g_autofree char *condition = g_strconcat("has ", term, NULL);
    g_autofree char *destination = g_strdup_printf("{.%s}.log", term);
    panel_close(workbench);
    add_rule_from(workbench, RULEKEY_WHERE, condition, destination);
}

void fields_step(struct workbench *workbench, int direction)
{
    viewport_step_record(&workbench->viewport, direction);
}
