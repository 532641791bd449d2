#include "core/input/records/lines.h"

#include "rules/route/prefilter/pair_leads_avx2.h"
#include "rules/text/visible.h"

/* Before each stretch, room is reserved for a line per byte, so the inner loops need no check. */
enum { STRETCH = 16 << 10 };

void lines_reserve(struct lines *lines, size_t count)
{
    if (count + 1 > lines->room) {
        lines->room = MAX(count + 1, lines->room + lines->room / 2);
        lines->starts = g_renew(uint32_t, lines->starts, lines->room);
    }
}

void lines_destroy(struct lines *lines)
{
    g_free(lines->starts);
}

static void scan_plainly(struct lines *lines, const char *text, size_t len, size_t from,
                         size_t until)
{
    /* The bytes after a stretch tell what a CR or the start of a BOM in it is. */
    struct bytes around = { text + from, MIN(until + 2, len) - from };
    lines->may_hide |= memchr(text + from, '\033', until - from) || has_hidden_text(around);
    lines->has_nul |= memchr(text + from, '\0', until - from) != NULL;
    for (const char *at = text + from; (at = memchr(at, '\n', text + until - at));)
        lines->starts[++lines->count] = ++at - text;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static inline __m256i equal(const char *at, char byte)
{
    return _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)at), _mm256_set1_epi8(byte));
}

/* A closer look at a stretch that has odd bytes, which in most logs only make CRLF or a character.
 * It reads one byte past until. */
__attribute__((target("avx2"))) static void examine(struct lines *lines, const char *text,
                                                    size_t at, size_t until)
{
    __m256i hiding = _mm256_setzero_si256(), nuls = hiding;
    for (const char *here = text + at; here < text + until; here += 32) {
        nuls |= equal(here, '\0');
        hiding |= equal(here, '\033') | (equal(here, '\r') & ~equal(here + 1, '\n')) |
                  (equal(here, UTF8_BOM[0]) & equal(here + 1, UTF8_BOM[1]));
    }
    lines->may_hide |= _mm256_movemask_epi8(hiding) != 0;
    lines->has_nul |= _mm256_movemask_epi8(nuls) != 0;
}

/* Returns how far it came. Two line ends are stored for each 64 bytes whether they exist or not,
 * and so is a lead, because a branch on that would be mispredicted all the time. */
__attribute__((target("avx2,bmi,popcnt"), always_inline)) static inline size_t
scan_steps(struct lines *lines, const char *text, size_t at, size_t until, size_t literals,
           bool folds)
{
    struct pair_leads *leads = lines->leads;
    const struct probes probes = literals ? *leads->probes : (struct probes){ 0 };
    struct lead *lead = literals ? leads->all + leads->count : NULL;
    /* NUL, ESC and CR are each what this table has at their low four bits. */
    const __m256i controls = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\033', 0, '\r', 0, 0));
    const __m256i line_end = _mm256_set1_epi8('\n'), bom = _mm256_set1_epi8(UTF8_BOM[0]);
    __m256i odd = _mm256_setzero_si256(), most = odd;
    size_t from = at;
    uint32_t *out = lines->starts + lines->count + 1;
    for (; at + 64 <= until; at += 64) {
        __builtin_prefetch(text + at + 1024);
        __m256i low = _mm256_loadu_si256((const __m256i *)(text + at));
        __m256i high = _mm256_loadu_si256((const __m256i *)(text + at + 32));
        odd |= _mm256_cmpeq_epi8(low, _mm256_shuffle_epi8(controls, low)) |
               _mm256_cmpeq_epi8(high, _mm256_shuffle_epi8(controls, high));
        most = _mm256_max_epu8(most, _mm256_max_epu8(low, high));
        uint64_t ends = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, line_end)) |
                        (uint64_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, line_end)) << 32;
        size_t count = _mm_popcnt_u64(ends);
        out[0] = at + 1 + _tzcnt_u64(ends);
        ends = _blsr_u64(ends);
        out[1] = at + 1 + _tzcnt_u64(ends);
        for (size_t i = 2; G_UNLIKELY(i < count); i++) {
            ends = _blsr_u64(ends);
            out[i] = at + 1 + _tzcnt_u64(ends);
        }
        out += count;
        if (literals) {
            uint64_t bits = leads_at(&probes, literals, folds, text + at);
            *lead = (struct lead){ at, bits };
            lead += bits != 0;
        }
    }
    if (literals && at > from) {
        leads->count = lead - leads->all;
        leads->end = at;
    }
    lines->count = out - lines->starts - 1;
    if (_mm256_movemask_epi8(odd | _mm256_cmpeq_epi8(_mm256_min_epu8(most, bom), bom)))
        examine(lines, text, from, at);
    return at;
}

__attribute__((target("avx2,bmi,popcnt"))) static size_t
scan_wide(struct lines *lines, struct bytes text, size_t at, size_t until)
{
    if (!lines->leads)
        return scan_steps(lines, text.data, at, MIN(until, text.len - 1), 0, false);
    pair_leads_reserve(lines->leads, until - at);
    until = MIN(until, text.len - MIN(text.len, MAX_PROBE_OFFSET));
    const struct probes *probes = lines->leads->probes;
    /* A loop of its own for each of the commonest searches keeps the probes in registers. */
    switch (probes->folds ? 0 : probes->count) {
    case 1:
        return scan_steps(lines, text.data, at, until, 1, false);
    case 2:
        return scan_steps(lines, text.data, at, until, 2, false);
    case 3:
        return scan_steps(lines, text.data, at, until, 3, false);
    default:
        return scan_steps(lines, text.data, at, until, probes->count, true);
    }
}
#endif

void lines_find(struct lines *lines, struct bytes text)
{
    lines_reserve(lines, 0);
    lines->starts[0] = 0;
    lines->count = 0;
    lines->may_hide = lines->has_nul = false;
    if (lines->leads) {
        lines->leads->text = text.data;
        lines->leads->end = lines->leads->count = 0;
    }
    for (size_t from = 0; from < text.len;) {
        size_t until = MIN(from + STRETCH, text.len);
        lines_reserve(lines, lines->count + until - from);
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
            from = scan_wide(lines, text, from, until);
#endif
        scan_plainly(lines, text.data, text.len, from, until);
        from = until;
    }
}
