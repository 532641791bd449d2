/* The fields that a sample is worth splitting by. */
#pragma once

#include "core/suggest/sample.h"
#include "core/suggest/suggest.h"

/* Sets line->values from the record that fields holds. */
void keep_values(struct sample_line *line, struct fields *fields);

/* Adds a struct suggestion * for each field that many of lines (struct sample_line *) have, with
 * few values. */
void suggest_fields(GPtrArray *lines, const struct time_settings *time, GPtrArray *suggestions);

/* Text from a log as one trimmed line of valid UTF-8 without control characters, cut to about
 * `most` bytes. The caller frees it. */
char *example_from(struct bytes text, size_t most);
enum { USUAL_EXAMPLE = 240 };
