/* What --fields prints. */
#pragma once

#include "core/job/job.h"

enum { USUAL_TOP_VALUES = 5 };

/* Reads the job's inputs, whose rule set must read all fields, and lists the fields with up to
 * `top` values each: as an aligned table, or as a JSON object on each line. report gets the notes.
 * The caller frees the text, which is NULL on failure. */
GString *fields_text(const struct job *job, size_t top, bool as_jsonl, struct report *report,
                     GError **error);
