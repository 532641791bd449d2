"""The workbench writes what --batch writes, refuses what it refuses, and prints a command that does the same."""
import gzip
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from sandbox import BINARY, rule

TRACES = "2024-03-07 09:15:00 ERROR failed\na.Bad: x\n\tat a.B.c(B.java:1)\n\tat a.B.d(B.java:2)\n" * 20


@pytest.mark.parametrize("arguments, reason", [
    ("--since 2024-03-08 --until 2024-03-07", "no time lies between"),
    ("--append -r count.rules", "--append does not go with `reduce`"),
])
def test_it_refuses_at_the_start_what_batch_refuses(box, term, arguments, reason):
    box.write("count.rules", "[rule n]\nkey = {record}\nreduce = count\nto = n.txt\n")
    box.write("a.log", "x\n")
    term.open(f"{arguments} a.log", size=(200, 30))
    term.see(reason, "EXIT=2")


def test_given_rules_do_not_turn_multiline_on(box, term):
    box.write("a.log", TRACES)
    box.run("--batch", "-e", "ERROR", "-t", "e.log", "-o", "batch", "a.log")
    term.open("-e ERROR -t e.log -o out a.log")
    term.see("80 records", "M keeps")
    term.type("r")
    term.see("Done")
    box.expect({"e.log": box.read("batch/e.log")})
    term.type("Mr")
    term.see("already exist")
    term.type("y")
    box.wait(lambda: box.read("out/e.log") == TRACES.encode(), "whole traces")


def test_multiline_is_saved_with_a_set_that_began_empty(box, term):
    box.write("a.log", TRACES)
    term.open("-r new.rules -o out a.log")
    term.see("20 records")
    term.type("aERROR\ne.log\nsB")
    term.see("-r new.rules", "multiline = yes")
    box.run("--batch", "-r", "new.rules", "-o", "out", "a.log")
    box.expect({"e.log": TRACES})


def test_bounds_follow_an_edited_time_zone(box, term):
    box.write("t.rules", "[input]\ntimezone = +02:00\n" + rule("at"))
    box.write("a.log", "2024-03-07T09:00:00Z at nine\n2024-03-07T11:00:00Z at eleven\n")
    term.open("-r t.rules --since '2024-03-07 10:00' -o out a.log", size=(100, 50))
    term.see("hit.log    2024-03-07T09")
    term.type("E")
    while "The zone of times" not in (help_line := term.see("Settings").splitlines()[-2]):
        term.type("j")
        term.see_no(help_line)
    term.type("dq")
    term.see_no("at nine")
    term.type("r")
    term.see("Done")
    box.expect({"hit.log": "2024-03-07T11:00:00Z at eleven\n"})


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_the_shown_command_works_when_pasted(box, term, locale):
    names = [b"a\tb.log", b"caf\xe9.log", b"it's $HOME\\ !x.log", b"line\nend\n", "日志 e\u0301\u202e.log".encode(),
             b"-dash.log", b"long name " * 15 + b"\xff"]
    for number, name in enumerate(names):
        box.write(os.fsdecode(name), f"ERROR {number}\n")
    box.write("t.rules", rule("ERROR"))
    words = [BINARY, "-r", "t.rules", "-o", "out", "--", *map(os.fsdecode, names)]
    box.write("open.sh", os.fsencode(shlex.join(words)))
    term.start("env", f"LC_ALL={locale}", "bash", "open.sh", size=(60, 30))
    term.see("7 records")
    term.type("B")
    command = re.search(r"(?m)^logsplit --batch(.*\\\n)*.*", term.see("Shift held down"))[0]
    path = f"{Path(BINARY).parent}:{box.env['PATH']}"
    subprocess.run(["bash", "-c", command], cwd=box.root, env=dict(box.env, PATH=path), check=True)
    box.expect({"hit.log": "".join(f"ERROR {number}\n" for number in range(len(names)))})


@pytest.mark.parametrize("arguments", ["d", "--merge d"])
def test_an_input_is_refused_once_a_pattern_depends_on_its_encoding(box, term, arguments):
    box.write("d/gbk.log", "2024-03-07 09:15:00 错误 in GBK\n".encode("gbk") * 3)
    box.write("d/utf8.log", "2024-03-07 09:15:01 错误 in UTF-8\n")
    term.open(f"-o out {arguments}")
    term.see("4 records", "in GBK")
    term.type("a错误")
    term.see("d/gbk.log", "E sets the encoding", "in UTF-8", "1 hit", without="in GBK")
    term.press("Escape")
    term.see("4 records", "in GBK", without="E sets the encoding")


def test_a_refused_input_is_shown_once_its_encoding_is_set(box, term):
    box.write("a.log.gz", gzip.compress("错误 in GBK\n".encode("gbk") * 3))
    term.open("-e 错误 -t e.log -o out a.log.gz")
    term.see("(incomplete)", "E sets the encoding", without="in GBK")
    term.type("E\nGBK\nq")
    term.see("错误 in GBK", "3 records")
    term.type("r")
    term.see("Done")
    box.expect({"e.log": "错误 in GBK\n" * 3})


@pytest.mark.parametrize("keys", ["r", "Ry"])
@pytest.mark.parametrize("before, name, mode", [
    ("", "a.log", 0o600), ("", "a.log.gz", 0o600), ("", "< a.log", 0o600), ("cat a.log | ", "", 0o644)])
def test_files_get_the_modes_that_batch_gives(box, term, keys, before, name, mode):
    box.write("a.log", "ERROR x\n").chmod(0o600)
    box.write("a.log.gz", gzip.compress(b"ERROR x\n")).chmod(0o600)
    term.open(f"-e ERROR -t e.log -o out {name}", before=f"umask 022; {before}")
    term.wait(lambda shown: "8 B  1 record" in shown, "the whole log")
    term.type(keys)
    box.wait(lambda: box.read("out/e.log") == b"ERROR x\n", "the file")
    assert (box.root / "out/e.log").stat().st_mode & 0o777 == mode
