"""--follow and --state: every record once, whatever happens to the files."""
import gzip
import os
import shutil
import signal
import subprocess

import pytest

from sandbox import BINARY, as_bytes, rule

ALL = rule("^")
BANNER = "".join(f"banner line {i:04}\n" for i in range(600))


def follow(box, *args, rules=ALL, inputs=("a.log",), **options):
    box.write("t.rules", rules)
    with open(box.root / "said", "ab") as said:
        return box.start("--batch", "--follow", "-r", "t.rules", "-o", "out", *args, *inputs, stderr=said, **options)


def arrives(box, text, name="hit.log"):
    """Waits until the output is as long as text, and demands that it is text."""
    wanted = as_bytes(text)
    box.wait(lambda: len(box.read(f"out/{name}") or b"") >= len(wanted), f"{text[-30:]!r} in {name}", 30)
    assert box.read(f"out/{name}") == wanted


def says(box, text):
    box.wait(lambda: text.encode() in box.read("said"), f"the message {text!r}", 30)


def stop(child, status=0):
    child.terminate()
    assert child.wait(60) == status


def cron(box, *inputs, rules=ALL, **options):
    return box.batch(rules, "--state", "state", *(inputs or ["a.log"]), **options)


def move(box, old, new):
    (box.root / old).rename(box.root / new)


def compress(box, name):
    box.write(f"{name}.gz", gzip.compress(box.read(name)))
    (box.root / name).unlink()


def copytruncate(box, name, copy):
    shutil.copy(box.root / name, box.root / copy)
    os.truncate(box.root / name, 0)


def freeze(child):
    child.send_signal(signal.SIGSTOP)
    os.waitpid(child.pid, os.WUNTRACED)


@pytest.fixture(params=["file", "folder"])
def logs(request):
    """The INPUT that stands for logs/a.log."""
    return "logs/a.log" if request.param == "file" else "logs"


# Following

def test_a_half_line_waits_for_its_end_and_a_stop_gives_it(box):
    box.write("a.log", "one\ntw")
    child = follow(box)
    arrives(box, "one\n")
    box.append("a.log", "o\nthr")
    arrives(box, "one\ntwo\n")
    assert not box.succeeded()
    stop(child)
    box.expect({"hit.log": "one\ntwo\nthr\n"})
    assert box.succeeded()


def test_with_a_state_file_a_stop_leaves_the_half_line_to_the_next_run(box):
    box.write("a.log", "# one\n# two\n more\n# thr")
    child = follow(box, "--state", "state", "--record-start", "^#")
    box.wait(lambda: box.read("out/hit.log"), "the first record")
    stop(child)
    box.expect({"hit.log": "# one\n# two\n more\n"})
    box.append("a.log", "ee\n")
    cron(box, "--record-start", "^#", "a.log")
    box.expect({"hit.log": "# one\n# two\n more\n# three\n"})


def test_the_last_record_comes_whole_after_a_pause(box):
    box.write("a.log", "# fine\n# failed\n\tat Cause\n")
    follow(box, "--record-start", "^#", rules=rule("Cause"))
    arrives(box, "# failed\n\tat Cause\n")


def test_late_writes_to_a_renamed_file_keep_its_name(box, logs):
    box.write("logs/a.log", "one\n")
    follow(box, rules=rule("^", "{file}"), inputs=[logs])
    arrives(box, "one\n", "a.log")
    move(box, "logs/a.log", "logs/a.log.1")
    box.write("logs/a.log", "two\n")
    arrives(box, "one\ntwo\n", "a.log")
    box.append("logs/a.log.1", "late\nno end")
    arrives(box, "one\ntwo\nlate\nno end\n", "a.log")
    box.append("logs/a.log.1", "later")
    arrives(box, "one\ntwo\nlate\nno end\nlater\n", "a.log")


def test_a_file_that_was_moved_away_or_deleted_is_still_read(box):
    with open(box.write("a.log", "one\n"), "ab", buffering=0) as writer:
        follow(box)
        arrives(box, "one\n")
        (box.root / "old").mkdir()
        move(box, "a.log", "old/a.log")
        writer.write(b"moved\n")
        arrives(box, "one\nmoved\n")
        (box.root / "old/a.log").unlink()
        writer.write(b"deleted\n")
        arrives(box, "one\nmoved\ndeleted\n")
    box.write("a.log", "new\n")
    arrives(box, "one\nmoved\ndeleted\nnew\n")


