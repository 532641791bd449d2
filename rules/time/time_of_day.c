#include "rules/time/time_of_day.h"

#include "rules/base/error.h"
#include "rules/time/calendar.h"

void time_span_add(struct time_span *span, struct timestamp time)
{
    if (time.known && (!span->first.known || timestamp_compare(time, span->first) < 0))
        span->first = time;
    if (timestamp_compare(time, span->last) > 0)
        span->last = time;
}

bool is_time_of_day(const char *text)
{
    return text && g_regex_match_simple("^ *([01]?\\d|2[0-3]):[0-5]\\d(:[0-5]\\d([.,]\\d+)?)? *$",
                                        text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool keeps_clock_of(struct timestamp time, GTimeZone *zone)
{
    struct zone_clock clock = zone_clock_for(zone);
    return zone_offset_at_instant(&clock, time.seconds) == time.utc_offset;
}

char *bound_text(struct timestamp time, GTimeZone *zone)
{
    GString *text = g_string_new(NULL);
    timestamp_format(time, "%Y-%m-%d %H:%M:%S", text);
    if (time.nanoseconds % 1000000)
        g_string_append_printf(text, ".%09d", time.nanoseconds);
    else if (time.nanoseconds)
        g_string_append_printf(text, ".%03d", time.nanoseconds / 1000000);
    int minutes = ABS(time.utc_offset) / MINUTE;
    if (!keeps_clock_of(time, zone))
        g_string_append_printf(text, "%c%02d:%02d", time.utc_offset < 0 ? '-' : '+', minutes / 60,
                               minutes % 60);
    return g_string_free(text, FALSE);
}

/* That time of day, `days` after the date of base. A log that keeps the zone's clock follows it
 * through a change to summer time; any other keeps its own offset. */
static struct timestamp on_day(const char *time_of_day, struct timestamp base, int days,
                               const struct day_choice *choice)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GTimeZone) fixed = g_time_zone_new_offset(base.utc_offset);
    GTimeZone *zone = keeps_clock_of(base, choice->zone) ? choice->zone : fixed;
    base.seconds += (int64_t)days * DAY;
    time_of_day += strspn(time_of_day, " ");
    timestamp_format(base, time_of_day[1] == ':' ? "%Y-%m-%d 0" : "%Y-%m-%d ", text);
    g_string_append(text, time_of_day);
    struct timestamp time = { 0 };
    timestamp_parse_bound(text->str, zone, choice->now, &time, NULL);
    return time;
}

/* The nearest such time that is later (direction 1) or earlier (-1) than base. */
static struct timestamp next_to(const char *time_of_day, struct timestamp base, int direction,
                                const struct day_choice *choice)
{
    struct timestamp time = on_day(time_of_day, base, 0, choice);
    return timestamp_compare(time, base) * direction > 0
               ? time
               : on_day(time_of_day, base, direction, choice);
}

/* By how many seconds the log misses time. It has the whole minute in which it begins. */
static int64_t missed_by(struct timestamp time, struct time_span log)
{
    int64_t first = log.first.seconds - log.first.seconds % MINUTE;
    return MAX(MAX(first - time.seconds, time.seconds - log.last.seconds), 0);
}

static int64_t date_of(struct timestamp time)
{
    return (time.seconds + time.utc_offset) / DAY;
}

/* A time that the log misses is the nearest on a date that it has. */
static bool find_in_log(const char *time_of_day, const struct day_choice *choice,
                        struct timestamp *best, GError **error)
{
    struct timestamp base = choice->near.known ? choice->near : choice->log.first;
    unsigned within = 0;
    *best = on_day(time_of_day, base, 0, choice);
    for (int days = -1; days <= 2; days++) {
        struct timestamp time = on_day(time_of_day, base, days, choice);
        int64_t miss = missed_by(time, choice->log);
        bool has_date = date_of(time) >= date_of(choice->log.first) &&
                        date_of(time) <= date_of(choice->log.last);
        if (has_date && miss < missed_by(*best, choice->log))
            *best = time;
        within += miss == 0;
    }
    if (within <= 1 || choice->near.known)
        return true;
    g_autofree char *example = bound_text(*best, choice->zone);
    return fail(error, ERROR_USAGE, "the log has %s on more than one day; add the date, as in '%s'",
                time_of_day, example);
}

/* other is the opposite bound, and lies in -direction from this one. */
static bool add_date(char **bound, const char *other, int direction,
                     const struct day_choice *choice, GError **error)
{
    struct timestamp base, time;
    if (!is_time_of_day(*bound))
        return true;
    if (other && timestamp_parse_bound(other, choice->zone, choice->now, &base, NULL)) {
        if (!keeps_clock_of(choice->log.first, choice->zone))
            base.utc_offset = choice->log.first.utc_offset;
        time = next_to(*bound, base, direction, choice);
    } else if (!find_in_log(*bound, choice, &time, error)) {
        return false;
    }
    g_free(*bound);
    *bound = bound_text(time, choice->zone);
    return true;
}

bool bounds_add_dates(char **since, char **until, const struct day_choice *choice, GError **error)
{
    return add_date(since, *until, -1, choice, error) && add_date(until, *since, 1, choice, error);
}
