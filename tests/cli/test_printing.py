"""Records on standard output: a terminal gets colours and no other control, and a pipe gets the bytes."""
import contextlib
import os
import pty
import tty

import pytest

from sandbox import rule
from test_ranges import Steps

PRINT = rule("^", "-")
KEPT = "\x1b[1;31mred\x1b(B\x1b[m\x1b[K\ttab é 订单 \U0001f600 \\x\r\n".encode()
DRAWN = {
    b"\x1b]2;title\x07": rb"\x1b]2;title\x07",
    b"\x1b]52;c;aGk=\x1b\\": b"\\x1b]52;c;aGk=\\x1b\\",
    b"\x1b[2J\x1b[1A\x1b[2K\x1b[>4;2m\x1bc": rb"\x1b[2J\x1b[1A\x1b[2K\x1b[>4;2m\x1bc",
    b"a\rb\x08c\0d\x0e\x7f": rb"a\x0db\x08c\x00d\x0e\x7f",
    b"\xc2\x9b2J \x9d0; \xc0\x9b \xe2\x80\xae \xe8\xae": rb"\xc2\x9b2J \x9d0; \xc0\x9b \xe2\x80\xae \xe8\xae",
    b"\x1b[31": rb"\x1b[31",
}
# Enough to cut codes and characters at the ends of pages and pieces.
LOG = (KEPT * 7 + b"\n".join(DRAWN) + b"\n") * 4000
SHOWN = (KEPT * 7 + b"\n".join(DRAWN.values()) + b"\n") * 4000


def on_a_terminal(start):
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    child = start(theirs)
    os.close(theirs)
    pieces = []
    with contextlib.suppress(OSError):  # the end of a terminal's output is EIO
        while piece := os.read(ours, 1 << 16):
            pieces.append(piece)
    os.close(ours)
    assert child.wait(60) == 0
    return b"".join(pieces)


@pytest.mark.parametrize("options", [[], ["--block-size", "4K"]])
def test_a_terminal_gets_colours_and_sees_the_other_controls(box, options):
    box.write("a.log", LOG)
    box.write("t.rules", PRINT)
    shown = on_a_terminal(lambda fd: box.start("--batch", "-q", "-r", "t.rules", *options, "a.log", stdout=fd))
    assert shown.splitlines(True) == SHOWN.splitlines(True)


def test_so_does_the_terminal_of_a_commit(box):
    box.write("a.log", LOG)
    steps = Steps(box, PRINT, "-q", "a.log", split_size="1M").plan().map().merge()
    assert on_a_terminal(lambda fd: steps.start("commit", stdout=fd)).splitlines(True) == SHOWN.splitlines(True)


def test_a_control_that_json_spelled_is_drawn_in_a_result(box):
    box.write("a.log", '{"m":"\\u001b]2;x\\u0007"}\n')
    box.write("t.rules", "[rule r]\nkey = {json:m}\nreduce = count\nto = -\n")
    shown = on_a_terminal(lambda fd: box.start("--batch", "-q", "-r", "t.rules", "a.log", stdout=fd))
    assert shown == b"\\x1b]2;x\\x07\t1\n"


def test_a_pipe_gets_the_bytes(box):
    assert box.split(PRINT, LOG).stdout == LOG
