/* Finding and printing the time of a record. */
#pragma once

#include "rules/pattern/pattern.h"
#include "rules/time/stamp.h"

struct timestamp {
    int64_t seconds; /* since 1970, UTC */
    int32_t nanoseconds;
    int32_t utc_offset; /* seconds + utc_offset is the wall clock as the log wrote it */
    bool known;         /* false: no time, and the other fields are 0 */
};

/* The time keys of [input]. All zero gives the built-in shapes in the local zone. */
struct time_settings {
    struct pattern *match; /* group 1 is the timestamp */
    char *format;          /* for strptime */
    GTimeZone *zone;
    int first_year;
};

/* A zone by any name that TZ takes, or an offset; NULL if there is none. The caller unrefs it. */
GTimeZone *time_zone_new(const char *name);
/* That of TZ, or else the system's. Never freed. */
GTimeZone *time_zone_local(void);

/* Equal for settings that date a time of day alike. The caller frees it. */
char *time_settings_key(const struct time_settings *settings);

/* What settles the year of a date that names none, and the day of a time alone. */
struct year_clues {
    int64_t file_changed; /* used without first_year */
    /* Used with first_year: the time of the last dated record, which lets the year turn. */
    struct timestamp previous;
    /* Asked only about a time of day, for the wall time at which its day begins. If it is NULL or
     * fails, file_changed settles the day. */
    bool (*find_day)(void *context, int64_t *midnight);
    void *context;
};

/* One per thread. It borrows the settings. Its caches never change a result. */
struct time_reader;
struct time_reader *time_reader_new(const struct time_settings *settings);
void time_reader_free(struct time_reader *reader); /* accepts NULL */

/* The first timestamp in a line of visible text; unknown if there is none. */
struct timestamp time_reader_find(struct time_reader *reader, struct bytes line,
                                  const struct year_clues *clues);
/* The two steps of that: finding the stamp, and settling its year and zone. */
bool time_reader_find_stamp(struct time_reader *reader, struct bytes line, struct stamp *stamp);
struct timestamp time_reader_settle(struct time_reader *reader, struct stamp stamp,
                                    const struct year_clues *clues);
/* Is this line's time a matter of time-match or time-format, and not of its layout? */
bool time_reader_is_told(struct time_reader *reader, struct bytes line);
/* The stamp in a line's header, whatever time-match says. stamp->starts_record tells whether the
 * line begins with it. */
bool time_reader_locate(struct time_reader *reader, struct bytes line, struct stamp *stamp);
/* False if a glance shows that the line's stamp is no time of day alone. */
bool time_reader_may_lack_date(const struct time_reader *reader, struct bytes line);
/* The wall time at which the day begins, for the last time of day in a file changed then. */
int64_t time_reader_day_by_change(struct time_reader *reader, int32_t seconds, int64_t changed);
/* By how many seconds the day's beginning moves from one line's time of day to the next's. */
int64_t midnight_step(int32_t before, int32_t after);

/* The test of `multiline`: does this line of visible text begin with a timestamp? */
bool time_reader_starts_record(struct time_reader *reader, struct bytes line);

/* Appends the wall clock as written, through strftime. */
void timestamp_format(struct timestamp time, const char *format, GString *out);
/* The clock now, in zone, or in the local zone if that is NULL. */
struct timestamp timestamp_now(GTimeZone *zone);
/* The T of --since and --until: an ISO date, with or without time, seconds and zone, or an age
 * before now, such as 2h. Fails with ERROR_USAGE. */
bool timestamp_parse_bound(const char *text, GTimeZone *zone, struct timestamp now,
                           struct timestamp *out, GError **error);

/* Orders instants. An unknown time comes first. */
static inline int timestamp_compare(struct timestamp a, struct timestamp b)
{
    if (a.known != b.known)
        return a.known ? 1 : -1;
    if (a.seconds != b.seconds)
        return a.seconds < b.seconds ? -1 : 1;
    return (a.nanoseconds > b.nanoseconds) - (a.nanoseconds < b.nanoseconds);
}