def test_a_file_that_is_deleted_while_open_keeps_its_place(box):
    box.write("logs/a.log.1", "one\n")
    with open(box.write("logs/a.log", "two\n"), "ab", buffering=0) as writer:
        child = follow(box, inputs=["logs"])
        arrives(box, "one\ntwo\n")
        freeze(child)
        (box.root / "logs/a.log").unlink()
        box.append("logs/a.log.1", "older\n")
        writer.write(b"newer\n")
    child.send_signal(signal.SIGCONT)
    arrives(box, "one\ntwo\nolder\nnewer\n")


def test_copytruncate_with_unread_lines_and_regrowth_between_two_looks(box, logs):
    box.write("logs/a.log", "one\n")
    child = follow(box, inputs=[logs])
    arrives(box, "one\n")
    freeze(child)
    box.append("logs/a.log", "unread\n")
    copytruncate(box, "logs/a.log", "logs/a.log.1")
    box.append("logs/a.log", "longer than before, by far\n")
    child.send_signal(signal.SIGCONT)
    arrives(box, "one\nunread\nlonger than before, by far\n")
    says(box, "a.log was truncated")


def test_a_copy_is_not_read_even_if_the_original_had_more(box, logs):
    box.write("logs/a.log", "one\n")
    child = follow(box, inputs=[logs])
    arrives(box, "one\n")
    shutil.copy(box.root / "logs/a.log", box.root / "logs/a.log.1")
    box.append("logs/a.log", "two\n")
    arrives(box, "one\ntwo\n")
    box.write("logs/a.log", "three\n")
    arrives(box, "one\ntwo\nthree\n")
    compress(box, "logs/a.log.1")
    stop(child)
    box.expect({"hit.log": "one\ntwo\nthree\n"})


def test_each_truncation_is_reported_and_its_hole_skipped(box):
    with open(box.root / "a.log", "wb", buffering=0) as writer:  # not in append mode, so it leaves holes
        text = ""
        child = follow(box)
        for line in ["x" * 5000 + "\n", "two\n", "three\n"]:
            os.truncate(box.root / "a.log", 0)
            writer.write(line.encode())
            arrives(box, text := text + line)
    stop(child)
    assert box.read("said").count(b"truncated") == 2


def test_a_held_record_outlives_a_truncation(box):
    box.write("a.log", "# one\n# two\n more\n")
    follow(box, "--record-start", "^#")
    box.wait(lambda: box.read("out/hit.log"), "the first record")
    box.write("a.log", "# 3\n")
    arrives(box, "# one\n# two\n more\n# 3\n")


def test_new_files_and_folders_are_found_but_not_the_output_or_the_state(box):
    box.write("t.rules", rule("NEW", "{path}"))
    child = box.start("--batch", "-qf", "-r", "t.rules", "-o", "out", "--state", "state", ".")
    box.write("x/y/b.log", "NEW b\n")
    arrives(box, "NEW b\n", "x/y/b.log")
    box.write("c.log.gz", gzip.compress(b"NEW c\n"))
    box.wait(lambda: box.read("out/c.log.gz"), "the compressed file")
    stop(child)
    assert sorted(box.files()) == ["c.log.gz", "t.rules", "x/y/b.log"]


def test_more_live_files_than_descriptors(box):
    for i in range(100):
        box.write(f"logs/f{i}.log", f"{i} first\n{i} sec")
    box.write("t.rules", rule("^", "{file}"))
    limited = ["bash", "-c", 'ulimit -n 32; exec "$@"', "-"]
    child = subprocess.Popen([*limited, BINARY, "--batch", "-qf", "-r", "t.rules", "-o", "out", "logs"], cwd=box.root)
    box.children.append(child)
    arrives(box, "99 first\n", "f99.log")
    for i in range(100):
        box.append(f"logs/f{i}.log", "ond\n")
    stop_when(box, child, {f"f{i}.log": f"{i} first\n{i} second\n" for i in range(100)})


def stop_when(box, child, files):
    for name, text in files.items():
        arrives(box, text, name)
    stop(child)
    box.expect(files)


def test_a_pipe_is_followed_until_it_closes(box):
    child = follow(box, inputs=[], stdin=subprocess.PIPE, bufsize=0)
    child.stdin.write(b"one\ntw")
    arrives(box, "one\n")
    child.stdin.close()
    assert child.wait(60) == 0
    box.expect({"hit.log": "one\ntw\n"})


