#include "rules/time/calendar.h"

#include "rules/time/timestamp.h"

#include <pthread.h>

enum { MEAN_YEAR = 31556952 };

static GTimeZone *local_zone;

int year_of(int64_t wall)
{
    int year = (int)CLAMP(1970 + wall / MEAN_YEAR, 2, 9998);
    if (wall < midnight_of(year, 1, 1))
        return year - 1;
    return wall < midnight_of(year + 1, 1, 1) ? year : year + 1;
}

GTimeZone *time_zone_new(const char *name)
{
    GTimeZone *zone = g_time_zone_new_identifier(name);
    if (zone || strchr(name, ','))
        return zone;
    /* POSIX lets CET-1CEST leave its rule to the C library, which takes that of the USA. */
    g_autofree char *with_rule = g_strconcat(name, ",M3.2.0,M11.1.0", NULL);
    return g_time_zone_new_identifier(with_rule);
}

static void load_local_zone(void)
{
    const char *name = g_getenv("TZ");
    if (!name || !*name || !(local_zone = time_zone_new(name)))
        local_zone = g_time_zone_new_local();
}

GTimeZone *time_zone_local(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_local_zone);
    return local_zone;
}

struct zone_clock zone_clock_for(GTimeZone *zone)
{
    return (struct zone_clock){ .zone = zone ? zone : time_zone_local(),
                                .for_wall.minute = INT64_MIN,
                                .for_instant.minute = INT64_MIN };
}

static int32_t offset_at(GTimeZone *zone, int64_t instant)
{
    return g_time_zone_get_offset(zone,
                                  g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, instant));
}

/* GLib would choose by the flag for summer time, which tzdata sets in winter for Dublin. */
int32_t zone_offset_at_wall(struct zone_clock *clock, int64_t wall)
{
    if (wall / MINUTE != clock->for_wall.minute) {
        int32_t earlier = offset_at(clock->zone, wall - DAY);
        bool still_holds = offset_at(clock->zone, wall - earlier) == earlier;
        clock->for_wall =
            (struct zone_answer){ wall / MINUTE,
                                  still_holds ? earlier : offset_at(clock->zone, wall - earlier) };
    }
    return clock->for_wall.offset;
}

int32_t zone_offset_by_name(const struct zone_clock *clock, int64_t wall, const char *name,
                            int32_t otherwise)
{
    int interval = g_time_zone_find_interval(clock->zone, G_TIME_TYPE_UNIVERSAL, wall - otherwise);
    bool is_own = strcmp(g_time_zone_get_abbreviation(clock->zone, interval), name) == 0;
    return is_own ? g_time_zone_get_offset(clock->zone, interval) : otherwise;
}

int32_t zone_offset_at_instant(struct zone_clock *clock, int64_t seconds)
{
    if (seconds / MINUTE != clock->for_instant.minute)
        clock->for_instant =
            (struct zone_answer){ seconds / MINUTE, offset_at(clock->zone, seconds) };
    return clock->for_instant.offset;
}
