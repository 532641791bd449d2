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

bool capped_counts_add(struct capped_counts *capped_counts, struct bytes key, uint64_t count,
                       size_t most)
{
    struct capped_counts_entry *entry = find(capped_counts, key);
    if (entry) {
        entry->count += count;
    } else if (capped_counts_size(capped_counts) >= most) {
        capped_counts->has_more = true;
        return false;
    } else {
        if (!capped_counts->entries)
            capped_counts->entries =
                g_hash_table_new_full(bytes_key_hash, bytes_key_equal, g_free, NULL);
        entry = g_malloc0(sizeof *entry + key.len + 1);
        *entry = (struct capped_counts_entry){ { memcpy(entry + 1, key.data, key.len), key.len },
                                               count };
        g_hash_table_add(capped_counts->entries, entry);
    }
    return true;
}

void capped_counts_absorb(struct capped_counts *whole, struct capped_counts *part, size_t most)
{
    if (!part->entries)
        return;
    g_autoptr(GPtrArray) list = capped_counts_list(part, UNSORTED);
    for (size_t i = 0; i < list->len; i++) {
        const struct capped_counts_entry *entry = list->pdata[i];
        capped_counts_add(whole, entry->key, entry->count, most);
    }
    whole->has_more |= part->has_more;
    capped_counts_clear(part);
}

int capped_counts_compare(const struct capped_counts_entry *a, const struct capped_counts_entry *b)
{
    return a->count == b->count ? bytes_compare(a->key, b->key) : a->count > b->count ? -1 : 1;
}

static int compare_listed(const void *left, const void *right)
{
    return capped_counts_compare(*(void *const *)left, *(void *const *)right);
}

GPtrArray *capped_counts_list(const struct capped_counts *capped_counts,
                              enum capped_counts_order order)
{
    GPtrArray *list = g_ptr_array_sized_new(capped_counts_size(capped_counts));
    if (capped_counts->entries) {
        GHashTableIter entries;
        g_hash_table_iter_init(&entries, capped_counts->entries);
        for (void *entry; g_hash_table_iter_next(&entries, &entry, NULL);)
            g_ptr_array_add(list, entry);
    }
    if (order == BY_COUNT)
        g_ptr_array_sort(list, compare_listed);
    return list;
}
