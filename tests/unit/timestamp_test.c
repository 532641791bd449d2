#include "rules/time/timestamp.h"

#include "rules/base/error.h"
#include "support.h"

#define IN_FULL "%F %T %z"

struct reading {
    const char *line, *time; /* time is "" if the line has none */
};

static int64_t instant_of(const char *iso)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso, NULL);
    ck_assert_ptr_nonnull(time);
    return g_date_time_to_unix(time);
}

static GTimeZone *zone_named(const char *name)
{
    GTimeZone *zone = g_time_zone_new_identifier(name);
    ck_assert_ptr_nonnull(zone);
    return zone;
}

static void assert_time(struct timestamp time, const char *wanted, const char *line)
{
    g_autoptr(GString) got = g_string_new(NULL);
    if (time.known)
        timestamp_format(time, IN_FULL, got);
    if (time.nanoseconds)
        g_string_append_printf(got, " .%09d", time.nanoseconds);
    ck_assert_msg(strcmp(got->str, wanted) == 0, "%s: got \"%s\", wanted \"%s\"", line, got->str,
                  wanted);
}

/* Reads the lines in order, as those of one file. */
static void assert_readings(struct time_settings settings, const char *changed,
                            const struct reading *readings, size_t count)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    settings.zone = settings.zone ? settings.zone : utc;
    struct time_reader *reader = time_reader_new(&settings);
    struct year_clues clues = { .file_changed = instant_of(changed) };
    for (size_t i = 0; i < count; i++) {
        struct timestamp time = time_reader_find(reader, bytes_of(readings[i].line), &clues);
        assert_time(time, readings[i].time, readings[i].line);
        clues.previous = time.known ? time : clues.previous;
    }
    time_reader_free(reader);
}

#define READINGS(...)                                                                              \
    (const struct reading[]){ __VA_ARGS__ },                                                       \
        sizeof((const struct reading[]){ __VA_ARGS__ }) / sizeof(struct reading)

#define USUAL ((struct time_settings){ 0 })
#define THAT_EVENING "2024-03-07T20:00:00Z"
#define AT_9_15 "2024-03-07 09:15:00 +0000"
#define WITH_123 AT_9_15 " .123000000"

