"""A run that has not had all of its input is never called complete."""
import gzip
import os

import pytest

LOG = "ERROR first\n" + "INFO filler\n" * 200000 + "ERROR last\n"
# Every file, the temporary ones included, is limited to 1 MiB.
LITTLE_ROOM = "trap '' XFSZ; ulimit -f 1024; "


@pytest.mark.parametrize("start, stop", [("r", ""), ("Ry", "R")])
def test_a_pipe_that_was_cut_off_is_partly_done(box, term, start, stop):
    box.write("a.log", LOG)
    term.open("-e ERROR -t e.log -o out", before=LITTLE_ROOM + "cat a.log | ")
    term.see("(incomplete)", "cannot keep the rest of standard input")
    term.type(start)
    box.wait(lambda: box.read("out/e.log") == b"ERROR first\n", "the first error")
    term.type(stop)
    term.see("Partly done", "cannot keep the rest of standard input")
    assert box.read("out/_SUCCESS") is None


def test_quitting_a_live_run_that_was_cut_off_says_so(box, term):
    box.write("a.log", LOG)
    term.open("-e ERROR -t e.log -o out", before=LITTLE_ROOM + "cat a.log | ")
    term.see("(incomplete)")
    term.type("Ry")
    term.see("writing live")
    term.type("q")
    term.see("EXIT=3", "cannot keep the rest")


def test_a_compressed_log_that_does_not_fit_is_shown_in_part_and_split_whole(box, term):
    box.write("a.log.gz", gzip.compress(LOG.encode()))
    term.open("-e ERROR -t e.log -o out a.log.gz", before=LITTLE_ROOM)
    term.see("(incomplete)", "cannot keep the rest of a.log.gz")
    term.type("r")
    term.see("Done")
    box.expect({"e.log": "ERROR first\nERROR last\n"})


def test_splitting_what_an_open_pipe_has_brought_is_partly_done(box, term):
    os.mkfifo(box.root / "pipe")
    term.open("-e . -t all.log -o out < pipe")
    with open(box.root / "pipe", "w", buffering=1) as pipe:
        pipe.write("first\n")
        term.see("first")
        term.type("rr")
        term.see("Partly done", "had not ended")
    assert (box.read("out/all.log"), box.read("out/_SUCCESS")) == (b"first\n", None)


def test_held_output_that_does_not_fit_fails_the_run(box, term):
    box.write("a.log", LOG)
    term.open("-e INFO a.log", before=LITTLE_ROOM)
    term.see("200,002 records")
    term.type("r")
    term.see("The run failed", "cannot keep standard output")
