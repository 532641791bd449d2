/* Dividing the body of a Parameters line into values. MyBatis joins them with ", " and escapes
 * nothing, so the text of a value can look like the end of one and the start of the next. */
#pragma once

#include "rules/base/bytes.h"

enum sql_kind {
    SQL_NULL,
    SQL_NUMBER,
    SQL_BOOLEAN,
    SQL_STRING,   /* dates too */
    SQL_UNLOGGED, /* a byte array, a stream or NaN: the log does not have what SQL needs */
};

struct sql_value {
    enum sql_kind kind;
    struct bytes text;
    struct bytes type; /* the name of its class; empty for null */
};

/* How a list goes with a number of placeholders, from worst to best. */
enum fit {
    FIT_NONE,
    FIT_AMBIGUOUS, /* it divides into that many values in several ways */
    FIT_JOINED,    /* in one way, in which some value holds what looks like another */
    FIT_EXACT,
};

struct parameters;
struct parameters *parameters_new(void);
void parameters_free(struct parameters *parameters);

/* Borrows body until the next call. Returns the lines at its end that are not part of the list. */
struct bytes parameters_read(struct parameters *parameters, struct bytes body);
/* Does the list stop in the middle of a value? */
bool parameters_are_cut_off(const struct parameters *parameters);
/* From FIT_JOINED up, *values gets count values, which last until the next call. Linear time. */
enum fit parameters_divide(struct parameters *parameters, size_t count,
                           const struct sql_value **values);
