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
/* Ignores a new key, and sets has_more, if there are `most` keys already. */
void capped_counts_add(struct capped_counts *capped_counts, struct bytes key, uint64_t count,
                       size_t most);
bool capped_counts_has(const struct capped_counts *capped_counts, struct bytes key);
/* Adds part's counts to whole, and empties part. */
void capped_counts_absorb(struct capped_counts *whole, struct capped_counts *part, size_t most);

enum capped_counts_order { BY_KEY, BY_COUNT };
/* Returns an array of borrowed struct capped_counts_entry *. The caller unrefs it. */
GPtrArray *capped_counts_list(const struct capped_counts *capped_counts,
                              enum capped_counts_order order);
