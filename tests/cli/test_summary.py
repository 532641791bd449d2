"""What a batch run tells: the summary, the report, the progress bar, and how it ends early."""
import fcntl
import gzip
import json
import os
import pty
import re
import signal
import struct
import subprocess
import termios

import pytest

from sandbox import REST, rule

EVERY_OUTCOME = (rule("copy", "all.log", "continue = yes\n", "copy") + rule("err", "错误.log", name="错误")
                 + "[rule noise]\nmatch = ping\ndrop = yes\n" + rule("x", "x.log", "enabled = no\n", "off")
                 + rule(r"^(\w+ ?)+:$", "hard.log", name="hard"))
LOG = "".join(f"{line}\n" for line in ["2020-01-01 00:00:00 old", "2024-01-01 00:00:00 copy err", "err", "ping", "ok:",
                                       "a" * 50 + "!:", "rest", "rest"])
EVERY_OUTCOME_ARGS = ["--since", "2023-01-01", "--no-prefilter"]


def row(said, name):
    return next(re.split("  +", line) for line in said.splitlines() if line.startswith(name + "  "))[1:]


def test_the_summary_accounts_for_every_record(box):
    said = box.split(EVERY_OUTCOME, LOG, *EVERY_OUTCOME_ARGS, status=3).said
    assert said.split("\n\n")[:2] == [
        "Rule             Records  Share  Destination\n"
        "copy                   1  12.5%  all.log\n"
        "错误                   2  25.0%  错误.log\n"
        "noise                  1  12.5%  dropped\n"
        "off                    0     0%  switched off\n"
        "hard                   1  12.5%  hard.log\n"
        "(counted again)       -1         taken by more than one rule\n"
        "(unmatched)            2  25.0%  not written\n"
        "(undecided)            1  12.5%  a pattern gave up\n"
        "(filtered)             1  12.5%  outside --since and --until\n"
        "Total                  8",
        "File            Records  Size\n"
        "_undecided.log        1  53 B\n"
        "all.log               1  29 B\n"
        "hard.log              1   4 B\n"
        "错误.log              2  33 B"]
    assert re.search(rf"^Read {len(LOG)} B in .+\. Wrote 4 files in out\.\nlogsplit: problem: .*hard", said, re.M)


def test_the_report_accounts_for_every_record(box):
    report = json.loads(box.split(EVERY_OUTCOME, LOG, *EVERY_OUTCOME_ARGS, "--report", "-", status=3).stdout)
    kinds = ["read", "matched", "dropped", "unmatched", "undecided", "filtered"]
    assert [report[f"records_{kind}"] for kind in kinds] == [8, 3, 1, 2, 1, 1]
    assert [(r["name"], r["records"]) for r in report["rules"]] == [
        ("copy", 1), ("错误", 2), ("noise", 1), ("off", 0), ("hard", 1)]
    assert {output["path"]: (output["records"], output["bytes"]) for output in report["outputs"]} == {
        name: (data.count(b"\n"), len(data)) for name, data in box.files().items()}
    assert (report["version"], report["complete"], report["bytes_read"]) == (1, False, len(LOG))
    assert len(report["problems"]) == 1


def test_a_dry_run_reports_what_a_real_one_writes(box):
    rules, log = REST + rule(r"k(\d)", "{1}.log"), "k1\nk2\nk1\nx\n"
    dry = box.split(rules, log, "-n", "--report", "dry.json")
    assert "Dry run: would write 3 files" in dry.said and not (box.root / "out").exists()
    box.split(rules, log, "--report", "report.json")
    assert box.report("dry.json") == dict(box.report(), dry_run=True)


def test_context_is_shown_beside_the_records_taken(box):
    said = box.split(rule("b", more="before = 1\nafter = 1\n"), "a\nb\nc\nd\n").said
    assert row(said, "r") == ["1", "25.0%", "hit.log, with 2 more for context"]


def test_the_summary_says_that_other_files_stayed(box):
    box.write("out/notes.txt", "")
    assert "1 other file in out stayed." in box.split(rule("a"), "a\n").said


def test_quiet_keeps_only_warnings_and_problems(box):
    trace = "2024-03-07 10:00:00 ERROR q\n\tat a.B(B.java:1)\nCaused by: y\n"
    assert box.split(rule("Caused by"), trace, "-q").said == ""
    box.write("bad.gz", gzip.compress(b"a\n")[:-3])
    warning, problem = box.batch(rule('"a"'), "-q", "--force", "bad.gz", status=3).said.splitlines()
    assert warning.startswith("logsplit: warning: ") and "quot" in warning
    assert problem.startswith("logsplit: problem: ") and "bad.gz" in problem


