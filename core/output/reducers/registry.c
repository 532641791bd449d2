#include "core/output/reducer.h"

extern const struct reducer count_reducer, sum_reducer, min_reducer, max_reducer, mean_reducer,
    join_reducer, unique_reducer;

const struct reducer *const reducers[] = {
    &count_reducer, &sum_reducer,  &min_reducer,    &max_reducer,
    &mean_reducer,  &join_reducer, &unique_reducer, NULL,
};
