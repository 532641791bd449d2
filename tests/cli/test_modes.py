"""Nothing that a run writes or stores can be read by someone who cannot read its inputs."""
import os
import struct

import pytest

from sandbox import rule
from test_existing_files import MODES
from test_live import arrives, cron, follow, says, stop
from test_ranges import Steps

DEEP = rule(r"^(\w)", "{1}/x.log")
FILE_MODES = ["batch", "state", "cluster"]


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def other_group():
    groups = [4711] if os.geteuid() == 0 else [group for group in os.getgroups() if group != os.getegid()]
    return groups[0] if groups else pytest.skip("the user has only one group")


def log(box, name, mode, group=-1, text="a 1\n"):
    path = box.write(name, text)
    os.chown(path, -1, group)
    path.chmod(mode)
    return path


def modes(box, *names):
    return [(box.root / name).stat().st_mode & 0o777 for name in names]


@pytest.mark.parametrize("mode", FILE_MODES)
@pytest.mark.parametrize("given, umask, file, folder", [
    (0o600, 0o022, 0o600, 0o700), (0o400, 0o022, 0o600, 0o700), (0o604, 0o022, 0o600, 0o700),
    (0o640, 0o022, 0o640, 0o750), (0o640, 0o077, 0o600, 0o700),
    (0o444, 0o022, 0o644, 0o755), (0o644, 0o002, 0o664, 0o775), (0o644, 0o027, 0o640, 0o750)], ids=oct)
def test_new_files_and_folders_follow_the_input_and_the_umask(box, mode, given, umask, file, folder):
    log(box, "a.log", given)
    os.umask(umask)
    MODES[mode](box, DEEP)
    assert modes(box, "out/a/x.log", "out/a", "out") == [file, folder, folder]


@pytest.mark.parametrize("mode", FILE_MODES)
def test_they_go_to_the_inputs_group(box, mode, other_group):
    log(box, "a.log", 0o640, other_group)
    MODES[mode](box, DEEP)
    assert modes(box, "out/a/x.log", "out/a") == [0o640, 0o750]
    assert {(box.root / name).stat().st_gid for name in ["out", "out/a", "out/a/x.log"]} == {other_group}


@pytest.mark.parametrize("second, wanted", [(0o644, 0o640), (0o640, 0o600)], ids=oct)
def test_only_those_who_can_read_every_input(box, other_group, second, wanted):
    log(box, "logs/a.log", 0o640, other_group)
    log(box, "logs/b.log", second)
    box.batch(DEEP, "logs")
    assert modes(box, "out/a/x.log") == [wanted]


def test_the_mask_of_an_access_list_is_not_the_groups_permission(box):
    anyone = 0xffffffff
    entries = [(0x01, 6, anyone), (0x02, 4, 4711), (0x04, 0, anyone), (0x10, 4, anyone), (0x20, 0, anyone)]
    access_list = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(log(box, "a.log", 0o600), "system.posix_acl_access", access_list)
    except OSError:
        pytest.skip("the file system has no access lists")
    box.batch(DEEP, "a.log")
    assert modes(box, "a.log", "out/a/x.log") == [0o640, 0o600]


@pytest.mark.parametrize("options", [[], ["--follow"]])
def test_a_plain_pipe_limits_nobody(box, options):
    box.batch(DEEP, *options, stdin="a 1\n")
    assert modes(box, "out/a/x.log") == [0o644]


def test_a_private_file_on_standard_input(box):
    box.write("t.rules", DEEP)
    with open(log(box, "a.log", 0o600)) as file:
        assert box.start("--batch", "-q", "-r", "t.rules", "-o", "new/out/", stdin=file).wait(60) == 0
    assert modes(box, "new/out/a/x.log", "new/out", "new") == [0o600, 0o700, 0o755]


def test_a_private_named_pipe_is_private_while_staged_too(box):
    os.mkfifo(box.root / "fifo", 0o600)
    (box.root / "out").mkdir()
    box.write("t.rules", DEEP)
    child = box.start("--batch", "-q", "-r", "t.rules", "-o", "out", "fifo")
    with open(box.root / "fifo", "w") as fifo:
        box.wait((box.root / "out/_temporary-logsplit").exists, "the staging folder")
        assert modes(box, "out/_temporary-logsplit") == [0o700]
        fifo.write("a 1\n")
    assert child.wait(60) == 0 and modes(box, "out/a/x.log", "out") == [0o600, 0o755]


@pytest.mark.parametrize("mode", FILE_MODES)
@pytest.mark.parametrize("option", ["--force", "--append"])
@pytest.mark.parametrize("given, old, wanted", [(0o600, 0o644, 0o600), (0o640, 0o664, 0o660), (0o644, 0o600, 0o600),
                                                (0o644, 0o664, 0o664)], ids=oct)