static const struct reading layouts[] = {
    { "2024-03-07T09:15:00Z a", AT_9_15 },
    { "2024-03-07T09:15:00.123+08:00 a", "2024-03-07 09:15:00 +0800 .123000000" },
    { "2024-03-07T09:15:00.1234567891-0330", "2024-03-07 09:15:00 -0330 .123456789" },
    { "2024-03-07 09:15:00+02 LOG: a", "2024-03-07 09:15:00 +0200" },
    { "2024-03-07 09:15:00 -0500 a", "2024-03-07 09:15:00 -0500" },
    { "2024-03-07 09:15:00 GMT+8 a", "2024-03-07 09:15:00 +0800" },
    { "2024-03-07 09:15:00,123 INFO a", WITH_123 },
    { "2024-03-07 09:15:00 -12 degrees", AT_9_15 },
    { "2024-03-07 09:15:00, Info  CBS  a", AT_9_15 },
    { "2024-03-07 09:15 a", AT_9_15 },
    { "2024-03-07\t09:15:00\t192.0.2.1", AT_9_15 },
    { "2024-03-07 rotated", "2024-03-07 00:00:00 +0000" },
    { "2016-12-31T23:59:60Z", "2016-12-31 23:59:59 +0000 .999999999" },
    { "20240307T091500Z a", AT_9_15 },
    { "20240307091500123 a", WITH_123 },
    { "20240307-9:15:0:7|Step|30002312|a", AT_9_15 " .007000000" },
    { "2024-03-07-09.15.00.123000 a", WITH_123 },
    { "2024/03/07 09:15:00 [warn] 7#7: a", AT_9_15 },
    { "[GIN] 2024/03/07 - 09:15:00 | 200", AT_9_15 },
    { "2024年3月7日 09:15:00 开始", AT_9_15 },
    { "240307 091500 148 INFO dfs.DataNode: a", AT_9_15 },
    { "240307  9:15:00 [Note] a", AT_9_15 },
    { "24/03/07 09:15:00 INFO Executor: a", AT_9_15 },
    { "07 Mar 2024 09:15:00,123 INFO a", WITH_123 },
    { "07-Mar-2024 09:15:00.123 INFO [main] a", WITH_123 },
    { "Mar 07, 2024 9:15:00 AM org.example.Main run", AT_9_15 },
    { "Mar 07, 2024 12:15:00 AM a", "2024-03-07 00:15:00 +0000" },
    { "March 7, 2024 9:15:00\u202fPM a", "2024-03-07 21:15:00 +0000" },
    { "09:15:00.123 [main] INFO a - due 2020-01-01 00:00:00", WITH_123 },
    { "[09:15:00 INF] a", AT_9_15 },
    { "Mar  7 09:15:00 host sshd[1]: a", AT_9_15 },
    { "<34>Mar  7 09:15:00 amsterdam su: a", AT_9_15 },
    { "<34>1 2024-03-07T09:15:00.123Z host su - - - a", WITH_123 },
    { "Thu Mar  7 09:15:00 CET 2019 a", "2019-03-07 09:15:00 +0100" },
    { "Thu, 07 Mar 2024 09:15:00 GMT", AT_9_15 },
    { "192.0.2.1 - bob [07/Mar/2024:09:15:00 -0700] \"GET /\"", "2024-03-07 09:15:00 -0700" },
    { "[Thu Mar 07 09:15:00.123000 2019] [core:error] a", "2019-03-07 09:15:00 +0000 .123000000" },
    { "I0307 09:15:00.123000    1 main.go:7] a", WITH_123 },
    { "E20240307 09:15:00.123000 1 main.cc:7] a", WITH_123 },
    { "71:M 07 Mar 2024 09:15:00.123 * Ready", WITH_123 },
    { "[71] 07 Mar 09:15:00.123 * Ready", WITH_123 },
    { "03-07 09:15:00.123  1702  1820 I Tag: a", WITH_123 },
    { "[03.07 09:15:00] app.exe - a", AT_9_15 },
    { "api.log.1.2020-01-01_13:53:08 2024-03-07 09:15:00.123 25 INFO a", WITH_123 },
    { "I, [2024-03-07T09:15:00.123000 #7]  INFO -- : a", WITH_123 },
    { "ERROR [main] 2024-03-07 09:15:00,123 Main.java:7 - a", WITH_123 },
    { "web-1  | 2024-03-07 09:15:00 a", AT_9_15 },
    { "{\"level\":\"info\",\"ts\":\"2024-03-07T09:15:00Z\"}", AT_9_15 },
    { "level=info time=\"2024-03-07T09:15:00Z\" msg=a", AT_9_15 },
    { "1709802900 a", AT_9_15 },
    { "1709802900.123    7 192.0.2.1 TCP_MISS/200", WITH_123 },
    { "[1709802900123] a", WITH_123 },
    { "1709802900123000,a", WITH_123 },
    { "{\"id\":1234567890,\"time\":1709802900123000000}", WITH_123 },
    { "type=SYSCALL msg=audit(1709802900.123:42): a", WITH_123 },
    { "[ INFO] [1709802900.123]: a", WITH_123 },
    { "- 1709802900 2024.03.07 R02-M1 a", AT_9_15 },
    { "KERNDTLB 1709802900 2024.03.07 R02-M1 a", AT_9_15 },
    { "134681 node-246 unix.hw state_change 1709802900 1 a", AT_9_15 },
};

#define AT_21_15 "2024-03-07 21:15:00 +0000"

