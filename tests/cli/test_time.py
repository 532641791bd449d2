"""Dating records: {time}, the time keys of [input], multiline, --since, --until and --merge."""
import calendar
import os
import time

import pytest

from sandbox import REST, rule

BY_DAY = rule("^", "{time:%F}")
ALL = rule("^")
BLOCKINGS = pytest.mark.parametrize("blocks", [[], ["--block-size", 64, "-j", 1], ["--block-size", 64, "-j", 4]])
TRACE = ("10:15:03.020 [exec-4] ERROR Advice - failed\njava.time.DateTimeException: 2020-01-01 00:00:00\n"
         "\tat a.B.c(B.java:12)\nCaused by: java.io.IOException: at 10:15:03\n\t... 7 more\n")


def settings(**keys):
    return "[input]\n" + "".join(f"{key.replace('_', '-')} = {value}\n" for key, value in keys.items())


def changed_on(path, *date):
    os.utime(path, (calendar.timegm((*date, 12, 0, 0)),) * 2)


def test_time_is_printed_as_written_whatever_its_zone(box):
    box.env["TZ"] = "EST5EDT"
    log = "2024-03-07T23:30:00-08:00 a\n2024-03-07T23:30:00+09:00 b\n2024-03-07 23:30:00 c\n"
    box.split(rule("^", "{time:%Y/%b/%d-%H}.log"), log)
    box.expect({"2024/Mar/07-23.log": log})


def test_colours_and_crlf_do_not_hide_a_time(box):
    log = "\x1b[2m2024-03-07\x1b[0m \x1b[1m09:15:00\x1b[0m\r\n"
    box.split(rule("^", "{time:%FT%H}"), "\ufeff" + log)
    box.expect({"2024-03-07T09": log})


@BLOCKINGS
def test_an_undated_record_takes_the_time_of_the_one_before(box, blocks):
    days = {f"2024-03-{day:02}": f"2024-03-{day:02} 09:00:00 a\n" + "no time in this line\n" * day
            for day in range(1, 25)}
    box.split(BY_DAY, "banner\n" * 20 + "".join(days.values()), *blocks)
    box.expect({"@undated": "banner\n" * 20, **days})


def test_a_time_is_not_inherited_from_another_input(box):
    box.write("1.log", "2024-03-07 09:00:00 a\n")
    box.write("2.log", "banner\n")
    box.batch(BY_DAY, "1.log", "2.log")
    box.expect({"2024-03-07": "2024-03-07 09:00:00 a\n", "@undated": "banner\n"})


def test_only_the_first_line_dates_a_record(box):
    box.split(settings(record_start="^>") + BY_DAY, "> a\n2024-03-07 09:00:00\n")
    box.expect({"@undated": "> a\n2024-03-07 09:00:00\n"})


def test_each_file_gives_its_own_year(box):
    changed_on(box.write("old.log", "Feb 29 09:00:00 h a\n"), 2021, 1, 5)
    changed_on(box.write("new.log", "Dec 31 09:00:00 h b\nJan  1 09:00:00 h c\n"), 2023, 1, 5)
    box.batch(BY_DAY, "old.log", "new.log")
    assert sorted(box.files()) == ["2020-02-29", "2022-12-31", "2023-01-01"]


@BLOCKINGS
def test_a_given_year_turns_at_each_new_year(box, blocks):
    def year(number):
        months = "".join(f"{month} 15 09:00:00 h {number}\nmore\n" for month in calendar.month_abbr[1:])
        return months + f"Dec 31 23:59:58 h {number}\nJan  1 00:00:01 h {number + 1}\nDec 31 23:59:59 h {number}\n"
    box.split(settings(year=2019) + rule(r"h (\d+)", "{time:%Y}-{1}"), "".join(map(year, range(2019, 2024))), *blocks)
    assert sorted(box.files()) == [f"{number}-{number}" for number in range(2019, 2025)]


def test_a_given_year_turns_between_rotated_files(box):
    box.write("logs/syslog.1", "Dec 31 09:00:00 h a\n")
    box.write("logs/syslog", "Jan  1 09:00:00 h b\n")
    box.batch(settings(year=2019) + BY_DAY, "logs")
    assert sorted(box.files()) == ["2019-12-31", "2020-01-01"]


