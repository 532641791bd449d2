#include "core/scan/neighbours.h"

void neighbours_init(struct neighbours *neighbours)
{
    *neighbours = (struct neighbours){ g_array_new(FALSE, FALSE, sizeof(struct neighbour_copy)),
                                       g_hash_table_new(NULL, NULL), 0 };
}

void neighbours_destroy(struct neighbours *neighbours)
{
    g_array_unref(neighbours->copies);
    g_hash_table_unref(neighbours->copied);
}

void neighbours_clear(struct neighbours *neighbours)
{
    g_array_set_size(neighbours->copies, 0);
    g_hash_table_remove_all(neighbours->copied);
    neighbours->next = 0;
}

/* A tail goes with its head, and does not count as a neighbour of its own. */
static size_t step_back(const struct block *block, size_t record, size_t count)
{
    if (!block->heads)
        return record - MIN(record, count);
    while (record && block_head_at(block, record))
        record--;
    while (record && count)
        count -= !block_head_at(block, --record);
    return record;
}

static size_t step_past(const struct records *records, size_t record, size_t count)
{
    if (!records->block->heads)
        return MIN(record + 1 + count, records->count);
    while (++record < records->count && (block_head_at(records->block, record) || count--))
        continue;
    return record;
}

void neighbours_add_hit(struct neighbours *neighbours, size_t record, const struct records *records,
                        struct destination *destination)
{
    size_t copied = GPOINTER_TO_SIZE(g_hash_table_lookup(neighbours->copied, destination));
    size_t first = MAX(step_back(records->block, record, destination->rule->before), copied);
    size_t until = step_past(records, record, destination->rule->after);
    size_t own = step_back(records->block, record, 0); /* its head, if that matched no rule */
    for (size_t i = first; i < until; i++) {
        struct neighbour_copy copy = { i, record, destination };
        if (i < own || i > record)
            g_array_append_val(neighbours->copies, copy);
    }
    g_hash_table_insert(neighbours->copied, destination, GSIZE_TO_POINTER(until));
}

/* The sort is stable, so the copies of a record stay in the order of their causes. */
static int by_record(const void *a, const void *b)
{
    const struct neighbour_copy *left = a, *right = b;
    return (left->record > right->record) - (left->record < right->record);
}

void neighbours_sort(struct neighbours *neighbours)
{
    g_array_sort(neighbours->copies, by_record);
}
