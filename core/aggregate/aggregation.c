#include "core/aggregate/aggregation.h"

enum { WORD = sizeof(uint64_t) };

static struct aggregation *aggregation_new(size_t plain_count, size_t measure_count)
{
    struct aggregation *aggregation =
        g_malloc0(sizeof *aggregation + measure_count * sizeof(struct measure));
    aggregation->state_size = WORD + (plain_count + WORD - 1) / WORD * WORD;
    aggregation->plain_count = plain_count;
    aggregation->measure_count = measure_count;
    for (size_t i = 0; i < measure_count; i++) {
        aggregation->measures[i].counts = aggregation->state_size;
        aggregation->state_size += sizeof(struct value_counts);
    }
    return aggregation;
}

static void make_room(struct aggregation *aggregation, size_t index, enum aggregate aggregate)
{
    struct measure *measure = &aggregation->measures[index];
    measure->reads_numbers |= aggregate >= AGGREGATE_SUM;
    measure->keeps_numbers |= aggregate == AGGREGATE_PERCENTILE;
    measure->keeps_texts |= aggregate == AGGREGATE_DISTINCT;
    aggregation->keeps_values |= measure->keeps_numbers || measure->keeps_texts;
    if (aggregate < AGGREGATE_SUM || aggregate == AGGREGATE_PERCENTILE)
        return;
    size_t *offset = aggregate == AGGREGATE_MIN   ? &measure->min
                     : aggregate == AGGREGATE_MAX ? &measure->max
                                                  : &measure->sum;
    if (!*offset) {
        *offset = aggregation->state_size;
        aggregation->state_size += sizeof(struct decimal);
    }
}

struct aggregation *aggregation_of_columns(const struct columns *columns)
{
    struct aggregation *aggregation =
        aggregation_new(columns->plain_count, columns->terms->len - columns->plain_count);
    aggregation->mean_is_rounded = true;
    for (size_t i = 0; i < aggregation->measure_count; i++)
        aggregation->measures[i].term = columns_term(columns, columns->plain_count + i);
    for (const struct column *at = columns->all; at < columns->all + columns->count; at++)
        if (at->aggregate > AGGREGATE_RECORDS)
            make_room(aggregation, at->term - columns->plain_count, at->aggregate);
    return aggregation;
}

struct aggregation *aggregation_of_reducer(enum aggregate aggregate)
{
    struct aggregation *aggregation = aggregation_new(0, aggregate > AGGREGATE_RECORDS);
    if (aggregation->measure_count)
        make_room(aggregation, 0, aggregate);
    return aggregation;
}

static inline void *part_of(const void *state, size_t offset)
{
    return (char *)state + offset;
}

void aggregation_start(const struct aggregation *aggregation, void *state)
{
    memset(state, 0, aggregation->state_size);
    *(uint64_t *)state = 1;
}

static inline void keep(void *state, size_t offset, const struct decimal *number)
{
    if (offset)
        memcpy(part_of(state, offset), number, sizeof *number);
}

static enum quantity_kind kind_of(const struct value_counts *counts)
{
    return counts->durations ? QUANTITY_DURATION
           : counts->numbers ? QUANTITY_NUMBER
                             : QUANTITY_NONE;
}

static inline void fold(const struct measure *measure, void *state, enum quantity_kind had,
                        enum quantity_kind comes, const struct decimal *sum,
                        const struct decimal *min, const struct decimal *max)
{
    if (comes == QUANTITY_NONE || comes < had)
        return;
    if (comes > had)
        keep(state, measure->sum, sum);
    else if (measure->sum)
        decimal_add(part_of(state, measure->sum), sum);
    if (measure->min && (comes > had || decimal_compare(min, part_of(state, measure->min)) < 0))
        keep(state, measure->min, min);
    if (measure->max && (comes > had || decimal_compare(max, part_of(state, measure->max)) > 0))
        keep(state, measure->max, max);
}

void measure_add(const struct measure *measure, void *state, enum quantity_kind kind,
                 const struct decimal *number)
{
    struct value_counts *counts = part_of(state, measure->counts);
    enum quantity_kind had = kind_of(counts);
    counts->present++;
    counts->numbers += kind == QUANTITY_NUMBER;
    counts->durations += kind == QUANTITY_DURATION;
    fold(measure, state, had, kind, number, number, number);
}

static void combine_measure(const struct measure *measure, void *state, const void *other)
{
    struct value_counts *counts = part_of(state, measure->counts);
    const struct value_counts *more = state_counts(other, measure);
    enum quantity_kind had = kind_of(counts);
    counts->present += more->present;
    counts->numbers += more->numbers;
    counts->durations += more->durations;
    fold(measure, state, had, kind_of(more), part_of(other, measure->sum),
         part_of(other, measure->min), part_of(other, measure->max));
}

void aggregation_combine(const struct aggregation *aggregation, void *state, struct bytes other)
{
    uint64_t *words = state;
    const uint64_t *more = (const uint64_t *)other.data;
    words[0] += more[0];
    if (other.len == WORD)
        return;
    size_t flags_end = aggregation->measure_count ? aggregation->measures[0].counts : other.len;
    for (size_t i = 1; i < flags_end / WORD; i++)
        words[i] |= more[i];
    for (size_t i = 0; i < aggregation->measure_count; i++)
        combine_measure(&aggregation->measures[i], state, more);
}

void count_print(uint64_t count, GString *out)
{
    char digits[sizeof "18446744073709551615"];
    g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, count);
    bytes_append(out, bytes_of(digits));
}

static struct decimal calculate(const struct aggregation *aggregation, const void *state,
                                enum aggregate aggregate, const struct measure *measure)
{
    const struct decimal *kept = part_of(state, aggregate == AGGREGATE_MIN   ? measure->min
                                                : aggregate == AGGREGATE_MAX ? measure->max
                                                                             : measure->sum);
    if (aggregate != AGGREGATE_MEAN)
        return *kept;
    const struct value_counts *counts = state_counts(state, measure);
    uint64_t count = counts->durations ? counts->durations : counts->numbers;
    return (aggregation->mean_is_rounded ? decimal_divide_rounded : decimal_divide)(*kept, count);
}

void aggregation_print(const struct aggregation *aggregation, const void *state,
                       enum aggregate aggregate, size_t measure, GString *out)
{
    if (aggregate == AGGREGATE_RECORDS) {
        count_print(state_records(state), out);
    } else if (aggregate == AGGREGATE_COUNT) {
        count_print(state_counts(state, &aggregation->measures[measure])->present, out);
    } else {
        struct decimal result =
            calculate(aggregation, state, aggregate, &aggregation->measures[measure]);
        decimal_print(&result, out);
    }
}
