/* Finds a line's stamp as the settings ask, and settles its year and zone. */
#include "rules/text/stack_trace.h"
#include "rules/time/calendar.h"
#include "rules/time/lead_in.h"
#include "rules/time/time_field.h"
#include "rules/time/time_format.h"
#include "rules/time/timestamp.h"

enum {
    MAX_HEADER_LENGTH = 1024, /* before a time: a list of forwarded addresses */
    HALF_A_YEAR = 183 * DAY,
    LATEST_STRAGGLER = 2 * DAY,       /* how far out of order a line from the old year may be */
    MAX_DISORDER_LENGTH = 5 * MINUTE, /* and one with only a time of day */
};

struct time_reader {
    const struct time_settings *settings;
    struct matcher *matcher;    /* with time-match */
    struct time_format *format; /* with time-format */
    struct zone_clock zone;
    struct {
        int64_t instant, wall;
        int year; /* 0 until first needed */
    } changed;
};

char *time_settings_key(const struct time_settings *settings)
{
    return g_strjoin("\n", settings->match ? pattern_source(settings->match) : "",
                     settings->format ? settings->format : "",
                     settings->zone ? g_time_zone_get_identifier(settings->zone) : "", NULL);
}

struct time_reader *time_reader_new(const struct time_settings *settings)
{
    struct time_reader *reader = g_new0(struct time_reader, 1);
    reader->settings = settings;
    reader->matcher = settings->match ? matcher_new() : NULL;
    reader->format = settings->format ? time_format_new(settings->format) : NULL;
    reader->zone = zone_clock_for(settings->zone);
    return reader;
}

void time_reader_free(struct time_reader *reader)
{
    if (!reader)
        return;
    matcher_free(reader->matcher);
    time_format_free(reader->format);
    g_free(reader);
}

static bool begins_line(struct bytes line, const struct stamp *stamp)
{
    struct bytes before = bytes_slice(line, 0, stamp->start);
    if (stamp->start == 0 || stamp->starts_record)
        return true;
    return line_is_structured(line) ? lead_in_is_time_key(before) : lead_in_is_header(before);
}

static bool find_leading_built_in(struct bytes line, struct stamp *stamp)
{
    if (g_ascii_isdigit(line.data[0]) || !line_is_structured(line))
        return stamp_find(line, MAX_LEAD_IN_LENGTH, stamp) && begins_line(line, stamp);
    /* The audit log has its time inside a value: msg=audit(1709802900.123:42). */
    return time_field_find(line, stamp) ||
           (line.data[0] != '{' && stamp_find(line, MAX_LEAD_IN_LENGTH, stamp) &&
            begins_line(line, stamp));
}

static bool find_built_in(struct bytes line, struct stamp *stamp)
{
    bool has_fields = line.len && !g_ascii_isdigit(line.data[0]) &&
                      (line.data[0] == '{' || line_is_structured(line));
    return (has_fields && time_field_find(line, stamp)) || stamp_find(line, line.len, stamp);
}

static bool find_by_match(struct time_reader *reader, struct bytes line, struct stamp *stamp)
{
    matcher_aim(reader->matcher, line);
    if (matcher_find(reader->matcher, reader->settings->match) != MATCH_YES)
        return false;
    struct bytes text = matcher_group(reader->matcher, 1);
    if (!text.data)
        return false;
    return reader->format ? time_format_find(reader->format, text, text.len, stamp)
                          : stamp_find(text, text.len, stamp);
}

bool time_reader_find_stamp(struct time_reader *reader, struct bytes line, struct stamp *stamp)
{
    if (reader->matcher)
        return find_by_match(reader, line, stamp);
    if (!reader->format)
        return find_built_in(line, stamp);
    /* The other logs of a merge may need no format. */
    return time_format_find(reader->format, line, line.len, stamp) ||
           (line.len && find_leading_built_in(line, stamp) && stamp->date != DATE_NONE);
}

bool time_reader_is_told(struct time_reader *reader, struct bytes line)
{
    struct stamp stamp;
    return reader->matcher ||
           (reader->format && time_format_find(reader->format, line, line.len, &stamp));
}

bool time_reader_locate(struct time_reader *reader, struct bytes line, struct stamp *stamp)
{
    if (line.len == 0 || line.data[0] == '\t')
        return false;
    bool is_structured = !g_ascii_isdigit(line.data[0]) && line_is_structured(line);
    if (G_UNLIKELY(reader->format) && !reader->matcher &&
        time_format_find(reader->format, line, is_structured ? line.len : MAX_LEAD_IN_LENGTH,
                         stamp) &&
        begins_line(line, stamp))
        return stamp->starts_record = true;
    if (is_structured)
        return stamp->starts_record = find_leading_built_in(line, stamp);
    if (line.data[0] == ' ' || !stamp_find(line, MAX_HEADER_LENGTH, stamp))
        return false;
    stamp->starts_record = stamp->starts_record || stamp->start == 0 ||
                           lead_in_is_header(bytes_slice(line, 0, stamp->start));
    return true;
}

