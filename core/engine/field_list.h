/* --fields: counts the fields of all the records that pass a job's filters. Its rules do not
 * matter, and nothing is written. */
#pragma once

#include "core/job/job.h"
#include "rules/field/field_counts.h"

/* The rule set must read all fields. report gets the notes, and the records that were counted as
 * unmatched. Returns NULL on failure. */
struct field_counts *field_list_count(const struct job *job, struct report *report, GError **error);