/* Cut short, each of these would be some other time. */
static const struct reading longer_shapes[] = {
    { "2024-03-07 09:15:00.123 +09 [411] LOG:  a", "2024-03-07 09:15:00 +0900 .123000000" },
    { "2024-03-07 09:15:00 -10 [411] LOG:  a", "2024-03-07 09:15:00 -1000" },
    { "2024-03-07 09:15:00 +11 bob@shop LOG:  a", "2024-03-07 09:15:00 +1100" },
    { "2024-03-07T09:15:00+00:20 a", "2024-03-07 09:15:00 +0020" },
    { "2024-03-07T09:15:00+15:00 a", "2024-03-07 09:15:00 +1500" },
    { "2024-03-07 09:15:00-1234 a", AT_9_15 },
    { "[2024-03-07] [09:15:00] a", AT_9_15 },
    { "[2024-03-07][09:15:00][shop] a", AT_9_15 },
    { "\"2024-03-07\",\"09:15:00\",a", AT_9_15 },
    { "2024-03-07 | 09:15:00 | a", AT_9_15 },
    { "2024-03-07 Thu 09:15:00 a", AT_9_15 },
    { "2024-03-07T091500Z a", AT_9_15 },
    { "date=2024-03-07 time=09:15:00 a=1", AT_9_15 },
    { "{\"date\":\"2024-03-07\",\"time\":\"09:15:00\"}", AT_9_15 },
    { "2024:03:07-09:15:00: a", AT_9_15 },
    { "2021 Mar  7 09:15:00 switch a", "2021-03-07 09:15:00 +0000" },
    { "09:15:00 2021-03-07 a", "2021-03-07 09:15:00 +0000" },
    { "[09:15:00 07-Mar-2021] a", "2021-03-07 09:15:00 +0000" },
    { "9:15:00 PM March 7, 2021 a", "2021-03-07 21:15:00 +0000" },
    { "09:15:00.123 CST Sun Mar 7 2021: a", "2021-03-07 09:15:00 +0000 .123000000" },
    { "09:15:00 03/04/2021 a", "" },
    { "09:15:00 2021-03-07 10:00:00 is due", AT_9_15 },
    { "2024-03-07, 9:15:00 p.m. a", AT_21_15 },
    { "2024-03-07 9:15:00 p. m. a", AT_21_15 },
    { "2024-03-07 12:15:00 a.m. a", "2024-03-07 00:15:00 +0000" },
    { "2024/3/7 下午9:15:00 a", AT_21_15 },
    { "2024-03-07 下午 09:15:00 a", AT_21_15 },
    { "2024-03-07 09:15:00 下午好", AT_9_15 },
    { "2024年3月7日 星期四 午後9時15分00秒 a", AT_21_15 },
    { "2024. 3. 7. 오후 9:15:00 a", AT_21_15 },
    { "2024년 3월 7일 오전 9시 15분 00초 a", AT_9_15 },
    { "三月 07, 2024 9:15:00 下午 a.B run", AT_21_15 },
    { "3월 07, 2024 9:15:00 오후 a.B run", AT_21_15 },
    { "3月 07 09:15:00 host a", AT_9_15 },
    { "07 Sept 2023 09:15:00 a", "2023-09-07 09:15:00 +0000" },
    { "Sept. 7, 2023 9:15:00 AM a", "2023-09-07 09:15:00 +0000" },
    { "192.0.2.1 - - [07/févr./2024:09:15:00 +0000] a", "2024-02-07 09:15:00 +0000" },
    { "Okt 07 09:15:00 host a", "2023-10-07 09:15:00 +0000" },
    { "Mar-27-21 09:15:00 a", "2021-03-27 09:15:00 +0000" },
    { "Mar-07 09:15:00.123 [main] a", WITH_123 },
    { "mar/07/2021 09:15:00 a", "2021-03-07 09:15:00 +0000" },
    { "07-Mar-21 09:15:00 a", "2021-03-07 09:15:00 +0000" },
    { "[07Mar2024 09:15:00.123] a", WITH_123 },
    { "March 7th 2024, 9:15:00 pm a", AT_21_15 },
    { "Sun Mar  7 09:15:00 MSK 2021 a", "2021-03-07 09:15:00 +0300" },
    { "Sun Mar  7 09:15:00 -03 2021 a", "2021-03-07 09:15:00 -0300" },
    { "Sun Mar  7 09:15:00 WIT 2021 a", "2021-03-07 09:15:00 +0000" },
    { "Mar  7 09:15:00 INFO 2021 rows", AT_9_15 },
    { "(Sun Mar  7 09:15:00:123000 2021) a", "2021-03-07 09:15:00 +0000 .123000000" },
    { "@4000000065e9859e0754d4c0 a", WITH_123 },
    { "#+1709802900", AT_9_15 },
    { "4711  09:15:00.123000 close(3) = 0", WITH_123 },
    { "[pool-1] 09:15:00.123 a", WITH_123 },
    { "api-1  | 09:15:00.123 a", WITH_123 },
    { "{\"expires\":\"2031-01-01T00:00:00Z\",\"time\":\"2024-03-07T09:15:00Z\"}", AT_9_15 },
    { "{\"job\":{\"time\":\"2031-01-01T00:00:00Z\"},\"@timestamp\":1709802900}", AT_9_15 },
    { "{\"msg\":\"\\\"ts\\\":1900000000\",\"date\":\"2031-01-01\",\"ts\":1709802900}", AT_9_15 },
    { "{\"time\":0.25,\"timestamp_ns\":\"1709802900000000000\"}", AT_9_15 },
    { "{\"t\":{\"$date\":\"2024-03-07T09:15:00Z\"}}", AT_9_15 },
    { "msg=\"at time=2031-01-01T00:00:00Z\" ts=2024-03-07T09:15:00Z", AT_9_15 },
};