def test_many_idle_rules_do_not_bury_the_summary(box):
    rules = "".join(rule(f"^{n}$", "hit.log", name=f"r{n}") for n in range(200))
    said = box.split(rules, "7\n" * 1500).said
    assert row(said, "r7") == ["1,500", "100%", "hit.log"] and row(said, "(199 idle rules)") == ["0", "0%"]
    assert said.count("\n") < 35


def test_many_files_are_summed_up_below_the_largest(box):
    said = box.split(rule(".+", "{0}"), "".join(f"{n:05}\n" for n in [*range(20_000), 777]), "-n").said
    files = said.split("\n\n")[1].splitlines()
    assert [files[1].split(), row(said, "(19,989 more)")] == [["00777", "2", "12", "B"], ["19,989", "119.9 kB"]]
    assert len(files) == 13 and "20,000 files" in said


def test_no_control_byte_reaches_the_terminal(box):
    evil = os.fsdecode(b"\x1b]0;x\x07\xc2\x9b\xff")
    box.write(f"in/{evil}.gz", gzip.compress("\x9b2J\n".encode())[:-3])
    runs = [box.run("--batch", "-e", ".+", "-t", "{0}", "-e", evil[:-1], "-o", evil, "in", status=3),
            box.run("--batch", "-e", "a", evil + "\ngone", status=1),
            box.run("--" + evil, status=2)]
    for done in runs:
        assert "\\x1b]0;x\\x07\\xc2\\x9b\\xff" in done.said
        assert not re.search("[\0-\t\v-\x1f\x7f-\x9f]", done.stderr.decode())


def test_the_report_is_json_whatever_the_names(box):
    box.write(os.fsdecode(b'in/"\\\x01\xff.gz'), gzip.compress(b"a\n")[:-3])
    report = json.loads(box.batch(rule("a"), "--report", "-", "in", status=3).stdout.decode())
    assert 'in/"\\\x01\ufffd.gz' in report["problems"][0]


class Terminal:
    """A pseudo-terminal for a child's standard error."""

    def __init__(self, columns):
        self.master, self.slave = pty.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        os.set_blocking(self.master, False)
        self.text = ""

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        os.close(self.master)
        os.close(self.slave)

    def shows(self, pattern):
        try:
            self.text += os.read(self.master, 1 << 16).decode()
        except BlockingIOError:
            pass
        return re.search(pattern, self.text)


def start_stalled(box, *args, **options):
    """A run that cannot finish until its standard output is read."""
    box.write("a.log", ("a" * 99 + "\n") * 80_000)
    return box.start("--batch", "-j2", "--memory", "1M", "-e", "a", *args, "a.log", stdout=subprocess.PIPE, **options)


@pytest.mark.parametrize("columns, pattern", [
    (80, r"\r\[#*-+\] +\d+%  [\d.]+ .B of 8\.0 MB  [\d.]+ .?B/s  [\w. ]+ left"),
    (20, r"\r +\d+%  [\d.]+ .B of"),
])
def test_a_terminal_gets_a_bar_with_rate_and_time_left(box, columns, pattern):
    with Terminal(columns) as terminal:
        child = start_stalled(box, stderr=terminal.slave)
        box.wait(lambda: terminal.shows(pattern), "the bar")
        child.communicate()
        box.wait(lambda: terminal.shows(r"\r +\rRule "), "the bar to make way for the summary")
        assert max(map(len, terminal.text.split("Rule")[0].split("\r"))) < columns


def test_progress_on_a_pipe_has_no_end_to_show(box):
    with Terminal(80) as terminal:
        child = box.start("--batch", "-e", "a", "-t", "a.log", stdin=subprocess.PIPE, stderr=terminal.slave, bufsize=0)
        child.stdin.write(b"a line\n" * 1000)
        box.wait(lambda: terminal.shows(r"\r7\.0 kB  [\d.]+ .?B/s  1,000 records"), "the counts")


def test_no_bar_under_quiet_or_without_a_terminal(box):
    with Terminal(80) as quiet, Terminal(80) as clock:
        runs = [start_stalled(box, "-q", stderr=quiet.slave)]
        for terminal in subprocess.PIPE, clock.slave:
            runs.append(box.start("--batch", "-e", "a", "a.log", stdout=subprocess.PIPE, stderr=terminal))
        box.wait(lambda: clock.shows(r"(\r[^\r]+){3}"), "the time in which a bar appears")
        said = [child.communicate()[1] for child in runs]
        assert not quiet.shows(".") and said[1].startswith(b"Rule ")


