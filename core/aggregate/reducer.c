#include "core/aggregate/reducer.h"

#include "rules/base/decimal.h"

static bool count_start(struct bytes value G_GNUC_UNUSED, void *state)
{
    *(uint64_t *)state = 1;
    return true;
}

static void count_combine(void *state, const void *other)
{
    *(uint64_t *)state += *(const uint64_t *)other;
}

static void count_print(const void *state, GString *out)
{
    g_string_append_printf(out, "%" G_GUINT64_FORMAT, *(const uint64_t *)state);
}

static const struct reducer count_reducer = {
    .name = "count",
    .help = "how many records have the key",
    .traits = CHOICE_IGNORES_VALUE | CHOICE_RANKS,
    .state_size = sizeof(uint64_t),
    .start = count_start,
    .combine = count_combine,
    .print = count_print,
};

static const struct reducer sum_reducer = {
    .name = "sum",
    .help = "the exact sum of the values",
    .traits = CHOICE_RANKS,
    .state_size = sizeof(struct decimal),
    .start = decimal_parse,
    .combine = decimal_add,
    .print = decimal_print,
};

static void keep_smallest(void *state, const void *other)
{
    if (decimal_compare(other, state) < 0)
        memcpy(state, other, sizeof(struct decimal));
}

static const struct reducer min_reducer = {
    .name = "min",
    .help = "the smallest value",
    .traits = CHOICE_RANKS,
    .state_size = sizeof(struct decimal),
    .start = decimal_parse,
    .combine = keep_smallest,
    .print = decimal_print,
};

static void keep_largest(void *state, const void *other)
{
    if (decimal_compare(other, state) > 0)
        memcpy(state, other, sizeof(struct decimal));
}

static const struct reducer max_reducer = {
    .name = "max",
    .help = "the largest value",
    .traits = CHOICE_RANKS,
    .state_size = sizeof(struct decimal),
    .start = decimal_parse,
    .combine = keep_largest,
    .print = decimal_print,
};

struct mean {
    struct decimal sum;
    uint64_t count;
};
G_STATIC_ASSERT(sizeof(struct mean) <= sizeof(struct reducer_state));

static bool mean_start(struct bytes value, void *state)
{
    struct mean *mean = state;
    mean->count = 1;
    return decimal_parse(value, &mean->sum);
}

static void mean_combine(void *state, const void *other)
{
    struct mean *mean = state;
    const struct mean *more = other;
    decimal_add(&mean->sum, &more->sum);
    mean->count += more->count;
}

static void mean_print(const void *state, GString *out)
{
    const struct mean *mean = state;
    struct decimal quotient = decimal_divide(mean->sum, mean->count);
    decimal_print(&quotient, out);
}

static const struct reducer mean_reducer = {
    .name = "mean",
    .help = "the average of the values",
    .traits = CHOICE_RANKS,
    .state_size = sizeof(struct mean),
    .start = mean_start,
    .combine = mean_combine,
    .print = mean_print,
};

static const struct reducer join_reducer = {
    .name = "join",
    .help = "the values in input order, with `separator` between them",
    .kind = REDUCER_JOINS,
    .traits = CHOICE_SEPARATES,
};

static const struct reducer unique_reducer = {
    .name = "unique",
    .help = "each distinct key, by default the record, once",
    .kind = REDUCER_KEEPS_KEYS,
    .traits = CHOICE_IGNORES_VALUE,
};

const struct reducer *const reducers[] = {
    &count_reducer, &sum_reducer,  &min_reducer,    &max_reducer,
    &mean_reducer,  &join_reducer, &unique_reducer, NULL,
};
