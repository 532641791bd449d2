/* Bentley and Sedgewick's multikey quicksort, with words for characters. */
#include "core/aggregate/shuffle/key_sort.h"

#include <stdlib.h>

enum { WORD_TEXT = sizeof(uint64_t) - 1 };

/* Items whose keys agree in the first `depth` bytes, and whose words are those that follow. */
struct span {
    struct sort_item *items;
    size_t count, depth;
};

/* A word's last byte tells how much of the key is left, which orders it before a longer one. */
static struct span with_words(struct span span)
{
    for (size_t i = 0; i < span.count && span.count > 1; i++) {
        if (i + PREFETCH_DISTANCE < span.count)
            __builtin_prefetch(span.items[i + PREFETCH_DISTANCE].entry->key + span.depth);
        const struct entry *entry = span.items[i].entry;
        size_t left = MIN(entry->key_len - span.depth, WORD_TEXT + 1);
        uint64_t word = 0;
        memcpy(&word, entry->key + span.depth, left);
        span.items[i].word = (GUINT64_FROM_BE(word) & ~(uint64_t)0xff) | left;
    }
    return span;
}

/* Moves the items with a word below limit to the front, without a branch to mispredict. */
static size_t partition(struct sort_item *items, size_t count, uint64_t limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        struct sort_item item = items[i];
        items[i] = items[below];
        items[below] = item;
        below += item.word < limit;
    }
    return below;
}

static void sort_span(struct span span)
{
    while (span.count > 1) {
        uint64_t pivot = span.items[span.count / 2].word;
        size_t less = partition(span.items, span.count, pivot);
        size_t equal = partition(span.items + less, span.count - less, pivot + 1);
        struct span parts[] = {
            { span.items, less, span.depth },
            with_words((struct span){ span.items + less, equal, span.depth + WORD_TEXT }),
            { span.items + less + equal, span.count - less - equal, span.depth },
        };
        /* The loop takes the largest part, which keeps the stack shallow. */
        span = parts[0];
        for (size_t i = 1; i < G_N_ELEMENTS(parts); i++) {
            bool is_larger = parts[i].count > span.count;
            sort_span(is_larger ? span : parts[i]);
            span = is_larger ? parts[i] : span;
        }
    }
}

static int by_group(const void *left, const void *right)
{
    const struct sort_item *a = left, *b = right;
    return a->group == b->group ? 0 : group_compare(a->group, b->group);
}

void key_sort(struct sort_item *items, size_t count)
{
    bool has_one_group = true;
    for (size_t i = 0; i < count; i++) {
        items[i].group = items[i].entry->group;
        has_one_group &= items[i].group == items[0].group;
    }
    if (!has_one_group)
        qsort(items, count, sizeof *items, by_group);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end].group == items[first].group)
            end++;
        sort_span(with_words((struct span){ items + first, end - first, 0 }));
    }
}
