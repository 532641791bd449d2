#include "rules/time/calendar.h"

#include "rules/base/error.h"
#include "rules/time/timestamp.h"

#include <pthread.h>

enum { MEAN_YEAR = 31556952 };

static GTimeZone *local_zone;
static char *missing_zone; /* the value of TZ, if local_zone only stands in for it */

int year_of(int64_t wall)
{
    int year = (int)CLAMP(1970 + wall / MEAN_YEAR, 2, 9998);
    if (wall < midnight_of(year, 1, 1))
        return year - 1;
    return wall < midnight_of(year + 1, 1, 1) ? year : year + 1;
}

/* These names need no zone files. */
static bool names_utc(const char *name)
{
    name += *name == ':';
    name += g_str_has_prefix(name, "Etc/") ? strlen("Etc/") : 0;
    return g_strv_contains((const char *[]){ "UTC", "UCT", "GMT", "Universal", "Zulu", NULL },
                           name);
}

GTimeZone *time_zone_new(const char *name)
{
    GTimeZone *zone = g_time_zone_new_identifier(name);
    if (zone || strchr(name, ','))
        return zone;
    if (names_utc(name))
        return g_time_zone_new_utc();
    /* POSIX lets CET-1CEST leave its rule to the C library, which takes that of the USA. */
    g_autofree char *with_rule = g_strconcat(name, ",M3.2.0,M11.1.0", NULL);
    return g_time_zone_new_identifier(with_rule);
}

static void load_local_zone(void)
{
    const char *name = g_getenv("TZ");
    if (name && *name && (local_zone = time_zone_new(name)))
        return;
    local_zone = g_time_zone_new_local();
    /* These name no zone of their own, and a system without /etc/localtime runs on UTC. */
    if (name && !g_strv_contains(
                    (const char *[]){ "", ":", ":/etc/localtime", "/etc/localtime", NULL }, name))
        missing_zone = g_strdup(name);
}

GTimeZone *time_zone_local(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_local_zone);
    return local_zone;
}

const char *time_zone_remedy(void)
{
    g_autoptr(GTimeZone) any = g_time_zone_new_identifier("Europe/Berlin");
    return any ? "write UTC, an offset such as +08:00, or a name such as Europe/Berlin"
               : "this machine has no zone files, so install tzdata, set TZDIR to a copy of "
                 "/usr/share/zoneinfo, or write an offset such as +08:00";
}

bool time_zone_check_local(GError **error)
{
    time_zone_local();
    return !missing_zone || fail(error, ERROR_USAGE, "unknown time zone \"%s\" in TZ; %s",
                                 missing_zone, time_zone_remedy());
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