def test_a_file_that_exists_keeps_its_mode_as_far_as_the_input_allows(box, mode, option, given, old, wanted):
    log(box, "a.log", given)
    log(box, "out/a/x.log", old)
    MODES[mode](box, DEEP, option)
    assert modes(box, "out/a/x.log") == [wanted]


@pytest.mark.parametrize("option, wanted", [("--force", 0o640), ("--append", 0o600)])
def test_a_file_of_another_group_than_the_inputs(box, other_group, option, wanted):
    log(box, "a.log", 0o640, other_group)
    old = log(box, "out/a/x.log", 0o644)
    said = box.batch(DEEP, option, "a.log").said
    assert modes(box, old) == [wanted] and (old.stat().st_gid == other_group) == (option == "--force")
    assert ("now closed" in said) == (option == "--append")


def test_a_failed_append_gives_the_mode_back(box):
    log(box, "a.log", 0o600, text="a 1\n" * 10_000)
    log(box, "out/a/x.log", 0o644, text="a 0\n" * 15_000)
    box.batch(DEEP, "--append", "a.log", ulimit="-f 64", status=1)
    assert modes(box, "out/a/x.log") == [0o644]


def test_a_private_input_that_appears_while_following(box):
    log(box, "logs/a.log", 0o644)
    child = follow(box, "--report", "report.json", rules=DEEP, inputs=["logs"])
    arrives(box, "a 1\n", "a/x.log")
    assert modes(box, "out/a/x.log") == [0o644]
    log(box, "new", 0o600, text="a 2\nb 2\n").rename(box.root / "logs/b.log")
    arrives(box, "a 1\na 2\n", "a/x.log")
    arrives(box, "b 2\n", "b/x.log")
    assert modes(box, "out/a/x.log", "out/b/x.log", "out/b") == [0o600, 0o600, 0o700]
    says(box, "now closed")
    stop(child)
    assert modes(box, "report.json") == [0o600]


def test_a_private_neighbour_or_an_empty_moment_limits_nobody(box):
    log(box, "logs/a.log", 0o644)
    log(box, "logs/secret.log", 0o600)
    child = follow(box, rules=DEEP, inputs=["logs/a.log"])
    arrives(box, "a 1\n", "a/x.log")
    with open(box.root / "logs/a.log", "ab", buffering=0) as old:
        (box.root / "logs/a.log").rename(box.root / "logs/a.log.1")
        (box.root / "logs/a.log").touch(0o600)  # as logrotate makes it, before it sets the mode
        old.write(b"a 2\n")
    arrives(box, "a 1\na 2\n", "a/x.log")
    (box.root / "logs/a.log").chmod(0o644)
    box.append("logs/a.log", "a 3\n")
    arrives(box, "a 1\na 2\na 3\n", "a/x.log")
    stop(child)
    assert modes(box, "out/a/x.log") == [0o644]


def test_a_later_run_sees_the_inputs_mode_of_now(box):
    path = log(box, "a.log", 0o644)
    cron(box)
    path.chmod(0o600)
    box.append("a.log", "a 2\n")
    cron(box, rules=rule("^", more="continue = yes\n") + rule("never", "empty.log", name="never"))
    assert modes(box, "out/hit.log", "out/empty.log") == [0o600, 0o600]


def test_the_state_file_and_its_lock_are_private(box):
    log(box, "a.log", 0o644)
    follow(box, "--state", "state")
    arrives(box, "a 1\n")
    assert modes(box, "state", ".state.lock", "out/hit.log") == [0o600, 0o600, 0o644]


@pytest.mark.parametrize("given, masks, wanted", [(0o600, "", 0o700), (0o644, "[input]\nmask = 1\n", 0o700),
                                                  (0o644, "", 0o755)])
def test_the_work_of_a_cluster_is_private_if_the_input_is_or_a_mask_hides_something(box, given, masks, wanted):
    log(box, "a.log", given)
    steps = Steps(box, masks + DEEP, "a.log").plan().map().merge()
    assert set(modes(box, *(box.root / "work").iterdir())) == {wanted}
    steps.run("commit")
    assert modes(box, "out/a/x.log", "report.json") == [given, given]


@pytest.mark.parametrize("mode", MODES)
def test_what_a_run_makes_carries_the_mark(box, mode):
    try:
        os.setxattr(log(box, "a.log", 0o644), "user.test", b"")
    except OSError:
        pytest.skip("the file system has no extended attributes")
    MODES[mode](box, DEEP)
    assert all("user.logsplit" in os.listxattr(box.root / name) for name in ["out", "out/a", "out/a/x.log"])
