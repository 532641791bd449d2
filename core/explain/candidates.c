#include "core/explain/candidates.h"

#include "core/explain/ranges.h"
#include "rules/base/bitset.h"
#include "rules/expr/condition.h"

#include <math.h>

/* Pairs are looked for around the strongest single clauses, significant or not. */
enum { MAX_ANCHORS = 24, MAX_ANCHORS_OF_A_FIELD = 4 };

/* In units of strength. */
#define CHANCE_GAIN 4.0 /* what a further cut or clause often gains by luck */
#define DIGIT_COST 0.4
#define DIGIT_COST_SHARE 0.01

/* Factors of rank. They settle which of two that say the same is named. */
#define KIND_WEIGHT 1.1
#define STOPPED_WEIGHT 1.05
#define DISPLACED_WEIGHT 0.9
#define ABSENT_WEIGHT 0.25

struct search {
    const struct profile *profile;
    GArray *found; /* struct candidate */
    bool wants_rarer;
};

static bool clause_takes(const struct clause *clause, uint32_t index)
{
    const struct profile_value *value = value_at(clause->field, index);
    if (!clause->is_range)
        return index == clause->value;
    return !isnan(value->number) && clause->from <= value->bin && value->bin < clause->until;
}

static bool has_both_ends(const struct clause *clause)
{
    return clause->is_range && clause->from > 0 && clause->until <= clause->field->cuts->len;
}

static struct sides clause_rows(const struct clause *clause)
{
    if (!clause->is_range)
        return value_at(clause->field, clause->value)->rows;
    struct sides rows = { 0 };
    for (guint i = 0; i < clause->field->values->len; i++)
        if (clause_takes(clause, i))
            rows = sides_plus(rows, value_at(clause->field, i)->rows);
    return rows;
}

/* Each field gets an equal part of the allowance, so that one with many values costs the others
 * nothing. A value is tried in two directions, and a range in two forms. */
static double clause_log_tried(const struct profile *profile, const struct clause *clause)
{
    const struct profile_field *field = clause->field;
    double choices = 2.0 * field->values->len;
    if (field->is_kind) /* any shape may have become one */
        choices = 2.0 * MAX(field->values->len, profile->survey->shapes.shapes->len);
    if (clause->is_range)
        choices = (has_both_ends(clause) ? field->cuts->len : 4.0) * field->cuts->len;
    return log(choices * (field->is_kind ? 1 : profile->fields->len));
}

static double strength_in_sample(const struct profile *profile, struct sides rows)
{
    return contrast_strength(contrast_of(rows, profile->row_count));
}

double candidate_rank(const struct profile *profile, const struct candidate *candidate,
                      struct contrast contrast)
{
    double weight = candidate_is_kind(candidate) ? KIND_WEIGHT : 1;
    /* When most of the log is gone, what took its place is the better story. */
    bool was_most = contrast.taken_outside > 0.6 * contrast.all_outside;
    if (candidate->direction == RARER)
        weight *= !profile->selection->is_by_time ? ABSENT_WEIGHT
                  : was_most                      ? DISPLACED_WEIGHT
                                                  : STOPPED_WEIGHT;
    return weight * contrast_strength(contrast) - candidate->log_tried;
}

/* What a thin sample lacks may still be in the log, so each count gets up to half a row more. */
static double scale_up(uint64_t rows, uint64_t all_rows, uint64_t all_records)
{
    double unseen = 1 - (double)all_rows / (double)all_records;
    return ((double)rows + unseen / 2) / ((double)all_rows + unseen) * (double)all_records;
}

static struct contrast estimate(const struct profile *profile, const struct candidate *candidate)
{
    struct sides all = profile->survey->records, rows = candidate->rows;
    if (candidate_is_kind(candidate))
        return contrast_of(message_kinds_at(profile->kinds, candidate->clauses[0].value)->records,
                           all);
    return (struct contrast){ scale_up(rows.inside, profile->row_count.inside, all.inside),
                              scale_up(rows.outside, profile->row_count.outside, all.outside),
                              (double)all.inside, (double)all.outside };
}

/* Its clauses and rows are set. */
static void add_candidate(struct search *search, struct candidate candidate)
{
    const struct profile *profile = search->profile;
    candidate.estimate = estimate(profile, &candidate);
    candidate.direction = contrast_direction(candidate.estimate);
    for (size_t i = 0; i < G_N_ELEMENTS(candidate.clauses) && candidate.clauses[i].field; i++)
        candidate.log_tried += clause_log_tried(profile, &candidate.clauses[i]);
    candidate.rank = candidate_rank(profile, &candidate, candidate.estimate);
    if (candidate.direction == COMMONER || search->wants_rarer)
        g_array_append_val(search->found, candidate);
}

struct choice {
    struct clause clause; /* its field is NULL if there is none */
    struct sides rows;
    double score;
};

