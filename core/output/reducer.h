/* The reducer table. A reducer says how the values of one key become one result; tables, spilling
 * and ordering are the business of reduction.h. */
#pragma once

#include "rules/bytes.h"

struct reducer {
    const char *name, *help;
    bool gives_numbers; /* so `top` can rank its results */
};

/* Indexed by rule->reducer and ended by NULL. */
extern const struct reducer *const reducers[];
