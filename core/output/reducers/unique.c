#include "core/output/reducer.h"

const struct reducer unique_reducer = {
    .name = "unique",
    .help = "each distinct key, by default the record, once",
    .kind = REDUCER_KEEPS_KEYS,
    .traits = TERM_IGNORES_VALUE,
};
