/* Numbers and untrusted text, as a person should see them. Nothing here depends on the locale. */
#pragma once

#include "core/format/safe_text.h"

/* Returned by value, for use within one expression: printf("%s", text_count(n).text). */
struct figure {
    char text[32];
};

struct figure text_count(uint64_t count);                /* 8,412,330 */
struct figure text_size(uint64_t bytes);                 /* 512 B, 1.2 GB; powers of 1000 */
struct figure text_duration(double seconds);             /* 35 ms, 4.2 s, 3 min 07 s, 2 h 05 min */
struct figure text_share(uint64_t part, uint64_t whole); /* 7.3%; 0% and 100% only if exact */

/* The ending of a regular plural. */
static inline const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
