/* A time of day without a date, such as 02:13, means the one that the log has. */
#pragma once

#include "rules/time/timestamp.h"

/* The earliest and the latest time of a log; unknown if it has none. */
struct time_span {
    struct timestamp first, last;
};
/* Ignores an unknown time. */
void time_span_add(struct time_span *span, struct timestamp time);

/* Is text, which may be NULL, H:MM with optional seconds and fraction? */
bool is_time_of_day(const char *text);

/* What settles the date. The log's times must be known. */
struct day_choice {
    struct time_span log;
    /* Of several such times in the log, the nearest to this counts. If unknown, that is an error.
     */
    struct timestamp near;
    GTimeZone *zone; /* in which the bounds are read; NULL is the system's */
    struct timestamp now;
};

/* Replaces each of two bounds that is a time of day by a text for timestamp_parse_bound. Either may
 * be NULL; the caller frees both. If both are given, `until` is the first such time after `since`.
 * Fails with ERROR_USAGE. */
bool bounds_add_dates(char **since, char **until, const struct day_choice *choice, GError **error);
/* A text for timestamp_parse_bound, on the clock that time was written by. The caller frees it. */
char *bound_text(struct timestamp time, GTimeZone *zone);
