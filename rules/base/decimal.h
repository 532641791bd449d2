/* Exact decimal numbers of fixed size. Unlike floating point, their sum does not depend on the
 * order of adding, and so not on threads, spills or machines. */
#pragma once

#include "rules/base/bytes.h"

enum {
    DECIMAL_WHOLE_DIGITS = 54, /* that a value may have; a sum has room for 18 more */
    DECIMAL_FRACTION_DIGITS = 36,
    DECIMAL_LIMBS = 6,
};

/* In base 10^18, most significant first. Only the first limb can be negative. */
struct decimal {
    int64_t limbs[DECIMAL_LIMBS];
};

/* These four take each struct decimal as void *, so that it may lie in an aggregate's state. */

/* Reads digits with an optional sign and point, between optional blanks. False for anything else,
 * such as the id 12e345, or past the digit limits, toward which zeros at the ends do not count. */
bool decimal_parse(struct bytes text, void *decimal);
void decimal_add(void *sum, const void *more);
int decimal_compare(const void *a, const void *b);
/* Appends the shortest form: no plus sign, no needless zero, no exponent. */
void decimal_print(const void *decimal, GString *out);

/* Faster, but only for up to 18 bytes of digits and a point. */
bool decimal_parse_short(struct bytes text, struct decimal *number);

/* 0.DIGITS times ten to the exponent. A point among the digits is passed over. False past the digit
 * limits, so the digits should have no zero at either end. */
bool decimal_of_digits(bool negative, struct bytes digits, int64_t exponent,
                       struct decimal *number);

/* Exact if the quotient fits. Else the shortest form of the nearest double, or from 10^9 on,
 * where that would keep less, rounded to 6 decimals. */
struct decimal decimal_divide(struct decimal dividend, uint64_t divisor);
/* Always to 6 decimals, with a half rounded away from zero. */
struct decimal decimal_divide_rounded(struct decimal dividend, uint64_t divisor);