static bool starts_record(struct time_settings settings, const char *line)
{
    struct time_reader *reader = time_reader_new(&settings);
    bool starts = time_reader_starts_record(reader, bytes_of(line));
    time_reader_free(reader);
    return starts;
}

START_TEST(each_built_in_layout_is_read_and_starts_a_record)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        ck_assert_msg(starts_record(USUAL, layouts[i].line), "%s", layouts[i].line);
    assert_readings(USUAL, THAT_EVENING, layouts, G_N_ELEMENTS(layouts));
    for (size_t i = 0; i < G_N_ELEMENTS(longer_shapes); i++)
        ck_assert_msg(starts_record(USUAL, longer_shapes[i].line), "%s", longer_shapes[i].line);
    assert_readings(USUAL, THAT_EVENING, longer_shapes, G_N_ELEMENTS(longer_shapes));
}
END_TEST

/* Under AddressSanitizer this also shows that nothing past the line's end is read. */
START_TEST(a_line_that_is_cut_anywhere_gives_no_other_day)
{
    struct time_settings settings = USUAL;
    struct time_reader *reader = time_reader_new(&settings);
    struct year_clues clues = { .file_changed = instant_of(THAT_EVENING) };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        for (size_t len = 1; len < strlen(layouts[i].line); len++) {
            g_autofree char *copy = g_memdup2(layouts[i].line, len);
            struct timestamp time = time_reader_find(reader, (struct bytes){ copy, len }, &clues);
            g_autoptr(GString) day = g_string_new(NULL);
            timestamp_format(time, "%m-%d", day);
            bool cuts_number = g_ascii_isdigit(layouts[i].line[len]); /* which makes another one */
            ck_assert_msg(!time.known || cuts_number || strstr(layouts[i].time, day->str), "%.*s",
                          (int)len, copy);
            time_reader_starts_record(reader, (struct bytes){ copy, len });
        }
    }
    time_reader_free(reader);
}
END_TEST

START_TEST(what_only_looks_like_a_time_is_none)
{
    static const char *const lines[] = {
        "",
        "2024-02-31 09:15:00 a",
        "2023-02-29 09:15:00 a",
        "2024-13-01 09:15:00 a",
        "2024-03-07 25:15:00 a",
        "2024-03-07 09:61:00 a",
        "Feb 30 09:15:00 host a",
        "10.10.12.11:22:33 refused",
        "from 2001:12:11:10:20:30::1",
        "10:20:30:40:50:60 joined",
        "version 2024.03.07 is out",
        "2024.03.07 is out",
        "order 1709802900 shipped",
        "{\"id\":1709802900}",
        "blk_1709802900123 lost",
        "1709802900-abc",
        "9999999999 called",
        "took 00:01:02 in all",
        "due on 2024-03-07",
        "opened /logs/2024-03-07T09:15:00.txt",
        "id 20240307091500",
        "X0307 09:15:00.123",
        "ids 240307 091500",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        assert_readings(USUAL, THAT_EVENING, READINGS({ lines[i], "" }));
        ck_assert_msg(!starts_record(USUAL, lines[i]), "%s", lines[i]);
    }
}
END_TEST