/* The rows of each value, among those `within`; NULL is all. */
static struct sides *count_values(const struct profile *profile, const struct profile_field *field,
                                  const uint64_t *within)
{
    struct sides *counts = g_new0(struct sides, field->values->len + 1);
    for (guint i = 0; i < field->occurrences->len; i++) {
        struct occurrence at = occurrence_at(field, i);
        if (!within || bitset_has(within, at.row))
            sides_count(&counts[at.value], bitset_has(profile->inside_rows, at.row));
    }
    return counts;
}

struct range_search {
    const struct profile *profile;
    const struct profile_field *field;
    uint32_t bins;
    struct sides *below; /* for each bin and the end: the rows of all the bins before it */
};

static struct range_search range_search_for(const struct profile *profile,
                                            const struct profile_field *field,
                                            const struct sides *counts)
{
    uint32_t bins = field->cuts->len + 1;
    struct sides *below = g_new0(struct sides, bins + 1);
    for (guint i = 0; i < field->values->len; i++) {
        const struct profile_value *value = value_at(field, i);
        if (!isnan(value->number))
            below[value->bin + 1] = sides_plus(below[value->bin + 1], counts[i]);
    }
    for (uint32_t bin = 0; bin < bins; bin++)
        below[bin + 1] = sides_plus(below[bin + 1], below[bin]);
    return (struct range_search){ profile, field, bins, below };
}

static int digits_at(const struct range_search *search, uint32_t bin)
{
    return bin > 0 && bin < search->bins
               ? cut_digits(g_array_index(search->field->cuts, double, bin - 1))
               : 0;
}

/* Of ranges that are about as strong, the one with round ends wins. */
static void try_range(const struct range_search *search, uint32_t from, uint32_t until,
                      struct choice *best)
{
    struct sides rows = sides_minus(search->below[until], search->below[from]);
    struct contrast contrast = contrast_of(rows, search->profile->row_count);
    if (!contrast_is_large(contrast, COMMONER))
        return;
    double score = contrast_strength(contrast);
    if (score <= best->score)
        return;
    score -= (digits_at(search, from) + digits_at(search, until)) *
             (DIGIT_COST + DIGIT_COST_SHARE * score);
    if (score > best->score)
        *best =
            (struct choice){ { search->field, true, .from = from, .until = until }, rows, score };
}

static void try_open_ranges(const struct range_search *search, struct choice *high,
                            struct choice *low)
{
    for (uint32_t bin = 1; bin < search->bins; bin++) {
        try_range(search, bin, search->bins, high);
        try_range(search, 0, bin, low);
    }
}

static void add_single(struct search *search, struct choice choice)
{
    if (choice.clause.field)
        add_candidate(search, (struct candidate){ { choice.clause }, 1, .rows = choice.rows });
}

static void add_ranges(struct search *search, const struct profile_field *field)
{
    struct sides *counts = count_values(search->profile, field, NULL);
    struct range_search ranges = range_search_for(search->profile, field, counts);
    g_free(counts);
    struct choice high = { 0 }, low = { 0 };
    try_open_ranges(&ranges, &high, &low);
    struct choice middle = { .score = MAX(high.score, low.score) * 1.02 + 2 * CHANCE_GAIN };
    for (uint32_t from = 1; from < ranges.bins; from++)
        for (uint32_t until = from + 1; until < ranges.bins; until++)
            try_range(&ranges, from, until, &middle);
    add_single(search, high);
    add_single(search, low);
    add_single(search, middle);
    g_free(ranges.below);
}

static void add_singles(struct search *search, const struct profile_field *field)
{
    for (uint32_t i = 0; i < field->values->len; i++) {
        const struct profile_value *value = value_at(field, i);
        bool could_count = value->rows.inside > 1 || value->rows.outside > 4;
        if (field->is_kind || (could_count && !value->is_barred))
            add_single(search, (struct choice){ { field, .value = i }, .rows = value->rows });
    }
    if (field->cuts)
        add_ranges(search, field);
}

/* A pair must say clearly more than either clause. It must also say about all that the two do,
 * or two separate findings would be named as one. */
static bool belong_together(const struct profile *profile, struct sides a, struct sides b,
                            struct sides both)
{
    double pair = strength_in_sample(profile, both);
    double first = strength_in_sample(profile, a), second = strength_in_sample(profile, b);
    double gain = pair - MAX(first, second);
    if (gain < CHANCE_GAIN + 0.03 * pair)
        return false;
    struct sides rest = sides_minus(profile->row_count, both);
    double lost = contrast_strength(contrast_of(sides_minus(a, both), rest)) +
                  contrast_strength(contrast_of(sides_minus(b, both), rest));
    return lost <= CHANCE_GAIN + 0.05 * pair || gain >= 0.8 * MIN(first, second);
}

static void add_pair(struct search *search, const struct candidate *anchor, struct choice partner)
{
    if (!partner.clause.field ||
        !belong_together(search->profile, anchor->rows, clause_rows(&partner.clause), partner.rows))
        return;
    struct clause first = anchor->clauses[0], second = partner.clause;
    bool in_order = strcmp(first.field->name, second.field->name) < 0;
    add_candidate(search,
                  (struct candidate){ { in_order ? first : second, in_order ? second : first },
                                      2,
                                      .rows = partner.rows });
}

