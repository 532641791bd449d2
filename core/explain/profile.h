/* The sampled records, taken apart by field: what the search for findings works on. */
#pragma once

#include "core/explain/message_kinds.h"
#include "core/explain/passes.h"

/* How the selection was made. */
struct selection {
    GPtrArray *names; /* const char *: the fields that it tests, which are no findings */
    bool is_by_time;
};

/* Is that field one of them, or a member of one? */
bool selection_names(const struct selection *selection, const char *name);

struct profile_value {
    struct bytes text; /* owned by the profile; absent for a kind of message */
    struct sides rows; /* that have it */
    uint32_t first_row, last_row;
    bool is_barred; /* it may not be a finding */
    double number;  /* NAN unless the field has ranges */
    uint32_t bin;   /* how many cuts are at or below the number */
};

struct occurrence {
    uint32_t row, value;
};

struct profile_field {
    char *name;
    bool is_kind;        /* its values are the kinds of message, by index */
    GArray *values;      /* struct profile_value */
    GArray *occurrences; /* struct occurrence, by rising row */
    GArray *cuts;        /* double, rising: where a range may begin or end; NULL if it has none */
    bool is_duration;    /* its numbers are milliseconds, and the log spells a unit */
};

struct profile {
    const struct survey *survey;
    const struct selection *selection;
    struct message_kinds *kinds;
    GPtrArray *rows; /* const struct sampled_record *, of both sides, in the log's order */
    struct sides row_count;
    uint64_t *inside_rows; /* a bitset */
    GPtrArray *fields;     /* struct profile_field *, in order of appearance */
    GStringChunk *texts;
};

/* Borrows all its arguments. */
struct profile *profile_new(const struct survey *survey, const struct selection *selection,
                            const struct job *job);
void profile_free(struct profile *profile);

static inline const struct sampled_record *profile_row(const struct profile *profile, size_t row)
{
    return profile->rows->pdata[row];
}

static inline struct profile_value *value_at(const struct profile_field *field, size_t index)
{
    return &g_array_index(field->values, struct profile_value, index);
}

static inline struct occurrence occurrence_at(const struct profile_field *field, size_t index)
{
    return g_array_index(field->occurrences, struct occurrence, index);
}
