"""Fails the 1st, 2nd, ... Nth system call of a run (see inject.c), and checks the promise of its exit status."""
import gzip
import itertools
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from sandbox import BINARY, Sandbox, rule

PROGRAMS = Path(BINARY).parent / "tests/faults"
KILLED = -signal.SIGKILL
STRIDE = int(os.environ.get("FAULT_STRIDE", 1))
HARMLESS = ("eintr", "short")
KINDS = {
    "open": ["once", "lasting", "eintr"],
    "read": ["once", "lasting", "eintr", "short"],
    "write": ["once", "full", "eintr", "short", "kill"],
    "rename": ["once", "lasting", "eintr", "noflags", "kill"],
    "mkdir": ["full"],
    "fsync": ["once", "eintr", "kill"],
    "close": ["once", "eintr"],
    "truncate": ["once", "kill"],
}
RULES = rule("^a", "a.log", name="a") + rule("^b", "deep/er/b.log", name="b") + rule("^(.)", "{1}.gz")


def faults(*calls):
    return pytest.mark.parametrize("call, kind", [(call, kind) for call in calls for kind in KINDS[call]])


def lines(*numbers):
    return "".join(f"{key} {number} of some length\n" for number in numbers for key in "abc")


def outputs(text):
    names = {"a": "a.log", "b": "deep/er/b.log", "c": "c.gz"}
    return {name: "".join(line for line in text.splitlines(True) if line[0] == key) for key, name in names.items()}


def published(box):
    return {name: (gzip.decompress(data) if name.endswith(".gz") else data).decode()
            for name, data in box.files().items() if not name.startswith("_temporary")}


def snapshot(box):
    return {path: path.is_dir() or path.read_bytes() for path in (box.root / "out").rglob("*")}


def start(box, fault, *args, program="logsplit", **options):
    env = dict(box.env, FAULT=f"{fault} struck") if fault else box.env
    box.children.append(subprocess.Popen([PROGRAMS / program, *args], cwd=box.root, env=env, text=True,
                                         stderr=subprocess.PIPE, **options))
    return box.children[-1]


def run(box, fault, *args):
    child = start(box, fault, "--batch", "-q", "-r", "t.rules", "-o", "out", *args)
    return child.communicate(timeout=120)[1], child.returncode


def attempts(tmp_path, call, kind):
    """Gives an empty sandbox and a fault for N = 1, 2, ..., until a fault no longer strikes."""
    for number in itertools.count(1, STRIDE):
        box = Sandbox(tmp_path / "box")
        box.write("t.rules", RULES)
        try:
            yield box, f"{call} {number} {kind}"
        finally:
            box.close()
        struck = (box.root / "struck").exists()
        assert struck or number > 1, f"the run made no call to {call}"
        shutil.rmtree(box.root)
        if not struck or kind in HARMLESS:  # those strike every call from the first on
            return


def check_status(box, kind, status, said):
    if kind in HARMLESS or not (box.root / "struck").exists():
        assert status == 0, said
    assert status in (0, 1, 2, 3) or (kind, status) == ("kill", KILLED), said
    assert status in (0, KILLED) or said, "a failure without a message"


@pytest.mark.parametrize("option", ["--sync", "--force", "--append"])
@faults("open", "read", "write", "rename", "mkdir", "close")
def test_a_batch_publishes_all_or_nothing(tmp_path, option, call, kind):
    check_batch(tmp_path, [option], call, kind)


@pytest.mark.parametrize("option", ["--force", "--append"])
@faults("fsync")
def test_a_batch_that_cannot_flush_publishes_nothing(tmp_path, option, call, kind):
    check_batch(tmp_path, [option, "--sync"], call, kind)


def check_batch(tmp_path, options, call, kind):
    old = {} if options == ["--sync"] else {"a.log": "old a\n", "deep/er/b.log": "old b\n"}
    kept = old if "--append" in options else {}
    new = {name: kept.get(name, "") + text for name, text in outputs(lines(1, 2)).items()}
    for box, fault in attempts(tmp_path, call, kind):
        box.write("one.log", lines(1))
        box.write("two.gz", gzip.compress(lines(2).encode()))
        for name, text in {**old, **({"_SUCCESS": ""} if old else {})}.items():
            box.write(f"out/{name}", text)
        before = snapshot(box)
        said, status = run(box, fault, *options, "one.log", "two.gz")
        check_status(box, kind, status, said)

        if status == 0:
            assert published(box) == new and box.succeeded(), fault
            assert not list((box.root / "out").glob("_temporary*")), fault
        elif status == 3:
            assert not box.succeeded() and ("one.log" in said or "two.gz" in said), fault
            assert all(set(text.splitlines()) <= set(new[name].splitlines()) for name, text in published(box).items())
        elif status == KILLED:
            check_killed_batch(box, options, old, new)
        elif "undoing" in said:  # the fault outlasts the rollback, which says so
            assert kind == "lasting" and not box.succeeded(), fault
            everything = b"".join(box.files().values()).decode(errors="replace")
            assert all(text in everything for text in old.values()), fault
        else:
            assert snapshot(box) == before and (old or not (box.root / "out").exists()), fault


