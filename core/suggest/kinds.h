/* Groups the lines of a sample into kinds. */
#pragma once

#include "core/suggest/sample.h"

enum {
    VALUES_OF_A_VARIABLE = 4,
    VALUES_BEYOND_DOUBT = 12, /* for a first word, or words that look like states */
};

/* A fixed token, or a run of variables. */
struct slot {
    const char *word; /* interned; NULL for variables */
    size_t role;      /* enum token_role; as wide as a pointer, so that rows have no padding */
};

/* Lines that have the same fixed tokens. */
struct kind {
    GPtrArray *lines; /* struct sample_line *, borrowed; in the sample's order */
    GArray *slots;    /* struct slot; only while the lines are being grouped */
    size_t rank;      /* its place in the result */
};

/* Takes lines whose messages have been found, and marks as variables the words in which otherwise
 * equal lines differ widely. Returns an array of struct kind * that owns them, commonest first. */
GPtrArray *group_into_kinds(GPtrArray *lines);

static inline struct slot *slot_at(const struct kind *kind, size_t index)
{
    return &g_array_index(kind->slots, struct slot, index);
}

static inline const struct sample_line *kind_line(const struct kind *kind, size_t index)
{
    return kind->lines->pdata[index];
}