START_TEST(the_order_of_day_and_month_is_never_guessed)
{
    static const char *const lines[] = { "03/04/2024 09:15:00 due 2020-01-01 00:00:00",
                                         "25/04/2024 09:15:00 a", "03.04.2024 09:15:00 a",
                                         "03/04/24 09:15:00 a", "03-04 09:15:00 a" };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        assert_readings(USUAL, THAT_EVENING, READINGS({ lines[i], "" }));
        ck_assert_msg(starts_record(USUAL, lines[i]), "%s", lines[i]);
    }
}
END_TEST

START_TEST(a_time_inside_a_message_dates_the_line_but_starts_no_record)
{
    static const char *const lines[] = {
        "Caused by: java.lang.Error: 2024-03-07 09:15:00",
        "java.time.DateTimeException: 2024-03-07T09:15:00 is past",
        "ValueError: 2024-03-07 09:15:00",
        "\tat 2024-03-07 09:15:00",
        "  2024-03-07 09:15:00 a",
        "WHERE made > '2024-03-07 09:15:00'",
        "since 2024-03-07 09:15:00",
        "{\"id\":7,\"made\":\"2024-03-07T09:15:00Z\"}",
        "Caused by: bad [07/Mar/2024:09:15:00 +0000]",
        "\"time\": \"2024-03-07T09:15:00Z\",",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        assert_readings(USUAL, THAT_EVENING, READINGS({ lines[i], AT_9_15 }));
        ck_assert_msg(!starts_record(USUAL, lines[i]), "%s", lines[i]);
    }
    ck_assert(starts_record(USUAL, "{\"msg\":\"due 2020-01-01 00:00:00\",\"ts\":1709802900}"));
}
END_TEST

START_TEST(a_missing_year_comes_from_the_last_change_of_the_file)
{
    assert_readings(USUAL, "2021-01-02T00:00:00Z",
                    READINGS({ "Dec 31 23:59:58 a", "2020-12-31 23:59:58 +0000" },
                             { "Jan  3 00:00:00 a", "2021-01-03 00:00:00 +0000" },
                             { "Jan  3 00:00:01 a", "2020-01-03 00:00:01 +0000" }));
    assert_readings(USUAL, "2023-06-01T00:00:00Z",
                    READINGS({ "Feb 29 09:15:00 a", "2020-02-29 09:15:00 +0000" }));
}
END_TEST

START_TEST(a_given_year_turns_at_new_year_and_lets_stragglers_be)
{
    assert_readings((struct time_settings){ .first_year = 2019 }, THAT_EVENING,
                    READINGS({ "Jan  5 00:00:00 a", "2019-01-05 00:00:00 +0000" },
                             { "Feb 29 00:00:00 a", "" },
                             { "Dec 31 23:59:58 a", "2019-12-31 23:59:58 +0000" },
                             { "Jan  1 00:00:01 a", "2020-01-01 00:00:01 +0000" },
                             { "Dec 31 23:59:59 a", "2019-12-31 23:59:59 +0000" },
                             { "Feb 29 00:00:00 a", "2020-02-29 00:00:00 +0000" },
                             { "Jan 20 00:00:00 a", "2020-01-20 00:00:00 +0000" }));
}
END_TEST

START_TEST(a_time_of_day_falls_on_the_day_of_the_last_change_or_the_one_before)
{
    assert_readings(USUAL, "2024-03-08T00:10:00Z",
                    READINGS({ "23:59:00 a", "2024-03-07 23:59:00 +0000" },
                             { "00:01:00 a", "2024-03-08 00:01:00 +0000" }));
}
END_TEST

