/* Lengths of time, as exact milliseconds. */
#pragma once

#include "rules/field/number.h"

struct time_unit;

/* The unit that the last word of a field's name gives its bare numbers: duration_ms,
 * elapsedSeconds. NULL if it gives none. */
const struct time_unit *time_unit_of_name(struct bytes name);
bool time_unit_is_millisecond(const struct time_unit *unit);

/* Reads numbers with units, such as 900µs, 1m3s, 31.0 ms and PT1.5S; and a bare number, if
 * bare_unit is not NULL. False for anything else, and past the digits of a decimal. */
bool duration_parse(struct bytes text, const struct time_unit *bare_unit,
                    struct decimal *milliseconds);
