"""The state files and rule files of 1.0 open whole, and the next run goes on exactly once without any flag."""
import gzip
import os
import shutil

import pytest

from sandbox import PROJECT, rule

FIXTURES = PROJECT / "tests/data/version-1.0"
MYBATIS = "2024-03-07 09:15:00.123 DEBUG [main] shop.PetMapper.find - "
# What is added to the log, and all that the output folder must then hold.
CASES = {
    "before": ("FATAL second\n", {"fatal.log": "FATAL first\nlogin password=***\nwaiting\nFATAL second\n"}),
    "unwrap": ("2024-03-07T09:15:01.1Z stdout F ter2 ok\n", {"all.log": "whole\nlogin password=*** ok\n"}),
    "mybatis": (f"{MYBATIS}==> Parameters: 2(Integer)\n",
                {"sql.log": "select a from pet where id = 1;\nselect b from pet where id = 2;\n"}),
    "index": ("a 6\na 7\nb 2\n", {"a-00000.log": "a 1\na 2\n", "a-00001.log": "a 3\na 4\n", "a-00002.log": "a 5\na 6\n",
                                  "a-00003.log": "a 7\n", "b-00000.log": "b 1\nb 2\n"}),
    "compressed": ("ve\n", {"all.log.gz": "one\ntwo\nthree\nfour\nfive\n"}),
    "killed": ("a 3\n", {"a.log": "a 1\na 2\na 3\n", "b.log": "b 2\n"}),
}


def take_up(box, name):
    shutil.copytree(FIXTURES / name, box.root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (box.root / "state").chmod(0o644)


def go_on(box, **options):
    return box.run("--batch", "-q", "-r", "split.rules", "-o", "out", "--state", "state", "logs", **options).said


def records(box):
    """Without the comments and empty lines that stand between statements."""
    texts = {name: (gzip.decompress(data) if name.endswith(".gz") else data).decode()
             for name, data in box.files().items()}
    return {name: "".join(line for line in text.splitlines(True) if line.strip() and not line.startswith("--"))
            for name, text in texts.items()}


@pytest.mark.parametrize("idle_runs", [0, 1], ids=["at-once", "after-an-idle-run"])
@pytest.mark.parametrize("name", CASES)
def test_a_run_goes_on_where_1_0_stopped(box, name, idle_runs):
    take_up(box, name)
    for _ in range(idle_runs):
        assert go_on(box) == ""
        assert b"hunter2" not in box.read("state")
    added, wanted = CASES[name]
    box.append("logs/app.log", added)
    for _ in range(2):
        assert go_on(box) == ""
        assert records(box) == wanted and box.succeeded()
    assert (box.root / "state").stat().st_mode & 0o777 == 0o600


def test_a_rotation_across_the_upgrade(box):
    take_up(box, "compressed")
    logs = box.root / "logs"
    for number in (2, 1):
        (logs / f"app.log.{number}.gz").rename(logs / f"app.log.{number + 1}.gz")
    box.write("logs/app.log.1.gz", gzip.compress(box.read("logs/app.log") + b"ve\n"))
    (logs / "app.log").unlink()
    box.write("logs/app.log", "six\n")
    assert go_on(box) == ""
    assert records(box) == {"all.log.gz": "one\ntwo\nthree\nfour\nfive\nsix\n"}


def test_force_does_not_replace_what_1_0_wrote(box):
    take_up(box, "index")
    added, wanted = CASES["index"]
    box.append("logs/app.log", added)
    box.run("--batch", "--force", "-r", "split.rules", "-o", "out", "--state", "state", "logs")
    assert records(box) == wanted


def test_a_file_that_came_after_the_upgrade_is_not_taken_for_one_of_1_0s(box):
    take_up(box, "before")
    go_on(box)
    theirs = box.write("out/hit.log", "theirs\n")
    later = (box.root / "state").stat().st_mtime + 60
    os.utime(theirs, (later, later))
    box.write("split.rules", rule("^"))
    assert "hit.log exists" in go_on(box, status=1)


def test_the_state_file_becomes_private_even_if_the_run_is_refused(box):
    take_up(box, "before")
    box.write("split.rules", "[input]\nunwrap = cri\n" + rule("^"))
    assert "unwrap" in go_on(box, status=1)
    assert (box.root / "state").stat().st_mode & 0o777 == 0o600
