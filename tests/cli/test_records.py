"""Where records begin and end, what a rule sees of them, and that their bytes pass through."""
import os
import random
import subprocess

import pytest

from sandbox import REST, as_bytes, rule

HASH_STARTS = "[input]\nrecord-start = ^#\n"
TRACE = "2024-03-07 10:00:00 ERROR q\nx.Bad: one\n\n\tat a.B(B.java:1)\nCaused by: y\n\t... 2 more\n"
CALM = "2024-03-07 10:00:01 INFO ok\n"


@pytest.fixture(params=["file", "tiny blocks", "pipe"])
def split(box, request):
    """Splits a log by each of the ways in which the engine reads."""
    def run(rules, log, *args, **options):
        if request.param == "pipe":
            return box.batch(rules, "--block-size", "7", *args, stdin=log, **options)
        tuning = ["--block-size", "1", "-j3"] if request.param == "tiny blocks" else []
        return box.split(rules, log, *tuning, *args, **options)
    return run


def test_an_empty_log_gives_empty_files(box, split):
    assert "warning" not in split(REST + rule("a"), "").said
    box.expect({"hit.log": "", "rest.log": ""})
    assert box.succeeded()


def test_an_empty_line_is_a_record(box, split):
    split(REST + rule("^$"), "\na\n\r\n\n")
    box.expect({"hit.log": "\n\r\n\n", "rest.log": "a\n"})


def test_line_ends_are_hidden_from_rules_and_kept_in_files(box, split):
    split(rule(r"^job=(.+)\z", "{1}"), "job=a\r\njob=a\njob=b")
    box.expect({"a": "job=a\r\njob=a\n", "b": "job=b\n"})


def test_colour_codes_are_hidden_from_rules_and_kept_in_files(box, split):
    line = "\x1b[1;31mERR\x1b[0mOR \x1b[4mdb\x1b[m\x1b[K\r\n"
    split(REST + rule("31m", "codes", name="codes") + rule(r"^ERROR (\w+)$", "{1}"), line)
    box.expect({"db": line, "codes": "", "rest.log": ""})


def test_only_a_bom_and_a_hole_are_dropped(box, split):
    split(rule("^a"), b"\xef\xbb\xbfa1\n" + b"\0" * 300 + b"a2\na\0\0 \xef\xbb\xbf3\0\n")
    box.expect({"hit.log": b"a1\na2\na\0\0 \xef\xbb\xbf3\0\n"})


def test_any_bytes_pass_through(box, split):
    rng = random.Random(1)
    log = b"".join(b"x" + rng.randbytes(rng.randrange(60)).replace(b"\n", b"") + b"\n" for _ in range(500))
    split("[rule all]\nto = all\n", log)
    box.expect({"all": log})


def test_an_invalid_byte_does_not_stop_a_match(box, split):
    latin, mixed = b"ERROR caf\xe9 end\n", "错误：订单提交失败".encode() + b"\xff\xe5 end\n"
    split(rule("^ERROR.*end$", "ascii", name="ascii") + rule("^错.+end$", "wide", name="wide"), latin + mixed)
    box.expect({"ascii": latin, "wide": mixed})


def test_a_pattern_never_reaches_into_the_next_record(box, split):
    split(REST + rule(r"a\sb|(?s)x.*y|(?<=\n)k"), "a\nb\nx\ny\nk\na b\n")
    box.expect({"hit.log": "a b\n", "rest.log": "a\nb\nx\ny\nk\n"})


def test_lines_before_the_first_start_are_a_record_each(box, split):
    split(HASH_STARTS + REST + rule("x"), "banner\nx early\nmore\n# one\nx\ntail\n# two\n")
    box.expect({"hit.log": "x early\n# one\nx\ntail\n", "rest.log": "banner\nmore\n# two\n"})