def check_killed_batch(box, options, old, new):
    if box.succeeded():
        assert published(box) in (old, new)
    if "--append" not in options:
        assert all(text in (old.get(name), new[name]) for name, text in published(box).items())
    if published(box) != new:  # running it again repairs everything
        assert run(box, None, "--append" if "--append" in options else "--force", "one.log", "two.gz") == ("", 0)
        assert published(box) == new


def interrupted_then_rotated(box):
    """A killed run to undo, then a rotation with gzip and a copytruncate to make sense of."""
    box.write("out/a.log", "from before\n")
    box.write("a.log", lines(1))
    assert run(box, None, "--append", "--state", "state", "a.log") == ("", 0)
    box.append("a.log", lines(2))
    assert run(box, "write 7 kill", "-j1", "--state", "state", "a.log")[1] == KILLED
    (box.root / "struck").rmdir()
    box.write("a.log.2.gz", gzip.compress(lines(1, 2, 3).encode()))
    box.write("a.log.1", lines(4))
    box.write("a.log", lines(5) + "a half")


def check_resumed(box, fault, status, text, *options):
    """Whatever happened, one more run leaves each record in its file once."""
    wanted = outputs(text)
    wanted["a.log"] = "from before\n" + wanted["a.log"]
    if status == 0:
        assert published(box) == wanted and box.succeeded(), fault
    assert status != 3 or not box.succeeded(), fault
    said, again = run(box, None, *options, "--state", "state", "a.log")
    assert again == 0 and "someone else" not in said, (fault, said)
    got = published(box)
    if status == 3:  # a file that could not be read comes later than its place
        got, wanted = ({name: sorted(text.splitlines()) for name, text in files.items()} for files in (got, wanted))
    assert got == wanted, fault
    assert not [name for name in os.listdir(box.root) if name.startswith(".")], fault


@faults("open", "read", "write", "rename", "fsync", "close", "truncate")
def test_a_run_with_a_state_file_writes_each_record_once(tmp_path, call, kind):
    prepared = Sandbox(tmp_path / "box")
    prepared.write("t.rules", RULES)
    interrupted_then_rotated(prepared)
    prepared.root.rename(tmp_path / "prepared")
    for box, fault in attempts(tmp_path, call, kind):
        shutil.copytree(tmp_path / "prepared", box.root, dirs_exist_ok=True)
        said, status = run(box, fault, "--state", "state", "a.log")
        check_status(box, kind, status, said)
        check_resumed(box, fault, status, lines(1, 2, 3, 4, 5))


@pytest.mark.parametrize("call, kind", [(call, kind) for call in ["open", "read", "write", "rename", "fsync", "close"]
                                        for kind in KINDS[call] if kind != "lasting"] + [("mkdir", "full")])
def test_following_with_a_state_file_writes_each_record_once(tmp_path, call, kind):
    for box, fault in attempts(tmp_path, call, kind):
        box.write("out/a.log", "from before\n")
        box.write("a.log", lines(1))
        child = start(box, fault, "--batch", "-qf", "-r", "t.rules", "-o", "out", "--append",
                      "--state", "state", "a.log")
        box.wait(lambda: child.poll() is not None or box.read("out/c.gz") or
                 ((box.root / "struck").exists() and box.read("state")), "the first records or the fault")
        (box.root / "a.log").rename(box.root / "a.log.1")
        box.write("a.log", lines(2))
        has_begun = box.read("state") is not None
        child.terminate()
        said = child.communicate(timeout=120)[1]
        check_status(box, kind, child.returncode, said)
        check_resumed(box, fault, child.returncode, lines(1, 2) if has_begun else lines(2), "--append")


@pytest.mark.parametrize("call, kind", [("read", "once"), ("write", "once"), ("write", "full"), ("close", "once")])
def test_following_a_pipe_leaves_whole_records(tmp_path, call, kind):
    wanted = outputs(lines(1, 2))
    for box, fault in attempts(tmp_path, call, kind):
        child = start(box, fault, "--batch", "-qf", "-r", "t.rules", "-o", "out", stdin=subprocess.PIPE)
        said = child.communicate(lines(1, 2), timeout=120)[1]
        check_status(box, kind, child.returncode, said)
        assert box.succeeded() == (child.returncode == 0), fault
        assert all(text in ("", wanted[name]) for name, text in published(box).items()), fault
        assert child.returncode or published(box) == wanted, fault


@faults("open", "write", "rename", "fsync", "close")
def test_a_saved_rule_file_is_the_old_one_or_the_new(tmp_path, call, kind):
    new = RULES.replace("[rule a]", "[rule renamed]")
    for box, fault in attempts(tmp_path, call, kind):
        (box.root / "t.rules").chmod(0o640)
        (box.root / "link.rules").symlink_to("t.rules")
        child = start(box, fault, "link.rules", program="save_rules")
        said = child.communicate(timeout=120)[1]
        check_status(box, kind, child.returncode, said)
        assert box.read("t.rules").decode() in ([RULES, new] if child.returncode else [new]), fault
        assert (box.root / "t.rules").stat().st_mode & 0o777 == 0o640 and (box.root / "link.rules").is_symlink()
        assert child.returncode == KILLED or set(os.listdir(box.root)) <= {"t.rules", "link.rules", "struck"}, fault
