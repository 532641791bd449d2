"""The output folder: its lock, staging, and publishing all or nothing."""
import os
import subprocess

import pytest

from sandbox import rule

BY_KEY = rule(r"^(\w+)", "{1}.log")


def start_on_pipe(box, rules, *args):
    """A run that has locked the folder and waits for its input."""
    box.write("t.rules", rules)
    child = box.start("--batch", "-r", "t.rules", "-o", "out", *args, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    box.wait(lambda: any((box.root / "out").glob("_temporary*")), "the staging folder")
    return child


def names(box, folder="out"):
    return sorted(os.listdir(box.root / folder))


def test_a_busy_folder_is_refused_and_the_lock_leaves_no_file(box):
    first = start_on_pipe(box, rule("x"))
    assert "busy" in box.split(rule("x", "other.log"), "x\n", status=1).said
    first.communicate(b"x1\n")
    assert first.returncode == 0
    assert names(box) == ["_SUCCESS", "hit.log"]


def test_the_staging_of_a_killed_run_is_cleared_and_nothing_else(box):
    box.write("out/_temporary/0/hadoop", "theirs")
    box.write("out/_temporary-logsplit/deep/half.log", "ours")
    box.split(rule("x"), "x\n")
    box.expect({"hit.log": "x\n", "_temporary/0/hadoop": "theirs"})


def test_a_failed_run_removes_the_folders_that_it_made(box):
    box.write("a.log", "a\nb\n")
    box.write("t.rules", BY_KEY)
    box.run("--batch", "-r", "t.rules", "-o", "new/deep/out", "--max-files", "1", "a.log", status=1)
    assert names(box, ".") == ["a.log", "t.rules"]


def test_a_signal_to_stop_leaves_what_was_there(box):
    box.write("out/hit.log", "old\n")
    box.write("out/_SUCCESS", "")
    child = start_on_pipe(box, rule("x"), "--force")
    child.terminate()
    assert child.wait(60) != 0
    assert names(box) == ["_SUCCESS", "hit.log"] and box.read("out/hit.log") == b"old\n"


def test_a_destination_that_appears_during_the_run_is_not_replaced(box):
    child = start_on_pipe(box, rule("a", "a.log", name="a") + rule("b", "b.log", name="b"))
    box.write("out/b.log", "mine\n")
    said = child.communicate(b"a\nb\n")[1]
    assert child.returncode == 1 and b"--force" in said
    box.expect({"b.log": "mine\n"})


def test_force_keeps_the_mode_and_the_other_files(box):
    box.write("out/d/a.log", "old\n").chmod(0o600)
    box.write("out/d/notes", "keep\n")
    box.write("out/readme", "keep\n")
    said = box.split(rule(r"^(\w)", "d/{1}.log"), "a\nb\n", "--force").said
    box.expect({"d/a.log": "a\n", "d/b.log": "b\n", "d/notes": "keep\n", "readme": "keep\n"})
    assert (box.root / "out/d/a.log").stat().st_mode & 0o777 == 0o600
    assert "2 other" in said


def test_append_adds_to_the_same_file_without_copying_it(box):
    inode = box.write("out/a.log", "old\n").stat().st_ino
    box.split(BY_KEY, "a\nb\n", "--append")
    box.expect({"a.log": "old\na\n", "b.log": "b\n"})
    assert (box.root / "out/a.log").stat().st_ino == inode


def test_an_append_that_does_not_fit_changes_no_file(box):
    before = {"a.log": "old\n", "b.log": "b\n" * 30_000}
    for name, text in before.items():
        box.write(f"out/{name}", text)
    box.write("out/_SUCCESS", "")
    assert "too large" in box.split(BY_KEY, "a\nc\n" + "b\n" * 10_000, "--append", ulimit="-f 64", status=1).said
    box.expect(before)
    assert box.succeeded()


@pytest.mark.parametrize("option", ["--force", "--append", "--state=state"])
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_not_written_through_a_link(box, option, link):
    (box.root / "out").mkdir()
    link(box.write("a.log", "x\n"), box.root / "out/hit.log")
    assert "is an input" in box.batch(rule("x"), option, "a.log", status=1).said
    assert box.read("a.log") == b"x\n"


@pytest.mark.parametrize("option", ["--force", "--append", "--state=state"])
def test_nothing_lands_outside_through_a_linked_folder(box, option):
    (box.root / "elsewhere").mkdir()
    (box.root / "out").mkdir()
    (box.root / "out/d").symlink_to("../elsewhere")
    assert "symbolic link" in box.split(rule("x", "d/e/hit.log"), "x\n", option, status=1).said
    assert names(box, "elsewhere") == []


def test_force_replaces_a_link_and_append_refuses_it(box):
    box.write("precious", "keep\n")
    (box.root / "out").mkdir()
    (box.root / "out/hit.log").symlink_to("../precious")
    assert "symbolic link" in box.split(rule("x"), "x\n", "--append", status=1).said
    box.split(rule("x"), "x\n", "--force")
    assert box.read("precious") == b"keep\n" and box.read("out/hit.log") == b"x\n"


def test_the_output_folder_itself_may_be_a_link(box):
    (box.root / "real").mkdir()
    (box.root / "out").symlink_to("real")
    box.split(rule("x"), "x\n")
    box.expect({"hit.log": "x\n"}, "real")


@pytest.mark.parametrize("first, second", [("d", "d/e"), ("d/e", "d")])
def test_one_name_cannot_be_file_and_folder(box, first, second):
    rules = rule("a", first, name="a") + rule("b", second, name="b")
    assert "both a file and a folder" in box.split(rules, "a\nb\n", status=1).said
    assert not (box.root / "out").exists()


@pytest.mark.parametrize("there, to", [("d", "d/e"), ("d/e", "d")])
def test_force_does_not_turn_a_file_into_a_folder_or_back(box, there, to):
    box.write(f"out/{there}", "keep\n")
    assert "move it away" in box.split(rule("x", to), "x\n", "--force", status=1).said
    box.expect({there: "keep\n"})


def test_a_partly_done_run_takes_the_old_marker_away(box):
    box.split(rule("x"), "x\n", "--sync")
    assert box.succeeded()
    box.write("bad.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\x03garbage")
    box.batch(rule("x"), "--force", "--sync", "a.log", "bad.gz", status=3)
    assert names(box) == ["hit.log"]


@pytest.mark.parametrize("option", ["--force", "--state=state"])
def test_many_threads_write_many_files_under_a_tiny_descriptor_limit(box, option):
    log = "".join(f"k{i % 300} {'x' * 200}\n" for i in range(30_000))
    box.split(rule(r"k(\d)(\d*)", "{1}/k{2}.log"), log, option, "-j", "16", "--memory", "4M", ulimit="-n 24")
    files = box.files()
    assert len(files) == 300 and {len(data.splitlines()) for data in files.values()} == {100}