def test_a_reload_takes_new_rules_and_a_broken_file_keeps_the_old(box):
    box.write("a.log", "a1\nb1\n")
    child = follow(box, "--state", "state", "--report", "report.json", rules=rule("a"))
    arrives(box, "a1\n")
    for broken, why in [(rule("("), "t.rules:2:"), (rule("a", more="reduce = unique"), "reduce")]:
        box.write("t.rules", broken)
        child.send_signal(signal.SIGHUP)
        says(box, why)
    box.append("a.log", "a2\nb2\n")
    arrives(box, "a1\na2\n")
    box.write("t.rules", rule("b", "b.log"))
    child.send_signal(signal.SIGHUP)
    box.wait((box.root / "out/b.log").exists, "the new rule's file")
    box.append("a.log", "a3\nb3\n")
    stop_when(box, child, {"hit.log": "a1\na2\n", "b.log": "b3\n"})
    assert box.report()["records_read"] == 6


def test_an_output_that_is_moved_away_starts_again_with_its_header(box):
    box.write("a.log", "one\n")
    child = follow(box, rules=rule("^", "x.seq", "format = sequencefile"))
    box.wait(lambda: b"one" in (box.read("out/x.seq") or b""), "the first record")
    move(box, "out/x.seq", "old.seq")
    box.append("a.log", "two\n")
    stop(child)
    assert box.run("--batch", "-e", "^", "old.seq", "out/x.seq").stdout.split() == [b"one", b"two"]


# From one run to the next

def test_runs_take_only_what_is_new_and_keep_what_was_there(box):
    box.write("out/hit.log", "before\n")
    box.write("a.log", "one\ntw")
    cron(box, "--append", "a.log")
    cron(box)
    box.expect({"hit.log": "before\none\n"})
    box.append("a.log", "o\n")
    cron(box)
    box.expect({"hit.log": "before\none\ntwo\n"})
    assert sorted(os.listdir(box.root)) == ["a.log", "out", "state", "t.rules"] and box.succeeded()


@pytest.mark.parametrize("rotate", [move, copytruncate])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("start", ["", BANNER], ids=["", "banner"])
def test_two_rotations_between_runs(box, logs, rotate, packed, start):
    box.write("logs/a.log", start + "one\n")
    cron(box, logs)
    box.append("logs/a.log", "two\n")
    for older, line in [("logs/a.log.2", "three\n"), ("logs/a.log.1", "four\n")]:
        rotate(box, "logs/a.log", older)
        if packed:
            compress(box, older)
        box.append("logs/a.log", start + line)
    for _ in range(2):
        cron(box, logs)
        box.expect({"hit.log": f"{start}one\ntwo\n{start}three\n{start}four\n"})


def test_archives_from_before_the_first_run_are_never_read(box):
    box.write("a.log.2.gz", gzip.compress(b"ancient\n"))
    box.write("a.log.1", "old\n")
    box.write("a.2.log", "another worker\n")
    box.write("a.log", "one\n")
    cron(box)
    move(box, "a.log.2.gz", "a.log.3.gz")
    move(box, "a.log.1", "a.log.2")
    compress(box, "a.log.2")
    move(box, "a.log", "a.log.1")
    box.write("a.3.log", "a third worker\n")
    box.write("a.log", "two\n")
    cron(box)
    box.expect({"hit.log": "one\ntwo\n"})


def test_a_copy_that_lacks_the_last_lines_read_is_not_read(box, logs):
    box.write("logs/a.log", "one\n")
    copy = shutil.copy(box.root / "logs/a.log", box.root / "copy")
    box.append("logs/a.log", "two\n")
    cron(box, logs)
    move(box, copy, "logs/a.log.1")
    box.write("logs/a.log", "three\n")
    cron(box, logs)
    box.expect({"hit.log": "one\ntwo\nthree\n"})


def test_a_log_that_is_being_compressed_is_read_once(box, logs):
    text = "".join(f"line {i}\n" for i in range(20_000))
    box.write("logs/a.log", "first\n")
    cron(box, logs)
    box.append("logs/a.log", text)
    move(box, "logs/a.log", "logs/a.log.1")
    packed = gzip.compress(box.read("logs/a.log.1"))
    for part in [packed[:1], packed[1:5000], packed[5000:]]:
        box.append("logs/a.log.1.gz", part)
        cron(box, logs)
    (box.root / "logs/a.log.1").unlink()
    cron(box, logs)
    box.expect({"hit.log": "first\n" + text})


