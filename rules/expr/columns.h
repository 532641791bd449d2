/* The columns of a table: route(path), count(), p99(took) as slow. They are immutable, and shared
 * between threads. */
#pragma once

#include "rules/expr/cells.h"
#include "rules/field/term.h"

enum { MAX_COLUMNS = 256 };

enum aggregate {
    AGGREGATE_NONE,
    AGGREGATE_RECORDS, /* count() */
    AGGREGATE_COUNT,
    AGGREGATE_DISTINCT,
    /* The rest read numbers. */
    AGGREGATE_SUM,
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_MEAN,
    AGGREGATE_PERCENTILE,
};

struct column {
    char *name;
    enum aggregate aggregate;
    size_t term;          /* its place among the terms; count() has none */
    uint64_t part, whole; /* a percentile as a fraction: p99.9 is 999 of 1000 */
};

struct columns {
    struct column *all;
    size_t count;
    /* Of const struct term *: first those of the plain columns, in order, and then each that an
     * aggregate reads, once. */
    GPtrArray *terms;
    size_t plain_count;
};

/* scope may be NULL. On failure returns NULL, with cause and remedy in error (ERROR_USAGE) and the
 * byte of source that they concern in *error_offset, which may be NULL. */
struct columns *columns_compile(const char *source, const struct field_scope *scope,
                                size_t *error_offset, GError **error);
void columns_free(struct columns *columns); /* accepts NULL */

static inline bool columns_have_aggregate(const struct columns *columns)
{
    return columns->plain_count < columns->count;
}

static inline const struct term *columns_term(const struct columns *columns, size_t index)
{
    return columns->terms->pdata[index];
}

/* Do they give the same table, or only the same header? Both accept NULL, which equals itself. */
bool columns_equal(const struct columns *a, const struct columns *b);
bool columns_are_named_alike(const struct columns *a, const struct columns *b);

/* Replaces the contents of row with a cell for each term, from the record that fields has loaded,
 * and returns them. Without an aggregate, that is the table's row. Overwrites scratch. */
struct bytes columns_read(const struct columns *columns, struct fields *fields, GString *scratch,
                          GString *row);
/* Appends a cell with each column's name. */
void columns_append_names(const struct columns *columns, GString *row);
