#include "core/preview/count/census.h"

#include "core/scan/bytes_key.h"

void census_clear(struct census *census)
{
    g_clear_pointer(&census->entries, g_hash_table_unref);
    census->has_more = false;
}

size_t census_size(const struct census *census)
{
    return census->entries ? g_hash_table_size(census->entries) : 0;
}

static struct census_entry *find(const struct census *census, struct bytes key)
{
    return census->entries ? g_hash_table_lookup(census->entries, &key) : NULL;
}

void census_add(struct census *census, struct bytes key, uint64_t count, size_t most)
{
    struct census_entry *entry = find(census, key);
    if (entry) {
        entry->count += count;
    } else if (census_size(census) >= most) {
        census->has_more = true;
    } else {
        if (!census->entries)
            census->entries = g_hash_table_new_full(bytes_key_hash, bytes_key_equal, g_free, NULL);
        entry = g_malloc0(sizeof *entry + key.len + 1);
        *entry = (struct census_entry){ { memcpy(entry + 1, key.data, key.len), key.len }, count };
        g_hash_table_add(census->entries, entry);
    }
}

bool census_has(const struct census *census, struct bytes key)
{
    return find(census, key) != NULL;
}

static GPtrArray *list_entries(const struct census *census)
{
    GPtrArray *list = g_ptr_array_sized_new(census_size(census));
    if (census->entries) {
        GHashTableIter entries;
        g_hash_table_iter_init(&entries, census->entries);
        for (void *entry; g_hash_table_iter_next(&entries, &entry, NULL);)
            g_ptr_array_add(list, entry);
    }
    return list;
}

void census_absorb(struct census *whole, struct census *part, size_t most)
{
    if (!part->entries)
        return;
    g_autoptr(GPtrArray) list = list_entries(part);
    for (size_t i = 0; i < list->len; i++) {
        const struct census_entry *entry = list->pdata[i];
        census_add(whole, entry->key, entry->count, most);
    }
    whole->has_more |= part->has_more;
    census_clear(part);
}

static int compare_keys(const void *left, const void *right)
{
    const struct census_entry *a = *(void *const *)left, *b = *(void *const *)right;
    return strcmp(a->key.data, b->key.data);
}

static int compare_counts(const void *left, const void *right)
{
    const struct census_entry *a = *(void *const *)left, *b = *(void *const *)right;
    return a->count == b->count ? compare_keys(left, right) : a->count > b->count ? -1 : 1;
}

GPtrArray *census_list(const struct census *census, enum census_order order)
{
    GPtrArray *list = list_entries(census);
    g_ptr_array_sort(list, order == BY_KEY ? compare_keys : compare_counts);
    return list;
}