def test_time_format_settles_the_order_of_day_and_month(box):
    log = "03/04/2024 09:15:00,123 a\n"
    assert "time-format" in box.split(BY_DAY, log).said
    box.expect({"@undated": log})
    box.split(settings(time_format="%d/%m/%Y %H:%M:%S") + BY_DAY, log, "--force")
    assert box.read("out/2024-04-03") == log.encode()


def test_time_match_picks_a_later_timestamp(box):
    log = "2024-03-07 09:00:00 sent=1577880000\n2024-03-07 09:00:01 none\n"
    box.split(settings(time_match=r"sent=(\d+)") + BY_DAY, log)
    box.expect({"2020-01-01": log})


@BLOCKINGS
def test_multiline_keeps_a_trace_whole(box, blocks):
    plain = "10:15:04.000 [main] INFO Shop - ok\n"
    box.split(REST + rule("Caused by"), (plain + TRACE) * 9, "-m", *blocks)
    box.expect({"hit.log": TRACE * 9, "rest.log": plain * 9})


def test_multiline_knows_the_time_format(box):
    box.split(settings(multiline="yes", time_format="%Hh%M") + REST + rule("two"), "09h15 one\ntwo\n09h16 three\n")
    box.expect({"hit.log": "09h15 one\ntwo\n", "rest.log": "09h16 three\n"})


@BLOCKINGS
def test_since_is_inclusive_and_until_is_not(box, blocks):
    records = [f"2024-03-07 09:{minute:02}:00 a\n\tat b\n" for minute in range(30)]
    box.split(ALL, "banner\n" + "".join(records), "--since", "2024-03-07 09:10", "--until", "2024-03-07T10:20+01:00",
              "--report", "report.json", *blocks)
    box.expect({"hit.log": "banner\n" + "".join(records[10:20])})
    assert box.report()["records_filtered"] == 40


def test_timezone_applies_to_records_and_bounds_that_name_none(box):
    log = "2024-07-01 11:59:59 a\n2024-07-01 12:00:00 b\n2024-07-01T09:59:59Z c\n2024-07-01T10:00:00Z d\n"
    box.split(settings(timezone="Europe/Berlin") + rule(r"\w$", more="value = {0}\n"), log,
              "--since", "2024-07-01 12:00")
    box.expect({"hit.log": "b\nd\n"})


def test_an_age_counts_back_from_now(box):
    old, recent = (f"{int(time.time()) - hours * 3600} a\n" for hours in (3, 1))
    box.split(ALL, old + recent, "--since", "2h")
    box.expect({"hit.log": recent})


def test_a_bad_bound_is_refused_with_examples(box):
    said = box.split(ALL, "a\n", "--since", "yesterday", status=2).said
    assert "--since" in said and "yesterday" in said and "2h" in said


@BLOCKINGS
def test_merge_orders_instants_across_layouts_and_zones(box, blocks):
    layouts = ["2024-03-07T11:{:02}:00+02:00 a\n\tat b\n", "- - - [07/Mar/2024:04:{:02}:00 -0500] c\n",
               "2024-03-07 09:{:02}:00,5 d\n"]
    records = [layouts[minute % 3].format(minute) for minute in range(60)]
    for number in range(3):
        box.write(f"{number}.log", "".join(records[number::3]))
    box.batch(ALL, "--merge", "2.log", "0.log", "1.log", *blocks)
    box.expect({"hit.log": "".join(records)})


def test_equal_bounds_are_an_empty_window(box):
    box.split(ALL, "2024-03-07 00:00:00 a\n", "--since", "2024-03-07", "--until", "2024-03-07Z",
              "--report", "report.json")
    assert box.report()["records_filtered"] == 1


def test_a_containers_time_of_day_takes_the_runtimes_date(box):
    box.split("[input]\nunwrap = cri\n" + rule("a", "{time:%F_%H}"), "2020-03-07T09:15:00.1Z stdout F 10:15:00.123 a\n")
    box.expect({"2020-03-07_10": "10:15:00.123 a\n"})
