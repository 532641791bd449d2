/* Noticing that rules which see single lines tear a stack trace apart, so that `multiline` can be
 * recommended. */
#pragma once

#include "core/scan/block_text.h"
#include "core/scan/scanner.h"

/* As scanner_parts_trace. lines are the block's records, masked and without colours. */
bool parts_trace(const struct routed *routed, const struct records *records,
                 struct record_run lines, struct time_reader *time_reader);
