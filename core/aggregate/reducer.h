/* The values of `reduce`. Those that calculate are aggregates of a table under another spelling. */
#pragma once

#include "rules/expr/columns.h"
#include "rules/file/keys.h"

enum reducer_kind {
    REDUCER_FOLDS,      /* values into a state of fixed size, as aggregation.h describes */
    REDUCER_JOINS,      /* values in input order, however many */
    REDUCER_KEEPS_KEYS, /* and nothing else; without a `key`, the value is one */
};

struct reducer {
    const char *name, *help;
    enum reducer_kind kind;
    unsigned traits;          /* enum choice_trait */
    enum aggregate aggregate; /* if it folds */
};

/* Indexed by rule->reducer and ended by NULL. */
extern const struct reducer *const reducers[];
