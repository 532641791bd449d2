"""R writes all that the preview shows, and writes it once."""
import shutil

import pytest

ARGUMENTS = "-e ERROR -t e.log -o out d/app.log"


def write_live(box, term, keys, wanted):
    term.type(keys)
    term.see("writing live")
    box.wait(lambda: box.read("out/e.log") == wanted.encode(), wanted)
    term.type("R")
    term.see("Done")
    box.expect({"e.log": wanted})


def reopen(term):
    term.type("q")
    term.see("EXIT=0")
    term.tmux("rename-session", "old")
    term.open(ARGUMENTS)
    term.tmux("kill-session", "-t", "old")
    term.see("ERROR one")


@pytest.fixture
def written_once(box, term):
    box.write("d/app.log", "ERROR one\n")
    term.open(ARGUMENTS)
    term.see("ERROR one")
    write_live(box, term, "Ry", "ERROR one\n")
    box.append("d/app.log", "ERROR two\n")


def test_a_second_run_resumes(box, term, written_once):
    term.type("R")
    term.see("Resume")
    write_live(box, term, "y", "ERROR one\nERROR two\n")


def test_a_later_start_resumes(box, term, written_once):
    reopen(term)
    term.type("R")
    term.see("Resume")
    write_live(box, term, "y", "ERROR one\nERROR two\n")


def test_starting_over_asks_about_the_files(box, term, written_once):
    term.type("Rs")
    term.see("already exist")
    write_live(box, term, "y", "ERROR one\nERROR two\n")


def test_nothing_is_resumed_once_the_files_are_gone(box, term, written_once):
    shutil.rmtree(box.root / "out")
    term.type("R")
    term.see("Write the whole log")
    write_live(box, term, "y", "ERROR one\nERROR two\n")


def test_nothing_is_resumed_after_another_run(box, term, written_once):
    box.run("--batch", "--force", *ARGUMENTS.split())
    term.type("R")
    term.see("Write the whole log")
    term.type("y")
    term.see("already exist")
    write_live(box, term, "a", "ERROR one\nERROR two\n" * 2)


@pytest.mark.parametrize("argument", ["d/app.log", "d"])
@pytest.mark.parametrize("old_file", ["renamed", "removed"])
def test_what_was_shown_before_a_rotation_is_written(box, term, argument, old_file):
    path = box.write("d/app.log", "ERROR old\n" * 10)
    term.open(f"-f -e ERROR -t e.log -o out {argument}")
    term.see("ERROR old")
    if old_file == "renamed":
        path.rename(f"{path}.1")
    else:
        path.unlink()
    box.write("d/app.log", "ERROR new\n" * 2)
    term.see("12 records")
    write_live(box, term, "Ry", "ERROR old\n" * 10 + "ERROR new\n" * 2)
