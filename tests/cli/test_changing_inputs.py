"""Inputs that change while --batch runs. A full pipe on standard output holds the run still."""
import gzip
import os
import subprocess

import pytest

from sandbox import rule

COUNT = 100_000


def numbered(word):
    return "".join(f"{word} {number * 2654435761:024x}\n" for number in range(COUNT)).encode()


def start(box, *inputs, more=""):
    box.write("t.rules", rule("^", "-", more))
    child = box.start("--batch", "-q", "-j1", "--block-size", "16K", "--memory", "16M", "-r", "t.rules", *inputs,
                      stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
    child.first = child.stdout.read(1)
    return child


def finish(child, status):
    out, said = child.communicate()
    assert child.returncode == status, said
    return child.first + out, said.decode()


def test_a_rotation_changes_nothing(box):
    box.write("d/a.log.2", numbered("two"))
    box.write("d/a.log.1", "one\n")
    box.write("d/a.log", "live\n")
    child = start(box, "d")
    (box.root / "d/a.log.2").unlink()
    box.write("d/a.log.2.gz", gzip.compress(b"one\n"))
    (box.root / "d/a.log").replace(box.root / "d/a.log.1")
    box.write("d/a.log", "the next generation\n")
    assert finish(child, 0)[0] == numbered("two") + b"one\nlive\n"


def test_a_file_that_is_not_kept_open_is_not_taken_for_its_successor(box):
    box.write("first", numbered("one"))
    os.utime(box.write("d/z.log", "old\n"), (1, 1))
    for number in range(300):
        box.write(f"d/{number}.log", "")
    child = start(box, "first", "d")
    box.write("new", "old\nnew\n").replace(box.root / "d/z.log")
    out, said = finish(child, 3)
    assert "z.log: another file took its name" in said and b"new" not in out


@pytest.mark.parametrize("pack", [bytes, lambda text: gzip.compress(text, 0)], ids=["plain", "gzip"])
@pytest.mark.parametrize("extra", [b"", b"longer\n"])
@pytest.mark.parametrize("before", [[], ["first"]])
def test_a_file_rewritten_in_place_gives_none_of_its_new_text(box, pack, extra, before):
    box.write("first", numbered("one"))
    box.write("a.log", pack(numbered("old")))
    child = start(box, *before, "a.log")
    box.write("a.log", pack(numbered("new") + extra), "r+b")
    out, said = finish(child, 3)
    assert "a.log" in said and b"new" not in out


def test_a_change_of_one_line_is_noticed(box):
    os.utime(box.write("a.log", numbered("old")), (1, 1))
    child = start(box, "a.log")
    with open(box.root / "a.log", "r+b") as file:
        file.seek(29 * (COUNT * 3 // 4))
        file.write(b"new")
    finish(child, 3)


def test_a_log_may_grow_and_change_its_name_and_mode(box):
    box.write("a.log", numbered("old"))
    child = start(box, "a.log")
    box.append("a.log", "more\n").rename(box.root / "b.log").chmod(0o600)
    assert finish(child, 0)[0] == numbered("old") + b"more\n"


def test_both_passes_of_related_read_the_same_lines(box):
    box.write("first", numbered("one"))
    box.write("a.log", "id=1 whole\nid=2 ha")
    child = start(box, "first", "a.log", more="related = id=(\\d+)\n")
    box.append("a.log", "lf\nid=3 late\n")
    assert finish(child, 0)[0] == numbered("one") + b"id=1 whole\nid=2 half\n"
