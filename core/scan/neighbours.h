/* `before` and `after`: the copies that the hits of one block call for. One per thread. */
#pragma once

#include "core/input/records/records.h"
#include "core/scan/scanner.h"

struct neighbour_copy {
    uint32_t record;
    uint32_t cause; /* the record whose hit asks for it */
    struct destination *destination;
};

struct neighbours {
    GArray *copies;     /* struct neighbour_copy; by record once sorted */
    GHashTable *copied; /* destination -> the record after the last one copied there */
    size_t next;
};

void neighbours_init(struct neighbours *neighbours);
void neighbours_destroy(struct neighbours *neighbours);

/* For each block: clear, add its hits in order, sort, and take the copies record by record. */
void neighbours_clear(struct neighbours *neighbours);
void neighbours_add_hit(struct neighbours *neighbours, size_t record, const struct records *records,
                        struct destination *destination);
void neighbours_sort(struct neighbours *neighbours);

/* The next copy of this or a later record, or NULL. It stays the next until it is taken. */
static inline const struct neighbour_copy *neighbours_peek(struct neighbours *neighbours,
                                                           size_t record)
{
    for (; neighbours->next < neighbours->copies->len; neighbours->next++) {
        const struct neighbour_copy *copy =
            &g_array_index(neighbours->copies, struct neighbour_copy, neighbours->next);
        if (copy->record >= record)
            return copy;
    }
    return NULL;
}

/* Takes the next copy of this record, if there is one. */
static inline const struct neighbour_copy *neighbours_take(struct neighbours *neighbours,
                                                           size_t record)
{
    const struct neighbour_copy *copy = neighbours_peek(neighbours, record);
    if (!copy || copy->record != record)
        return NULL;
    neighbours->next++;
    return copy;
}
