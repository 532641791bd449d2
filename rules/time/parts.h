/* The parts that timestamp layouts share. On failure the cursor may have moved. */
#pragma once

#include "rules/time/cursor.h"

/* 1 to 12 for Mar, MAR or March; else 0. */
int month_named(struct bytes word);
bool is_weekday(struct bytes word);

/* 09:15:00, with any fraction, AM or PM, and zone. */
bool take_clock(struct cursor *cursor, struct stamp *stamp);
/* What may follow an ISO date: also 09:15, 09.15.00 and 09-15-00. */
bool take_loose_clock(struct cursor *cursor, struct stamp *stamp);
/* What follows the seconds of a clock that the caller has read: any fraction, AM or PM, and zone.
 */
bool finish_clock(struct cursor *cursor, struct stamp *stamp, int hour, int minute, int second);
/* 091500, with any fraction and zone. The caller has seen the six digits. */
bool take_packed_clock(struct cursor *cursor, struct stamp *stamp);
/* Z, UTC, +01:00, -0500 and the like, if one follows. */
void take_zone(struct cursor *cursor, struct stamp *stamp);
