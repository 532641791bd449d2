/* Conditions on a record's fields: status >= 500 and not has user. A condition is immutable and
 * shared between threads; each thread tests through a tester of its own. */
#pragma once

#include "rules/field/term.h"

enum { MAX_CONDITION_LENGTH = 65536, MAX_CONDITION_DEPTH = 64 };

struct condition;

/* scope may be NULL. PATTERN_CASELESS in flags holds for its patterns and for texts that it tests
 * for equality. On failure returns NULL, with cause and remedy in error (ERROR_USAGE) and the byte
 * of source that they concern in *error_offset, which may be NULL. */
struct condition *condition_compile(const char *source, const struct field_scope *scope,
                                    unsigned flags, size_t *error_offset, GError **error);
/* The zone of its times that name none; until then, the system's. Call it before sharing. */
void condition_set_zone(struct condition *condition, GTimeZone *zone);
void condition_free(struct condition *condition); /* accepts NULL */

const char *condition_source(const struct condition *condition);
/* The const struct term * on the left of each comparison, in order. The condition owns them. */
const GPtrArray *condition_terms(const struct condition *condition);
unsigned condition_needs(const struct condition *condition); /* enum field_need */
/* Does a bare value hold one of \[(*+?|^$, so that a pattern may have been meant? */
bool condition_looks_like_pattern(const struct condition *condition);

struct truth {
    enum match_result result;
    /* A warning, owned by the condition, if the result rests on an order between unlike things. One
     * that made no difference gives none, so it does not matter which records a prefilter skips. */
    const char *unlike;
};

/* Is it false whatever else holds? */
static inline bool truth_is_final(struct truth truth)
{
    return truth.result == MATCH_NO && !truth.unlike;
}

/* What is false decides the matter, even if the other gave up. */
static inline struct truth truth_and(struct truth a, struct truth b)
{
    if (a.result == MATCH_NO || b.result == MATCH_NO)
        return a.result != MATCH_NO || truth_is_final(b) ? b : a;
    return (struct truth){ MAX(a.result, b.result), a.unlike ? a.unlike : b.unlike };
}

struct condition_tester;
struct condition_tester *condition_tester_new(void);
void condition_tester_free(struct condition_tester *tester); /* accepts NULL */
/* On the record that fields has loaded. */
struct truth condition_test(const struct condition *condition, struct fields *fields,
                            struct condition_tester *tester);

/* For conditions that logsplit writes. A name is quoted if need be. */
void condition_append_name(GString *out, struct bytes name);
/* NAME = VALUE, true of just that text: a value that looks like a number is quoted, and one that a
 * line cannot hold becomes a pattern. */
void condition_append_equals(GString *out, struct bytes name, struct bytes value);
