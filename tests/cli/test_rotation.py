"""--state and --follow across rotations: what is taken for a generation, and when records are said to be missing."""
import gzip
import os
import signal
import time

import pytest

from sandbox import rule
from test_live import BANNER, arrives, compress, copytruncate, cron, follow, freeze, move, says, stop

CLOCK_REALTIME_COARSE = 5
inputs = pytest.mark.parametrize("given", ["logs/a.log", "logs"])


def tick(box):
    """Waits until the clock of file times has moved on."""
    now = time.time_ns()
    box.wait(lambda: time.clock_gettime_ns(CLOCK_REALTIME_COARSE) > now, "the clock")


def rotate(box, archive, text, live="logs/a.log"):
    box.append(live, text)
    tick(box)
    plain = archive.removesuffix(".gz")
    (box.root / plain).parent.mkdir(exist_ok=True)
    move(box, live, plain)
    if plain != archive:
        compress(box, plain)
    tick(box)


def start(box, given="logs/a.log", text="read\n", **options):
    box.write("logs/a.log", text)
    cron(box, given, **options)
    tick(box)


@inputs
@pytest.mark.parametrize("archives", [
    ["a.log.old"], ["a.log.bak.gz"], ["a-old.log"], ["a.log.orig"], ["yesterday"], ["yesterday.gz"], ["old/a.log"],
    ["a.log.Sun", "a.log.Mon"], ["a-9.log", "a-10.log"], ["a.log.1", "a.log.2"], ["a.log.2.gz", "a.log.1"],
    ["a-12-31-2023-1.log.gz", "a-01-01-2024-1.log.gz"], ["2024-03-01-a.log.gz", "2024-03-02-a.log.gz"],
    ["a20240301.log", "a20240302.log"], ["a.log.2024-03-01-PM", "a.log.2024-03-02-AM"],
    ["2024-03-01.log", "2024-03-02.log"], ["archive-1.gz", "archive-2.gz"], ["old/day1.log.gz", "old/day2.log.gz"],
], ids=",".join)
def test_generations_are_found_and_ordered_whatever_they_are_called(box, given, archives):
    by_stem = rule("^", "{stem}.out")
    start(box, given, rules=by_stem)
    for archive in archives:
        rotate(box, f"logs/{archive}", f"{archive}\n")
    box.write("logs/a.log", "new\n")
    for _ in range(2):
        cron(box, given, rules=by_stem)
        box.expect({"a.out": "\n".join(["read", *archives, "new\n"])})


@pytest.mark.parametrize("archive", ["a.log.1", "a.1.log", "a-1.log.gz", None])
@pytest.mark.parametrize("other", ["a-error.log", "a.2.log", "a-2.log", "a.4711.log", "a.log.4711", "a.log.lck",
                                   "a-error.log.1.gz", "a-2-2024-03-01.log.gz", "b.log.1", "web/a.log.1"])
def test_another_log_in_the_folder_is_left_alone(box, archive, other):
    box.write("logs/web/a.log", "the web server's\n")
    start(box)
    if archive:
        rotate(box, f"logs/{archive}", "")
    box.append("logs/a.log", "new\n")
    tick(box)
    text = b"read\nanother log\n"
    box.write(f"logs/{other}", gzip.compress(text) if other.endswith(".gz") else text)
    cron(box, "logs/a.log")
    box.expect({"hit.log": "read\nnew\n"})


def test_without_a_rotation_no_name_makes_a_generation(box):
    start(box)
    box.write("logs/a.log.1", "dropped here\n")
    cron(box, "logs/a.log")
    box.expect({"hit.log": "read\n"})


@inputs
@pytest.mark.parametrize("copy", ["logs/a.log.1", "logs/a.1.log"])
def test_a_copy_that_was_first_seen_empty_is_not_read(box, given, copy):
    start(box, given)
    for text in ["", "read\n"]:
        box.write(copy, text)
        cron(box, given)
    box.expect({"hit.log": "read\n"})


def test_old_archives_in_a_folder_that_is_found_later_are_not_read(box):
    start(box)
    os.utime(box.write("logs/old/a.log.2", "ancient\n"), (1e9, 1e9))
    rotate(box, "logs/old/a.log.1", "unread\n")
    cron(box, "logs/a.log")
    box.expect({"hit.log": "read\nunread\n"})


