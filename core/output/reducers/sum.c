#include "core/output/reducer.h"
#include "core/output/reducers/decimal.h"

const struct reducer sum_reducer = {
    .name = "sum",
    .help = "the exact sum of the values",
    .traits = TERM_RANKS,
    .state_size = sizeof(struct decimal),
    .start = decimal_parse,
    .combine = decimal_add,
    .print = decimal_print,
};
