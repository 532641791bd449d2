"""A run with --state that is killed at a chosen system call, and the run after it."""
import gzip
import itertools
import os
import shutil

import pytest

from sandbox import rule
from test_faults import KILLED, STRIDE, attempts, check_status, faults, run, snapshot

BY_KEY = rule(r"^(\w)", "{1}.log")
PARTS = rule("^", "p-{index}.log", "max-size = 8\n")


def cron(box, rules, *options, fault=None):
    box.write("t.rules", rules)
    return run(box, fault, "-j1", *options, "--state", "state", "a.log")


def finishes(box, rules, *options):
    said, status = cron(box, rules, *options)
    assert status == 0, said
    return said


def killed_before_the_checkpoint(box, rules):
    """The state is renamed into place at the start, and again once everything has been written."""
    assert cron(box, rules, fault="rename 2 kill")[1] == KILLED
    (box.root / "struck").rmdir()
    assert b" write " in box.read("state")


def killed_after_writing(box, rules, text):
    box.write("out/a.log", "before\n")
    box.write("a.log", "a 1\n")
    finishes(box, rules, "--append")
    box.append("a.log", text)
    killed_before_the_checkpoint(box, rules)


def test_a_restart_undoes_the_writes_since_the_checkpoint(box):
    killed_after_writing(box, rule("a", "a.log", name="a") + rule("b", "new/{0}.log"), "a 2\nb 2\n")
    box.expect({"a.log": "before\na 1\na 2\n", "new/b.log": "b 2\n"})
    finishes(box, rule("^", "later.log"))
    box.expect({"a.log": "before\na 1\n", "later.log": "a 2\nb 2\n"})
    assert not (box.root / "out/new").exists()


def test_a_write_that_was_cut_short_is_undone(box):
    killed_after_writing(box, BY_KEY, "a 2\n")
    os.truncate(box.root / "out/a.log", len("before\na 1\na "))
    box.append("state", "01ab")
    finishes(box, BY_KEY)
    box.expect({"a.log": "before\na 1\na 2\n"})


@pytest.mark.parametrize("theirs", ["before\na 1\na 2\nnote\n", "before\na 1\nmine\n", "all new, and longer\n", "x\n"])
def test_an_output_that_someone_changed_is_not_cut(box, theirs):
    killed_after_writing(box, BY_KEY, "a 2\n")
    box.write("out/a.log", theirs)
    assert "changed by someone else" in finishes(box, BY_KEY)
    box.expect({"a.log": theirs + "a 2\n"})


def test_what_a_power_cut_left_in_an_output_is_undone(box):
    killed_after_writing(box, BY_KEY, "a 2\n")
    box.append("state", bytes(100))
    os.utime(box.append("out/a.log", bytes(100)), (0, 0))  # last written before the machine started
    finishes(box, BY_KEY)
    box.expect({"a.log": "before\na 1\na 2\n"})


def test_a_new_output_that_someone_moved_is_not_cut(box):
    killed_after_writing(box, BY_KEY, "b 2\n")
    (box.root / "out/b.log").rename(box.root / "out/b.log.1")
    assert "b.log was moved" in finishes(box, BY_KEY)
    box.expect({"a.log": "before\na 1\n", "b.log.1": "b 2\n", "b.log": "b 2\n"})


def test_compressed_outputs_stay_valid_through_kills(box):
    lines = ""
    for number in itertools.count(1):
        lines += (new := "".join(f"{number} {i}\n" for i in range(30_000)))
        box.append("a.log", new)
        status = cron(box, rule("^", "all.gz"), fault=f"write {number} kill")[1]
        if status != KILLED:
            break
    assert status == 0 and number > 4
    assert gzip.decompress(box.read("out/all.gz")).decode() == lines


@pytest.mark.parametrize("call", ["open", "fsync"])
@pytest.mark.parametrize("later, wanted", [(PARTS, {"p-00000.log": "1\n", "p-00001.log": "2 long\n",
                                                    "p-00002.log": "3 long\n"}),
                                           (rule("^"), {"hit.log": "1\n2 long\n3 long\n"})], ids=["same", "changed"])
def test_a_kill_during_recovery_leaves_no_empty_file(box, call, later, wanted):
    box.write("a.log", "1\n2 long\n3 long\n")
    killed_before_the_checkpoint(box, PARTS)
    shutil.copytree(box.root / "out", box.root / "kept")
    state = box.read("state")
    for number in itertools.count(1, STRIDE):
        shutil.rmtree(box.root / "out")
        shutil.copytree(box.root / "kept", box.root / "out")
        box.write("state", state)
        status = cron(box, later, fault=f"{call} {number} kill")[1]
        assert finishes(box, later) == "", number
        box.expect(wanted)
        if status != KILLED:
            break
    assert number > 1


OLD_PARTS = {"p-00000.log": "old 0\n", "p-00001.log": "old 1\n", "p-00002.log": "old 2\n", "p-00004.log": "old 4\n"}
NEW_PARTS = {"p-00000.log": "1 long\n", "p-00001.log": "2 long\n"}


def with_old_parts(box):
    box.write("t.rules", PARTS)
    box.write("a.log", "".join(NEW_PARTS.values()))
    for name, text in {**OLD_PARTS, "_SUCCESS": ""}.items():
        box.write(f"out/{name}", text)


@pytest.mark.parametrize("call", ["open", "write", "rename"])
def test_force_with_a_state_file_replaces_once_through_a_kill(tmp_path, call):
    for box, fault in attempts(tmp_path, call, "kill"):
        with_old_parts(box)
        cron(box, PARTS, "--force", fault=fault)
        finishes(box, PARTS, "--force")
        box.expect(NEW_PARTS)


@faults("open", "rename", "close")
def test_a_series_is_replaced_whole_or_not_at_all(tmp_path, call, kind):
    for box, fault in attempts(tmp_path, call, kind):
        with_old_parts(box)
        before = snapshot(box)
        said, status = run(box, fault, "--force", "a.log")
        check_status(box, kind, status, said)
        if status == 0:
            box.expect(NEW_PARTS)
        elif status == KILLED or "undoing" in said:
            assert not box.succeeded() or box.read("out/p-00004.log"), fault
        elif status != 3:
            assert snapshot(box) == before, fault
