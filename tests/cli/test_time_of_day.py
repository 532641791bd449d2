"""--since and --until without a date."""
import gzip

import pytest

from sandbox import rule


def night(hours=range(22, 28), zone="", padding=""):
    return [f"2024-03-0{7 + hour // 24}T{hour % 24:02}:{minute:02}:00{zone} INFO{padding}\n"
            for hour in hours for minute in range(60)]


@pytest.mark.parametrize("options, since, until", [
    (["--since", "02:10"], 250, 360), (["--until", "2:10"], 0, 250), (["--since", "21:00"], 0, 360),
    (["--since", "23:59", "--until", "00:01:30"], 119, 122),
    (["--since", "2024-03-07 22:05", "--until", "22:07"], 5, 7)])
def test_the_log_gives_the_date(box, options, since, until):
    box.split(rule("INFO"), "".join(night()), *options)
    box.expect({"hit.log": "".join(night()[since:until])})


@pytest.mark.parametrize("name, pack", [("large.log", bytes), ("large.log.gz", lambda text: gzip.compress(text, 1))])
def test_a_large_log_on_another_clock(box, name, pack):
    lines = night(zone="+05:30", padding=" x" * 5000)
    box.write(name, pack("".join(lines).encode()))
    box.batch(rule("INFO"), "--since", "03:57", name)
    box.expect({"hit.log": "".join(lines[357:])})


def test_two_such_days_are_refused(box):
    result = box.split(rule("INFO"), "".join(night(range(22, 52))), "--since", "02:10", status=2)
    assert b"more than one day" in result.stderr and b"2024-03-08 02:10:00" in result.stderr


def test_a_pipe_and_a_log_without_times_are_refused(box):
    assert b"only once" in box.run("--batch", "-e", "x", "--since", "02:10", stdin=b"x\n", status=2).stderr
    assert b"no record has a time" in box.split(rule("x"), "x\n", "--since", "02:10", status=2).stderr