def usual_signals():
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


def wait_for_staging(box):
    box.wait(lambda: list(box.root.glob("out/_temporary*")), "the run to start")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("source", ["-", "pipe"])
def test_a_signal_cleans_up_while_the_input_is_silent(box, number, source):
    box.write("out/a.log", "old\n")
    os.mkfifo(box.root / "pipe")
    child = box.start("--batch", "-e", "a", "-t", "a.log", "-o", "out", "--force", "--report", "report.json", source,
                      stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0, preexec_fn=usual_signals)
    child.stdin.write(b"a new line\n")
    wait_for_staging(box)
    child.send_signal(number)
    assert child.wait(60) == -number and child.stderr.read() == b""
    assert os.listdir(box.root / "out") == ["a.log"] and box.read("out/a.log") == b"old\n"
    assert box.read("report.json") is None


def test_a_signal_cleans_up_while_nobody_reads_the_output(box):
    child = start_stalled(box, "--unmatched", "rest.log", "-o", "out", preexec_fn=usual_signals)
    child.stdout.read(1)
    child.terminate()
    assert child.wait(60) == -signal.SIGTERM and not (box.root / "out").exists()


def test_a_run_under_nohup_outlives_its_terminal(box):
    child = box.start("--batch", "-q", "-e", "a", "-t", "a.log", "-o", "out", stdin=subprocess.PIPE,
                      preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    wait_for_staging(box)
    child.send_signal(signal.SIGHUP)
    child.communicate(b"a\n")
    assert child.returncode == 0
    box.expect({"a.log": "a\n"})


@pytest.mark.parametrize("args, status", [([], 0), (["--unmatched", "rest.log"], 1)])
def test_a_closed_pipe_ends_the_run_quietly(box, args, status):
    child = start_stalled(box, *args, stderr=subprocess.PIPE)
    child.stdout.read(1)
    child.stdout.close()
    assert child.wait(60) == status and child.stderr.read() == b""
    assert os.listdir(box.root) == ["a.log"]


def test_a_file_size_limit_is_a_failed_write(box):
    assert "too large" in box.split(rule("a"), "a\n" * 100_000, ulimit="-f 16", status=1).said
    assert not (box.root / "out").exists()


def start_following(box, to, **options):
    box.write("t.rules", rule("a", to, name="old"))
    return box.start("--batch", "--follow", "-r", "t.rules", "-o", "out", "--report", "report.json", "a.log", **options)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_follower_sums_up_its_old_and_new_rules(box, number):
    box.write("a.log", "a\n")
    child = start_following(box, "old.log", stderr=subprocess.PIPE, text=True)
    box.wait(lambda: box.read("out/old.log"), "the first record")
    box.write("t.rules", rule("a", "new.log", name="new"))
    child.send_signal(signal.SIGHUP)
    box.wait(lambda: box.read("out/new.log") is not None, "the reload")
    box.append("a.log", "a\n")
    box.wait(lambda: box.read("out/new.log"), "the second record")
    child.send_signal(number)
    said = child.communicate()[1]
    assert child.returncode == 0 and box.report()["records_read"] == 2
    assert (row(said, "old"), row(said, "new")) == (["1", "50.0%", "removed"], ["1", "50.0%", "new.log"])


def test_a_repeated_signal_ends_a_run_that_cannot_flush(box):
    box.write("a.log", "a\n" * 1_000_000)
    child = start_following(box, "-", stdout=subprocess.PIPE)
    child.stdout.read(1)

    def has_given_in():
        child.terminate()
        return child.poll() is not None

    box.wait(has_given_in, "the run to die")
    assert child.returncode == -signal.SIGTERM


@pytest.mark.parametrize("mode", [[], ["--state", "state"]])
def test_what_was_passed_over_is_counted(box, mode):
    box.write("d/a.log", "\0\0\0a\n")
    for number in range(7):
        box.write(f"d/_{number}.log", "a\n")
    said = box.batch(rule("a"), "--report", "report.json", *mode, "d").said
    assert re.search(r"7 left out \(.*_.*\): d/_0.log, .* and 2 more\n", said) and "3 NUL bytes passed over" in said
    assert (box.report()["left_out"]["underscore"], box.report()["nul_bytes_skipped"]) == (7, 3)
    box.expect({"hit.log": "a\n"})
