"""A log with only times of day is dated back from its last change, one day for each midnight."""
import calendar
import gzip
import os
import time

import pytest

from sandbox import rule

BY_DAY = rule("^", "{time:%F}")
DAYS = {"2024-03-05": "09:00:00.000 a\n23:59:58.000 b\n\tat a.B\n",
        "2024-03-06": "00:00:01.000 c\n12:00:00.000 d\n11:59:59.000 e\n17:00:00.000 f\n",
        "2024-03-07": "09:00:00.000 g\n10:00:00.000 h\n"}
LOG = "".join(DAYS.values())


def write(box, name, data, day=7, hour=10, mode="wb"):
    os.utime(box.write(name, data, mode), (calendar.timegm((2024, 3, day, hour, 0, 5)),) * 2)


@pytest.mark.parametrize("options", [[], ["-m"], ["--merge"], ["--state", "state"], ["--block-size", 16, "-j", 1],
                                     ["--block-size", 16, "-j", 4], ["--block-size", 16, "--merge"]])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_midnight_begins_a_day(box, options, pack):
    write(box, "a.log", pack(LOG.encode()))
    box.batch(BY_DAY, *options, "a.log")
    box.expect(DAYS)


@pytest.mark.parametrize("settings, log", [
    ("time-format = %Hh%M", "\ufeff23h00 a\n01h00 b\n"),
    ("time-match = at (\\S+)", "1 at 23:00:00 a\n2 at 01:00:00 b\n"),
    ("year = 2024", "\033[32m23:00:00\033[m a\r\n\033[32m01:00:00\033[m b\r\n"),
])
def test_however_the_time_is_found(box, settings, log):
    write(box, "a.log", log)
    rules = f"[input]\n{settings}\n" + rule(r"\w$", "-", "value = {time:%d}{0}\n")
    assert box.batch(rules, "a.log").stdout.split() == [b"06a", b"07b"]


def test_disorder_and_the_end_of_summer_time_are_no_midnights(box):
    write(box, "a.log", "23:59:58 a\n00:00:01 b\n23:59:59 c\n00:00:02 d\n02:59:59 e\n02:00:00 f\n")
    box.batch(BY_DAY, "a.log")
    box.expect({"2024-03-06": "23:59:58 a\n23:59:59 c\n",
                "2024-03-07": "00:00:01 b\n00:00:02 d\n02:59:59 e\n02:00:00 f\n"})


def test_a_window_takes_the_hours_of_one_day(box):
    write(box, "a.log", LOG)
    box.batch(rule("^"), "--since", "2024-03-06", "--until", "2024-03-07", "a.log")
    box.expect({"hit.log": DAYS["2024-03-06"]})


def test_a_later_run_counts_the_midnights_of_what_was_added(box):
    write(box, "a.log", DAYS["2024-03-05"], day=5, hour=23)
    box.batch(BY_DAY, "--state", "state", "a.log")
    write(box, "a.log", DAYS["2024-03-06"] + DAYS["2024-03-07"], mode="ab")
    box.batch(BY_DAY, "--state", "state", "a.log")
    box.expect(DAYS)


@pytest.mark.parametrize("banner", ["", "a banner that fills the first block\n" * 2])
def test_a_cluster_gives_the_same_days(box, banner):
    write(box, "a.log", banner + LOG)
    box.write("t.rules", BY_DAY)
    options = ["--work", "work", "--split-size", 20, "--block-size", 64, "-r", "t.rules", "-o", "out", "a.log"]
    for step in [*box.run("--step", "plan", *options).stdout.decode().split(), "commit"]:
        box.run("--step", step, *options)
    box.expect({**DAYS, "@undated": banner} if banner else DAYS)


def test_a_pipe_whose_days_lead_past_today_is_a_problem(box):
    said = box.batch(BY_DAY, "--block-size", 16, stdin=LOG.encode() * 2, status=3).said
    assert "passes midnight" in said and "name the file" in said


def test_a_pipe_of_one_day_has_one_date(box):
    box.env["TZ"] = f"XXX{time.gmtime().tm_hour - 6}"  # morning, so that the run itself passes no midnight
    log = "".join(f"{hour:02}:30:00.000 a\n" for hour in range(1, 24))
    box.batch(BY_DAY, "--block-size", 16, stdin=log.encode())
    assert len(box.files()) == 1


@pytest.mark.parametrize("zone, name, offset", [
    ("UTC", "CET", "+0100"), ("UTC", "PDT", "-0700"), ("UTC", "CST", "+0000"), ("PST-8", "PST", "+0800"),
    ("UTC", "ESTIMATE", "+0000")])
def test_the_name_of_one_zone_gives_its_offset(box, zone, name, offset):
    box.env["TZ"] = zone
    done = box.split(rule("^", "-", "value = {time:%z}\n"), f"2024-03-07 09:15:00 {name} a\n")
    assert done.stdout.decode() == offset + "\n"
