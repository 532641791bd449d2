/* The shape of a message is its first words, less those that are plainly values. It is cheap enough
 * to count for every selected record, so that no rare kind of message depends on the luck of a
 * sample. */
#pragma once

#include "core/explain/statistics.h"
#include "rules/field/field.h"

struct shaped_text {
    uint64_t shape;    /* 0 if the record has no prose */
    struct bytes text; /* as much as the shape describes */
    bool is_message;   /* else the record has no known layout, and this is how it begins */
};

/* The text is valid until the next load. */
struct shaped_text shape_record(struct fields *fields, struct bytes record);

/* The log is cut into at most 32 periods of equally many records. This has a bit for each. */
typedef uint32_t period_set;

struct shape {
    struct shaped_text example; /* the first; owned, and followed by NUL */
    struct sides records;       /* too low if the table has dropped it before */
    period_set outside_periods;
};

/* When it is full it drops its rarer half, and those of the outside first. */
struct shape_table {
    GPtrArray *shapes; /* struct shape *, owned */
    GHashTable *by_shape;
    unsigned period_shift; /* takes a record's number to its period */
    period_set inside_periods;
};

void shape_table_init(struct shape_table *table);
void shape_table_destroy(struct shape_table *table);
/* For every record, in order, with a shape or not. Its shape is counted `weight` times. */
void shape_table_add(struct shape_table *table, const struct shaped_text *text, uint64_t number,
                     bool is_inside, unsigned weight);

static inline period_set period_of(const struct shape_table *table, uint64_t number)
{
    return (period_set)1 << (number >> table->period_shift);
}
