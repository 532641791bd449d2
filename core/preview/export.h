/* Writes a view to files. It reads the inputs as a split does, and hands the records that pass the
 * view's filter to a second rule set, so that its masks cannot change which records those are. */
#pragma once

#include "core/preview/rows.h"

struct export
{
    struct filter filter;
    const struct ruleset *writer; /* gets the records whole, with the masks of the view applied */
    char *text;                   /* lines that are the records in place of the view, or NULL */
};

/* job's rules and bounds are those of the view, and its output is the writer's. Blocks, and returns
 * as engine_split does. It leaves _SUCCESS alone. */
struct report *export_run(const struct job *job, const struct export *export, GError **error);
