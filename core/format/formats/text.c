#include "core/format/table.h"

static void text_encode(const struct output_record *record, GString *out)
{
    if (record->key.data && !record->began_earlier) {
        bytes_append(out, record->key);
        g_string_append_c(out, '\t');
    }
    bytes_append(out, record->value);
    if (!record->goes_on)
        bytes_append(out, record->line_end);
}

const struct output_format text_format = {
    .name = "text",
    .help = "the record as it was, or key TAB value",
    .traits = CHOICE_WRITES_TABLES,
    .takes_pieces = true,
    .encode = text_encode,
    .table = &text_table_format,
};

static void append_escaped(GString *out, struct bytes text)
{
    size_t copied = 0;
    for (size_t i = 0; i < text.len; i++) {
        char byte = text.data[i];
        if (G_UNLIKELY(byte == '\t' || byte == '\n' || byte == '\\')) {
            bytes_append(out, bytes_slice(text, copied, i));
            g_string_append(out, byte == '\t' ? "\\t" : byte == '\n' ? "\\n" : "\\\\");
            copied = i + 1;
        }
    }
    bytes_append(out, bytes_slice(text, copied, text.len));
}

static void text_append_row(const struct columns *columns G_GNUC_UNUSED, struct bytes row,
                            GString *out)
{
    for (struct cell cell; cells_next(&row, &cell);) {
        if (cell.text.len)
            append_escaped(out, cell.text);
        if (row.len)
            g_string_append_c(out, '\t');
    }
    g_string_append_c(out, '\n');
}

const struct output_format text_table_format = {
    .name = "text",
    .encode = table_encode,
    .append_row = text_append_row,
};
