#include "core/aggregate/reducer.h"

#define REDUCER(...)                                                                               \
    &(const struct reducer)                                                                        \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

const struct reducer *const reducers[] = {
    REDUCER("count", "how many records have the key", REDUCER_FOLDS,
            CHOICE_IGNORES_VALUE | CHOICE_RANKS, AGGREGATE_RECORDS),
    REDUCER("sum", "the exact sum of the values", REDUCER_FOLDS, CHOICE_RANKS, AGGREGATE_SUM),
    REDUCER("min", "the smallest value", REDUCER_FOLDS, CHOICE_RANKS, AGGREGATE_MIN),
    REDUCER("max", "the largest value", REDUCER_FOLDS, CHOICE_RANKS, AGGREGATE_MAX),
    REDUCER("mean", "the average of the values", REDUCER_FOLDS, CHOICE_RANKS, AGGREGATE_MEAN),
    REDUCER("join", "the values in input order, with `separator` between them", REDUCER_JOINS,
            CHOICE_SEPARATES, AGGREGATE_NONE),
    REDUCER("unique", "each distinct key, by default the record, once", REDUCER_KEEPS_KEYS,
            CHOICE_IGNORES_VALUE, AGGREGATE_NONE),
    NULL,
};
