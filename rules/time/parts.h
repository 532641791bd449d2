/* The parts that timestamp shapes share. On failure the cursor may have moved. */
#pragma once

#include "rules/time/cursor.h"

enum { MAX_MONTH_NAME_LENGTH = 9 };

/* A letter of any script. */
static inline bool is_name_byte(char c)
{
    return g_ascii_isalpha(c) || c & 0x80;
}

/* 1 to 12 for Mar, MAR, March or mars; else 0. */
int month_named(struct bytes word);
/* Such a name, with the dot that may shorten it. */
bool take_month_name(struct cursor *cursor, int *month);
bool is_weekday(struct bytes word);

/* What logs put between a date and its time: T, a space, `] [`, ` at `, ` time=`, a weekday. */
bool take_date_time_separator(struct cursor *cursor);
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
/* The same without the space that may come first. It moves nothing if it fails. */
bool take_bare_zone(struct cursor *cursor, struct stamp *stamp, bool after_space);
/* A space and a name such as CST, if a space follows that. */
void take_unknown_zone(struct cursor *cursor);