def test_anchors_hold_at_each_line_of_a_record(box, split):
    split(HASH_STARTS + REST + rule(r"^b$\n^c\z"), "#1\r\nb\r\nc\r\n#2\nb\nc\nd\n")
    box.expect({"hit.log": "#1\r\nb\r\nc\r\n", "rest.log": "#2\nb\nc\nd\n"})


def test_record_start_sees_what_rules_see(box, split):
    first, second = "\x1b[32m#\x1b[0m\r\nx\r\n", "\x1b[32m#\x1b[0m\r\ny\r\n"
    split("[input]\nrecord-start = ^#$\n" + REST + rule("x"), first + second)
    box.expect({"hit.log": first, "rest.log": second})


def test_multiline_keeps_a_trace_whole(box, split):
    split(REST + rule("^Caused by:"), TRACE + CALM + TRACE.rstrip(), "-m")
    box.expect({"hit.log": TRACE * 2, "rest.log": CALM})


def test_a_broken_up_trace_gets_a_hint(split):
    assert "multiline" in split(rule("Caused by:"), TRACE + CALM).said


def test_multiline_without_timestamps_gets_a_warning(box, split):
    assert "no line started a record" in split(rule("b"), "a\nb\n", "-m", "-q").said
    box.expect({"hit.log": "b\n"})


def test_a_log_with_only_carriage_returns_gets_a_warning(box):
    assert "a.log" in box.split(rule("a"), "a\rb\rc\r", "-q").said


@pytest.mark.parametrize("log", ["#" + "x" * 2000 + "\n", "#\n" + "x\n" * 1000], ids=["line", "record"])
def test_max_record_holds_for_a_whole_record(box, split, log):
    assert "--max-record" in split(HASH_STARTS + rule("x"), log, "--max-record", "1K", status=1).said
    split(HASH_STARTS + rule("x"), log, "--max-record", "2K")
    box.expect({"hit.log": log})


def test_a_record_larger_than_a_block_arrives_whole(box):
    big = "# big\n" + "frame\n" * 200_000 + "x" * 2_000_000 + " needle\n"
    box.split(HASH_STARTS + REST + rule("needle$"), "# before\n" + big + "# after\n")
    box.expect({"hit.log": big, "rest.log": "# before\n# after\n"})


def test_utf_16_is_refused_until_it_is_named(box, split):
    log = "错误\r\n好\r\n".encode("utf-16")
    assert "--encoding" in split(rule("^错误$"), log, status=3).said
    split(rule("^错误$"), log, "--encoding", "UTF-16", "--force")
    box.expect({"hit.log": "错误\r\n"})


def test_a_record_never_spans_two_inputs(box):
    box.write("1.log", "# one\nx")
    box.write("2.log", "\ufefftail\n# two\n")
    box.batch(HASH_STARTS + REST + rule("x"), "1.log", "2.log")
    box.expect({"hit.log": "# one\nx\n", "rest.log": "tail\n# two\n"})


def test_inputs_are_read_in_the_order_given(box):
    box.write("z.log", "z\n")
    box.write("a.log", "a\n")
    box.batch(rule("."), "z.log", "-", "a.log", stdin="piped\n")
    box.expect({"hit.log": "z\npiped\na\n"})


def test_a_named_pipe_is_waited_for(box):
    os.mkfifo(box.root / "pipe")
    child = box.start("--batch", "-q", "-e", "a", "pipe", stdout=subprocess.PIPE)
    box.write("pipe", "a\nb\n")
    assert child.communicate()[0] == b"a\n" and child.returncode == 0


def test_a_filter_passes_each_line_on_without_waiting_for_more(box):
    child = box.start("--batch", "-q", "-e", "a", stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    os.set_blocking(child.stdout.fileno(), False)
    for line in map(as_bytes, ["a first line\n", "a second line\n"]):
        child.stdin.write(line)
        box.wait(lambda: child.stdout.read() == line, "the line", seconds=20)
    assert child.communicate()[0] == b"" and child.returncode == 0
