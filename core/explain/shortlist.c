#include "core/explain/shortlist.h"

#include "rules/base/bitset.h"

enum { MAX_CONSIDERED = 2000, MIN_PERIODS_BEFORE = 2 };

#define SAME_RECORDS 0.9 /* of those that either takes, the share that both do */
#define MIN_OWN_SHARE 0.1
#define MIN_SHARE 0.01
#define MIN_RANK_SHARE 0.01

struct listing {
    const struct profile *profile;
    size_t words;      /* of a bitset of rows */
    GPtrArray *chosen; /* const struct candidate * */
    GPtrArray *rows;   /* the bitset of each */
    uint64_t *aside;   /* scratch: the rows of those that may account for a candidate */
};

static struct sides count_shared(const struct listing *listing, const uint64_t *a,
                                 const uint64_t *b)
{
    struct sides shared = { 0 };
    for (size_t i = 0; i < listing->words; i++) {
        uint64_t both = a[i] & b[i];
        if (!both)
            continue;
        shared.inside += __builtin_popcountll(both & listing->profile->inside_rows[i]);
        shared.outside += __builtin_popcountll(both & ~listing->profile->inside_rows[i]);
    }
    return shared;
}

static double share_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static double records_for(const struct profile *profile, struct sides rows)
{
    struct sides all = profile->survey->records;
    return share_of(rows.inside, profile->row_count.inside) * (double)all.inside +
           share_of(rows.outside, profile->row_count.outside) * (double)all.outside;
}

static bool are_nearly_same(const struct profile *profile, struct sides a, struct sides b,
                            struct sides both)
{
    double either = records_for(profile, sides_minus(sides_plus(a, b), both));
    return either > 0 && records_for(profile, both) >= SAME_RECORDS * either;
}

static bool share_a_field(const struct candidate *a, const struct candidate *b)
{
    for (size_t i = 0; i < a->clause_count; i++)
        for (size_t k = 0; k < b->clause_count; k++)
            if (strcmp(a->clauses[i].field->name, b->clauses[k].field->name) == 0)
                return true;
    return false;
}

/* A kind of message brings along the part of the program that writes it. */
static bool is_writer_of(const struct candidate *candidate, const struct candidate *kind,
                         struct sides both)
{
    static const char *const names[] = { "logger", "thread", "program", "caller", NULL };
    return candidate_is_kind(kind) && candidate->clause_count == 1 &&
           g_strv_contains(names, candidate->clauses[0].field->name) &&
           both.inside == kind->rows.inside;
}

/* Could the candidate owe its contrast to the stronger one? Any share falls when another rises.
 * But two that rise must go together within a side: else a symptom that marks the whole selection,
 * such as status >= 500 among errors, would hide every cause. */
static bool may_account_for(const struct profile *profile, const struct candidate *stronger,
                            const struct candidate *candidate, struct sides both)
{
    if (stronger->direction != candidate->direction)
        return true;
    if (candidate_is_kind(candidate))
        return false;
    struct sides a = stronger->rows, b = candidate->rows, all = profile->row_count;
    return share_a_field(stronger, candidate) || is_writer_of(candidate, stronger, both) ||
           go_together(a.inside, b.inside, both.inside, all.inside) ||
           go_together(a.outside, b.outside, both.outside, all.outside);
}

/* The candidate's contrast among the records that are not set aside. */
static struct contrast contrast_without(const struct profile *profile,
                                        const struct candidate *candidate, struct sides aside,
                                        struct sides own_aside)
{
    struct sides all = profile->row_count, own = candidate->rows;
    if (!candidate_is_kind(candidate))
        return contrast_of(sides_minus(own, own_aside), sides_minus(all, aside));
    struct contrast left = candidate->estimate;
    left.all_inside *= 1 - share_of(aside.inside, all.inside);
    left.all_outside *= 1 - share_of(aside.outside, all.outside);
    left.taken_inside *= 1 - share_of(own_aside.inside, own.inside);
    left.taken_outside *= 1 - share_of(own_aside.outside, own.outside);
    left.taken_inside = MIN(left.taken_inside, left.all_inside);
    left.taken_outside = MIN(left.taken_outside, left.all_outside);
    return left;
}

