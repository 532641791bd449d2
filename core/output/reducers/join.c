#include "core/output/reducer.h"

const struct reducer join_reducer = {
    .name = "join",
    .help = "the values in input order, with `separator` between them",
    .kind = REDUCER_JOINS,
    .traits = TERM_SEPARATES,
};
