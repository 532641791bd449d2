/* Conditions at a prompt: telling them from patterns, and completing the names and values of the
 * fields seen so far. */
#pragma once

#include "tui/workbench/prompt.h"

/* The names and some values of the fields in the first sample of the log and in the records
 * that have been on the screen. */
struct seen_fields;
struct seen_fields *seen_fields_new(void);
void seen_fields_free(struct seen_fields *seen);
/* Takes in the rows or the sample that have arrived. changes is of enum preview_changes. */
void seen_fields_update(struct workbench *workbench, unsigned changes);

/* Does text parse as a condition on a field that has been seen, with no bare value that looks like
 * a pattern? */
bool reads_as_condition(const struct workbench *workbench, const char *text);
/* Calls prompt_reject unless text is a condition. */
void check_condition(struct workbench *workbench, const char *text);

/* Both suit prompt_kind.complete. */
void complete_condition(const struct workbench *workbench, const char *text,
                        struct completions *completions);
void complete_field_name(const struct workbench *workbench, const char *text,
                         struct completions *completions);
