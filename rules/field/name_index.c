#include "rules/field/name_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct entry {
    struct bytes name;
    uint32_t slot;
};

struct name_index {
    struct entry *entries;
    uint32_t *slots; /* an entry's number plus 1, or 0 */
    uint32_t count, room, mask;
};

struct name_index *name_index_new(unsigned room)
{
    uint32_t slot_count = 2U << g_bit_storage(room);
    struct name_index *index = g_new(struct name_index, 1);
    *index = (struct name_index){ .entries = g_new(struct entry, room),
                                  .slots = g_new0(uint32_t, slot_count),
                                  .room = room,
                                  .mask = slot_count - 1 };
    return index;
}

void name_index_free(struct name_index *index)
{
    if (!index)
        return;
    g_free(index->entries);
    g_free(index->slots);
    g_free(index);
}

void name_index_clear(struct name_index *index)
{
    while (index->count)
        index->slots[index->entries[--index->count].slot] = 0;
}

/* The name's slot, or the free one that it would get. */
static inline uint32_t slot_for(const struct name_index *index, struct bytes name)
{
    uint32_t slot = XXH3_64bits(name.data, name.len) & index->mask;
    while (index->slots[slot] && !bytes_equal(index->entries[index->slots[slot] - 1].name, name))
        slot = (slot + 1) & index->mask;
    return slot;
}

int name_index_add(struct name_index *index, struct bytes name)
{
    uint32_t slot = slot_for(index, name);
    if (!index->slots[slot] && index->count < index->room) {
        index->entries[index->count] = (struct entry){ name, slot };
        index->slots[slot] = ++index->count;
    }
    return (int)index->slots[slot] - 1;
}

int name_index_find(const struct name_index *index, struct bytes name)
{
    return (int)index->slots[slot_for(index, name)] - 1;
}
