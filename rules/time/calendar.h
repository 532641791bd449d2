/* Calendar arithmetic, and the offsets of a zone. A "wall" time counts seconds since 1970 on the
 * clock that the log's writer saw. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, NANOSECONDS = 1000 * 1000 * 1000 };

/* The month counts from 1. */
static inline bool day_exists(int year, int month, int day)
{
    static const uint8_t longest[] = { 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    if (month < 1 || month > 12 || day < 1 || day > longest[month - 1])
        return false;
    return month != 2 || day != 29 || (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* The wall time at which a day begins, for years from 1. */
static inline int64_t midnight_of(int year, int month, int day)
{
    /* In years that begin with March, the leap day comes last and disturbs nothing. */
    enum { DAYS_FROM_MARCH_0_TO_1970 = 719468 };
    int64_t years = year - (month <= 2);
    int months = month <= 2 ? month + 9 : month - 3;
    int64_t days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5;
    return (days + day - 1 - DAYS_FROM_MARCH_0_TO_1970) * DAY;
}

int year_of(int64_t wall);

/* What to tell a user whose zone is unknown. Not to be freed. */
const char *time_zone_remedy(void);
/* Fails with ERROR_USAGE if TZ names a zone that this machine lacks, so that time_zone_local is
 * UTC. */
bool time_zone_check_local(GError **error);

/* A zone that remembers its last answers, because GLib searches for each. */
struct zone_clock {
    GTimeZone *zone;
    struct zone_answer {
        int64_t minute;
        int32_t offset;
    } for_wall, for_instant;
};

/* Borrows zone; NULL is the local zone. */
struct zone_clock zone_clock_for(GTimeZone *zone);
/* An hour that the clock shows twice is taken as the first of the two. */
int32_t zone_offset_at_wall(struct zone_clock *clock, int64_t wall);
/* The offset of this name, if the zone goes by it around that wall time; else `otherwise`. */
int32_t zone_offset_by_name(const struct zone_clock *clock, int64_t wall, const char *name,
                            int32_t otherwise);
int32_t zone_offset_at_instant(struct zone_clock *clock, int64_t seconds);
