#include "rules/expr/condition.h"
#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/panels/panels.h"

enum { MAX_PATH_WIDTH = 32, MAX_TESTED_LENGTH = 256 };

/* Takes the first line off a value. */
static struct bytes take_line(struct bytes *value)
{
    struct bytes line = bytes_first_line(*value);
    *value = bytes_slice(*value, MIN(line.len + 1, value->len), value->len);
    line.len -= line.len && line.data[line.len - 1] == '\r';
    return line;
}

/* The field of the page's nth item; NULL past the last. Each line of a value is an item, so that
 * the cursor can walk through a long one. */
static const struct json_field *field_at(const struct detail *detail, size_t nth)
{
    for (size_t i = 0; detail && i < detail->field_count; i++) {
        struct bytes value = detail->fields[i].value;
        if (detail->fields[i].is_container)
            continue;
        do {
            if (nth-- == 0)
                return &detail->fields[i];
            take_line(&value);
        } while (value.len);
    }
    return NULL;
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
            styled_line_take(row,
                             painted_text(workbench, record, bytes_slice(line, 0, len), NO_RULE));
        }
        line = bytes_slice(line, len, line.len);
        indent = "  ";
    } while (line.len);
}

/* A line after a value's first, such as a frame of a stack trace in JSON. */
static void add_later_line(const struct workbench *workbench, struct page *page, struct bytes line)
{
    static const char indent[] = "    ";
    for (struct styled_line *row = page_add_item(page);; row = page_add_row(page)) {
        size_t len = row_length(line, page->width - 2 - (int)strlen(indent));
        if (page_row_is_near(workbench, page)) {
            styled_line_add(row, PLAIN, indent);
            styled_line_add_bytes(row, PLAIN, bytes_slice(line, 0, len));
        }
        line = bytes_slice(line, len, line.len);
        if (!line.len)
            return;
    }
}

static void add_fields(const struct workbench *workbench, struct page *page,
                       const struct detail *detail)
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
        struct bytes rest = field->value, line = take_line(&rest);
        styled_line_add_bytes(row, PLAIN,
                              bytes_slice(line, 0, styled_line_bytes_that_fit(line, page->width)));
        while (rest.len)
            add_later_line(workbench, page, take_line(&rest));
    }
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
        add_fields(workbench, page, detail);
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

/* Records are alike by a message's words, and by any other short value as a whole. */
static bool is_worth_comparing(const struct json_field *field)
{
    return field && field->value.len <= MAX_TESTED_LENGTH &&
           !bytes_equal(field->path, bytes_of("message"));
}

void detail_add_rule(struct workbench *workbench)
{
    const struct json_field *field = selected_field(workbench);
    g_autoptr(GString) condition = g_string_new(NULL);
    if (is_worth_comparing(field))
        condition_append_equals(condition, field->path, field->value);
    panel_close(workbench);
    if (condition->len)
        add_rule_from(workbench, RULEKEY_WHERE, condition->str, NULL);
    else
        add_rule_like_line(workbench);
}

void detail_split_by_field(struct workbench *workbench)
{
    const struct json_field *field = selected_field(workbench);
    if (!field) {
        workbench_say(workbench, COLOUR_PLAIN, "This record has no fields; S offers its kind");
        return;
    }
    g_autoptr(GString) name = g_string_new(NULL);
    condition_append_name(name, field->path);
    g_autofree char *condition = g_strconcat("has ", name->str, NULL);
    g_autofree char *destination = g_strdup_printf("{.%s}.log", name->str);
    panel_close(workbench);
    add_rule_from(workbench, RULEKEY_WHERE, condition, destination);
}

void detail_view_same(struct workbench *workbench)
{
    const struct json_field *field = selected_field(workbench);
    bool has_value = is_worth_comparing(field) && field->value.len;
    g_autofree char *value = has_value ? g_strndup(field->value.data, field->value.len) : NULL;
    /* These values are worked out, and need not stand in the text as an id does. */
    g_autoptr(GString) condition = g_string_new(NULL);
    if (value &&
        (bytes_equal(field->path, bytes_of("level")) || bytes_start_with(field->path, "@")))
        condition_append_equals(condition, field->path, field->value);
    panel_close(workbench);
    if (condition->len)
        filter_by_condition(workbench, condition->str);
    else if (value)
        view_id(workbench, value);
    else
        view_same_id(workbench);
}
