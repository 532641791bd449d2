"""Which files of a folder or a list are one rotated log, in what order, and which are left out."""
import gzip
import os
import time

import pytest

from sandbox import rule

BY_STEM = rule("^", "{stem}", "value = {path}\n")
LONG_AGO = 1_700_000_000

# Oldest first, with the stem that all must share.
SCHEMES = [
    ("redis", "redis.6379.log.2 redis.6379.log.1 redis.6379.log"),
    ("redis", "redis.6379.log-20240301 redis.6379.log-20240302.gz redis.6379.log"),
    ("app-1", "app-1.0.log.2.gz app-1.0.log.1 app-1.0.log"),
    ("app", "app-2024-03-01.log.2 app-2024-03-01.log.1 app-2024-03-01.log"),
    ("app", "app-2024-03-01.log-20240305 app-2024-03-01.log-20240306 app-2024-03-01.log"),
    ("app", "app-1.log.gz app-2.log.gz app-10.log.gz app.log"),
    ("app", "app-12-31-2023-1.log.gz app-03-07-2024-2.log.gz app-03-07-2024-10.log.gz app.log"),
    ("app", "2023-12/app-12-31-2023-1.log.gz 2024-03/app-03-07-2024-1.log.gz app.log"),
    ("app", "app.2.log.gz app.1.log.gz app.log"),
    ("app", "app.log.2.old.gz app.log.1.old app.log"),
    ("syslog", "syslog.2.log syslog.1.log syslog"),
    ("app", "old/app.log.2 old/app.log.1 app.log"),
    ("app", "app.log-202312 app.log-202401 app.log"),
    ("app", "app.log-202312 app.log-202401"),
    ("app", "app-202312.log app-202401.log app.log"),
    ("app", "app.log-2023-52 app.log-2024-01 app.log-2024-13 app.log"),
    ("app", "app.log.2022 app.log.2023.gz app.log"),
    ("app", "app.log.old app.log"),
    ("app", "app.log.bak app.log"),
    ("messages", "messages.old messages"),
    ("app", "app.log.2024-03-01-AM app.log.2024-03-01-PM app.log.2024-03-02-AM app.log"),
    ("app", "app-2024-03-01T09-15-00.000.log.gz app-2024-03-01T10-15-00.000.log app.log"),
    ("app", "app.log.10000 app.log.9999 app.log"),
]
# Their names do not tell that they belong together, or not in which order.
UNTOLD_SCHEMES = [
    ("app", "app-1.log app-2.log app.log"),
    ("app", "app-3.log.gz app-2.log.gz app-1.log.gz app.log"),
    ("app", "app.log.1 app.log.2 app.log.3 app.log"),
    ("app", "app.log.2 app.log.3 app.log.1 app.log"),
    ("app", "app.log.Sat app.log.Sun app.log.Mon app.log"),
    ("app", "app.log.31-12-2023 app.log.02-01-2024 app.log.01-02-2024 app.log"),
    ("app", "app.log.k3x9 app.log.earlier app.log"),
    ("app", "2024-03-01_app.log app.log"),
]


def lines(*seconds):
    return "".join(time.strftime("%Y-%m-%d %H:%M:%S INFO x\n", time.gmtime(LONG_AGO + s)) for s in seconds)


def put(box, name, text, changed=LONG_AGO):
    path = box.write(f"d/{name}", gzip.compress(text.encode()) if name.endswith(".gz") else text)
    os.utime(path, (changed, changed))


def read_order(box, *inputs):
    """For each stem, the paths in the order in which they were read."""
    box.batch(BY_STEM, "--force", *inputs or ["d"])
    return {stem: " ".join(dict.fromkeys(text.decode().split())) for stem, text in box.files().items()}


@pytest.mark.parametrize("stem, names", SCHEMES)
def test_names_alone_order_a_copied_folder_without_times(box, stem, names):
    for name in names.split():
        put(box, name, f"in {name}\n")
    assert read_order(box) == {stem: names}


@pytest.mark.parametrize("stem, names", SCHEMES + UNTOLD_SCHEMES)
def test_the_times_of_records_order_a_copied_folder(box, stem, names):
    for number, name in enumerate(names.split()):
        put(box, name, lines(number * 100, number * 100 + 90))
    assert read_order(box) == {stem: names}


@pytest.mark.parametrize("names", ["app-2.log.gz app-1.log.gz app.log", "app.log.1 app.log.2 app.log",
                                   "app.log.Sun app.log.Mon app.log"])
def test_the_times_of_files_order_records_without_any(box, names):
    for number, name in enumerate(names.split()):
        put(box, name, f"in {name}\n", LONG_AGO + number * 3600)
    assert read_order(box) == {"app": names}


def test_the_times_of_files_order_the_archives_of_a_dated_name(box):
    names = "app-2024-03-01.2.log app-2024-03-01.1.log app-2024-03-01.log"
    for number, name in enumerate(names.split()):
        put(box, name, f"in {name}\n", LONG_AGO + number * 3600)
    assert read_order(box) == {"app": names}


def test_a_slow_copy_or_a_touched_archive_does_not_turn_the_order(box):
    for hours in ([3, 2, 1, 0], [2, 0, 1, 3]):
        for name, hour in zip(["a.log.3", "a.log.2", "a.log.1", "a.log"], hours):
            put(box, name, f"in {name}\n", LONG_AGO + hour * 3600)
        assert read_order(box) == {"a": "a.log.3 a.log.2 a.log.1 a.log"}


