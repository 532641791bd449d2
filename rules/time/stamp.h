/* A stamp is a timestamp as a line spells it, before its year and zone are settled. */
#pragma once

#include "rules/base/bytes.h"

/* How much of the date a stamp tells. */
enum stamp_date {
    DATE_WHOLE,
    DATE_WITHOUT_YEAR,
    DATE_NONE,      /* a time of day alone */
    DATE_AMBIGUOUS, /* 03/04/2024: recognisably a timestamp, but not of a known day */
    DATE_EPOCH,
};

struct stamp {
    size_t start, end; /* in the line */
    enum stamp_date date;
    int year, month, day;
    int64_t seconds; /* since midnight; with DATE_EPOCH, since 1970 */
    int32_t nanoseconds, utc_offset;
    bool has_offset;
    const char *zone_name; /* if the offset is that of a name such as CET; static */
    bool starts_record;    /* the line begins with it, though other fields may come first */
};

/* The first stamp of a built-in shape that starts in the first `reach` bytes of line. */
bool stamp_find(struct bytes line, size_t reach, struct stamp *stamp);

/* Sets the time of day. False if there is no such time. */
bool stamp_set_clock(struct stamp *stamp, int hour, int minute, int second);
/* False for 31 April; and for 29 February, if the stamp names a year that has none. */
bool stamp_day_exists(const struct stamp *stamp);

/* Would what starts at this byte be the rest of a name, a path, a version or an address? */
static inline bool continues_word(struct bytes line, size_t at)
{
    if (at == 0)
        return false;
    char before = line.data[at - 1];
    if (before == '.' || before == '-' || before == '/')
        return at > 1 && g_ascii_isalnum(line.data[at - 2]);
    return before == '_' || g_ascii_isalnum(before);
}