bool time_reader_starts_record(struct time_reader *reader, struct bytes line)
{
    struct stamp stamp;
    if (reader->matcher && line.len && line.data[0] != '\t' &&
        find_by_match(reader, line, &stamp) && !is_stack_trace_line(line))
        return true;
    return time_reader_locate(reader, line, &stamp) && stamp.starts_record;
}

static void note_file_change(struct time_reader *reader, int64_t instant)
{
    if (reader->changed.year && reader->changed.instant == instant)
        return;
    reader->changed.instant = instant;
    reader->changed.wall = instant + zone_offset_at_instant(&reader->zone, instant);
    reader->changed.year = year_of(reader->changed.wall);
}

static int64_t wall_in(int year, const struct stamp *stamp)
{
    return midnight_of(year, stamp->month, stamp->day) + stamp->seconds;
}

static int year_by_file(struct time_reader *reader, const struct stamp *stamp, int64_t changed)
{
    note_file_change(reader, changed);
    int year = reader->changed.year;
    int64_t limit = DAY + (stamp->has_offset ? changed + stamp->utc_offset : reader->changed.wall);
    if (wall_in(year, stamp) > limit)
        year--;
    while (!day_exists(year, stamp->month, stamp->day))
        year--;
    return year;
}

static int year_by_previous(const struct stamp *stamp, struct timestamp previous)
{
    int64_t wall = previous.seconds + previous.utc_offset;
    int year = year_of(wall);
    if (wall_in(year, stamp) < wall - HALF_A_YEAR)
        return year + 1;
    return wall_in(year - 1, stamp) >= wall - LATEST_STRAGGLER ? year - 1 : year;
}

static int year_for(struct time_reader *reader, const struct stamp *stamp,
                    const struct year_clues *clues)
{
    if (!reader->settings->first_year)
        return year_by_file(reader, stamp, clues->file_changed);
    return clues->previous.known ? year_by_previous(stamp, clues->previous)
                                 : reader->settings->first_year;
}

/* Half a day is allowed for a writer whose zone is ahead of ours. */
int64_t time_reader_day_by_change(struct time_reader *reader, int32_t seconds, int64_t changed)
{
    note_file_change(reader, changed);
    int64_t change = reader->changed.wall % DAY, midnight = reader->changed.wall - change;
    if (seconds > change + DAY / 2)
        return midnight - DAY;
    return seconds + DAY <= change + MAX_DISORDER_LENGTH ? midnight + DAY : midnight;
}

/* A clock that falls back by an hour has left summer time, not the day. */
int64_t midnight_step(int32_t before, int32_t after)
{
    if (after < before - HOUR - MAX_DISORDER_LENGTH)
        return DAY;
    return after - DAY >= before - MAX_DISORDER_LENGTH ? -DAY : 0;
}

static int64_t day_for(struct time_reader *reader, const struct stamp *stamp,
                       const struct year_clues *clues)
{
    int64_t midnight;
    if (clues->find_day && clues->find_day(clues->context, &midnight))
        return midnight;
    return time_reader_day_by_change(reader, (int32_t)stamp->seconds, clues->file_changed);
}

bool time_reader_may_lack_date(const struct time_reader *reader, struct bytes line)
{
    if (reader->format)
        return time_format_lacks_date(reader->format);
    /* Most lines begin with their year. */
    return reader->matcher ||
           (line.len > 4 && !(line.data[4] == '-' && g_ascii_isdigit(line.data[0])));
}

struct timestamp time_reader_settle(struct time_reader *reader, struct stamp stamp,
                                    const struct year_clues *clues)
{
    if (stamp.date == DATE_AMBIGUOUS)
        return (struct timestamp){ 0 };
    if (stamp.date == DATE_EPOCH)
        return (struct timestamp){ stamp.seconds, stamp.nanoseconds,
                                   zone_offset_at_instant(&reader->zone, stamp.seconds), true };
    if (stamp.date == DATE_WITHOUT_YEAR) {
        stamp.year = year_for(reader, &stamp, clues);
        if (!day_exists(stamp.year, stamp.month, stamp.day))
            return (struct timestamp){ 0 };
    }
    int64_t wall = stamp.date == DATE_NONE ? day_for(reader, &stamp, clues) + stamp.seconds
                                           : wall_in(stamp.year, &stamp);
    int32_t offset = stamp.has_offset ? stamp.utc_offset : zone_offset_at_wall(&reader->zone, wall);
    if (stamp.zone_name) /* Manila's PST is not California's */
        offset = zone_offset_by_name(&reader->zone, wall, stamp.zone_name, offset);
    return (struct timestamp){ wall - offset, stamp.nanoseconds, offset, true };
}

struct timestamp time_reader_find(struct time_reader *reader, struct bytes line,
                                  const struct year_clues *clues)
{
    struct stamp stamp;
    return time_reader_find_stamp(reader, line, &stamp) ? time_reader_settle(reader, stamp, clues)
                                                        : (struct timestamp){ 0 };
}
