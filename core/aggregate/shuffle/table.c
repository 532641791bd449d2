/* Counting by key comes here once per record, so nothing is allocated per key: entries lie in one
 * arena, and are found by open addressing. */
#include "core/aggregate/shuffle/table.h"

#include "core/aggregate/shuffle/key_sort.h"

enum {
    WORD = sizeof(uint64_t),
    FIRST_SLOT_COUNT = 64,
    MAX_WAITING = 16,
    MAX_WAITING_KEY_LENGTH = 128,
    MAX_WAITING_STATE_SIZE = 256,
};
/* Below this size realloc may copy, and keep the old pages too. Untouched pages cost nothing. */
enum { GROWS_IN_PLACE = 32 << 20 };

/* In the arena, counted in words so that it fits 32 bits. 0 is none. */
typedef uint32_t address;

/* The values of a joined key, in place of its state. */
struct chain {
    address first, last;
};

struct link {
    uint64_t position;
    size_t len;
    address next;
    char text[];
};

struct slot {
    uint32_t hash;
    address entry;
};

/* A short partial that waits while its slot is fetched into the cache. */
struct waiting {
    struct partial partial;
    uint32_t hash;
    uint64_t state[MAX_WAITING_STATE_SIZE / WORD];
    char key[MAX_WAITING_KEY_LENGTH];
};

struct key_table {
    GString *arena;
    size_t first_capacity;
    struct slot *slots; /* a power of two, at most half in use */
    size_t slot_count, entry_count;
    uint64_t seed; /* keys come from the log, whose writer must not be able to make them collide */
    struct waiting waiting[MAX_WAITING];
    size_t waiting_count;
};

static void make_empty(struct key_table *table)
{
    table->arena = g_string_set_size(g_string_sized_new(table->first_capacity), WORD);
    table->slots = g_new0(struct slot, FIRST_SLOT_COUNT);
    table->slot_count = FIRST_SLOT_COUNT;
    table->entry_count = table->waiting_count = 0;
}

static void release(struct key_table *table)
{
    g_string_free(table->arena, TRUE);
    g_free(table->slots);
}

struct key_table *key_table_new(size_t expected_size)
{
    struct key_table *table = g_new(struct key_table, 1);
    table->seed = (uint64_t)g_random_int() << 32 | g_random_int();
    table->first_capacity = MIN(expected_size, GROWS_IN_PLACE);
    make_empty(table);
    return table;
}

void key_table_free(struct key_table *table)
{
    release(table);
    g_free(table);
}

void key_table_clear(struct key_table *table)
{
    release(table);
    make_empty(table);
}

size_t key_table_memory(const struct key_table *table)
{
    /* Just after growing there are four slots to an entry, and qsort works on a copy. */
    size_t per_entry = 4 * sizeof(struct slot) + 2 * sizeof(struct sort_item);
    return table->arena->len + (table->entry_count + table->waiting_count) * per_entry;
}

static size_t whole_words(size_t size)
{
    return (size + WORD - 1) / WORD * WORD;
}

static void *locate(const struct key_table *table, address place)
{
    return table->arena->str + (size_t)place * WORD;
}

/* May move the arena. */
static address allocate(struct key_table *table, size_t size)
{
    size_t used = table->arena->len;
    g_string_set_size(table->arena, used + whole_words(size));
    return (address)(used / WORD);
}

static struct bytes key_of(const struct entry *entry)
{
    return (struct bytes){ entry->key, entry->key_len };
}

static void *state_of(const struct entry *entry)
{
    return (char *)entry->key + whole_words(entry->key_len);
}

static uint64_t mix(uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)word * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t hash_of(const struct key_table *table, const struct group *group,
                               struct bytes key)
{
    uint64_t hash = mix(table->seed ^ (uintptr_t)group) + key.len;
    for (size_t done = 0; done + WORD < key.len; done += WORD)
        hash = mix(hash ^ word_at(key.data + done, WORD));
    return (uint32_t)mix(mix(hash ^ bytes_last_word(key)));
}

/* The slot that holds the key, or the free one where it belongs. */
static inline struct slot *find_slot(const struct key_table *table, const struct group *group,
                                     struct bytes key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct slot *slot = &table->slots[i & (table->slot_count - 1)];
        if (!slot->entry)
            return slot;
        const struct entry *entry = locate(table, slot->entry);
        if (slot->hash == hash && entry->group == group && bytes_equal(key_of(entry), key))
            return slot;
    }
}

static void grow_slots(struct key_table *table)
{
    size_t count = table->slot_count * 2;
    struct slot *slots = g_new0(struct slot, count);
    for (const struct slot *old = table->slots; old < table->slots + table->slot_count; old++) {
        if (!old->entry)
            continue;
        size_t i = old->hash;
        while (slots[i & (count - 1)].entry)
            i++;
        slots[i & (count - 1)] = *old;
    }
    g_free(table->slots);
    table->slots = slots;
    table->slot_count = count;
}

/* Fills a free slot, which may then move. The state is all zeros. */
static address add_entry(struct key_table *table, struct slot *slot, uint32_t hash,
                         const struct group *group, struct bytes key, size_t state_len)
{
    address place = allocate(table, sizeof(struct entry) + whole_words(key.len) + state_len);
    struct entry *entry = locate(table, place);
    *entry = (struct entry){ group, key.len, state_len };
    memcpy(entry->key, key.data, key.len);
    memset(state_of(entry), 0, state_len);
    *slot = (struct slot){ hash, place };
    if (++table->entry_count * 2 > table->slot_count)
        grow_slots(table);
    return place;
}

