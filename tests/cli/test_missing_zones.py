"""A zone that the machine lacks is never taken for UTC."""
import pytest

from sandbox import rule

LOG = "2024-07-07 12:00:00 INFO a\n"
OFFSET = rule("a", "{time:%z}.log")


@pytest.fixture
def bare(box):
    box.env["TZDIR"] = str(box.root / "no-zones")
    box.write("a.log", LOG)
    return box


@pytest.mark.parametrize("zone", ["Europe/Berlin", ":Europe/Berlin", "CET", "Japan", "Etc/GMT+5"])
def test_a_missing_zone_is_named(bare, zone):
    said = bare.batch(f"[input]\ntimezone = {zone}\n{OFFSET}", "a.log", status=2).said
    assert f'"{zone}"' in said and "no zone files" in said
    bare.env["TZ"] = zone
    assert f'"{zone}" in TZ' in bare.batch(OFFSET, "a.log", status=2).said


@pytest.mark.parametrize("arguments", [
    "--batch -e a --since 2024-01-01", "--batch -e a --until 09:00", "--batch -e a --merge", "--batch -r by-day",
    "--batch -e a -t {now:%F}", "--batch -w time>2024-01-01", "--batch -c time(1h),count()", "--fields",
    "--explain -w level=info", "--step plan --work work -r by-day"])
def test_whatever_reads_the_clock_refuses_a_mistyped_tz(box, arguments):
    box.write("a.log", LOG)
    box.env["TZ"] = "Europe/Berln"
    assert 'unknown time zone "Europe/Berln" in TZ' in box.run(*arguments.split(), "a.log", status=2).said


def test_a_run_that_needs_no_local_time_ignores_tz(bare):
    bare.env["TZ"] = "Europe/Berlin"
    assert bare.run("--batch", "-w", "level = info", "a.log").stdout == LOG.encode()
    bare.batch(f"[input]\ntimezone = +02:00\n{OFFSET}", "a.log")
    bare.expect({"+0200.log": LOG})


@pytest.mark.parametrize("zone, offset", [("UTC", "+0000"), ("Etc/UTC", "+0000"), (":UTC", "+0000"), ("GMT", "+0000"),
                                          ("", "+0000"), ("JST-9", "+0900"), ("CET-1CEST,M3.5.0,M10.5.0/3", "+0200")])
def test_some_zones_need_no_files(bare, zone, offset):
    bare.env["TZ"] = zone
    bare.batch(OFFSET, "a.log")
    bare.expect({f"{offset}.log": LOG})
