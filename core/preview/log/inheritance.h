/* What a generation of a rotated log takes over from the one before: its year, and a record that
 * its first lines continue. This is for extents of plain text; a spool of records has it built in.
 */
#pragma once

#include "core/input/handover.h"
#include "core/preview/log/log.h"

/* Shared (shared.h). */
struct inheritance {
    struct part *earlier;      /* a reference to what it was read from */
    struct handover *handover; /* NULL if nothing is taken over */
};

/* Returns a reference, or NULL if there is no earlier generation, or it is still being copied, or
 * the job is cancelled. It may read all earlier generations, and so keeps the result in the
 * extent's part. Any thread. */
struct inheritance *extent_inheritance(const struct extent *extent, const struct job *job);

/* A text that is equal for rule sets that form and date records alike. The caller frees it. */
char *record_settings_key(const struct ruleset *rules);
