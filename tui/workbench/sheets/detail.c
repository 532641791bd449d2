#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/sheets/sheets.h"

enum { WIDEST_PATH = 32 };

/* The nth of the fields that hold a value, which are the page's items; NULL past the last. */
static const struct json_field *field_at(const struct explanation *explanation, size_t nth)
{
    for (size_t i = 0; explanation && i < explanation->field_count; i++)
        if (!explanation->fields[i].is_container && nth-- == 0)
            return &explanation->fields[i];
    return NULL;
}

static void add_fields(struct page *page, const struct explanation *explanation)
{
    int widest = 0;
    for (size_t i = 0; i < explanation->field_count; i++)
        widest = MAX(widest, ribbon_cells_for(explanation->fields[i].path));
    page_add_heading(page, "Fields");
    for (size_t i = 0; i < explanation->field_count; i++) {
        const struct json_field *field = &explanation->fields[i];
        if (field->is_container)
            continue;
        struct ribbon *row = page_add_item(page);
        ribbon_add_bytes(row, inked(INK_ACCENT), field->path);
        ribbon_fill(row, PLAIN, " ", MAX(MIN(widest, WIDEST_PATH) + 1, row->width) + 2);
        ribbon_add_bytes(
            row, PLAIN,
            bytes_slice(field->value, 0, ribbon_bytes_that_fit(field->value, page->width)));
    }
}

/* How much of a line goes on one row: up to a space, if there is one in its second half. */
static size_t row_length(struct bytes rest, int cells)
{
    size_t len = ribbon_bytes_that_fit(rest, cells);
    const char *space = len < rest.len ? memrchr(rest.data + len / 2, ' ', len - len / 2) : NULL;
    return space ? (size_t)(space + 1 - rest.data) : len;
}

static void add_line(const struct bench *bench, struct page *page, const struct row *record,
                     struct bytes line)
{
    const char *indent = "";
    do {
        size_t len = row_length(line, page->width - 2 - (int)strlen(indent));
        struct ribbon *row = page_add_row(page);
        if (page_row_is_near(bench, page)) {
            ribbon_add(row, PLAIN, indent);
            ribbon_take(row, painted_text(record, bytes_slice(line, 0, len), NO_RULE));
        }
        line = bytes_slice(line, len, line.len);
        indent = "  ";
    } while (line.len);
}

static void add_text(const struct bench *bench, struct page *page, const struct row *row)
{
    page_add_row(page);
    for (size_t at = 0; at <= row->text.len;) {
        struct bytes line = bytes_first_line(bytes_slice(row->text, at, row->text.len));
        add_line(bench, page, row, line);
        at += line.len + 1;
    }
    if (row->length > row->text.len)
        ribbon_addf(page_add_row(page), FAINT, "… and %s more, which the file gets too",
                    text_size(row->length - row->text.len).text);
}

static void compose(const struct bench *bench, struct page *page)
{
    const struct explanation *explanation = preview_explanation(bench->preview);
    ribbon_add(page->title, STRONG, "Record");
    if (!explanation) {
        page_add_paragraph(page, FAINT,
                           preview_is_busy(bench->preview, NEWS_EXPLANATION)
                               ? "Reading…"
                               : "There is no record here");
        return;
    }
    const struct row *row = &explanation->row;
    g_autoptr(GString) time = g_string_new(NULL);
    if (row->time.known)
        timestamp_format(row->time, ", %a %Y-%m-%d %H:%M:%S", time);
    ribbon_addf(page->title, PLAIN, " of %s%s", text_size(row->length).text, time->str);
    page_add_verdict(page, explanation);
    if (field_at(explanation, 0))
        add_fields(page, explanation);
    add_text(bench, page, row);
}

/* Asks for a new explanation when the cursor has moved to another record. */
static void keep_up(struct bench *bench, unsigned news G_GNUC_UNUSED)
{
    viewport_settle(&bench->viewport);
    log_position position = viewport_position(&bench->viewport);
    if (position == bench->explained)
        return;
    bench->explained = position;
    preview_ask_explanation(bench->preview, position);
}

static void close_detail(struct bench *bench)
{
    if (!bench->awaits_id)
        preview_cancel(bench->preview, NEWS_EXPLANATION);
}

void show_detail(struct bench *bench)
{
    static const struct sheet_kind kind = { IN_DETAIL, .may_hide_log = true, .compose = compose,
                                            .hear = keep_up, .close = close_detail };
    sheet_open(bench, &kind);
    if (viewport_is_at_end(&bench->viewport))
        go_to(bench, viewport_position(&bench->viewport));
    bench->explained = viewport_position(&bench->viewport);
    preview_ask_explanation(bench->preview, bench->explained);
}

void detail_step(struct bench *bench, int direction)
{
    viewport_step_record(&bench->viewport, direction);
    bench->sheet.top = 0;
}

static const struct json_field *selected_field(const struct bench *bench)
{
    return field_at(preview_explanation(bench->preview), bench->sheet.selected);
}

static void add_rule_for_field(struct bench *bench, const struct json_field *field,
                               const char *pattern, bool splits)
{
    g_autofree char *path = g_strndup(field->path.data, field->path.len);
    const char *quote = strpbrk(path, " \t") ? "\"" : "";
    g_autofree char *test = g_strdup_printf("%s%s%s %s", quote, path, quote, pattern);
    g_autofree char *destination = splits ? g_strdup_printf("{json:%s}.log", path) : NULL;
    sheet_close(bench);
    add_rule_from(bench, RULEKEY_JSON, test, destination);
}

void detail_add_rule(struct bench *bench)
{
    const struct json_field *field = selected_field(bench);
    if (!field) {
        sheet_close(bench);
        add_rule_like_line(bench);
        return;
    }
    g_autofree char *value = pattern_escape(field->value);
    g_autofree char *pattern = g_strdup_printf("^%s$", value);
    add_rule_for_field(bench, field, pattern, false);
}

void detail_split_by_field(struct bench *bench)
{
    if (selected_field(bench))
        add_rule_for_field(bench, selected_field(bench), ".", true);
    else
        bench_say(bench, INK_PLAIN, "This record has no JSON fields; S offers others to split by");
}

void detail_view_same(struct bench *bench)
{
    const struct json_field *field = selected_field(bench);
    bool has_value = field && field->value.len;
    g_autofree char *value = has_value ? g_strndup(field->value.data, field->value.len) : NULL;
    sheet_close(bench);
    if (value)
        view_id(bench, value);
    else
        view_same_id(bench);
}