static bool adds_something(const struct listing *listing, const struct candidate *candidate,
                           const uint64_t *rows)
{
    const struct profile *profile = listing->profile;
    uint64_t *aside = memset(listing->aside, 0, listing->words * sizeof *aside);
    for (guint i = 0; i < listing->chosen->len; i++) {
        const struct candidate *stronger = listing->chosen->pdata[i];
        const uint64_t *its_rows = listing->rows->pdata[i];
        struct sides both = count_shared(listing, its_rows, rows);
        if (are_nearly_same(profile, stronger->rows, candidate->rows, both))
            return false;
        if (may_account_for(profile, stronger, candidate, both))
            for (size_t k = 0; k < listing->words; k++)
                aside[k] |= its_rows[k];
    }
    if (candidate_is_kind(candidate) && candidate->estimate.taken_outside == 0)
        return true;
    struct sides own_aside = count_shared(listing, aside, rows);
    double repeated = candidate->direction == COMMONER
                          ? share_of(own_aside.inside, candidate->rows.inside)
                          : share_of(own_aside.outside, candidate->rows.outside);
    struct contrast left =
        contrast_without(profile, candidate, count_shared(listing, aside, aside), own_aside);
    return repeated <= 1 - MIN_OWN_SHARE &&
           contrast_is_finding(left, candidate->direction, candidate->log_tried);
}

/* Real records come in bursts, so a large log has many slight differences that are certain. */
static bool is_slight(const struct listing *listing, const struct candidate *candidate)
{
    const struct candidate *first = listing->chosen->len ? listing->chosen->pdata[0] : NULL;
    struct sides rows = candidate->rows, all = listing->profile->row_count;
    if (!rows.inside || !rows.outside)
        return false;
    return MAX(share_of(rows.inside, all.inside), share_of(rows.outside, all.outside)) <
               MIN_SHARE ||
           (first && candidate->rank < MIN_RANK_SHARE * first->rank);
}

static period_set outside_periods(const struct profile *profile, const struct candidate *candidate,
                                  const uint64_t *rows)
{
    if (candidate_is_kind(candidate))
        return message_kinds_at(profile->kinds, candidate->clauses[0].value)->outside_periods;
    period_set periods = 0;
    for (guint row = 0; row < profile->rows->len; row++)
        if (bitset_has(rows, row) && !bitset_has(profile->inside_rows, row))
            periods |= period_of(&profile->survey->shapes, profile_row(profile, row)->number);
    return periods;
}

/* What came in one burst elsewhere has not stopped. It must have been there in half of the periods
 * before the selection, and lately; or, if the log begins with that, in half of those after it. */
static bool was_steady(const struct profile *profile, period_set present)
{
    const struct survey *survey = profile->survey;
    uint64_t inside = survey->shapes.inside_periods, first = inside & -inside;
    if ((inside + first) & inside)
        return true; /* the selection is scattered, so the log's order says nothing of it */
    if (__builtin_ctzll(first) >= MIN_PERIODS_BEFORE) {
        uint64_t before = first - 1, lately = first | first >> 1 | first >> 2;
        return present & lately &&
               2 * __builtin_popcountll(present & before) >= __builtin_popcountll(before);
    }
    uint64_t last =
        period_of(&survey->shapes, survey->records.inside + survey->records.outside - 1);
    uint64_t others = (2 * last - 1) & ~inside;
    return 2 * __builtin_popcountll(present & others) >= __builtin_popcountll(others);
}

GPtrArray *shortlist(const struct profile *profile, const GArray *candidates, size_t count)
{
    g_autoptr(GPtrArray) chosen_rows = g_ptr_array_new_with_free_func(g_free);
    size_t words = bitset_words(profile->rows->len);
    struct listing listing = { profile, words, g_ptr_array_new(), chosen_rows,
                               g_new(uint64_t, words) };
    for (guint i = 0; i < candidates->len && listing.chosen->len < count; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        if (!candidate_is_kind(candidate) &&
            (i >= MAX_CONSIDERED || is_slight(&listing, candidate)))
            continue;
        g_autofree uint64_t *rows = candidate_rows(profile, candidate);
        if (!adds_something(&listing, candidate, rows) ||
            (candidate->direction == RARER &&
             !was_steady(profile, outside_periods(profile, candidate, rows))))
            continue;
        g_ptr_array_add(listing.chosen, (void *)candidate);
        g_ptr_array_add(listing.rows, g_steal_pointer(&rows));
    }
    g_free(listing.aside);
    return listing.chosen;
}
