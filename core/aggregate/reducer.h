/* The reducer table. A reducer says how the values of one key become one result; tables, spilling
 * and ordering are the business of reduction.h. */
#pragma once

#include "rules/file/keys.h"

enum reducer_kind {
    REDUCER_FOLDS,      /* values into a state of fixed size, through the three functions */
    REDUCER_JOINS,      /* values in input order, however many */
    REDUCER_KEEPS_KEYS, /* and nothing else; without a `key`, the value is one */
};

/* Room for the state of any reducer. States are copied as bytes, also to other machines. */
struct reducer_state {
    uint64_t words[8];
};

struct reducer {
    const char *name, *help;
    enum reducer_kind kind;
    unsigned traits; /* enum choice_trait; with CHOICE_RANKS it prints decimals in shortest form */

    size_t state_size;
    /* Makes the state of one value; false leaves the value out. */
    bool (*start)(struct bytes value, void *state);
    /* Must give the same result in any order and grouping. */
    void (*combine)(void *state, const void *other);
    /* Appends the result. */
    void (*print)(const void *state, GString *out);
};

/* Indexed by rule->reducer and ended by NULL. */
extern const struct reducer *const reducers[];
