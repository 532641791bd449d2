/* Numbers as logs spell them, compared exactly whatever their length. */
#pragma once

#include "rules/base/decimal.h"

/* 0.DIGITS times ten to the exponent. It points into the text that it was read from. */
struct number {
    struct bytes digits; /* from the first to the last that is not 0; a point may lie among them */
    int64_t exponent;
    int sign; /* -1, 0 or 1 */
};

/* Reads digits with an optional sign, point and exponent from the start of text. Returns their
 * length, or 0. */
size_t number_read(struct bytes text, struct number *number);
/* The same where the number must be all of the text. */
static inline bool number_parse(struct bytes text, struct number *number)
{
    return text.len && number_read(text, number) == text.len;
}

int number_compare(const struct number *a, const struct number *b);
/* False if it has more digits than a decimal. */
bool number_to_decimal(const struct number *number, struct decimal *decimal);
