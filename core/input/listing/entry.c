#include "core/input/listing/entry.h"

void entry_init(struct entry *entry, char *path)
{
    const char *slash = strrchr(path, '/');
    *entry = (struct entry){ .path = path, .name = slash && slash[1] ? slash + 1 : path };
}

void entry_clear(struct entry *entry)
{
    rotation_clear(&entry->rotation);
    g_free(entry->path);
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *a = *(struct entry *const *)first, *b = *(struct entry *const *)second;
    int order = rotation_compare(&a->rotation, &b->rotation);
    return order ? order : natural_compare(a->name, b->name);
}

void entries_sort(GPtrArray *entries)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++)
        g_hash_table_add(names, (char *)((struct entry *)entries->pdata[i])->name);

    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        struct rotation *rotation = &entry->rotation;
        *rotation = entry->is_folder ? rotation_none(entry->name) : rotation_of(entry->name);
        /* Without an app.log, nothing says that app.2.log is older than app.1.log. */
        if (!g_hash_table_contains(names, rotation->family))
            rotation_assume_instance(rotation);
    }
    g_ptr_array_sort(entries, compare_entries);
}
