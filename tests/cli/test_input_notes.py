"""What a run says about its inputs' lines, and when it says nothing."""
import pytest

from sandbox import rule

UNREADABLE = "day three, at noon: old\n"
DATED = "2024-03-07 09:15:00 ERROR failed\n"
FRAMES = "a.Bad: x\n\tat a.B.c(B.java:1)\n"
SINCE = ["--since", "2024-01-01"]


@pytest.mark.parametrize("mode", [[], ["--merge"], ["-m"], ["--block-size", "16"], ["--state", "state"]])
def test_a_window_that_fits_no_record_names_the_input(box, mode):
    box.write("d/bad.log", UNREADABLE * 3)
    box.write("d/good.log", "banner\n" * 5 + DATED + "more\n" * 5)
    box.write("d/empty.log", "")
    box.write("d/blank.log", "\n\n")
    said = box.batch(rule("^"), *SINCE, *mode, "d", status=3).said
    problems = [line for line in said.splitlines() if "problem:" in line]
    assert len(problems) == 1 and "bad.log" in problems[0] and "time-format" in problems[0]


def test_new_lines_inherit_the_time_of_the_run_before(box):
    for piece in (DATED, FRAMES * 100):
        box.append("a.log", piece)
        box.batch(rule("^"), *SINCE, "--state", "state", "a.log")
    box.expect({"hit.log": DATED + FRAMES * 100})


@pytest.mark.parametrize("log, warns", [("a\rb\r", True), ("a\rb", True), ("10%\r20%\n", False), ("a\nb\rc", False),
                                        ("\nb\rc", False), ("a\r\n", False)])
@pytest.mark.parametrize("block_size", ["1", "4K"])
def test_only_a_file_without_lf_is_said_to_have_none(box, log, warns, block_size):
    assert ("no LF" in box.split(rule("^"), log, "--block-size", block_size).said) == warns


@pytest.mark.parametrize("rules", ["", "[input]\nunwrap = cri\n", "[input]\nmultiline = yes\n"])
@pytest.mark.parametrize("mode", [[], ["--merge"], ["--block-size", "8"], ["--state", "state"]])
def test_nuls_at_the_start_of_a_line_are_counted_once(box, rules, mode):
    log = "\0" * 100 + DATED + "\0" * 20 + "in\0side\n" + "\0" * 3 + DATED
    assert "123 NUL bytes" in box.split(rules + rule("^", more="before = 1\n"), log, *mode).said


@pytest.mark.parametrize("log, rules, says", [
    (DATED + FRAMES, rule("ERROR"), True),
    (DATED + "\n" + FRAMES, rule("ERROR"), True),
    (DATED + 'Traceback (most recent call last):\n  File "a.py"\n', rule("ERROR"), True),
    (DATED + FRAMES, rule("Bad"), True),
    (DATED + FRAMES, rule("B.java"), True),
    (DATED + FRAMES, "[input]\nmultiline = yes\n" + rule("ERROR"), False),
    (DATED + FRAMES, rule("ERROR", more="after = 20\n"), False),
    (DATED + FRAMES, rule("ERROR", more="reduce = count\n"), False),
    ("INFO 2024-03-07 09:14:00 fine\nERROR 2024-03-07 09:15:00 failed\n" + FRAMES, rule("INFO"), False),
    (DATED.replace("ERROR", "INFO") + DATED + FRAMES, rule("INFO"), False),
])
def test_a_trace_that_is_left_behind_is_pointed_out(box, log, rules, says):
    assert ("-m," in box.split(rules, log).said) == says