static void add_link(struct key_table *table, address entry, const struct partial *partial)
{
    address place = allocate(table, sizeof(struct link) + partial->state.len);
    struct link *link = locate(table, place);
    *link = (struct link){ .position = partial->position, .len = partial->state.len };
    memcpy(link->text, partial->state.data, partial->state.len);

    struct chain *chain = state_of(locate(table, entry));
    if (chain->last)
        ((struct link *)locate(table, chain->last))->next = place;
    else
        chain->first = place;
    chain->last = place;
}

static void insert(struct key_table *table, const struct partial *partial, uint32_t hash)
{
    const struct group *group = partial->group;
    struct bytes key = partial->key, state = partial->state;
    struct slot *slot = find_slot(table, group, key, hash);
    address entry = slot->entry;
    if (group_joins(group)) {
        add_link(table,
                 entry ? entry : add_entry(table, slot, hash, group, key, sizeof(struct chain)),
                 partial);
    } else if (!entry) {
        entry = add_entry(table, slot, hash, group, key, state.len);
        memcpy(state_of(locate(table, entry)), state.data, state.len);
    } else if (group->kind == REDUCER_FOLDS) {
        aggregation_combine(group->aggregation, state_of(locate(table, entry)), state);
    }
}

void *key_table_state(struct key_table *table, const struct group *group, struct bytes key,
                      bool *is_new)
{
    uint32_t hash = hash_of(table, group, key);
    struct slot *slot = find_slot(table, group, key, hash);
    address entry = slot->entry;
    if ((*is_new = !entry))
        entry = add_entry(table, slot, hash, group, key, group->aggregation->state_size);
    return state_of(locate(table, entry));
}

static const struct slot *home_slot(const struct key_table *table, uint32_t hash)
{
    return &table->slots[hash & (table->slot_count - 1)];
}

static void insert_waiting(struct key_table *table)
{
    for (size_t i = 0; i < table->waiting_count; i++)
        __builtin_prefetch(locate(table, home_slot(table, table->waiting[i].hash)->entry));
    for (size_t i = 0; i < table->waiting_count; i++)
        insert(table, &table->waiting[i].partial, table->waiting[i].hash);
    table->waiting_count = 0;
}

/* Inserts short keys in batches, so that the two cache misses of each lookup overlap. */
void key_table_add(struct key_table *table, const struct partial *partial)
{
    uint32_t hash = hash_of(table, partial->group, partial->key);
    if (partial->key.len > MAX_WAITING_KEY_LENGTH || partial->state.len > MAX_WAITING_STATE_SIZE ||
        group_joins(partial->group)) {
        insert(table, partial, hash);
        return;
    }
    __builtin_prefetch(home_slot(table, hash));
    struct waiting *copy = &table->waiting[table->waiting_count++];
    copy->hash = hash;
    copy->partial = *partial;
    copy->partial.key.data = memcpy(copy->key, partial->key.data, partial->key.len);
    copy->partial.state.data = memcpy(copy->state, partial->state.data, partial->state.len);
    if (table->waiting_count == MAX_WAITING)
        insert_waiting(table);
}

static struct sort_item *sort_entries(const struct key_table *table)
{
    struct sort_item *items = g_new(struct sort_item, table->entry_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->slots[i].entry)
            items[count++].entry = locate(table, table->slots[i].entry);
    key_sort(items, count);
    return items;
}

struct key_table_cursor {
    struct cursor cursor;
    const struct key_table *table;
    struct sort_item *items;
    size_t next_item;
    address next_link;
};

static bool advance(struct cursor *cursor, GError **error G_GNUC_UNUSED)
{
    struct key_table_cursor *self = (struct key_table_cursor *)cursor;
    struct partial *current = &cursor->current;
    if (!self->next_link) {
        if (self->next_item == self->table->entry_count) {
            current->group = NULL;
            return true;
        }
        if (self->next_item + PREFETCH_DISTANCE < self->table->entry_count)
            __builtin_prefetch(self->items[self->next_item + PREFETCH_DISTANCE].entry);
        const struct entry *entry = self->items[self->next_item++].entry;
        struct bytes state = { state_of(entry), entry->state_len };
        *current = (struct partial){ entry->group, key_of(entry), state, 0 };
        if (!group_joins(entry->group))
            return true;
        self->next_link = ((const struct chain *)state_of(entry))->first;
    }
    const struct link *link = locate(self->table, self->next_link);
    current->state = (struct bytes){ link->text, link->len };
    current->position = link->position;
    self->next_link = link->next;
    return true;
}

static void free_cursor(struct cursor *cursor)
{
    g_free(((struct key_table_cursor *)cursor)->items);
    g_free(cursor);
}

struct cursor *key_table_cursor(struct key_table *table)
{
    insert_waiting(table);
    struct key_table_cursor *self = g_new(struct key_table_cursor, 1);
    *self = (struct key_table_cursor){
        .cursor = { .advance = advance, .free = free_cursor },
        .table = table,
        .items = sort_entries(table),
    };
    return &self->cursor;
}
