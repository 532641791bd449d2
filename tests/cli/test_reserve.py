"""Temporary files leave part of TMPDIR free."""
import re
import subprocess

import pytest

from sandbox import BINARY, rule
from test_archives import numbered, tgz

COUNT = rule(r"(\d+)", "n.tsv", "key = {1}\nreduce = count\n")


def spill(box, keys, size):
    """Counts the keys in little memory."""
    box.write("a.log", "".join(f"{key}\n" for key in range(keys)))
    return run_with_small_tmpdir(box, COUNT, size)


def run_with_small_tmpdir(box, rules, size):
    box.write("t.rules", rules)
    (box.root / "small").mkdir()
    mount = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o size={size} tmpfs small && exec "$@"', "-"]
    if subprocess.run([*mount, "true"], cwd=box.root, capture_output=True).returncode:
        pytest.skip("this user cannot mount a small file system")
    command = [BINARY, "--batch", "-q", "-j1", "--memory", "4M", "-r", "t.rules", "-o", "out", "a.log"]
    return subprocess.run([*mount, *command], cwd=box.root, env=dict(box.env, TMPDIR="small"), capture_output=True,
                          text=True)


def test_a_spill_stops_short_of_a_full_disk(box):
    done = spill(box, 300_000, "2m")
    assert done.returncode == 1 and "TMPDIR" in done.stderr and not (box.root / "out").exists()
    assert float(re.search(r"with ([\d.]+)\skB left", done.stderr)[1]) >= 2 * 1024 * 1024 / 10 / 1000


def test_a_small_disk_with_room_is_used(box):
    assert spill(box, 300_000, "32m").returncode == 0
    assert box.read("out/n.tsv").count(b"\n") == 300_000


def test_members_are_compressed_where_room_is_scarce(box):
    members = {f"{name}.log": f"{name} is a line of a log\n".encode() * 40_000 for name in "abcdef"}
    box.write("a.log", tgz(members))
    assert run_with_small_tmpdir(box, rule(".", "{path}"), "4m").returncode == 0
    box.expect(members)


def test_unpacking_stops_short_of_a_full_disk(box):
    box.write("a.log", tgz({"in.log": numbered(b"x", 40_000)}))
    done = run_with_small_tmpdir(box, rule("."), "256k")
    assert done.returncode == 1 and "cannot keep a.log/in.log in small" in done.stderr and "kB left" in done.stderr
