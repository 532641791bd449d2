#include "rules/route/prefilter/nominator.h"

#include "rules/base/bitset.h"

#include <stdlib.h>

enum { STRIDE = 8 };

struct sighting {
    uint32_t record, member;
};

struct nominator {
    const struct prefilter *prefilter; /* NULL: everything is nominated */
    void *scratch;
    uint64_t *nominees;

    const uint32_t *starts;
    size_t record_count;
    struct sighting *sightings; /* by record, and ended by one for record_count */
    size_t count, room;
    bool in_order;
    size_t cursor; /* a record while scanning, a sighting afterwards */
};

struct nominator *nominator_new(void)
{
    return g_new0(struct nominator, 1);
}

void nominator_free(struct nominator *nominator)
{
    if (!nominator)
        return;
    literal_search_free_scratch(nominator->scratch);
    g_free(nominator->nominees);
    g_free(nominator->sightings);
    g_free(nominator);
}

static inline void add(struct nominator *nominator, struct sighting sighting)
{
    if (G_UNLIKELY(nominator->count == nominator->room)) {
        nominator->room = 2 * nominator->room + 1024;
        nominator->sightings = g_renew(struct sighting, nominator->sightings, nominator->room);
    }
    nominator->sightings[nominator->count++] = sighting;
}

static int on_fragment(unsigned member, unsigned long long start G_GNUC_UNUSED,
                       unsigned long long end, unsigned flags G_GNUC_UNUSED, void *context)
{
    struct nominator *nominator = context;
    size_t record = nominator->cursor;
    /* A branch for each record would be mispredicted, so eight record ends are compared at a time.
     */
    for (size_t passed = STRIDE; passed == STRIDE && record + STRIDE <= nominator->record_count;
         record += passed) {
        const uint32_t *ends = nominator->starts + record + 1;
        uint32_t before = 0;
        for (size_t i = 0; i < STRIDE; i++)
            before += ends[i] < (uint32_t)end;
        passed = before;
    }
    while (nominator->starts[record + 1] < end)
        record++;
    while (G_UNLIKELY(nominator->starts[record] >= end)) { /* libhs promises no order */
        record--;
        nominator->in_order = false;
    }
    nominator->cursor = record;

    /* Keep one entry for each record and rule: a long record may hold a fragment a million times.
     */
    for (size_t i = nominator->count; i-- && nominator->sightings[i].record == record;)
        if (nominator->sightings[i].member == member)
            return 0;
    add(nominator, (struct sighting){ record, member });
    return 0;
}

static int by_record(const void *a, const void *b)
{
    const struct sighting *left = a, *right = b;
    return (left->record > right->record) - (left->record < right->record);
}

void nominator_scan(struct nominator *nominator, const struct prefilter *prefilter,
                    struct bytes text, const uint32_t *starts, size_t count)
{
    nominator->prefilter = NULL;
    nominator->starts = starts;
    nominator->record_count = count;
    nominator->count = nominator->cursor = 0;
    nominator->in_order = true;
    if (!prefilter || !count)
        return;
    if (prefilter->few)
        pair_search_run(prefilter->few, text, on_fragment, nominator);
    else if (!literal_search_run(prefilter->many, &nominator->scratch, text, on_fragment,
                                 nominator))
        return;

    if (!nominator->in_order)
        qsort(nominator->sightings, nominator->count, sizeof(struct sighting), by_record);
    add(nominator, (struct sighting){ .record = count });
    if (!nominator->nominees)
        nominator->nominees = g_new(uint64_t, prefilter->words);
    nominator->prefilter = prefilter;
    nominator->cursor = 0;
}

static inline const struct sighting *first_from(struct nominator *nominator, size_t record)
{
    size_t at = nominator->cursor;
    while (at && nominator->sightings[at - 1].record >= record)
        at--;
    while (nominator->sightings[at].record < record)
        at++;
    nominator->cursor = at;
    return &nominator->sightings[at];
}

size_t nominator_next(struct nominator *nominator, size_t record)
{
    if (!nominator->prefilter || nominator->prefilter->has_always)
        return record;
    return first_from(nominator, record)->record;
}

const uint64_t *nominator_nominees(struct nominator *nominator, size_t record)
{
    const struct prefilter *prefilter = nominator->prefilter;
    if (!prefilter)
        return NULL;
    const struct sighting *sighting = first_from(nominator, record);
    if (sighting->record != record)
        return prefilter->always;
    for (size_t word = 0; word < prefilter->words; word++)
        nominator->nominees[word] = prefilter->always[word];
    for (; sighting->record == record; sighting++)
        bitset_add(nominator->nominees, sighting->member);
    nominator->cursor = sighting - nominator->sightings;
    return nominator->nominees;
}
