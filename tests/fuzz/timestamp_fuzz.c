/* Lines of a log, read with the built-in layouts and with the first line as `time-format`. What a
 * reader remembers of earlier lines must not change a result. */
#include "tests/fuzz/fuzz.h"

static struct timestamp find_afresh(const struct time_settings *settings, struct bytes line,
                                    const struct year_clues *clues)
{
    struct time_reader *reader = time_reader_new(settings);
    struct timestamp time = time_reader_find(reader, line, clues);
    time_reader_free(reader);
    return time;
}

static void read_lines(const struct time_settings *settings, struct bytes data)
{
    struct time_reader *reader = time_reader_new(settings);
    struct year_clues clues = { .file_changed = 1900000000 };
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t at = 0; at < data.len;) {
        struct bytes line = bytes_first_line(bytes_slice(data, at, data.len));
        at += line.len + 1;
        struct timestamp time = time_reader_find(reader, line, &clues);
        g_assert_cmpint(timestamp_compare(time, find_afresh(settings, line, &clues)), ==, 0);
        time_reader_starts_record(reader, line);
        if (time.known) {
            timestamp_format(time, "%F %T %z %j", out);
            clues.previous = time;
        }
    }
    time_reader_free(reader);
}

void fuzz(struct bytes data)
{
    static GTimeZone *zone;
    if (!zone)
        zone = g_time_zone_new_identifier("CET-1CEST,M3.5.0,M10.5.0/3");
    g_autofree char *first = g_strndup(data.data, bytes_first_line(data).len);
    read_lines(&(struct time_settings){ .zone = zone }, data);
    read_lines(&(struct time_settings){ .zone = zone, .format = first, .first_year = 2030 }, data);
    struct timestamp now = { .seconds = 1900000000, .known = true }, bound;
    g_autoptr(GError) error = NULL;
    g_assert_true(timestamp_parse_bound(first, zone, now, &bound, &error) ? bound.known : !!error);
}