@pytest.mark.parametrize("older, newer", [("Dec 28 23:00:00", "Jan  2 01:00:00"), ("23:00:00", "01:00:00")])
def test_times_without_a_year_or_a_day_do_not_turn_the_order(box, older, newer):
    for name, start in (("syslog.1", older), ("syslog", newer)):
        put(box, name, f"{start} h a: x\n", 1_703_900_000)
    assert read_order(box) == {"syslog": "syslog.1 syslog"}


@pytest.mark.parametrize("other, stem", [("app-2.log", "app-2"), ("app-2.log.gz", "app-2"),
                                         ("app-error.log", "app-error"),
                                         ("app.log.audit", "app.log.audit"), ("app2.log", "app2")])
def test_a_log_written_at_the_same_time_is_another_log(box, other, stem):
    put(box, "app.log.1", lines(0, 90))
    put(box, "app.log", lines(100, 190))
    put(box, other, lines(50, 150))
    assert read_order(box) == {"app": "app.log.1 app.log", stem: other}


def test_a_doubtful_name_without_evidence_is_another_log(box):
    for name in ("app.log", "app-1.log", "app.log.err"):
        put(box, name, f"in {name}\n")
    assert read_order(box) == {"app": "app.log", "app-1": "app-1.log", "app.log.err": "app.log.err"}


def test_a_numbered_log_with_archives_of_its_own_is_another_log(box):
    for number, name in enumerate(["app-1.log.1", "app-1.log", "app.log"]):
        put(box, name, lines(number * 100, number * 100 + 90))
    assert read_order(box) == {"app": "app.log", "app-1": "app-1.log.1 app-1.log"}


def test_named_files_move_only_if_times_prove_their_order_wrong(box):
    for number, name in enumerate(["a.log.2.gz", "a.log.1", "a.log"]):
        put(box, name, lines(number))
        put(box, name.replace("a", "b"), f"in {name}\n")
    got = read_order(box, *sorted(f"d/{name}" for name in os.listdir(box.root / "d")))
    assert got == {"a": "a.log.2.gz a.log.1 a.log", "b": "b.log b.log.1 b.log.2.gz"}


@pytest.mark.parametrize("copy", ["a.log.1.gz", "a.log.1.tmp", "a.log.1.gz.tmp"])
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_compressed_copy_in_the_making_is_not_read(box, copy, share):
    text = "".join(f"{number}\n" for number in range(20000))
    packed = gzip.compress(text.encode())
    box.write("d/a.log.1", text)
    box.write(f"d/{copy}", packed[:int(len(packed) * share)])
    box.write("d/a.log", "new\n")
    for inputs in (["d"], ["d/a.log.1", f"d/{copy}", "d/a.log"]):
        box.batch(rule("^"), "--force", *inputs)
        box.expect({"hit.log": text + "new\n"})


def test_of_a_half_unpacked_archive_the_whole_one_is_read(box):
    put(box, "a.log.1.gz", lines(*range(1000)))
    put(box, "a.log.1", lines(*range(1000))[:8192])
    box.batch(rule("^"), "d")
    box.expect({"hit.log": lines(*range(1000))})


def test_what_only_resembles_a_copy_is_read(box):
    for name, text in [("a.log.3.gz", "x\ny\n"), ("a.log.3", "x\n"), ("a.log.2.gz", "x\n"), ("a.log.2", "z\n"),
                       ("a.log.1", lines(1, 2)), ("a.log", lines(1, 2))]:
        put(box, name, text)
    assert read_order(box) == {"a": "a.log.3.gz a.log.3 a.log.2.gz a.log.2 a.log.1 a.log"}


def test_a_damaged_archive_beside_a_plain_file_is_reported(box):
    box.write("d/a.log.1", "x\n")
    box.write("d/a.log.1.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\3" + b"\xff" * 50)
    assert "a.log.1.gz" in box.batch(rule("^"), "d", status=3).said


@pytest.mark.parametrize("log", ["a.log", "a-2024-03-01.log"])
def test_earlier_states_of_a_log_that_was_only_copied_are_not_read(box, log):
    for ending, count in [(".2.gz", 2), (".1", 4), (".bak", 6), ("", 6)]:
        put(box, log + ending, lines(*range(count)))
    assert read_order(box) == {"a": log}


@pytest.fixture
def marks(box):
    try:
        os.setxattr(box.root, "user.test", b"")
    except OSError:
        pytest.skip("this file system has no extended attributes")


def test_earlier_outputs_are_left_out_unless_named(box, marks):
    box.write("d/a.log", "ERROR x\n")
    box.write("d/hadoop/part-r-00000", "ERROR y\n")
    box.write("d/hadoop/_SUCCESS", "")
    box.write("d/tuesday/mine.log", "ERROR z\n")
    for day in ("monday", "tuesday", "wednesday"):
        said = box.run("--batch", "-e", "ERROR", "-t", "sub/e.log", "-o", f"d/{day}", "d").said
    assert box.read("d/wednesday/sub/e.log") == b"ERROR x\nERROR y\nERROR z\n"
    assert "monday" in said
    (box.root / "d/monday/_SUCCESS").unlink()  # as after a live run, or status 3
    assert box.run("--batch", "-e", "x", "d").stdout == b"ERROR x\n"
    for named in ("d/monday", "d/monday/sub", "d/wednesday", "d/tuesday", "d/monday/sub/e.log"):
        assert box.run("--batch", "-e", "x", named).stdout == b"ERROR x\n", named


def test_an_earlier_output_is_known_without_extended_attributes(box):
    box.write("d/a.log", "x\n")
    box.write("d/monday/sub/e.log", "x\n")
    (box.root / "d/monday/.logsplit").mkdir()
    done = box.run("--batch", "-e", "x", "d")
    assert done.stdout == b"x\n" and "d/monday" in done.said
    assert box.run("--batch", "-e", "x", "d/monday").stdout == b"x\n"
