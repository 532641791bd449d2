/* Groups the lines of a sample into kinds. */
#pragma once

#include "core/suggest/sample.h"

/* Lines that have the same fixed tokens. */
struct kind {
    GPtrArray *lines; /* struct sample_line *, borrowed; in the sample's order */
    GArray *slots;    /* for kinds.c */
    size_t rank;      /* its place in the result */
};

/* Takes lines whose messages have been found, and marks as variables the words in which otherwise
 * equal lines differ widely. Returns an array of struct kind * that owns them, commonest first. */
GPtrArray *group_into_kinds(GPtrArray *lines);

static inline const struct sample_line *kind_line(const struct kind *kind, size_t index)
{
    return kind->lines->pdata[index];
}
