#include "core/output/reducer.h"
#include "core/output/reducers/decimal.h"

static void keep_smallest(void *state, const void *other)
{
    if (decimal_compare(other, state) < 0)
        memcpy(state, other, sizeof(struct decimal));
}

const struct reducer min_reducer = {
    .name = "min",
    .help = "the smallest value",
    .traits = TERM_RANKS,
    .state_size = sizeof(struct decimal),
    .start = decimal_parse,
    .combine = keep_smallest,
    .print = decimal_print,
};
