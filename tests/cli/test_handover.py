"""What passes from one generation of a log to the next, and from one --state run to the next."""
import gzip
import os
import signal

import pytest

from sandbox import REST, rule

CRI = "2024-03-07T09:15:00.1Z "
MASK = "mask = password=(\\S+)\n"
MULTILINE = "[input]\nmultiline = yes\n"
ERROR = "2024-03-07 09:15:00 ERROR failed\n\tat a.B.c(B.java:1)\n"
TAIL = "\tat a.B.d(B.java:2) on 2020-01-01 00:00:00\nCaused by: x\n"
INFO = "2024-03-07 09:15:01 INFO next\n"
BATCH_MODES = [[], ["--merge"], ["--merge", "--memory", "1M"]]


def cri(text, stream="stdout"):
    return "".join(f"{CRI}{stream} F {line}\n" for line in text.splitlines())


def generations(box, *texts):
    """Writes app.log and its archives, oldest first."""
    for age, text in enumerate(reversed(texts)):
        name = "d/app.log" + (f".{age}" if age else "") + (".gz" if age > 1 else "")
        path = box.write(name, gzip.compress(text.encode()) if age > 1 else text)
        os.utime(path, (1709900000 - age, 1709900000 - age))


def in_runs(box, rules, *pieces, args=()):
    for piece in pieces:
        box.append("a.log", piece)
        said = box.batch(rules, "--state", "state", *args, "a.log").said
        assert "no line started" not in said


def state_shows(box, text):
    state = box.read("state").decode(errors="replace")
    return text in state or ", ".join(f"0x{byte:02x}" for byte in text.encode()) in state


@pytest.mark.parametrize("mode", BATCH_MODES)
def test_a_partial_line_is_joined_across_generations_before_masks(box, mode):
    generations(box, f"{CRI}stdout P 10%\r\n{CRI}stdout P login pass\n",
                f"{CRI}stdout P word=hun\n{CRI}stderr F other\n",
                f"{CRI}stdout F ter2 ok\n{CRI}stdout P cut\n")
    box.batch("[input]\nunwrap = cri\n" + MASK + rule("^"), *mode, "d")
    box.expect({"hit.log": "other\n10%\rlogin password=*** ok\ncut\n"})


def test_a_partial_docker_line_is_joined_across_generations(box):
    generations(box, '{"log":"password=hun","stream":"stdout"}\n', '{"log":"ter2 ok\\n","stream":"stdout"}\n')
    box.write("d/other.log", '{"log":"alone","stream":"stdout"}\n')
    box.batch("[input]\nunwrap = docker\n" + MASK + rule("^"), "d")
    box.expect({"hit.log": "password=*** ok\nalone\n"})


@pytest.mark.parametrize("mode", BATCH_MODES)
def test_the_year_turns_across_generations(box, mode):
    generations(box, "Dec 31 23:59:00 h a: old\n", "Jan  1 00:01:00 h a: new\n", "Jan  2 00:01:00 h a: newer\n")
    box.batch("[input]\nyear = 2023\n" + rule("^", "{time:%Y}.log"), *mode, "d")
    box.expect({"2023.log": "Dec 31 23:59:00 h a: old\n",
                "2024.log": "Jan  1 00:01:00 h a: new\nJan  2 00:01:00 h a: newer\n"})


@pytest.mark.parametrize("mode", BATCH_MODES)
@pytest.mark.parametrize("wrap", [str, cri])
def test_a_trace_follows_its_head_across_generations(box, mode, wrap):
    generations(box, wrap(ERROR), wrap(TAIL), wrap(TAIL + INFO))
    unwrap = "unwrap = cri\n" if wrap is cri else ""
    box.batch(MULTILINE + unwrap + REST + rule("ERROR", "{time:%Y}-{file}.txt"), *mode, "d")
    box.expect({"2024-app.log.2.gz.txt": ERROR + TAIL + TAIL, "rest.log": INFO})


@pytest.mark.parametrize("wrap", [str, cri])
@pytest.mark.parametrize("rules, args", [
    (REST + rule("(ERROR)", "{1}-{time:%F}.log"), []),
    (REST + rule("ERROR", more="continue = yes\n") + rule("fail", "two.log", name="two"), []),
    (REST + "[rule d]\nmatch = ERROR\ndrop = yes\n" + rule("Caused"), []),
    (REST + rule("INFO"), []),
    (rule("Caused by"), []),
    (REST + rule("^"), ["--since", "2024-03-07T09:15:01"]),
    (rule("(ERROR)", more="key = {1}\n"), []),
    (rule("(ERROR)", more="value = {1}\n"), []),
    (rule("ERROR", more="value = > {record}\n"), []),
    (rule("first", more="after = 1\n"), []),
    (rule("ERROR", more="before = 1\nafter = 1\n"), []),
    (rule("next", more="before = 2\n"), []),
    (rule("Caused", more="before = 1\n"), []),
])
def test_a_trace_cut_between_runs_ends_as_in_one_run(box, wrap, rules, args):
    rules = MULTILINE + ("unwrap = cri\n" if wrap is cri else "") + rules
    pieces = ["2024-03-07 09:14:00 INFO first\n" + ERROR, "\tat x\n", TAIL, "\t... 3 more\n" + INFO, INFO]
    in_runs(box, rules, *map(wrap, pieces), args=args)
    box.run("--batch", "-r", "t.rules", "-o", "whole", *args, "a.log")
    assert any(box.files("whole").values())
    box.expect(box.files("whole"))


