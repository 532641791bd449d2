#include "core/output/reducer.h"
#include "core/output/reducers/decimal.h"

static void keep_largest(void *state, const void *other)
{
    if (decimal_compare(other, state) > 0)
        memcpy(state, other, sizeof(struct decimal));
}

const struct reducer max_reducer = {
    .name = "max",
    .help = "the largest value",
    .traits = TERM_RANKS,
    .state_size = sizeof(struct decimal),
    .start = decimal_parse,
    .combine = keep_largest,
    .print = decimal_print,
};
