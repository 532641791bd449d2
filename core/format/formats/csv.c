/* RFC 4180, apart from the line ends. */
#include "core/format/table.h"
#include "rules/field/number.h"

static bool is_formula(struct bytes text)
{
    struct number number;
    return text.len && text.data[0] && strchr("=+-@\t\r", text.data[0]) &&
           !number_parse(text, &number);
}

static bool needs_quotes(struct bytes text)
{
    bool needs = false;
    for (const char *at = text.data; at < text.data + text.len; at++)
        needs |= (*at == ',') | (*at == '"') | (*at == '\n') | (*at == '\r');
    return needs;
}

static void append_cell(GString *out, struct bytes text)
{
    bool is_quoted = needs_quotes(text);
    if (is_quoted)
        g_string_append_c(out, '"');
    if (is_formula(text))
        g_string_append_c(out, '\'');
    for (const char *quote; is_quoted && (quote = memchr(text.data, '"', text.len));) {
        bytes_append(out, bytes_slice(text, 0, quote + 1 - text.data));
        g_string_append_c(out, '"');
        text = bytes_slice(text, quote + 1 - text.data, text.len);
    }
    bytes_append(out, text);
    if (is_quoted)
        g_string_append_c(out, '"');
}

static void csv_append_row(const struct columns *columns G_GNUC_UNUSED, struct bytes row,
                           GString *out)
{
    size_t start = out->len;
    for (struct cell cell; cells_next(&row, &cell);) {
        if (cell.text.len)
            append_cell(out, cell.text);
        if (row.len)
            g_string_append_c(out, ',');
    }
    if (out->len == start) /* readers skip an empty line */
        g_string_append(out, "\"\"");
    g_string_append_c(out, '\n');
}

const struct output_format csv_format = {
    .name = "csv",
    .help = "the table of `columns`, for a spreadsheet",
    .traits = CHOICE_WRITES_TABLES | CHOICE_NEEDS_COLUMNS,
    .encode = table_encode,
    .table = &csv_format,
    .append_row = csv_append_row,
};