def test_a_tail_is_masked_together_with_its_head(box):
    in_runs(box, MULTILINE + "mask = secret:\\s+(\\S+)\n" + MASK + rule("ERROR"),
            "2024-03-07 09:15:00 ERROR password=swordfish secret:\n", "  hunter2 password=x\n")
    box.expect({"hit.log": "2024-03-07 09:15:00 ERROR password=*** secret:\n  *** password=***\n"})
    assert state_shows(box, "ERROR") and not state_shows(box, "hunter2") and not state_shows(box, "swordfish")


def test_a_tail_follows_after_a_pause_and_a_kill(box):
    box.write("t.rules", MULTILINE + REST + rule("ERROR"))
    box.write("a.log", ERROR)
    child = box.start("--batch", "--follow", "--state", "state", "-r", "t.rules", "-o", "out", "a.log")
    box.wait(lambda: box.read("out/hit.log") == ERROR.encode() and state_shows(box, "ERROR"), "the head's checkpoint")
    box.append("a.log", TAIL)
    box.wait(lambda: box.read("out/hit.log") == (ERROR + TAIL).encode(), "the tail")
    child.send_signal(signal.SIGKILL)
    child.wait()
    in_runs(box, MULTILINE + REST + rule("ERROR"), "\tat last\n" + INFO)
    box.expect({"hit.log": ERROR + TAIL + "\tat last\n", "rest.log": INFO})


def test_the_state_holds_context_masked(box):
    rules = "[input]\n" + MASK + rule("FATAL", more="before = 2\n")
    in_runs(box, rules, "login password=hunter2\n")
    assert state_shows(box, "login") and not state_shows(box, "hunter2")
    in_runs(box, rules, "FATAL\n")
    box.expect({"hit.log": "login password=***\nFATAL\n"})


def test_the_state_holds_no_half_of_a_secret(box):
    rules = "[input]\nunwrap = cri\nmask = \\d{16}\n" + rule("^")
    for piece in (cri("one") + f"{CRI}stdout P card 41114111\n" + cri("two", "stderr"), f"{CRI}stdout P 4111\n"):
        in_runs(box, rules, piece)
        assert not state_shows(box, "41114111")
    in_runs(box, rules, cri("4111 paid"))
    box.expect({"hit.log": "one\ntwo\ncard *** paid\n"})


def rotate(box, text):
    (box.root / "a.log").rename(box.root / "a.log.1")
    box.write("a.log", text)


@pytest.mark.parametrize("mask", ["", MASK])
@pytest.mark.parametrize("compresses", [False, True])
def test_a_partial_line_outlasts_a_rotation_and_several_runs(box, mask, compresses):
    rules = "[input]\nunwrap = cri\n" + mask + rule("^")
    in_runs(box, rules, cri("one") + f"{CRI}stdout P password=hun\n")
    rotate(box, cri("two", "stderr") + f"{CRI}stdout P te\n")
    in_runs(box, rules, "")
    assert state_shows(box, "=hun") == (not mask)
    if compresses:
        box.write("a.log.1.gz", gzip.compress(box.read("a.log.1")))
        (box.root / "a.log.1").unlink()
    in_runs(box, rules, cri("r2 ok"), cri("three"))
    box.expect({"hit.log": f"one\ntwo\npassword={'***' if mask else 'hunter2'} ok\nthree\n"})


def test_the_end_of_a_line_whose_beginning_is_gone_is_withheld(box):
    rules = "[input]\nunwrap = cri\n" + MASK + rule("^")
    in_runs(box, rules, cri("one") + f"{CRI}stdout P password=hun\n")
    rotate(box, cri("two", "stderr"))
    in_runs(box, rules, "")
    (box.root / "a.log.1").unlink()
    box.append("a.log", cri("ter2 ok\nthree"))
    assert "withheld" in box.batch(rules, "--state", "state", "a.log", status=3).said
    box.expect({"hit.log": "one\ntwo\nthree\n"})


@pytest.mark.parametrize("wrap", [str, cri])
def test_a_trace_follows_its_head_through_a_rotation_between_runs(box, wrap):
    rules = MULTILINE + ("unwrap = cri\n" if wrap is cri else "") + REST + rule("ERROR", "{time:%Y}.log")
    in_runs(box, rules, wrap(ERROR))
    rotate(box, wrap(TAIL))
    in_runs(box, rules, "", wrap(TAIL + INFO))
    box.expect({"2024.log": ERROR + TAIL + TAIL, "rest.log": INFO})


def test_two_records_that_their_tails_make_match_are_both_written(box):
    rules = MULTILINE + "unwrap = cri\n" + rule("Caused by")
    heads = {stream: f"2024-03-07 09:15:00 ERROR {text}\n" for stream, text in (("stdout", "a"), ("stderr", "b" * 200))}
    box.split(rules, "".join(f"{CRI}{stream} F {head}" for stream, head in heads.items()), "--state", "state")
    box.append("a.log", "".join(f"{CRI}{stream} F Caused by: {stream}\n" for stream in heads)
               + "".join(f"{CRI}{stream} F {INFO}" for stream in heads))
    box.batch(rules, "--state", "state", "a.log")
    box.expect({"hit.log": "".join(f"{head}Caused by: {stream}\n" for stream, head in heads.items())})