START_TEST(a_zone_follows_daylight_saving_and_yields_to_a_written_offset)
{
    g_autoptr(GTimeZone) zone = zone_named("CET-1CEST,M3.5.0,M10.5.0/3");
    assert_readings((struct time_settings){ .zone = zone }, THAT_EVENING,
                    READINGS({ "2024-03-31 01:59:59", "2024-03-31 01:59:59 +0100" },
                             { "2024-03-31 02:30:00", "2024-03-31 02:30:00 +0200" },
                             { "2024-10-27 02:30:00", "2024-10-27 02:30:00 +0200" },
                             { "2024-10-27 03:00:00", "2024-10-27 03:00:00 +0100" },
                             { "2024-07-01 12:00:00 UTC", "2024-07-01 12:00:00 +0000" },
                             { "1709802900 a", "2024-03-07 10:15:00 +0100" }));
}
END_TEST

START_TEST(a_repeated_hour_is_the_first_whichever_is_called_summer_time)
{
    g_autoptr(GTimeZone) zone = time_zone_new("Europe/Dublin");
    assert_readings((struct time_settings){ .zone = zone }, THAT_EVENING,
                    READINGS({ "2024-10-27 01:30:00", "2024-10-27 01:30:00 +0100" },
                             { "2024-10-27 02:00:00", "2024-10-27 02:00:00 +0000" }));
}
END_TEST

START_TEST(a_posix_zone_needs_no_rule)
{
    g_autoptr(GTimeZone) zone = time_zone_new("CET-1CEST");
    assert_readings((struct time_settings){ .zone = zone }, THAT_EVENING,
                    READINGS({ "2024-01-07 09:15:00", "2024-01-07 09:15:00 +0100" },
                             { "2024-07-07 09:15:00", "2024-07-07 09:15:00 +0200" }));
    ck_assert_ptr_null(time_zone_new("Mars/Olympus"));
}
END_TEST

START_TEST(a_time_format_reads_what_is_not_built_in)
{
    static const struct {
        char *format;
        struct reading reading;
    } cases[] = {
        { "%d/%m/%Y %T", { "id 12 at 07/03/2024 09:15:00 a", AT_9_15 } },
        { "%d/%m/%Y %T", { "31/02/2024 09:15:00 a", "" } },
        { "%d/%m/%Y %T", { "07/03/2024 09:15:001", "" } },
        { "%d/%m/%Y %T", { "2024-03-07 09:15:00 another log", AT_9_15 } },
        { "%d/%m/%Y %T", { "due 2024-03-07 09:15:00", "" } },
        { "%d.%m.%y %T %z",
          { "07.03.24 09:15:00,5 +01:00", "2024-03-07 09:15:00 +0100 .500000000" } },
        { "%m/%d/%Y %I:%M:%S.%f %p",
          { "03/07/2024 9:15:00.123 PM", "2024-03-07 21:15:00 +0000 .123000000" } },
        { "<%d %B %H%M>", { "a<07 March 0915>", AT_9_15 } },
        { "%Y%j %T", { "2024067 09:15:00", AT_9_15 } },
        { "%Hh%M", { "09h15 a", AT_9_15 } },
        { "%d/%m/%Y %T %Z",
          { "07/03/2024 09:15:00.5 JST a", "2024-03-07 09:15:00 +0900 .500000000" } },
        { "%d/%m %T %Z %Y", { "07/03 09:15:00 CST 2024", AT_9_15 } },
        { "%s", { "a 999999999.5", "2001-09-09 01:46:39 +0000 .500000000" } },
    };
    setenv("TZ", "JST-9", 1); /* strptime's own zone must play no part */
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_readings((struct time_settings){ .format = cases[i].format }, THAT_EVENING,
                        &cases[i].reading, 1);
    struct time_settings settings = { .format = "%Hh%M" };
    ck_assert(starts_record(settings, "[09h15] a"));
    ck_assert(!starts_record(settings, "open until 09h15"));
}
END_TEST

