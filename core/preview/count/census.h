/* Counts how often each of a bounded number of keys occurs. One thread at a time. */
#pragma once

#include "rules/base/bytes.h"

struct census_entry {
    struct bytes key; /* followed by a NUL */
    uint64_t count;
};

struct census {
    GHashTable *entries; /* a set of struct census_entry *; NULL while there are none */
    bool has_more;       /* a new key was not counted, because of the limit */
};

/* A census starts zeroed, and clearing leaves it so. */
void census_clear(struct census *census);
size_t census_size(const struct census *census);
/* Ignores a new key, and sets has_more, if there are `most` keys already. */
void census_add(struct census *census, struct bytes key, uint64_t count, size_t most);
bool census_has(const struct census *census, struct bytes key);
/* Adds part's counts to whole, and empties part. */
void census_absorb(struct census *whole, struct census *part, size_t most);

enum census_order { BY_KEY, BY_COUNT };
/* Returns an array of borrowed struct census_entry *. The caller unrefs it. */
GPtrArray *census_list(const struct census *census, enum census_order order);
