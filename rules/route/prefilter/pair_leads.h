/* The first half of a pair search: finding leads, the places where both probes of a literal hold.
 * The scan for line ends may do it, while it has the bytes at hand. */
#pragma once

#include "rules/base/bytes.h"

enum { MAX_PAIR_LITERALS = 4, LEAD_STEP = 64, MAX_PROBE_OFFSET = 63 };

/* Holds for an occurrence at `start` if (start[offset] | fold) == byte. */
struct probe {
    size_t offset;
    char byte, fold;
};

struct probes {
    struct probe pairs[MAX_PAIR_LITERALS][2];
    size_t count;
    bool folds;
};

/* A bit for each of the LEAD_STEP offsets from `at` on. */
struct lead {
    size_t at;
    uint64_t bits;
};

/* Those of the first `end` bytes of a text, rising. It starts zeroed, and its memory is reused. */
struct pair_leads {
    const struct probes *probes;
    const char *text;
    size_t end;
    struct lead *all;
    size_t count, room;
};

/* Makes room for the leads of this many more bytes. */
static inline void pair_leads_reserve(struct pair_leads *leads, size_t len)
{
    size_t needed = leads->count + len / LEAD_STEP + 1;
    if (needed > leads->room) {
        leads->room = 2 * needed;
        leads->all = g_renew(struct lead, leads->all, leads->room);
    }
}
