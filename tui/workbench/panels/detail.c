#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/panels/panels.h"

enum { MAX_PATH_WIDTH = 32 };

/* The nth of the fields that hold a value, which are the page's items; NULL past the last. */
static const struct json_field *field_at(const struct detail *detail, size_t nth)
{
    for (size_t i = 0; detail && i < detail->field_count; i++)
        if (!detail->fields[i].is_container && nth-- == 0)
            return &detail->fields[i];
    return NULL;
}

static void add_fields(struct page *page, const struct detail *detail)
{
    int widest = 0;
    for (size_t i = 0; i < detail->field_count; i++)
        widest = MAX(widest, styled_line_cells_for(detail->fields[i].path));
    page_add_heading(page, "Fields");
    for (size_t i = 0; i < detail->field_count; i++) {
        const struct json_field *field = &detail->fields[i];
        if (field->is_container)
            continue;
        struct styled_line *row = page_add_item(page);
        styled_line_add_bytes(row, in_colour(COLOUR_ACCENT), field->path);
        styled_line_fill(row, PLAIN, " ", MAX(MIN(widest, MAX_PATH_WIDTH) + 1, row->width) + 2);
        styled_line_add_bytes(
            row, PLAIN,
            bytes_slice(field->value, 0, styled_line_bytes_that_fit(field->value, page->width)));
    }
}

/* How much of a line goes on one row: up to a space, if there is one in its second half. */
static size_t row_length(struct bytes rest, int cells)
{
    size_t len = styled_line_bytes_that_fit(rest, cells);
    const char *space = len < rest.len ? memrchr(rest.data + len / 2, ' ', len - len / 2) : NULL;
    return space ? (size_t)(space + 1 - rest.data) : len;
}

static void add_line(const struct workbench *workbench, struct page *page, const struct row *record,
                     struct bytes line)
{
    const char *indent = "";
    do {
        size_t len = row_length(line, page->width - 2 - (int)strlen(indent));
        struct styled_line *row = page_add_row(page);
        if (page_row_is_near(workbench, page)) {
            styled_line_add(row, PLAIN, indent);
            styled_line_take(row, painted_text(record, bytes_slice(line, 0, len), NO_RULE));
        }
        line = bytes_slice(line, len, line.len);
        indent = "  ";
    } while (line.len);
}

static void add_text(const struct workbench *workbench, struct page *page, const struct row *row)
{
    page_add_row(page);
    for (size_t at = 0; at <= row->text.len;) {
        struct bytes line = bytes_first_line(bytes_slice(row->text, at, row->text.len));
        add_line(workbench, page, row, line);
        at += line.len + 1;
    }
    if (row->length > row->text.len)
        styled_line_addf(page_add_row(page), FAINT, "… and %s more, which the file gets too",
                         text_size(row->length - row->text.len).text);
}

static void compose(const struct workbench *workbench, struct page *page)
{
    const struct detail *detail = preview_detail(workbench->preview);
    styled_line_add(page->title, STRONG, "Record");
    if (!detail) {
        page_add_paragraph(page, FAINT,
                           preview_is_busy(workbench->preview, CHANGED_DETAIL)
                               ? "Reading…"
                               : "There is no record here");
        return;
    }
    const struct row *row = &detail->row;
    g_autoptr(GString) time = g_string_new(NULL);
    if (row->time.known)
        timestamp_format(row->time, ", %a %Y-%m-%d %H:%M:%S", time);
    styled_line_addf(page->title, PLAIN, " of %s%s", text_size(row->length).text, time->str);
    page_add_verdict(page, detail);
    if (field_at(detail, 0))
        add_fields(page, detail);
    add_text(workbench, page, row);
}

/* Asks for a new explanation when the cursor has moved to another record. */
static void keep_up(struct workbench *workbench, unsigned changes G_GNUC_UNUSED)
{
    viewport_settle(&workbench->viewport);
    log_position position = viewport_position(&workbench->viewport);
    if (position == workbench->detail_position)
        return;
    workbench->detail_position = position;
    preview_ask_detail(workbench->preview, position);
}

static void close_detail(struct workbench *workbench)
{
    if (!workbench->awaits_id)
        preview_cancel(workbench->preview, CHANGED_DETAIL);
}

void show_detail(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_DETAIL, .may_hide_log = true, .compose = compose,
                                            .on_change = keep_up, .close = close_detail };
    panel_open(workbench, &kind);
    if (viewport_is_at_end(&workbench->viewport))
        go_to(workbench, viewport_position(&workbench->viewport));
    workbench->detail_position = viewport_position(&workbench->viewport);
    preview_ask_detail(workbench->preview, workbench->detail_position);
}

void detail_step(struct workbench *workbench, int direction)
{
    viewport_step_record(&workbench->viewport, direction);
    workbench->panel.top = 0;
}

static const struct json_field *selected_field(const struct workbench *workbench)
{
    return field_at(preview_detail(workbench->preview), workbench->panel.selected);
}

static void add_rule_for_field(struct workbench *workbench, const struct json_field *field,
                               const char *pattern, bool splits)
{
    g_autofree char *path = g_strndup(field->path.data, field->path.len);
    const char *quote = strpbrk(path, " \t") ? "\"" : "";
    g_autofree char *test = g_strdup_printf("%s%s%s %s", quote, path, quote, pattern);
    g_autofree char *destination = splits ? g_strdup_printf("{json:%s}.log", path) : NULL;
    panel_close(workbench);
    add_rule_from(workbench, RULEKEY_JSON, test, destination);
}

void detail_add_rule(struct workbench *workbench)
{
    const struct json_field *field = selected_field(workbench);
    if (!field) {
        panel_close(workbench);
        add_rule_like_line(workbench);
        return;
    }
    g_autofree char *value = pattern_escape(field->value);
    g_autofree char *pattern = g_strdup_printf("^%s$", value);
    add_rule_for_field(workbench, field, pattern, false);
}

void detail_split_by_field(struct workbench *workbench)
{
    if (selected_field(workbench))
        add_rule_for_field(workbench, selected_field(workbench), ".", true);
    else
        workbench_say(workbench, COLOUR_PLAIN,
                      "This record has no JSON fields; S offers others to split by");
}

void detail_view_same(struct workbench *workbench)
{
    const struct json_field *field = selected_field(workbench);
    bool has_value = field && field->value.len;
    g_autofree char *value = has_value ? g_strndup(field->value.data, field->value.len) : NULL;
    panel_close(workbench);
    if (value)
        view_id(workbench, value);
    else
        view_same_id(workbench);
}