def test_a_compressed_file_that_is_still_arriving_is_read_once(box):
    text = "".join(f"line {i}\n" for i in range(20_000))
    packed = gzip.compress(text.encode())
    box.write("logs/b.gz", packed[:9000])
    assert "ends early" in cron(box, "logs", status=3).said
    box.append("logs/b.gz", packed[9000:])
    cron(box, "logs")
    box.expect({"hit.log": text})


def test_the_archive_of_an_empty_log_is_no_problem(box, logs):
    box.write("logs/a.log", "")
    cron(box, logs)
    move(box, "logs/a.log", "logs/a.log.1")
    compress(box, "logs/a.log.1")
    box.write("logs/a.log", "one\n")
    cron(box, logs)
    box.expect({"hit.log": "one\n"})


def test_damage_is_reported_once(box):
    os.utime(box.write("logs/b.gz", gzip.compress(b"one\n")[:-8] + bytes(8)), (0, 0))
    assert "b.gz" in cron(box, "logs", status=3).said
    cron(box, "logs")
    box.expect({"hit.log": "one\n"})


def test_files_that_are_alike_are_all_read(box):
    files = {"a.log": BANNER + "a\n", "b.log": BANNER + "b\n", "c.log": BANNER + "a\n", "d.log": BANNER}
    for name, text in files.items():
        box.write(f"logs/{name}", text)
        cron(box, "logs", rules=rule("^", "{file}"))
    box.expect(files)


def test_a_new_log_with_the_text_of_the_last_is_read(box, logs):
    box.write("logs/a.log", "started\n")
    cron(box, logs)
    move(box, "logs/a.log", "logs/a.log.1")
    compress(box, "logs/a.log.1")
    box.write("logs/a.log", "started\n")
    cron(box, logs)
    box.expect({"hit.log": "started\n" * 2})


def test_other_content_of_the_same_size_is_read(box):
    for line in ["one\n", "two\n"]:
        box.write("a.log", BANNER + line)
        cron(box)
    box.expect({"hit.log": f"{BANNER}one\n{BANNER}two\n"})


def test_a_log_is_known_in_a_new_inode_and_under_a_new_name(box):
    box.write("logs/a.log", "one\n")
    cron(box, "logs")
    shutil.copytree(box.root / "logs", box.root / "moved")
    shutil.rmtree(box.root / "logs")
    move(box, "moved/a.log", "moved/other")
    box.append("moved/other", "two\n")
    cron(box, "moved")
    box.expect({"hit.log": "one\ntwo\n"})


def test_a_known_log_may_be_missing_for_a_while(box):
    assert "a.log" in cron(box, status=1).said
    assert os.listdir(box.root) == ["t.rules"]
    box.write("a.log", "one\n")
    cron(box)
    move(box, "a.log", "elsewhere")
    (box.root / "away").mkdir()
    move(box, "elsewhere", "away/a.log")
    cron(box)
    move(box, "away/a.log", "a.log")
    box.append("a.log", "two\n")
    cron(box)
    box.expect({"hit.log": "one\ntwo\n"})


def test_runs_on_different_inputs_share_a_state_file(box):
    for name, line in [("a.log", "a1\n"), ("b.log", "b1\n"), ("a.log", "a2\n"), ("b.log", "b2\n")]:
        box.append(name, line)
        cron(box, name)
    box.expect({"hit.log": "a1\nb1\na2\nb2\n"})


def test_a_log_behind_a_link_is_rotated_where_it_lies(box):
    box.write("pods/0.log", "one\n")
    (box.root / "a.log").symlink_to("pods/0.log")
    cron(box, rules=rule("^", "{file}"))
    box.append("pods/0.log", "two\n")
    move(box, "pods/0.log", "pods/0.log.20300101-120000")
    compress(box, "pods/0.log.20300101-120000")
    box.write("pods/0.log", "three\n")
    cron(box, rules=rule("^", "{file}"))
    box.expect({"a.log": "one\ntwo\nthree\n"})


def test_a_converted_log_goes_on_across_gzip_and_not_under_another_encoding(box):
    box.write("a.log", "\ufeff订单 1\n".encode("utf-16-le"))
    cron(box, "--encoding", "UTF-16", "a.log")
    box.append("a.log", "订单 2\n".encode("utf-16-le"))
    move(box, "a.log", "a.log.1")
    compress(box, "a.log.1")
    cron(box, "--encoding", "UTF-16", "a.log")
    box.expect({"hit.log": "订单 1\n订单 2\n"})
    assert "encoding" in cron(box, status=1).said