def test_generations_with_the_same_banner_are_told_apart_by_age(box):
    start(box, text=BANNER)
    rotate(box, "logs/a-1.log.gz", "one\n")
    rotate(box, "logs/a-2.log.gz", BANNER + "two\n")
    cron(box, "logs/a.log")
    box.expect({"hit.log": f"{BANNER}one\n{BANNER}two\n"})


def test_the_files_of_a_log_come_oldest_first_however_they_are_given(box):
    for name in ["a.log", "a.log.1", "a.log.2"]:
        box.write(name, f"{name}\n")
    cron(box, "a.log", "a.log.1", "a.log.2")
    box.expect({"hit.log": "a.log.2\na.log.1\na.log\n"})


def test_a_link_that_appears_later_brings_the_generations_it_has_had(box):
    box.write("pods/a/0.log", "a\n")
    (box.root / "links").mkdir()
    (box.root / "links/a.log").symlink_to("../pods/a/0.log")
    cron(box, "links")
    rotate(box, "pods/a/0.log.20240301-090000", "a late\n", "pods/a/0.log")  # its link now leads nowhere
    rotate(box, "pods/b/0.log.20240301-090000", "b old\n", "pods/b/0.log")
    box.write("pods/b/0.log", "b new\n")
    (box.root / "links/b.log").symlink_to("../pods/b/0.log")
    cron(box, "links")
    box.expect({"hit.log": "a\na late\nb old\nb new\n"})


@pytest.mark.parametrize("given", ["links/a.log", "links"])
def test_a_link_that_is_pointed_at_new_files_stays_one_log(box, given):
    (link := box.root / "links/a.log").parent.mkdir()
    for day in range(1, 5):
        link.unlink(missing_ok=True)
        link.symlink_to(box.write(f"days/2024-03-0{day}.log", f"{day}\n"))
        if day in (2, 4):
            cron(box, given)
        box.append(link, "no end")
        tick(box)
    box.expect({"hit.log": "2\nno end\n3\nno end\n4\n"})


def test_a_run_on_other_inputs_leaves_a_rotated_log_to_its_own_run(box):
    start(box, text="half")
    rotate(box, "logs/a.log.1.gz", " a line\n")
    box.write("logs/a.log", "new\n")
    box.write("other/b.log", "b\n")
    cron(box, "other")
    cron(box, "logs/a.log")
    box.expect({"hit.log": "b\nhalf a line\nnew\n"})


@inputs
def test_a_follower_sees_where_the_open_file_went(box, given):
    box.write("logs/a.log", "read\n")
    child = follow(box, inputs=[given])
    arrives(box, "read\n")
    freeze(child)
    rotate(box, "elsewhere/a.log.2.gz", "one\n")
    rotate(box, "elsewhere/a.log.1.gz", "two\n")
    box.write("logs/a.log", "new\n")
    child.send_signal(signal.SIGCONT)
    arrives(box, "read\none\ntwo\nnew\n")
    stop(child)


@pytest.mark.parametrize("held, args", [("# held\n more\n", ["--record-start", "^#"]), ("# no end", [])])
def test_what_a_generation_holds_back_comes_before_its_successor(box, held, args):
    box.write("logs/a.log", "# read\n")
    child = follow(box, *args, inputs=["logs"])
    arrives(box, "# read\n")
    freeze(child)
    rotate(box, "logs/a.log.1", held)
    box.write("logs/a.log", "# new\n# newer\n")
    child.send_signal(signal.SIGCONT)
    arrives(box, f"# read\n{held.rstrip()}\n# new\n# newer\n")


# Gaps

def reports_once(box, given, why, arrived):
    said = cron(box, given, status=3).said
    assert "missing" in said and why in said and not box.succeeded()
    cron(box, given)
    box.expect({"hit.log": arrived})


@inputs
@pytest.mark.parametrize("how", [move, copytruncate])
def test_a_generation_that_was_rotated_off_the_end_is_reported(box, given, how):
    start(box, given)
    for text in ["lost\n", "kept\n"]:
        box.append("logs/a.log", text)
        (box.root / "logs/a.log.1").unlink(missing_ok=True)
        how(box, "logs/a.log", "logs/a.log.1")
    box.append("logs/a.log", "new\n")
    reports_once(box, given, "the oldest one left is logs/a.log.1", "read\nkept\nnew\n")


