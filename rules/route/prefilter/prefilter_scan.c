#include "rules/route/prefilter/prefilter_scan.h"

#include "rules/base/bitset.h"

#include <stdlib.h>

enum { STRIDE = 8 };

struct occurrence {
    uint32_t record, member;
};

struct prefilter_scan {
    const struct prefilter *prefilter; /* NULL: everything is nominated */
    void *scratch;
    struct pair_leads leads;
    uint64_t *candidates;

    const uint32_t *starts;
    size_t record_count;
    struct occurrence *occurrences; /* by record, and ended by one for record_count */
    size_t count, room;
    bool in_order;
    size_t cursor; /* a record while scanning, a occurrence afterwards */
};

struct prefilter_scan *prefilter_scan_new(void)
{
    return g_new0(struct prefilter_scan, 1);
}

void prefilter_scan_free(struct prefilter_scan *prefilter_scan)
{
    if (!prefilter_scan)
        return;
    literal_search_free_scratch(prefilter_scan->scratch);
    g_free(prefilter_scan->leads.all);
    g_free(prefilter_scan->candidates);
    g_free(prefilter_scan->occurrences);
    g_free(prefilter_scan);
}

static inline void add(struct prefilter_scan *prefilter_scan, struct occurrence occurrence)
{
    if (G_UNLIKELY(prefilter_scan->count == prefilter_scan->room)) {
        prefilter_scan->room = 2 * prefilter_scan->room + 1024;
        prefilter_scan->occurrences =
            g_renew(struct occurrence, prefilter_scan->occurrences, prefilter_scan->room);
    }
    prefilter_scan->occurrences[prefilter_scan->count++] = occurrence;
}

static int on_fragment(unsigned member, unsigned long long start G_GNUC_UNUSED,
                       unsigned long long end, unsigned flags G_GNUC_UNUSED, void *context)
{
    struct prefilter_scan *prefilter_scan = context;
    size_t record = prefilter_scan->cursor;
    /* A branch for each record would be mispredicted, so eight record ends are compared at a time.
     */
    for (size_t passed = STRIDE;
         passed == STRIDE && record + STRIDE <= prefilter_scan->record_count; record += passed) {
        const uint32_t *ends = prefilter_scan->starts + record + 1;
        uint32_t before = 0;
        for (size_t i = 0; i < STRIDE; i++)
            before += ends[i] < (uint32_t)end;
        passed = before;
    }
    while (prefilter_scan->starts[record + 1] < end)
        record++;
    while (G_UNLIKELY(prefilter_scan->starts[record] >= end)) { /* libhs promises no order */
        record--;
        prefilter_scan->in_order = false;
    }
    prefilter_scan->cursor = record;

    /* Keep one entry for each record and rule: a long record may hold a fragment a million times.
     */
    for (size_t i = prefilter_scan->count; i-- && prefilter_scan->occurrences[i].record == record;)
        if (prefilter_scan->occurrences[i].member == member)
            return 0;
    add(prefilter_scan, (struct occurrence){ record, member });
    return 0;
}

static int by_record(const void *a, const void *b)
{
    const struct occurrence *left = a, *right = b;
    return (left->record > right->record) - (left->record < right->record);
}

struct pair_leads *prefilter_scan_leads(struct prefilter_scan *prefilter_scan,
                                        const struct prefilter *prefilter)
{
    prefilter_scan->leads.probes =
        prefilter && prefilter->few ? pair_search_probes(prefilter->few) : NULL;
    return prefilter_scan->leads.probes ? &prefilter_scan->leads : NULL;
}

void prefilter_scan_run(struct prefilter_scan *prefilter_scan, const struct prefilter *prefilter,
                        struct bytes text, const uint32_t *starts, size_t count)
{
    prefilter_scan->prefilter = NULL;
    prefilter_scan->starts = starts;
    prefilter_scan->record_count = count;
    prefilter_scan->count = prefilter_scan->cursor = 0;
    prefilter_scan->in_order = true;
    if (!prefilter || !count)
        return;
    if (prefilter->few)
        pair_search_run(prefilter->few, text, &prefilter_scan->leads, on_fragment, prefilter_scan);
    else if (!literal_search_run(prefilter->many, &prefilter_scan->scratch, text, on_fragment,
                                 prefilter_scan))
        return;

    if (!prefilter_scan->in_order)
        qsort(prefilter_scan->occurrences, prefilter_scan->count, sizeof(struct occurrence),
              by_record);
    add(prefilter_scan, (struct occurrence){ .record = count });
    if (!prefilter_scan->candidates)
        prefilter_scan->candidates = g_new(uint64_t, prefilter->words);
    prefilter_scan->prefilter = prefilter;
    prefilter_scan->cursor = 0;
}

static inline const struct occurrence *first_from(struct prefilter_scan *prefilter_scan,
                                                  size_t record)
{
    size_t at = prefilter_scan->cursor;
    while (at && prefilter_scan->occurrences[at - 1].record >= record)
        at--;
    while (prefilter_scan->occurrences[at].record < record)
        at++;
    prefilter_scan->cursor = at;
    return &prefilter_scan->occurrences[at];
}

size_t prefilter_scan_next(struct prefilter_scan *prefilter_scan, size_t record)
{
    if (!prefilter_scan->prefilter || prefilter_scan->prefilter->has_always)
        return record;
    return first_from(prefilter_scan, record)->record;
}

const uint64_t *prefilter_scan_candidates(struct prefilter_scan *prefilter_scan, size_t record)
{
    const struct prefilter *prefilter = prefilter_scan->prefilter;
    if (!prefilter)
        return NULL;
    const struct occurrence *occurrence = first_from(prefilter_scan, record);
    if (occurrence->record != record)
        return prefilter->always;
    for (size_t word = 0; word < prefilter->words; word++)
        prefilter_scan->candidates[word] = prefilter->always[word];
    for (; occurrence->record == record; occurrence++)
        bitset_add(prefilter_scan->candidates, occurrence->member);
    prefilter_scan->cursor = occurrence - prefilter_scan->occurrences;
    return prefilter_scan->candidates;
}
