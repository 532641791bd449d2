/* One step of the search for leads, to be inlined into a loop that has checked for AVX2. */
#pragma once

#include "rules/route/prefilter/pair_leads.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WIDE_INLINE __attribute__((target("avx2"), always_inline)) static inline

WIDE_INLINE __m256i probe_holds(struct probe probe, bool folds, const char *start)
{
    __m256i bytes = _mm256_loadu_si256((const __m256i *)(start + probe.offset));
    if (folds)
        bytes |= _mm256_set1_epi8(probe.fold);
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(probe.byte));
}

/* It reads LEAD_STEP + MAX_PROBE_OFFSET bytes. count and folds are those of probes; as constants
 * they keep the probes in registers. */
WIDE_INLINE uint64_t leads_at(const struct probes *probes, size_t count, bool folds,
                              const char *text)
{
    __m256i low = _mm256_setzero_si256(), high = low;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const struct probe *pair = probes->pairs[i];
        low |= probe_holds(pair[0], folds, text) & probe_holds(pair[1], folds, text);
        high |= probe_holds(pair[0], folds, text + 32) & probe_holds(pair[1], folds, text + 32);
    }
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}
#endif
