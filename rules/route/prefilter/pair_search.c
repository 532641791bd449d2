#include "rules/route/prefilter/pair_search.h"

#include "rules/route/prefilter/pair_leads_avx2.h"

enum {
    MAX_CANDIDATES = MAX_PROBE_OFFSET + 1, /* of a literal's bytes, to be its probes */
    /* With more than one false match in this many bytes, libhs is the faster search. */
    MIN_BYTES_PER_FALSE_LEAD = 400,
    CASE_BIT = 0x20,
};

struct needle {
    char *text;
    size_t len;
    bool caseless;
    unsigned id;
    struct probe first, second;
};

struct pair_search {
    struct needle needles[MAX_PAIR_LITERALS]; /* as many as there are pairs of probes */
    struct probes probes;
};

static struct probe probe_at(const struct needle *needle, size_t offset)
{
    char fold = needle->caseless && g_ascii_isalpha(needle->text[offset]) ? CASE_BIT : 0;
    return (struct probe){ offset, (char)(needle->text[offset] | fold), fold };
}

static inline bool holds(struct probe probe, const char *start)
{
    return (start[probe.offset] | probe.fold) == probe.byte;
}

static inline bool occurs_at(const struct needle *needle, const char *start)
{
    return needle->caseless ? g_ascii_strncasecmp(start, needle->text, needle->len) == 0
                            : memcmp(start, needle->text, needle->len) == 0;
}

static size_t index_of_least(const size_t *values, size_t count)
{
    size_t least = 0;
    for (size_t i = 1; i < count; i++)
        least = values[i] < values[least] ? i : least;
    return least;
}

/* Picks the rarest byte, then the one that rejects most of its false matches. Returns how many of
 * those remain. */
static size_t choose_probes(struct needle *needle, struct bytes sample, const size_t *histogram)
{
    size_t costs[MAX_CANDIDATES] = { 0 };
    size_t candidates = MIN(needle->len, MAX_CANDIDATES);
    for (size_t i = 0; i < candidates; i++) {
        struct probe probe = probe_at(needle, i);
        costs[i] = histogram[(guchar)probe.byte];
        costs[i] += probe.fold ? histogram[(guchar)(probe.byte ^ probe.fold)] : 0;
    }
    needle->first = probe_at(needle, index_of_least(costs, candidates));

    /* Choose by the number of false matches; the frequency of the byte only breaks ties. */
    size_t lead = 2 * (sample.len + 1);
    costs[needle->first.offset] += sample.len + 1;
    for (size_t at = 0; at + needle->len <= sample.len; at++) {
        if (!holds(needle->first, sample.data + at) || occurs_at(needle, sample.data + at))
            continue;
        for (size_t i = 0; i < candidates; i++)
            costs[i] += holds(probe_at(needle, i), sample.data + at) ? lead : 0;
    }
    needle->second = probe_at(needle, index_of_least(costs, candidates));
    return costs[needle->second.offset] / lead;
}

static bool has_wide_registers(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

struct pair_search *pair_search_new(const struct literal *literals, size_t count,
                                    struct bytes sample)
{
    if (!count || count > MAX_PAIR_LITERALS || !has_wide_registers())
        return NULL;
    size_t histogram[256] = { 0 };
    for (size_t at = 0; at < sample.len; at++)
        histogram[(guchar)sample.data[at]]++;

    struct pair_search *search = g_new0(struct pair_search, 1);
    size_t false_leads = 0;
    for (const struct literal *literal = literals; literal < literals + count; literal++) {
        struct needle *needle = &search->needles[search->probes.count];
        *needle = (struct needle){ .text = g_strdup(literal->text),
                                   .len = strlen(literal->text),
                                   .caseless = literal->caseless,
                                   .id = literal->id };
        false_leads += choose_probes(needle, sample, histogram);
        struct probe *pair = search->probes.pairs[search->probes.count++];
        pair[0] = needle->first;
        pair[1] = needle->second;
        search->probes.folds |= pair[0].fold || pair[1].fold;
    }
    if (false_leads > sample.len / MIN_BYTES_PER_FALSE_LEAD)
        g_clear_pointer(&search, pair_search_free);
    return search;
}

void pair_search_free(struct pair_search *search)
{
    for (size_t i = 0; search && i < search->probes.count; i++)
        g_free(search->needles[i].text);
    g_free(search);
}

const struct probes *pair_search_probes(const struct pair_search *search)
{
    return &search->probes;
}

struct run {
    const struct pair_search *search;
    struct bytes text;
    literal_found *found;
    void *context;
};

static inline void report_at(const struct run *run, size_t at)
{
    const char *start = run->text.data + at;
    const struct needle *needle = run->search->needles, *end = needle + run->search->probes.count;
    for (; needle < end; needle++)
        if (at + needle->len <= run->text.len && holds(needle->first, start) &&
            occurs_at(needle, start))
            run->found(needle->id, at, at + needle->len, 0, run->context);
}

static void follow_leads(const struct run *run, const struct lead *leads, size_t count)
{
    for (const struct lead *lead = leads; lead < leads + count; lead++)
        for (uint64_t bits = lead->bits; bits; bits &= bits - 1)
            report_at(run, lead->at + __builtin_ctzll(bits));
}

#ifdef __x86_64__
enum { STEPS_PER_BATCH = 128, REACH = LEAD_STEP + MAX_PROBE_OFFSET };

/* bytes are those of the text from `at` on. Leads are gathered a batch at a time, since a branch on
 * each step would be mispredicted for every one. */
__attribute__((target("avx2"))) static void search_batch(const struct run *run, const char *bytes,
                                                         size_t at, size_t steps)
{
    const struct probes probes = run->search->probes;
    struct lead leads[STEPS_PER_BATCH];
    size_t count = 0;
    for (size_t done = 0; done < steps * LEAD_STEP; done += LEAD_STEP) {
        leads[count] =
            (struct lead){ at + done, leads_at(&probes, probes.count, true, bytes + done) };
        count += leads[count].bits != 0;
    }
    follow_leads(run, leads, count);
}

static void search_from(const struct run *run, size_t at)
{
    struct bytes text = run->text;
    for (size_t steps; at + REACH <= text.len; at += steps * LEAD_STEP) {
        steps = MIN((text.len - at - MAX_PROBE_OFFSET) / LEAD_STEP, STEPS_PER_BATCH);
        search_batch(run, text.data + at, at, steps);
    }
    if (at >= text.len)
        return;
    char padded[LEAD_STEP + REACH] = { 0 };
    memcpy(padded, text.data + at, text.len - at);
    search_batch(run, padded, at, (text.len - at + LEAD_STEP - 1) / LEAD_STEP);
}
#else
static void search_from(const struct run *run, size_t at)
{
    for (; at < run->text.len; at++)
        report_at(run, at);
}
#endif

void pair_search_run(const struct pair_search *search, struct bytes text,
                     const struct pair_leads *leads, literal_found *found, void *context)
{
    struct run run = { search, text, found, context };
    bool has_leads = leads && leads->probes == &search->probes && leads->text == text.data;
    if (has_leads)
        follow_leads(&run, leads->all, leads->count);
    search_from(&run, has_leads ? leads->end : 0);
}