@pytest.mark.parametrize("rules, first, second", [
    (rule("hit", more="before = 1\nafter = 1"), "a\nb\n", "hit\nc\nd\n"),
    (rule("hit", more="after = 2"), "a\nhit\nb\n", "c\nd\n"),
    ("[input]\nunwrap = cri\n" + ALL, "2030-01-01T00:00:00Z stdout P one \n", "2030-01-01T00:00:00Z stdout F line\n"),
    (rule("^", "{time:%Y}.log"), "2030-01-01 00:00:00 dated\n", "undated\n"),
    (rule("^", "{index}.log", "max-size = 10"), "1234\n5678\n90\n", "ab\ncdefgh\n"),
    (rule("==>", "q.sql", "format = mybatis"), "[t] ==>  Preparing: select ?\n", "[t] ==> Parameters: 7(Integer)\n"),
], ids=["before", "after", "unwrap", "time", "index", "mybatis"])
def test_two_runs_give_what_one_batch_gives(box, rules, first, second):
    for part in [first, second]:
        box.append("a.log", part)
        cron(box, rules=rules)
    box.run("--batch", "-r", "t.rules", "-o", "whole", "a.log")
    assert box.files() == box.files("whole") != {}


def test_threads_carry_the_time_through_a_long_log_and_into_the_next_run(box):
    days = {f"{day:02}": f"2030-01-{day:02} 00:00:00 dated\n" + "undated\n" * 40_000 for day in range(1, 9)}
    for part in ["".join(days.values()), "last\n"]:
        box.append("a.log", part)
        cron(box, "-j", "4", "a.log", rules=rule("^", "{time:%d}"))
    days["08"] += "last\n"
    box.expect(days)


def test_the_state_file_stays_small(box):
    sizes = []
    for i in range(45):
        box.write("logs/job.tmp", f"job {i}\n")
        cron(box, "logs", rules=rule(r"\d+", "{0}.log"))
        (box.root / "logs/job.tmp").unlink()
        sizes.append(len(box.read("state")))
    assert len(box.files()) == 45 and sizes[-1] < 1.05 * sizes[35]


def test_a_report_that_cannot_be_written_leaves_no_success(box):
    box.write("a.log", "one\n")
    cron(box, "--report", "/dev/full", "a.log", status=3)
    assert box.read("out/hit.log") == b"one\n" and not box.succeeded()


# Refusals

def test_two_runs_cannot_share_a_state_file(box):
    box.write("a.log", "one\n")
    follow(box, "--state", "state")
    arrives(box, "one\n")
    assert "in use" in box.run("--batch", "-r", "t.rules", "-o", "other", "--state", "state", "a.log", status=1).said
    assert not (box.root / "other").exists()


@pytest.mark.parametrize("damage", [
    lambda text: b"",
    lambda text: text[:len(text) // 2],
    lambda text: text[:-1],
    lambda text: text + b"ab",
    lambda text: text.replace(b"a.log", b"b.log"),
    lambda text: text.replace(b"state 2", b"state 3"),
    lambda text: b"".join(line for line in text.splitlines(True) if b" input " not in line),
    lambda text: b"some other file\n",
], ids=["empty", "half", "no-end", "longer", "edited", "newer", "line-lost", "foreign"])
def test_a_damaged_state_file_is_refused_and_kept(box, damage):
    box.write("a.log", "one\n")
    cron(box)
    damaged = damage(box.read("state"))
    box.write("state", damaged)
    box.append("a.log", "two\n")
    assert "cannot use state as the state file" in cron(box, status=1).said
    box.expect({"hit.log": "one\n"})
    assert box.read("state") == damaged


@pytest.mark.parametrize("rules, args, named", [
    (rule("x", more="reduce = unique"), ["--follow", "a.log"], "reduce"),
    (rule("x", more="related = (x)"), ["--state", "state", "a.log"], "related"),
    (ALL, ["--follow", "--merge", "a.log"], "--merge"),
    (rule("x", "-"), ["--state", "state", "a.log"], "standard output"),
    (ALL, ["--state", "state"], "standard input"),
    (ALL, ["--state", "state", "fifo"], "pipe"),
])
def test_what_cannot_go_together_is_named(box, rules, args, named):
    box.write("a.log", "x\n")
    os.mkfifo(box.root / "fifo")
    assert named in box.batch(rules, *args, status=2).said
    assert sorted(os.listdir(box.root)) == ["a.log", "fifo", "t.rules"]
