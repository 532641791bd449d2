/* Sorts the entries of a table. Keys share long beginnings, such as a date or the row of a value,
 * so they are compared a word at a time, and each word is fetched from the table only once. */
#pragma once

#include "core/aggregate/shuffle/partial.h"

/* Entries lie far apart, so a walk over items asks for them this many ahead. */
enum { PREFETCH_DISTANCE = 8 };

struct entry {
    const struct group *group;
    uint32_t key_len, state_len;
    char key[]; /* and at the next word, the state */
};

struct sort_item {
    const struct entry *entry;
    union { /* for key_sort */
        const struct group *group;
        uint64_t word;
    };
};

/* By group and key, which no two entries share. Expects them in random order. */
void key_sort(struct sort_item *items, size_t count);
