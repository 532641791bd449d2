/* Rows of cells (rules/expr/cells.h) in the formats that tables have. */
#pragma once

#include "core/format/format.h"
#include "rules/expr/columns.h"
#include "rules/file/keys.h"

extern const struct output_format text_table_format, csv_format, jsonl_table_format;

/* format is one of those three. jsonl has no header. */
void table_append_header(const struct output_format *format, const struct columns *columns,
                         GString *out);

/* The header and a row of a rule with `columns`, in its format and with its `newline`. The record's
 * text is the row. */
void table_encode_header(const struct rule *rule, GString *out);
void table_encode(const struct output_record *record, GString *out);
