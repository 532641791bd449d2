/* Counts how often each of a bounded number of keys occurs. One thread at a time. */
#pragma once

#include "rules/base/bytes.h"

struct capped_counts_entry {
    struct bytes key; /* followed by a NUL */
    uint64_t count;
};

struct capped_counts {
    GHashTable *entries; /* a set of struct capped_counts_entry *; NULL while there are none */
    bool has_more;       /* a new key was not counted, because of the limit */
};

/* A capped count starts zeroed, and clearing leaves it so. */
void capped_counts_clear(struct capped_counts *capped_counts);
size_t capped_counts_size(const struct capped_counts *capped_counts);
/* If there are `most` keys already, it ignores a new one, sets has_more and returns false. */
bool capped_counts_add(struct capped_counts *capped_counts, struct bytes key, uint64_t count,
                       size_t most);
/* Adds part's counts to whole, and empties part. */
void capped_counts_absorb(struct capped_counts *whole, struct capped_counts *part, size_t most);

/* The order BY_COUNT: the largest first, and then by key. */
int capped_counts_compare(const struct capped_counts_entry *a, const struct capped_counts_entry *b);
enum capped_counts_order { UNSORTED, BY_COUNT };
/* Returns an array of borrowed struct capped_counts_entry *. The caller unrefs it. */
GPtrArray *capped_counts_list(const struct capped_counts *capped_counts,
                              enum capped_counts_order order);
