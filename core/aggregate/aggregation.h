/* The state in which a key's records add up: how many they are, which plain columns were ever text,
 * and a measure for each term that aggregates read. Combining gives the same in any order and
 * grouping. States are copied as bytes, also to other machines.
 *
 * `distinct` and percentiles need every value. Each is a key of its own (row_key.h), whose state is
 * only the count of records. */
#pragma once

#include "rules/expr/columns.h"

struct measure {
    const struct term *term; /* NULL for the value of `reduce` */
    bool reads_numbers, keeps_numbers, keeps_texts;
    size_t counts, sum, min, max; /* offsets in the state; 0 for what is not kept */
};

/* Once there is a duration, sum, min and max are of the durations alone. */
struct value_counts {
    uint64_t present, numbers, durations;
};

struct aggregation {
    size_t state_size;
    bool mean_is_rounded; /* to six decimals; `reduce` prints it as Hadoop does */
    bool keeps_values;    /* some measure does */
    size_t plain_count, measure_count;
    struct measure measures[]; /* in the order of the terms that follow the plain ones */
};

/* The caller frees both with g_free. The first borrows columns. The second has one measure, unless
 * it counts records. */
struct aggregation *aggregation_of_columns(const struct columns *columns);
struct aggregation *aggregation_of_reducer(enum aggregate aggregate);

/* All states here are aligned for uint64_t. One of all zeros holds no record. */

static inline uint64_t state_records(const void *state)
{
    return *(const uint64_t *)state;
}

/* For each plain column: did a record have it as anything but a JSON number? */
static inline bool *state_text_flags(const void *state)
{
    return (bool *)state + sizeof(uint64_t);
}

static inline const struct value_counts *state_counts(const void *state,
                                                      const struct measure *measure)
{
    return (const struct value_counts *)((const char *)state + measure->counts);
}

/* Makes the state of one record, without values. */
void aggregation_start(const struct aggregation *aggregation, void *state);
/* Adds a record's value for a measure. number is not read for QUANTITY_NONE. */
void measure_add(const struct measure *measure, void *state, enum quantity_kind kind,
                 const struct decimal *number);
/* Both states are as long as other. */
void aggregation_combine(const struct aggregation *aggregation, void *state, struct bytes other);

/* Appends a count, or a sum, min, max or mean of at least one value. measure is not read for
 * count(). */
void aggregation_print(const struct aggregation *aggregation, const void *state,
                       enum aggregate aggregate, size_t measure, GString *out);
void count_print(uint64_t count, GString *out);
