/* Printing a time, and reading one from the command line. timestamp/ finds them in logs. */
#include "rules/time/timestamp.h"

#include "rules/base/error.h"
#include "rules/time/calendar.h"
#include "rules/time/cursor.h"
#include "rules/time/time_format.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { MAX_FORMATTED_LENGTH = 1 << 20, MAX_AGE_DIGITS = 9 };

/* strftime would work %s out in the local zone, whatever the offset. */
static GString *with_epoch_filled_in(const char *format, int64_t seconds)
{
    GString *filled = g_string_new(NULL);
    for (const char *at = format; *at; at++) {
        if (at[0] == '%' && at[1] == 's') {
            g_string_append_printf(filled, "%" PRId64, seconds);
            at++;
            continue;
        }
        if (at[0] == '%' && at[1] == '%')
            g_string_append_c(filled, *at++);
        g_string_append_c(filled, *at);
    }
    return filled;
}

void timestamp_format(struct timestamp time, const char *format, GString *out)
{
    time_t wall = time.seconds + time.utc_offset;
    struct tm parts;
    if (!gmtime_r(&wall, &parts))
        return;
    char zone[16] = "UTC";
    int minutes = ABS(time.utc_offset) / MINUTE;
    if (minutes)
        snprintf(zone, sizeof zone, "%c%02d%02d", time.utc_offset < 0 ? '-' : '+', minutes / 60,
                 minutes % 60);
    parts.tm_gmtoff = time.utc_offset;
    parts.tm_zone = zone;

    /* With a space in front, a result of 0 can only mean that there was too little room. */
    g_autoptr(GString) spaced = g_string_prepend_c(with_epoch_filled_in(format, time.seconds), ' ');
    size_t start = out->len, len = 0;
    for (size_t room = 128; len == 0 && room <= MAX_FORMATTED_LENGTH; room *= 2) {
        g_string_set_size(out, start + room);
        len = strftime_l(out->str + start, room, spaced->str, &parts, time_locale());
    }
    g_string_truncate(out, start + len);
    if (len)
        g_string_erase(out, (gssize)start, 1);
}

static struct timestamp in_zone(int64_t seconds, int32_t nanoseconds, GTimeZone *zone)
{
    struct zone_clock clock = zone_clock_for(zone);
    return (struct timestamp){ seconds, nanoseconds, zone_offset_at_instant(&clock, seconds),
                               true };
}

struct timestamp timestamp_now(GTimeZone *zone)
{
    gint64 now = g_get_real_time();
    return in_zone(now / G_USEC_PER_SEC, (int32_t)(now % G_USEC_PER_SEC * 1000), zone);
}

/* 2h, 1h30m */
static bool parse_age(struct bytes text, int64_t *age)
{
    static const char units[] = "smhdw";
    static const int64_t worth[] = { 1, MINUTE, HOUR, DAY, 7 * DAY };
    struct cursor cursor = { text, 0 };
    *age = 0;
    for (size_t parts = 0; parts < G_N_ELEMENTS(worth); parts++) {
        int count;
        if (!take_number(&cursor, 1, MAX_AGE_DIGITS, &count) || !peek(&cursor, 0))
            return false;
        const char *unit = strchr(units, text.data[cursor.at++]);
        if (!unit)
            return false;
        *age += count * worth[unit - units];
        if (cursor.at == text.len)
            return true;
    }
    return false;
}

/* A log never stops short of the minutes, but ISO 8601 may: 2024-03-07T09, 2024-03-07+01:00. */
static char *with_minutes(const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(\\d{4}-\\d\\d-\\d\\d)(?:T(\\d\\d))?(Z|[+-]\\d\\d(?::?\\d\\d)?|)$", text, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 4)
        return g_strdup(text);
    return g_strconcat(parts[1], "T", *parts[2] ? parts[2] : "00", ":00", parts[3], NULL);
}

bool timestamp_parse_bound(const char *text, GTimeZone *zone, struct timestamp now,
                           struct timestamp *out, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_autofree char *completed = with_minutes(trimmed);
    struct bytes whole = bytes_of(completed);
    int64_t age;
    if (parse_age(whole, &age)) {
        *out = in_zone(now.seconds - age, now.nanoseconds, zone);
        return true;
    }
    struct stamp stamp;
    if (!stamp_find(whole, 1, &stamp) || stamp.end != whole.len || stamp.date != DATE_WHOLE)
        return fail(error, ERROR_USAGE,
                    "'%s' is not a time: give a date such as 2024-03-07, '2024-03-07 09:15' or "
                    "2024-03-07T09:15:00+01:00, or an age such as 90s, 15m, 2h, 3d or 1w",
                    text);
    struct time_settings settings = { .zone = zone };
    struct time_reader *reader = time_reader_new(&settings);
    *out = time_reader_find(reader, whole, &(struct year_clues){ 0 });
    time_reader_free(reader);
    return true;
}
