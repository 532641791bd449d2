#include "rules/time/calendar.h"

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

static void load_local_zone(void)
{
    local_zone = g_time_zone_new_local();
}

struct zone_clock zone_clock_for(GTimeZone *zone)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!zone)
        pthread_once(&once, load_local_zone);
    return (struct zone_clock){ .zone = zone ? zone : local_zone,
                                .for_wall.minute = INT64_MIN,
                                .for_instant.minute = INT64_MIN };
}

static int32_t offset_at(GTimeZone *zone, struct zone_answer *last, GTimeType type, int64_t time)
{
    int64_t minute = time / MINUTE;
    if (minute != last->minute) {
        gint64 asked = minute * MINUTE;
        int interval = g_time_zone_adjust_time(zone, type, &asked);
        *last = (struct zone_answer){ minute, g_time_zone_get_offset(zone, interval) };
    }
    return last->offset;
}

int32_t zone_offset_at_wall(struct zone_clock *clock, int64_t wall)
{
    return offset_at(clock->zone, &clock->for_wall, G_TIME_TYPE_DAYLIGHT, wall);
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
    return offset_at(clock->zone, &clock->for_instant, G_TIME_TYPE_UNIVERSAL, seconds);
}
