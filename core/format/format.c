#include "core/format/format.h"

extern const struct output_format text_format, jsonl_format, sequencefile_format,
    sequencefile_block_format, mybatis_format, csv_format;

const struct output_format *const output_formats[] = {
    &text_format, &jsonl_format, &sequencefile_format, &sequencefile_block_format, &mybatis_format,
    &csv_format,  NULL,
};
