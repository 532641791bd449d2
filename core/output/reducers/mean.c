#include "core/output/reducer.h"
#include "core/output/reducers/decimal.h"

struct mean {
    struct decimal sum;
    uint64_t count;
};
G_STATIC_ASSERT(sizeof(struct mean) <= sizeof(struct reducer_state));

static bool start(struct bytes value, void *state)
{
    struct mean *mean = state;
    mean->count = 1;
    return decimal_parse(value, &mean->sum);
}

static void combine(void *state, const void *other)
{
    struct mean *mean = state;
    const struct mean *more = other;
    decimal_add(&mean->sum, &more->sum);
    mean->count += more->count;
}

static void print(const void *state, GString *out)
{
    const struct mean *mean = state;
    struct decimal quotient = decimal_divide(mean->sum, mean->count);
    decimal_print(&quotient, out);
}

const struct reducer mean_reducer = {
    .name = "mean",
    .help = "the average of the values",
    .traits = TERM_RANKS,
    .state_size = sizeof(struct mean),
    .start = start,
    .combine = combine,
    .print = print,
};
