"""A writer, real logrotate and random kill -9: no record may be lost or doubled. `make soak` runs it at length."""
import gzip
import os
import random
import shutil
import signal
import subprocess
import threading
import time
from collections import Counter

from sandbox import rule

KILLS = int(os.environ.get("SOAK_KILLS", 25))
SEED = int(os.environ.get("SOAK_SEED", 1))
KEPT = 20  # archives; a run is left to catch up before that many rotations have passed
ROTATIONS = {"renamed": "create\ndelaycompress", "truncated": "copytruncate"}
INPUTS = ["files/renamed.log", "files/truncated.log", "folder"]
# Files keep being created, and one rule compresses.
RULES = rule(r"^(\w+-renamed) (\d{5})", "{1}/{2}.log") + rule(r"^(\S+) (\d{5})", "{1}/{2}.gz", name="packed")


class Log:
    """Numbered lines, written as a daemon would: it goes on with the old file for a while after a rename."""

    def __init__(self, box, folder, rotation):
        self.name = f"{folder}-{rotation}"
        self.path = box.write(f"{folder}/{rotation}.log", "")
        self.is_renamed = rotation == "renamed"
        self.file = open(self.path, "ab", buffering=0)
        self.count = 0
        self.archived = set()
        box.append("logrotate.conf", f"{self.path} {{\nrotate {KEPT}\ncompress\n{ROTATIONS[rotation]}\n}}\n")

    def write(self, rng):
        first, self.count = self.count, self.count + rng.choice([1, 1, 1, 5, 40])
        # 64 bytes a line, so that copytruncate, which can see a part of a write, never sees a part of a line.
        data = "".join(f"{self.name} {number:09} ".ljust(63, "x") + "\n" for number in range(first, self.count))
        cut = rng.randrange(len(data)) if self.is_renamed else 0
        self.file.write(data[:cut].encode())
        time.sleep(rng.random() / 1000)
        self.file.write(data[cut:].encode())
        if rng.random() < 0.05:
            self.reopen()

    def reopen(self):
        try:
            descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND)
        except FileNotFoundError:
            return
        self.file.close()
        self.file = open(descriptor, "ab", buffering=0)

    def note_what_survived(self):
        """copytruncate destroys what is written between its two steps, so the files say what must arrive."""
        self.archived.update(numbers(self.path.parent.glob(f"{self.path.name}*")))


def numbers(paths):
    found = []
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        lines = data.splitlines()
        assert all(len(line) == 63 for line in lines), f"a line of {path} is not whole"
        found += [int(line.split()[1]) for line in lines]
    return found


class Soak:
    def __init__(self, box):
        self.box, self.rng = box, random.Random(SEED)
        self.logs = [Log(box, folder, rotation) for folder in ("files", "folder") for rotation in ROTATIONS]
        self.lock, self.done = threading.Lock(), threading.Event()
        self.kills = self.rotations = self.undone = 0
        self.logrotate = shutil.which("logrotate", path=f"{os.environ['PATH']}:/usr/sbin")
        for path in ["logrotate.conf", "files", "folder"]:
            (box.root / path).chmod(0o644 if "." in path else 0o755)  # logrotate distrusts anything laxer

    def keep_writing(self):
        rng = random.Random(SEED + 1)
        while not self.done.wait(0.0005):
            with self.lock:
                rng.choice(self.logs).write(rng)

    def rotate(self):
        self.rotations += 1
        return subprocess.Popen([self.logrotate, "-f", "-s", "logrotate.state", "logrotate.conf"], cwd=self.box.root)

    def run_and_kill(self):
        rng = self.rng
        mode = ["--follow"] if rng.random() < 0.8 else []
        child = self.box.start("--batch", "-q", *mode, "-r", "t.rules", "-o", "out", "--state", "state", *INPUTS,
                               stderr=subprocess.PIPE, text=True)
        life = rng.choice([0.02, 0.05, 0.05, 0.1, 0.1, 0.3]) * rng.random() + (rng.random() < 0.03) * 1.2
        time.sleep(life * rng.random())
        rotation = self.rotate() if rng.random() < 0.4 else None
        time.sleep(life * rng.random())
        child.kill()
        said = child.communicate()[1]
        self.box.children.remove(child)
        assert child.returncode in (0, -signal.SIGKILL) and "someone else" not in said, said
        self.kills += child.returncode != 0
        self.undone += b" write " in self.box.read("state")
        if rotation:
            assert rotation.wait() == 0
            with self.lock:
                for log in self.logs:
                    log.reopen()

    def catch_up(self):
        self.box.batch(RULES, "--state", "state", *INPUTS)
        with self.lock:
            for log in self.logs:
                log.note_what_survived()


def test_nothing_is_lost_or_doubled(box):
    soak = Soak(box)
    soak.catch_up()
    writer = threading.Thread(target=soak.keep_writing)
    writer.start()
    try:
        while soak.kills < KILLS:
            limit = soak.rotations + KEPT - 2
            while soak.kills < KILLS and soak.rotations < limit:
                soak.run_and_kill()
            soak.catch_up()
    finally:
        soak.done.set()
        writer.join()
    soak.catch_up()

    records = destroyed = 0
    for log in soak.logs:
        log.file.close()
        arrived = numbers(sorted((box.root / "out" / log.name).iterdir()))
        assert [number for number, count in Counter(arrived).items() if count > 1][:9] == [], f"doubled in {log.name}"
        wanted = set(range(log.count)) if log.is_renamed else log.archived
        assert sorted(wanted - set(arrived))[:9] == [], f"lost from {log.name}"
        assert arrived == sorted(arrived), f"out of order in {log.name}"
        records += len(arrived)
        destroyed += log.count - len(arrived)
    print(f"\nseed {SEED}: {soak.kills} kills, {soak.undone} of them with writes to undo, {soak.rotations} rotations "
          f"of each of {len(soak.logs)} logs; {records} records arrived once and in order, and copytruncate itself "
          f"destroyed {destroyed}; the state file has {len(box.read('state'))} bytes")
