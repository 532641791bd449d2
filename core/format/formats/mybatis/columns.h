/* Which columns the values of a statement go with. This reads no grammar: it cuts the statement
 * into expressions at commas, brackets and some key words. */
#pragma once

#include "rules/route/mask.h"

struct sql_expression {
    size_t outer; /* the index of the one in whose brackets it stands; the first is its own */
    struct bytes column; /* from a list of columns, else its first name, else the outer one's */
    struct bytes last_name;
    bool is_argument; /* of a function */
};

struct sql_item {
    enum { ITEM_NAME, ITEM_LITERAL, ITEM_PLACEHOLDER } kind;
    struct bytes text; /* a name is without its quotes */
    size_t expression;
    bool is_by_position; /* among the arguments of a procedure, or in a row without columns */
    bool follows_column; /* a name that is no function's comes first in its expression */
};

/* Replaces the contents of both arrays, with structs that point into sql. A column of a list is an
 * item once more in each expression that gives it a value. Linear time. */
void sql_find_columns(struct bytes sql, enum sql_dialect dialect, GArray *expressions,
                      GArray *items);
