#include "core/preview/count/commonest.h"

#include "core/aggregate/shuffle/sorter.h"

enum { TABLE_KEYS = 50000, SORTER_MEMORY = 24 << 20 };

struct commonest {
    size_t wanted;
    struct capped_counts table;
    /* The keys that came once the table was full. No key is in both. */
    struct sorter *sorter;
    struct key_table *late;
    struct group group;
    struct aggregation *aggregation;
    /* While finishing: the last of the wanted keys so far, or NULL; and how many were let go. */
    const struct capped_counts_entry *least;
    uint64_t dropped;
};

struct commonest *commonest_new(const struct job *job, size_t wanted)
{
    struct commonest *commonest = g_new(struct commonest, 1);
    struct aggregation *aggregation = aggregation_of_reducer(AGGREGATE_RECORDS);
    *commonest = (struct commonest){
        .wanted = wanted,
        .sorter = sorter_new(job, SORTER_MEMORY, 1),
        .group = { .public.path = "", .kind = REDUCER_FOLDS, .aggregation = aggregation },
        .aggregation = aggregation,
    };
    commonest->late = sorter_table(commonest->sorter);
    return commonest;
}

void commonest_free(struct commonest *commonest)
{
    capped_counts_clear(&commonest->table);
    sorter_free(commonest->sorter);
    g_free(commonest->aggregation);
    g_free(commonest);
}

bool commonest_absorb(struct commonest *commonest, struct capped_counts *part, GError **error)
{
    g_autoptr(GPtrArray) list = capped_counts_list(part, UNSORTED);
    bool ok = true;
    for (guint i = 0; ok && i < list->len; i++) {
        const struct capped_counts_entry *entry = list->pdata[i];
        struct partial partial = { &commonest->group, entry->key,
                                   .state = { (const char *)&entry->count, sizeof entry->count } };
        ok = capped_counts_add(&commonest->table, entry->key, entry->count, TABLE_KEYS) ||
             sorter_add(commonest->sorter, commonest->late, &partial, error);
    }
    capped_counts_clear(part);
    return ok;
}

static void drop_unwanted(struct commonest *commonest)
{
    g_autoptr(GPtrArray) list = capped_counts_list(&commonest->table, BY_COUNT);
    for (size_t i = commonest->wanted; i < list->len; i++, commonest->dropped++)
        g_hash_table_remove(commonest->table.entries, list->pdata[i]);
    commonest->least = list->pdata[commonest->wanted - 1];
}

static bool take_late(void *context, const struct partial *partial,
                      bool continues_key G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    struct commonest *commonest = context;
    struct capped_counts_entry late = { partial->key, 0 };
    memcpy(&late.count, partial->state.data, sizeof late.count);
    if (capped_counts_size(&commonest->table) >= 2 * commonest->wanted)
        drop_unwanted(commonest);
    if (commonest->least && capped_counts_compare(&late, commonest->least) > 0)
        commonest->dropped++;
    else
        capped_counts_add(&commonest->table, late.key, late.count, SIZE_MAX);
    return true;
}

bool commonest_finish(struct commonest *commonest, GError **error)
{
    return sorter_drain(commonest->sorter, (struct consumer){ take_late, commonest }, error);
}

GPtrArray *commonest_list(const struct commonest *commonest)
{
    GPtrArray *list = capped_counts_list(&commonest->table, BY_COUNT);
    g_ptr_array_set_size(list, (int)MIN(list->len, commonest->wanted));
    return list;
}

uint64_t commonest_distinct(const struct commonest *commonest)
{
    return capped_counts_size(&commonest->table) + commonest->dropped;
}
