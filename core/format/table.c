#include "core/format/table.h"

void table_append_header(const struct output_format *format, const struct columns *columns,
                         GString *out)
{
    if (format == &jsonl_table_format)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    columns_append_names(columns, names);
    format->append_row(columns, bytes_in(names), out);
}

/* A row is no line of the log, so under `newline = keep` it ends in LF whatever the record did. */
static void restyle_line_end(const struct rule *rule, GString *out)
{
    if (rule->set->newline == NEWLINE_CRLF)
        g_string_insert_c(out, (gssize)out->len - 1, '\r');
}

void table_encode_header(const struct rule *rule, GString *out)
{
    size_t start = out->len;
    table_append_header(format_of(rule), rule->columns, out);
    if (out->len > start)
        restyle_line_end(rule, out);
}

void table_encode(const struct output_record *record, GString *out)
{
    format_of(record->rule)->append_row(record->rule->columns, record->text, out);
    restyle_line_end(record->rule, out);
}
