#include "core/format/format.h"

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
    .takes_pieces = true,
    .encode = text_encode,
};
