#include "core/scan/value_memo.h"

enum { MAX_VALUE_LENGTH = 23, FIRST_SLOT_COUNT = 64 };
/* Up to this size the table is kept nearly empty, since each collision is a mispredicted branch.
 * Beyond it, cache misses cost more. */
enum { ROOMY_SLOT_COUNT = 2048 };

/* The last word ends in the length. */
struct packed {
    uint64_t first, second, last;
};

/* The value lies in the slot, and the slot in one cache line, so a look-up is one miss at most. */
struct memo_slot {
    struct packed value;
    struct destination *destination; /* NULL in a free slot */
};

/* The loads overlap, so that together they cover every byte and none past the end. */
static inline struct packed pack(struct bytes value)
{
    const char *data = value.data;
    size_t len = value.len;
    if (len > 16)
        return (struct packed){ word_at(data, 8), word_at(data + 8, 8),
                                (word_at(data + len - 8, 8) & ~UINT64_C(0xff)) | len };
    return (struct packed){ len > 8 ? word_at(data, 8) : 0, bytes_last_word(value), len };
}

static inline struct memo_slot *find(const struct value_memo *memo, struct packed sought)
{
    uint64_t hash = sought.first * 0x9e3779b97f4a7c15 + sought.second * 0xc2b2ae3d27d4eb4f +
                    sought.last * 0x165667b19e3779f9;
    for (hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32;; hash++) {
        struct memo_slot *slot = &memo->slots[hash & (memo->slot_count - 1)];
        if (!slot->destination ||
            (slot->value.second == sought.second && slot->value.first == sought.first &&
             slot->value.last == sought.last))
            return slot;
    }
}

static __attribute__((noinline)) void grow(struct value_memo *memo)
{
    struct value_memo old = *memo;
    size_t count = memo->slot_count = MAX(2 * old.slot_count, FIRST_SLOT_COUNT);
    memo->room = count < ROOMY_SLOT_COUNT ? count / 8 : count / 4 * 3;
    memo->slots = g_aligned_alloc0(count, sizeof *memo->slots, 4 * sizeof(uint64_t));
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].destination)
            *find(memo, old.slots[i].value) = old.slots[i];
    g_aligned_free(old.slots);
}

struct destination **value_memo_place(struct value_memo *memo, struct bytes value)
{
    if (value.len > MAX_VALUE_LENGTH)
        return NULL;
    if (G_UNLIKELY(memo->used >= memo->room))
        grow(memo);
    struct packed sought = pack(value);
    struct memo_slot *slot = find(memo, sought);
    if (G_UNLIKELY(!slot->destination)) {
        slot->value = sought;
        memo->used++;
    }
    return &slot->destination;
}

void value_memo_destroy(struct value_memo *memo)
{
    g_aligned_free(memo->slots);
}
