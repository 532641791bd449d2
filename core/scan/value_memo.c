#include "core/scan/value_memo.h"

enum { MAX_VALUE_LENGTH = 3 * sizeof(uint64_t), FIRST_SLOT_COUNT = 64 };
/* Up to this size the table is kept nearly empty, since each collision is a mispredicted branch. */
enum { ROOMY_SLOT_COUNT = 2048 };

/* The value lies in the slot, so a look-up is one cache miss and no call. */
struct memo_slot {
    uint64_t words[3];
    size_t len;
    struct destination *destination; /* NULL in a free slot */
};

static inline uint64_t load(const char *data, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, data, size);
    return word;
}

/* The loads overlap, so that together they cover every byte and none past the end. */
static inline struct memo_slot pack(struct bytes value)
{
    const char *data = value.data;
    size_t len = value.len;
    if (len >= 8)
        return (struct memo_slot){
            { load(data, 8), load(data + len / 2 - 4, 8), load(data + len - 8, 8) }, len, NULL
        };
    if (len >= 4)
        return (struct memo_slot){ { load(data, 4), 0, load(data + len - 4, 4) }, len, NULL };
    if (len)
        return (struct memo_slot){
            { load(data, 1), load(data + len / 2, 1), load(data + len - 1, 1) }, len, NULL
        };
    return (struct memo_slot){ 0 };
}

static inline struct memo_slot *find(const struct value_memo *memo, struct memo_slot sought)
{
    uint64_t hash = (sought.words[0] + sought.len) * 0x9e3779b97f4a7c15 +
                    sought.words[1] * 0xc2b2ae3d27d4eb4f + sought.words[2] * 0x165667b19e3779f9;
    for (hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32;; hash++) {
        struct memo_slot *slot = &memo->slots[hash & (memo->slot_count - 1)];
        if (!slot->destination ||
            (slot->len == sought.len && slot->words[0] == sought.words[0] &&
             slot->words[1] == sought.words[1] && slot->words[2] == sought.words[2]))
            return slot;
    }
}

static __attribute__((noinline)) void grow(struct value_memo *memo)
{
    struct value_memo old = *memo;
    memo->slot_count = MAX(2 * old.slot_count, FIRST_SLOT_COUNT);
    memo->slots = g_new0(struct memo_slot, memo->slot_count);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].destination)
            *find(memo, old.slots[i]) = old.slots[i];
    g_free(old.slots);
}

struct destination **value_memo_place(struct value_memo *memo, struct bytes value)
{
    if (value.len > MAX_VALUE_LENGTH)
        return NULL;
    if (G_UNLIKELY(memo->used >= memo->slot_count / (memo->slot_count < ROOMY_SLOT_COUNT ? 8 : 2)))
        grow(memo);
    struct memo_slot sought = pack(value), *slot = find(memo, sought);
    if (!slot->destination) {
        *slot = sought;
        memo->used++;
    }
    return &slot->destination;
}

void value_memo_destroy(struct value_memo *memo)
{
    g_free(memo->slots);
}