@inputs
@pytest.mark.parametrize("text", ["read\n", ""])
def test_an_olddir_that_is_out_of_sight_is_reported(box, given, text):
    start(box, given, text)
    rotate(box, "elsewhere/a.log.1", "unread\n")
    cron(box, given)
    box.write("logs/a.log", "new\n")
    reports_once(box, given, "give that as an INPUT", text + "new\n")


@inputs
def test_a_hole_in_the_numbers_is_reported(box, given):
    start(box, given)
    for number in [3, 2, 1]:
        rotate(box, f"logs/a.log.{number}", f"{number}\n")
    (box.root / "logs/a.log.2").unlink()
    box.write("logs/a.log", "new\n")
    reports_once(box, given, "between logs/a.log.3 and logs/a.log.1", "read\n3\n1\nnew\n")


def test_text_that_was_seen_and_then_removed_is_reported(box):
    start(box, "logs", "half a li")
    (box.root / "logs/a.log").unlink()
    reports_once(box, "logs", "before it had been read", "")


def test_a_follower_that_fell_behind_the_last_archive_says_so(box):
    box.write("logs/a.log", "read\n")
    child = follow(box, inputs=["logs/a.log"])
    arrives(box, "read\n")
    freeze(child)
    for text in ["held open\n", "lost\n", "kept\n"]:
        rotate(box, "logs/a.log.1", text)
    child.send_signal(signal.SIGCONT)
    says(box, "may be missing")
    arrives(box, "read\nheld open\nkept\n")
    stop(child, status=3)


def test_a_follower_that_keeps_up_needs_no_archives(box):
    box.write("a.log", text := "0\n")
    child = follow(box, "--state", "state")
    for number in range(1, 4):
        arrives(box, text)
        (box.root / "a.log").unlink()
        box.write("a.log", f"{number}\n")
        text += f"{number}\n"
    arrives(box, text)
    stop(child)
    cron(box)


@inputs
def test_archives_that_expire_after_they_were_read_are_no_gap(box, given):
    start(box, given)
    for number in range(4):
        (box.root / "logs/a.log.1.gz").unlink(missing_ok=True)
        rotate(box, "logs/a.log.1.gz", f"{number}\n")
        box.write("logs/a.log", "")
        cron(box, given)
    box.expect({"hit.log": "read\n0\n1\n2\n3\n"})


# What a generation leaves to the next

CRI = "2024-03-07T09:15:00.1Z stdout "
HANDOVERS = {
    "year": ("[input]\nyear = 2023\n" + rule("^", "{time:%Y}"), "Dec 31 23:59:00 old\n", "Jan  1 00:01:00 new\n",
             {"2023": "Dec 31 23:59:00 old\n", "2024": "Jan  1 00:01:00 new\n"}),
    "partial line": ("[input]\nunwrap = cri\nmask = password=(\\S+)\n" + rule("^"),
                     f"{CRI}F one\n{CRI}P password=hun\n", f"{CRI}F ter2 ok\n", {"hit.log": "one\npassword=*** ok\n"}),
    "trace": ("[input]\nrecord-start = ^#\n" + rule("ERROR"), "# ERROR\n at a\n", " at b\n# fine\n",
              {"hit.log": "# ERROR\n at a\n at b\n"}),
}


@pytest.mark.parametrize("archive", ["logs/a.log.1", "logs/a.log.1.gz"])
@pytest.mark.parametrize("runs", ["at once", "before", "between", "follow"])
@pytest.mark.parametrize("what", HANDOVERS)
def test_a_generation_goes_on_in_its_successor(box, what, runs, archive):
    rules, older, newer, wanted = HANDOVERS[what]
    box.write("logs/a.log", older)
    if runs == "follow":
        child = follow(box, rules=rules, inputs=["logs"])
        box.wait(lambda: box.read(f"out/{min(wanted)}"), "the first record")
    elif runs != "at once":
        cron(box, "logs", rules=rules)
    rotate(box, archive, "")
    if runs == "between":
        cron(box, "logs", rules=rules)
    box.write("logs/a.log", newer)
    if runs == "follow":
        stop(child)
    else:
        cron(box, "logs", rules=rules)
    box.expect(wanted)
