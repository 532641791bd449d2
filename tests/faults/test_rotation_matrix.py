"""Every rotator, with a file, a folder or a folder of links as INPUT, in every kind of run: each record arrives once,
in order, under one {stem}, with status 0. `make test` runs a seeded sample, and `make soak` all of it."""
import itertools
import os
import random
import signal
import subprocess
import time

import pytest

from rotators import ROTATORS
from sandbox import rule

SEED = int(os.environ.get("SOAK_SEED", 1))
ROUNDS = int(os.environ.get("MATRIX_ROUNDS", 3))
CASES = list(itertools.product(ROTATORS, ["file", "folder", "links"], ["state", "follow", "kills"]))
if "MATRIX_WHOLE" not in os.environ:
    CASES = random.Random(SEED).sample(CASES, 24)
RULES = rule("^own", "{stem}.own") + rule("^(other|early)", "{1}", name="other")


class Trial:
    def __init__(self, box, rotator, given, run):
        self.box, self.given, self.run = box, given, run
        self.rng = random.Random(f"{SEED} {rotator} {given} {run}")
        self.rotator = ROTATORS[rotator](box.root)
        self.written = self.others = ""
        self.child = None
        self.inputs = [{"file": self.rotator.path, "folder": "logs", "links": "links"}[given]]
        self.inputs += [self.rotator.olddir] if self.rotator.olddir else []
        (box.root / "links").mkdir()
        (box.root / "links/shop.log").symlink_to(self.rotator.path)
        box.write("t.rules", RULES)

    def write(self):
        first = self.written.count("\n")
        text = "".join(f"own {first + n:07} {'x' * 40}\n" for n in range(self.rng.choice([1, 1, 3, 200])))
        self.rotator.write(text)
        self.written += text

    def make_early_archives(self):
        """Returns the lines from before the first run that must arrive."""
        lines = [f"early {number}\n" for number in range(self.rng.choice([0, 0, 2, 3]))]
        for line in lines:
            self.rotator.write(line)
            list(self.rotator.rotate())
        self.rotator.write("")
        return "".join(lines) if self.given == "folder" or self.rotator.olddir else self.rotator.path.read_text()

    def write_other_logs(self):
        stem = self.rotator.path.stem
        for name in f"{stem}-error.log", f"{stem}.77.log":
            line = f"other {name} {len(self.others)}\n"
            self.box.append(f"logs/{name}", line)
            self.others += line

    def start(self, *mode):
        state = [] if self.run == "follow" else ["--state", "state"]
        self.child = self.box.start("--batch", "-q", *mode, *state, "-r", "t.rules", "-o", "out", *self.inputs,
                                    stderr=subprocess.PIPE, text=True)

    def end(self, *statuses):
        said = self.child.communicate()[1]
        assert self.child.returncode in statuses and "missing" not in said, said

    def catch_up(self):
        if self.run == "follow":
            self.box.wait(lambda: len(self.arrived()) >= len(self.written), "the records", 30)
        else:
            self.start()
            self.end(0)

    def meddle(self):
        """What logsplit does at a moment in the midst of a rotation."""
        if self.run == "follow":
            time.sleep(self.rng.choice([0, 0, 0.02]))
        elif self.run == "kills" and self.rng.random() < 0.4:
            self.start("--follow")
            time.sleep(self.rng.random() * 0.08)
            self.child.kill()
            self.end(-signal.SIGKILL)
        elif self.rng.random() < 0.2:
            self.catch_up()

    def arrived(self):
        return b"".join(path.read_bytes() for path in self.box.root.glob("out/*.own")).decode()


@pytest.mark.parametrize("rotator, given, run", CASES)
def test_each_record_arrives_once_and_in_order(box, rotator, given, run):
    trial = Trial(box, rotator, given, run)
    early = trial.make_early_archives()
    trial.write()
    if run == "follow":
        trial.start("--follow")
    trial.catch_up()
    for _ in range(ROUNDS):
        is_frozen = run == "follow" and trial.rng.random() < 0.5
        if is_frozen:
            trial.child.send_signal(signal.SIGSTOP)
        for _ in range(trial.rng.choice([1, 2, 3])):
            if trial.rng.random() < 0.85:
                trial.write()
            for _ in trial.rotator.rotate():
                trial.meddle()
            trial.write_other_logs()
        if trial.rng.random() < 0.6:
            trial.write()
        if is_frozen:
            trial.child.send_signal(signal.SIGCONT)
        trial.catch_up()
    if run == "follow":
        trial.child.terminate()
        trial.end(0)

    assert len(list(box.root.glob("out/*.own"))) == 1
    assert [line[:11] for line in trial.arrived().splitlines()] == [line[:11] for line in trial.written.splitlines()]
    assert sorted((box.read("out/early") or b"").decode().splitlines()) == early.splitlines()
    others = (box.read("out/other") or b"").decode()
    assert sorted(others.splitlines()) == (sorted(trial.others.splitlines()) if given == "folder" else [])