static void add_pairs_with(struct search *search, const struct candidate *anchor,
                           const uint64_t *anchor_rows, const struct profile_field *field)
{
    const struct profile *profile = search->profile;
    struct sides *counts = count_values(profile, field, anchor_rows);
    struct choice value = { 0 }, range = { 0 };
    for (uint32_t i = 0; i < field->values->len; i++) {
        struct contrast contrast = contrast_of(counts[i], profile->row_count);
        if (value_at(field, i)->is_barred || !contrast_is_large(contrast, anchor->direction))
            continue;
        double score = contrast_strength(contrast);
        if (score > value.score)
            value = (struct choice){ { field, .value = i }, counts[i], score };
    }
    add_pair(search, anchor, value);
    if (field->cuts && anchor->direction == COMMONER) {
        struct range_search ranges = range_search_for(profile, field, counts);
        try_open_ranges(&ranges, &range, &range);
        add_pair(search, anchor, range);
        g_free(ranges.below);
    }
    g_free(counts);
}

static void add_pairs(struct search *search)
{
    const GPtrArray *fields = search->profile->fields;
    const struct profile_field *used[MAX_ANCHORS];
    size_t anchors = 0;
    for (guint i = 0, singles = search->found->len; i < singles && anchors < MAX_ANCHORS; i++) {
        struct candidate anchor = g_array_index(search->found, struct candidate, i);
        const struct profile_field *own = anchor.clauses[0].field;
        size_t uses = 0;
        for (size_t k = 0; k < anchors; k++)
            uses += used[k] == own;
        if (uses == MAX_ANCHORS_OF_A_FIELD ||
            (anchor.direction == RARER && !search->profile->selection->is_by_time))
            continue;
        used[anchors++] = own;
        uint64_t *rows = candidate_rows(search->profile, &anchor);
        for (guint k = 0; k < fields->len; k++)
            if (strcmp(((struct profile_field *)fields->pdata[k])->name, own->name) != 0)
                add_pairs_with(search, &anchor, rows, fields->pdata[k]);
        g_free(rows);
    }
}

static int by_falling_rank(const void *a, const void *b)
{
    double left = ((const struct candidate *)a)->rank, right = ((const struct candidate *)b)->rank;
    return (left < right) - (left > right);
}

GArray *find_candidates(const struct profile *profile)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    /* That errors lack the messages of other levels is no news. */
    struct search search = { profile, found, !selection_names(profile->selection, "level") };
    for (guint i = 0; i < profile->fields->len; i++)
        add_singles(&search, profile->fields->pdata[i]);
    g_array_sort(found, by_falling_rank);
    add_pairs(&search);
    g_array_sort(found, by_falling_rank);

    GArray *significant = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    for (guint i = 0; i < found->len; i++) {
        const struct candidate *candidate = &g_array_index(found, struct candidate, i);
        struct contrast counted = candidate_is_kind(candidate)
                                      ? candidate->estimate
                                      : contrast_of(candidate->rows, profile->row_count);
        if (contrast_is_finding(counted, candidate->direction, candidate->log_tried))
            g_array_append_val(significant, *candidate);
    }
    return significant;
}

uint64_t *candidate_rows(const struct profile *profile, const struct candidate *candidate)
{
    uint64_t *rows = NULL;
    for (size_t i = 0; i < candidate->clause_count; i++) {
        const struct clause *clause = &candidate->clauses[i];
        uint64_t *within = rows;
        rows = g_new0(uint64_t, bitset_words(profile->rows->len));
        for (guint k = 0; k < clause->field->occurrences->len; k++) {
            struct occurrence at = occurrence_at(clause->field, k);
            if (clause_takes(clause, at.value) && (!within || bitset_has(within, at.row)))
                bitset_add(rows, at.row);
        }
        g_free(within);
    }
    return rows;
}

static void append_clause(GString *out, const struct profile *profile, const struct clause *clause)
{
    const struct profile_field *field = clause->field;
    if (field->is_kind) {
        message_kinds_append_condition(profile->kinds, clause->value, out);
    } else if (!clause->is_range) {
        condition_append_equals(out, bytes_of(field->name), value_at(field, clause->value)->text);
    } else {
        if (clause->from > 0)
            append_comparison(out, field, ">=", clause->from - 1);
        g_string_append(out, has_both_ends(clause) ? " and " : "");
        if (clause->until <= field->cuts->len)
            append_comparison(out, field, "<", clause->until - 1);
    }
}

char *candidate_condition(const struct profile *profile, const struct candidate *candidate)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < candidate->clause_count; i++)
        append_clause(g_string_append(text, i ? " and " : ""), profile, &candidate->clauses[i]);
    return g_string_free(text, FALSE);
}
