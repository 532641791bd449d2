#include "core/scan/destinations.h"

#include "core/format/codec.h"
#include "core/scan/bytes_key.h"

/* One allocation each, so that a look-up among thousands touches little memory. */
struct entry {
    struct bytes path; /* first, as the table's key */
    struct destination destination;
    struct entry *next; /* the same path, for another rule */
    char text[];
};

struct destinations {
    GHashTable *by_path;
};

static void free_entries(void *first)
{
    for (struct entry *entry = first, *next; entry; entry = next) {
        next = entry->next;
        g_free(entry);
    }
}

struct destinations *destinations_new(void)
{
    struct destinations *destinations = g_new(struct destinations, 1);
    destinations->by_path =
        g_hash_table_new_full(bytes_key_hash, bytes_key_equal, free_entries, NULL);
    return destinations;
}

void destinations_free(struct destinations *destinations)
{
    g_hash_table_unref(destinations->by_path);
    g_free(destinations);
}

bool template_compresses(const struct template *to)
{
    return to && codec_for(template_ending(to));
}

struct destination *destinations_find(struct destinations *destinations, struct bytes path,
                                      const struct template *to, const struct rule *rule)
{
    struct entry *first = g_hash_table_lookup(destinations->by_path, &path);
    for (struct entry *entry = first; entry; entry = entry->next)
        if (entry->destination.rule == rule)
            return &entry->destination;

    struct entry *entry = g_malloc0(sizeof *entry + path.len + 1);
    entry->path = (struct bytes){ memcpy(entry->text, path.data, path.len), path.len };
    entry->destination = (struct destination){
        .path = entry->text,
        .rule = rule,
        .path_id = first ? first->destination.path_id : destinations_path_count(destinations),
        .compressible = template_compresses(to),
    };
    if (first) {
        entry->next = first->next;
        first->next = entry;
    } else {
        g_hash_table_add(destinations->by_path, entry);
    }
    return &entry->destination;
}

size_t destinations_path_count(const struct destinations *destinations)
{
    return g_hash_table_size(destinations->by_path);
}
