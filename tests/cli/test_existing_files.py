"""Files that are in the output folder already: under --follow and --state, and in a series under --force."""
import os
import shutil
import signal

import pytest

from sandbox import rule
from test_live import ALL, arrives, cron, follow, move, says, stop
from test_ranges import Steps

BY_KEY = rule(r"^(\w)", "{1}.log")
PARTS = rule("^", "p-{index}.log", "max-size = 4\n")


def in_steps(box, rules, *args):
    Steps(box, rules, *args, "a.log").plan().map().merge().run("commit")


MODES = {
    "batch": lambda box, rules, *args: box.batch(rules, *args, "a.log"),
    "state": lambda box, rules, *args: cron(box, *args, "a.log", rules=rules),
    "follow": lambda box, rules, *args: box.batch(rules, *args, "--follow", stdin=box.read("a.log")),
    "cluster": in_steps,
}


@pytest.mark.parametrize("mode", [["--state", "state", "a.log"], ["--follow", "a.log"], ["--follow"]])
@pytest.mark.parametrize("rules", [BY_KEY, rule("a", "a.log", name="a") + rule("b", "b.log", name="b")])
def test_a_file_that_the_run_does_not_know_is_refused_and_nothing_changes(box, mode, rules):
    box.split(BY_KEY, "b\n")
    box.write("a.log", "a\nb\n")
    said = box.batch(rules, *mode, stdin="a\nb\n", status=1).said
    assert "out/b.log exists" in said and "--force" in said and "--append" in said
    box.expect({"b.log": "b\n"})
    assert box.succeeded()


@pytest.mark.parametrize("option, kept", [("--append", "old\n"), ("--force", "")])
@pytest.mark.parametrize("again", [False, True], ids=["once", "always"])
def test_the_option_applies_only_until_the_state_knows_the_file(box, option, kept, again):
    box.write("out/hit.log", "old\n")
    box.write("a.log", "one\n")
    cron(box, status=1)
    cron(box, option, "a.log")
    box.append("a.log", "two\n")
    cron(box, *[option] * again, "a.log")
    box.expect({"hit.log": kept + "one\ntwo\n"})


def test_the_state_knows_its_files_through_idle_runs_and_other_rules_and_folders(box):
    for line, rules, folder in [("a 1", BY_KEY, "out"), ("b 1", BY_KEY, "out"), ("c 1", ALL, "out"),
                                ("a 2", BY_KEY, "other"), ("a 3", BY_KEY, box.root / "out"), ("a 4", BY_KEY, "other/")]:
        box.append("a.log", f"{line}\n")
        cron(box, "-o", folder, "a.log", rules=rules)
    box.expect({"a.log": "a 1\na 3\n", "b.log": "b 1\n", "hit.log": "c 1\n"})
    box.expect({"a.log": "a 2\na 4\n"}, "other")


def test_the_same_name_in_another_folder_is_another_file(box):
    box.write("a.log", "one\n")
    cron(box)
    box.write("other/hit.log", "theirs\n")
    assert "other/hit.log exists" in cron(box, "-o", "other", "a.log", status=1).said


def test_the_state_and_the_outputs_may_move_together(box):
    box.write("here/logs/a.log", "one\n")
    top, box.root = box.root, box.root / "here"
    cron(box, "logs")
    box.root = shutil.move(box.root, top / "there")
    box.append("logs/a.log", "two\n")
    cron(box, "logs")
    box.expect({"hit.log": "one\ntwo\n"})


def test_an_output_may_be_rotated_around_a_run(box):
    box.write("a.log", "a 1\n")
    cron(box, rules=BY_KEY)
    move(box, "out/a.log", "out/a.log.1")
    cron(box, rules=BY_KEY)
    box.write("out/a.log", "")
    for line in ["a 2\n", "a 3\n"]:
        box.append("a.log", line)
        cron(box, rules=BY_KEY)
    box.expect({"a.log.1": "a 1\n", "a.log": "a 2\na 3\n"})


@pytest.mark.parametrize("options", [[], ["--force"], ["--state", "state"]])
def test_a_reload_adds_to_the_runs_own_files(box, options):
    box.write("a.log", "one\n")
    child = follow(box, *options)
    arrives(box, "one\n")
    box.write("t.rules", rule("new", "new.log", name="new") + ALL)
    child.send_signal(signal.SIGHUP)
    box.wait((box.root / "out/new.log").exists, "the new rule's file")
    box.append("a.log", "two\n")
    arrives(box, "one\ntwo\n")
    stop(child)


def test_a_reload_onto_a_strangers_file_keeps_the_old_rules(box):
    box.write("out/theirs.log", "theirs\n")
    box.write("a.log", "one\n")
    child = follow(box)
    arrives(box, "one\n")
    box.write("t.rules", rule("^", "theirs.log"))
    child.send_signal(signal.SIGHUP)
    says(box, "theirs.log exists")
    box.append("a.log", "two\n")
    stop(child)
    box.expect({"hit.log": "one\ntwo\n", "theirs.log": "theirs\n"})


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("to", ["{1}-{index}.log", "d/{index}{1}", "{1}/part-{index}/x.log"])
def test_force_replaces_the_series_that_it_writes_and_nothing_else(box, mode, to):
    def part(key, index):
        return to.replace("{1}", key).replace("{index}", index)

    rules = rule(r"^(\w)", to, "max-size = 4\n")
    box.split(rules, "a 1\na 2\na 3\na 4\na 5\nb 1\nb 2\n")
    (box.root / "out" / part("a", "00003")).rename(box.root / "taken")
    others = {part("b", "00000"): "b 1\n", part("b", "00001"): "b 2\n"}
    for name in [part("a", "20240307"), part("a", "7"), part("a", "00002") + ".bak"]:
        box.write(f"out/{name}", others.setdefault(name, "mine\n"))
    box.write("a.log", "a 6\n")
    MODES[mode](box, rules, "--force")
    box.expect({part("a", "00000"): "a 6\n", **others})
    assert box.succeeded() and not (box.root / "out/a/part-00001").exists()


def test_a_series_goes_on_past_five_digits(box):
    for number in [99999, 100000, 100001, 100003]:
        box.write(f"out/p-{number}.log", "old\n")
    box.split(PARTS, "new\n", "--force")
    box.expect({"p-00000.log": "new\n", "p-100003.log": "old\n"})


def test_an_input_is_not_removed_as_an_old_part(box):
    box.split(PARTS, "one\ntwo\n")
    assert "is an input" in box.batch(PARTS, "--force", "out/p-00001.log", status=1).said
    box.expect({"p-00000.log": "one\n", "p-00001.log": "two\n"})


def test_an_old_part_is_not_removed_through_a_link(box):
    box.write("elsewhere/x.log", "keep\n")
    (box.root / "out").mkdir()
    os.symlink("../elsewhere", box.root / "out/00001")
    box.split(rule("^", "{index}/x.log", "max-size = 4\n"), "new\n", "--force")
    assert box.read("elsewhere/x.log") == b"keep\n"


def test_appending_fills_the_last_part_that_holds_something(box):
    for name, text in {"p-00000.log": "1\n", "p-00001.log": "", "p-00002.log": ""}.items():
        box.write(f"out/{name}", text)
    box.split(PARTS, "2\n3\n", "--append")
    box.expect({"p-00000.log": "1\n2\n", "p-00001.log": "3\n", "p-00002.log": ""})