START_TEST(a_time_match_picks_the_timestamp)
{
    struct time_settings settings = { .match = pattern_compile("sent=(\\S+)", 0, NULL, NULL) };
    assert_readings(settings, THAT_EVENING,
                    READINGS({ "2020-01-01 00:00:00 sent=1709802900", AT_9_15 },
                             { "2020-01-01 00:00:00 a", "" }, { "sent=never", "" }));
    ck_assert(starts_record(settings, "mail 7 sent=1709802900"));
    ck_assert(!starts_record(settings, "Caused by: mail sent=1709802900"));
    settings.format = "%d%m%Y-%H%M";
    assert_readings(settings, THAT_EVENING, READINGS({ "a sent=07032024-0915", AT_9_15 }));
    pattern_free(settings.match);
}
END_TEST

START_TEST(a_time_is_printed_as_it_was_written)
{
    struct timestamp time = { 1709802900, 0, -(3 * 3600 + 1800), true };
    g_autoptr(GString) out = g_string_new("at ");
    timestamp_format(time, "%a %R %Z %s %%s", out);
    timestamp_format(time, "", out);
    ck_assert_str_eq(out->str, "at Thu 05:45 -0330 1709802900 %s");
    timestamp_format(time, "%500Y", g_string_truncate(out, 0));
    ck_assert_uint_eq(out->len, 500);
}
END_TEST

START_TEST(a_bound_is_a_date_or_an_age)
{
    static const struct reading bounds[] = {
        { "2024-03-07", "2024-03-07 00:00:00 +0200" },
        { " 2024-03-07 09:15 ", "2024-03-07 09:15:00 +0200" },
        { "2024-03-07T09:15Z", AT_9_15 },
        { "2024-03-07T09:15:00.123-05:00", "2024-03-07 09:15:00 -0500 .123000000" },
        { "2024-03-07Z", "2024-03-07 00:00:00 +0000" },
        { "2024-03-07-05:00", "2024-03-07 00:00:00 -0500" },
        { "2024-03-07T09", "2024-03-07 09:00:00 +0200" },
        { "2024-03-07T09+01", "2024-03-07 09:00:00 +0100" },
        { "90s", "2024-03-07 21:58:30 +0200" },
        { "1h30m", "2024-03-07 20:30:00 +0200" },
        { "1w", "2024-02-29 22:00:00 +0200" },
        { "", "" },
        { "2", "" },
        { "2y", "" },
        { "2h ago", "" },
        { "09:15:00", "" },
        { "2024-02-30", "" },
        { "2024-03-07 9", "" },
        { "03/07/2024 09:15:00", "" },
    };
    g_autoptr(GTimeZone) zone = zone_named("+02:00");
    struct timestamp now = { .seconds = instant_of(THAT_EVENING), .known = true };
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        g_autoptr(GError) error = NULL;
        struct timestamp time = { 0 };
        bool parsed = timestamp_parse_bound(bounds[i].line, zone, now, &time, &error);
        assert_time(time, bounds[i].time, bounds[i].line);
        ck_assert(parsed || g_error_matches(error, LOGSPLIT_ERROR, ERROR_USAGE));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_built_in_layout_is_read_and_starts_a_record);
    tcase_add_test(tests, a_line_that_is_cut_anywhere_gives_no_other_day);
    tcase_add_test(tests, what_only_looks_like_a_time_is_none);
    tcase_add_test(tests, the_order_of_day_and_month_is_never_guessed);
    tcase_add_test(tests, a_time_inside_a_message_dates_the_line_but_starts_no_record);
    tcase_add_test(tests, a_missing_year_comes_from_the_last_change_of_the_file);
    tcase_add_test(tests, a_given_year_turns_at_new_year_and_lets_stragglers_be);
    tcase_add_test(tests, a_time_of_day_falls_on_the_day_of_the_last_change_or_the_one_before);
    tcase_add_test(tests, a_zone_follows_daylight_saving_and_yields_to_a_written_offset);
    tcase_add_test(tests, a_repeated_hour_is_the_first_whichever_is_called_summer_time);
    tcase_add_test(tests, a_posix_zone_needs_no_rule);
    tcase_add_test(tests, a_time_format_reads_what_is_not_built_in);
    tcase_add_test(tests, a_time_match_picks_the_timestamp);
    tcase_add_test(tests, a_time_is_printed_as_it_was_written);
    tcase_add_test(tests, a_bound_is_a_date_or_an_age);
}
