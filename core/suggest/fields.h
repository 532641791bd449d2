/* The fields that a sample is worth splitting by. */
#pragma once

#include "core/suggest/sample.h"
#include "core/suggest/suggest.h"

/* Adds a struct suggestion * for each field that most of lines (struct sample_line *) have. */
void suggest_fields(GPtrArray *lines, const struct time_settings *time, GPtrArray *suggestions);

/* Text from a log as one trimmed line of valid UTF-8 without control characters, cut to about
 * `most` bytes. The caller frees it. */
char *example_from(struct bytes text, size_t most);
enum { USUAL_EXAMPLE = 240 };
