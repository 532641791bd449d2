#include "rules/route/prefilter/pair_search.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    MAX_LITERALS = 4,
    MAX_CANDIDATES = 64, /* of a literal's bytes, to be its probes */
    /* With more than one false match in this many bytes, libhs is the faster search. */
    MIN_BYTES_PER_FALSE_LEAD = 400,
    CASE_BIT = 0x20,
};

/* Holds for an occurrence at `start` if (start[offset] | fold) == byte. */
struct probe {
    size_t offset;
    char byte, fold;
};

struct needle {
    char *text;
    size_t len;
    bool caseless;
    unsigned id;
    struct probe first, second;
};

struct pair_search {
    struct needle needles[MAX_LITERALS];
    size_t count, longest;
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
    if (!count || count > MAX_LITERALS || !has_wide_registers())
        return NULL;
    size_t histogram[256] = { 0 };
    for (size_t at = 0; at < sample.len; at++)
        histogram[(guchar)sample.data[at]]++;

    struct pair_search *search = g_new0(struct pair_search, 1);
    size_t false_leads = 0;
    for (const struct literal *literal = literals; literal < literals + count; literal++) {
        struct needle *needle = &search->needles[search->count++];
        *needle = (struct needle){ .text = g_strdup(literal->text),
                                   .len = strlen(literal->text),
                                   .caseless = literal->caseless,
                                   .id = literal->id };
        search->longest = MAX(search->longest, needle->len);
        false_leads += choose_probes(needle, sample, histogram);
    }
    if (false_leads > sample.len / MIN_BYTES_PER_FALSE_LEAD)
        g_clear_pointer(&search, pair_search_free);
    return search;
}

void pair_search_free(struct pair_search *search)
{
    for (size_t i = 0; search && i < search->count; i++)
        g_free(search->needles[i].text);
    g_free(search);
}

static inline void report_at(const struct pair_search *search, struct bytes text, size_t at,
                             literal_found *found, void *context)
{
    const char *start = text.data + at;
    for (const struct needle *needle = search->needles; needle < search->needles + search->count;
         needle++)
        if (needle->len <= text.len - at && holds(needle->first, start) && occurs_at(needle, start))
            found(needle->id, at, at + needle->len, 0, context);
}

#ifdef __x86_64__
enum { STEP = 64, STEPS_PER_BATCH = 128 };

__attribute__((target("avx2"))) static inline __m256i holds_wide(struct probe probe,
                                                                 const char *start)
{
    __m256i bytes = _mm256_loadu_si256((const __m256i *)(start + probe.offset));
    return _mm256_cmpeq_epi8(bytes | _mm256_set1_epi8(probe.fold), _mm256_set1_epi8(probe.byte));
}

/* Sets a bit for each start at which both probes hold. */
__attribute__((target("avx2"))) static void add_leads(const struct needle *needle, const char *text,
                                                      size_t steps, uint64_t *leads)
{
    struct probe first = needle->first, second = needle->second;
    for (size_t step = 0; step < steps; step++, text += STEP) {
        __m256i low = holds_wide(first, text) & holds_wide(second, text);
        __m256i high = holds_wide(first, text + 32) & holds_wide(second, text + 32);
        leads[step] |= (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high)
                                                                 << 32;
    }
}

/* Returns the offset reached. Possible matches are gathered a batch at a time, since a branch on
 * each step would be mispredicted for every one. */
static size_t run_wide(const struct pair_search *search, struct bytes text, literal_found *found,
                       void *context)
{
    size_t at = 0;
    while (at + search->longest + STEP <= text.len) {
        size_t steps = MIN((text.len - at - search->longest) / STEP, STEPS_PER_BATCH);
        uint64_t leads[STEPS_PER_BATCH] = { 0 };
        for (size_t i = 0; i < search->count; i++)
            add_leads(&search->needles[i], text.data + at, steps, leads);

        uint8_t with_leads[STEPS_PER_BATCH] = { 0 };
        size_t count = 0;
        for (size_t step = 0; step < steps; step++) {
            with_leads[count] = step;
            count += leads[step] != 0;
        }
        for (const uint8_t *step = with_leads; step < with_leads + count; step++)
            for (uint64_t bits = leads[*step]; bits; bits &= bits - 1)
                report_at(search, text, at + (size_t)*step * STEP + __builtin_ctzll(bits), found,
                          context);
        at += steps * STEP;
    }
    return at;
}
#endif

void pair_search_run(const struct pair_search *search, struct bytes text, literal_found *found,
                     void *context)
{
    size_t at = 0;
#ifdef __x86_64__
    at = run_wide(search, text, found, context);
#endif
    for (; at < text.len; at++)
        report_at(search, text, at, found, context);
}
