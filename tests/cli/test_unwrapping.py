"""Workers take the wrapping off whole blocks and find the records in them. Blocks of one line leave all of that to
the reader, and must give the same."""
import json
import lzma
import os
import random
import subprocess

import pytest

from sandbox import rule
from test_decoding_ahead import outcome

LINES = ["2024-03-01 10:00:{:02} INFO start", "2024-03-01 11:00:{:02} ERROR é\r", "\tat a.B.c(B.java:{})", "more {}",
         "\x1b[31m2024-03-01 12:00:{:02}\x1b[0m WARN colour", "Caused by: x.Y: {}", "", "{{", "}}", '{{"n": {}}}',
         "\0\0after a hole {}", "Traceback (most recent call last):"]


def wrap(kind, stream, text, second):
    time = f"2024-03-02T00:00:{second:02}.5Z"
    if kind == "docker":
        return json.dumps({"log": text, "stream": stream, "time": time}) + "\n"
    if kind == "compose":
        return f"{stream}-1  | {text}"
    return f"{time} {stream} F {text}" if text.endswith("\n") else f"{time} {stream} P {text}\n"


def wrapped_log(chance, kind):
    streams = [f"s{i}" for i in range(chance.choice([1, 3, 300]))] if kind == "compose" else ["stdout", "stderr"]
    stream, switches, log = streams[0], chance.choice([0, 0.05, 0.5]), []
    for number in range(1500):
        stream = chance.choice(streams) if chance.random() < switches else stream
        text = chance.choice(LINES[:3] * 3 + LINES).format(number % 60) + "\n"
        oddity = chance.randrange(40)
        if oddity == 0:
            log.append(text)
            continue
        if oddity == 1 and kind != "compose":
            text = text[:chance.randrange(len(text))]
        if oddity == 2 and kind == "docker":
            text *= 2
        log.append(wrap(kind, stream, text, number % 60))
    return "".join(log).encode()


@pytest.mark.parametrize("kind", ["cri", "docker", "compose"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "5"))))
def test_blocks_and_threads_change_no_record(box, kind, seed):
    chance = random.Random(f"{kind}{seed}")
    older = lzma.compress(wrapped_log(chance, kind), preset=0)
    box.write("d/a.log.1.xz", older[:-200] if seed % 5 == 4 else older)
    box.write("d/a.log", wrapped_log(chance, kind))
    framing = ["multiline = yes", "record-start = ^2024", "", "multiline = yes"][seed % 4]
    box.write("t.rules", f"[input]\nunwrap = {kind}\n{framing}\n" +
              rule("^", chance.choice(["all.log", "{time:%d-%H-%S}.log"]), "format = jsonl\n"))
    by_line = outcome(box, "-j1", "--block-size", "1", "d")
    assert by_line[2]
    assert outcome(box, "-j1", "d") == by_line
    assert outcome(box, "-j4", "--block-size", "2K", "d") == by_line


def test_a_line_from_a_pipe_does_not_wait_for_the_next_block(box):
    box.write("t.rules", "[input]\nunwrap = cri\n" + rule("^", "-"))
    with open(box.root / "printed", "wb") as printed:
        child = box.start("--batch", "-q", "-j4", "-r", "t.rules", stdin=subprocess.PIPE, stdout=printed, bufsize=0)
    for count in range(1, 5):
        child.stdin.write(b"2024-03-02T00:00:00Z stdout F line\n")
        box.wait(lambda: box.read("printed") == b"line\n" * count, "the line")
    child.stdin.close()
    assert child.wait() == 0


def test_a_file_that_shrinks_gives_only_lines_that_it_had(box):
    lines = [f"line {number}\n" for number in range(100_000)]
    box.write("a.log", "".join(wrap("cri", "stdout", line, 0) for line in lines))
    box.write("b.log", wrap("cri", "stdout", "next file\n", 0))
    box.write("t.rules", "[input]\nunwrap = cri\n" + rule("^", "-"))
    child = box.start("--batch", "-q", "-j4", "--block-size", "16K", "--memory", "16M", "-r", "t.rules", "a.log",
                      "b.log", stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
    first = child.stdout.read(1)
    os.truncate(box.root / "a.log", 0)
    rest, said = child.communicate()
    *printed, last = (first + rest).decode().splitlines(keepends=True)
    assert child.returncode == 3 and b"a.log" in said
    assert printed == lines[:len(printed)] and last == "next file\n"
