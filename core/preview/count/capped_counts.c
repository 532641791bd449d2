#include "core/preview/count/capped_counts.h"

#include "core/scan/bytes_key.h"

void capped_counts_clear(struct capped_counts *capped_counts)
{
    g_clear_pointer(&capped_counts->entries, g_hash_table_unref);
    capped_counts->has_more = false;
}

size_t capped_counts_size(const struct capped_counts *capped_counts)
{
    return capped_counts->entries ? g_hash_table_size(capped_counts->entries) : 0;
}

static struct capped_counts_entry *find(const struct capped_counts *capped_counts, struct bytes key)
{
    return capped_counts->entries ? g_hash_table_lookup(capped_counts->entries, &key) : NULL;
}

void capped_counts_add(struct capped_counts *capped_counts, struct bytes key, uint64_t count,
                       size_t most)
{
    struct capped_counts_entry *entry = find(capped_counts, key);
    if (entry) {
        entry->count += count;
    } else if (capped_counts_size(capped_counts) >= most) {
        capped_counts->has_more = true;
    } else {
        if (!capped_counts->entries)
            capped_counts->entries =
                g_hash_table_new_full(bytes_key_hash, bytes_key_equal, g_free, NULL);
        entry = g_malloc0(sizeof *entry + key.len + 1);
        *entry = (struct capped_counts_entry){ { memcpy(entry + 1, key.data, key.len), key.len },
                                               count };
        g_hash_table_add(capped_counts->entries, entry);
    }
}

bool capped_counts_has(const struct capped_counts *capped_counts, struct bytes key)
{
    return find(capped_counts, key) != NULL;
}

static GPtrArray *list_entries(const struct capped_counts *capped_counts)
{
    GPtrArray *list = g_ptr_array_sized_new(capped_counts_size(capped_counts));
    if (capped_counts->entries) {
        GHashTableIter entries;
        g_hash_table_iter_init(&entries, capped_counts->entries);
        for (void *entry; g_hash_table_iter_next(&entries, &entry, NULL);)
            g_ptr_array_add(list, entry);
    }
    return list;
}

void capped_counts_absorb(struct capped_counts *whole, struct capped_counts *part, size_t most)
{
    if (!part->entries)
        return;
    g_autoptr(GPtrArray) list = list_entries(part);
    for (size_t i = 0; i < list->len; i++) {
        const struct capped_counts_entry *entry = list->pdata[i];
        capped_counts_add(whole, entry->key, entry->count, most);
    }
    whole->has_more |= part->has_more;
    capped_counts_clear(part);
}

static int compare_keys(const void *left, const void *right)
{
    const struct capped_counts_entry *a = *(void *const *)left, *b = *(void *const *)right;
    return strcmp(a->key.data, b->key.data);
}

static int compare_counts(const void *left, const void *right)
{
    const struct capped_counts_entry *a = *(void *const *)left, *b = *(void *const *)right;
    return a->count == b->count ? compare_keys(left, right) : a->count > b->count ? -1 : 1;
}

GPtrArray *capped_counts_list(const struct capped_counts *capped_counts,
                              enum capped_counts_order order)
{
    GPtrArray *list = list_entries(capped_counts);
    g_ptr_array_sort(list, order == BY_KEY ? compare_keys : compare_counts);
    return list;
}
