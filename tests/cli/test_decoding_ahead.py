"""Later compressed inputs are decoded while an earlier one is read, and nothing but the time shows it."""
import bz2
import gzip
import lzma
import os
import random
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest

from sandbox import BINARY, rule
from test_archives import tgz

ALL = rule(".", "-")
PACKERS = {
    ".gz": lambda text: gzip.compress(text, 1),
    ".xz": lambda text: lzma.compress(text, preset=0),
    ".bz2": lambda text: bz2.compress(text, 1),
    ".zst": lambda text: subprocess.run(["zstd", "-1"], input=text, capture_output=True, check=True).stdout,
    "": lambda text: text,
}
LITTLE_MEMORY = ["--memory", "48M"]  # of which 768 KiB holds text


def log(seed, lines):
    chance = random.Random(seed)
    return "".join(f"\tat line {i}\n" if chance.random() < 0.1 else
                   f"2024-03-01 10:00:00 log {seed} line {i} user=u{chance.getrandbits(60):x}\n"
                   for i in range(lines)).encode()


def damaged(chance, data):
    at = chance.randrange(len(data))
    return chance.choice([data[:at], data[:at] + chance.randbytes(200) + data[at + 200:], data + b"more\n"])


def outcome(box, *args):
    shutil.rmtree(box.root / "out", ignore_errors=True)
    done = subprocess.run([BINARY, "--batch", "-q", "-r", "t.rules", "-o", "out", *args], cwd=box.root, env=box.env,
                          capture_output=True)
    return done.returncode, done.stderr, box.files(), box.succeeded()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "6"))))
def test_threads_change_no_output_message_or_status(box, seed):
    chance = random.Random(seed)
    files = {}
    for number in range(7):
        ending = chance.choice(list(PACKERS))
        data = PACKERS[ending](log(number, chance.choice([0, 3, 3000, 30_000])))
        name = f"app.log.{number + 1}" if seed % 3 else f"{'abcdefg'[number]}.log"
        files[name + ending] = damaged(chance, data) if data and ending and chance.random() < 0.3 else data
    for name, data in ({"all.tgz": tgz(files)} if seed % 3 == 2 else files).items():
        box.write(f"d/{name}", data)
    settings = chance.choice(["", "multiline = yes\n", "mask = user=(\\w+)\n", "encoding = latin1\n"])
    box.write("t.rules", f"[input]\n{settings}" + rule(chance.choice(["line", "line|é"]), "{stem}.log"))
    options = [*LITTLE_MEMORY, "--block-size", chance.choice(["4K", "100K", "512K"]), "d"]
    alone = outcome(box, "-j1", *options)
    assert alone[0] in (0, 3) and alone[2]
    assert outcome(box, "-j2", *options) == alone
    assert outcome(box, "-j5", *options) == alone


class StalledRun:
    """A run whose first input is a pipe that stays open, so that its other threads have time to spare."""

    def __init__(self, box, rules, *args):
        self.box = box
        box.write("t.rules", rules)
        self.tmpdir = box.root / "tmp"
        self.tmpdir.mkdir(exist_ok=True)
        box.env["TMPDIR"] = str(self.tmpdir)
        with open(box.root / "printed", "wb") as printed:
            self.child = box.start("--batch", "-q", "-r", "t.rules", "-o", "out", *LITTLE_MEMORY, "-", *args,
                                   stdin=subprocess.PIPE, stdout=printed, stderr=subprocess.PIPE)
        self.piped = b""

    def feed(self):
        self.piped += b"piped\n"
        self.child.stdin.write(b"piped\n")
        self.child.stdin.flush()

    def feed_until(self, condition, what):
        self.box.wait(lambda: self.feed() or condition(), what)

    def open_files(self, folder):
        links = []
        for link in Path(f"/proc/{self.child.pid}/fd").iterdir():
            try:
                if os.readlink(link).startswith(f"{folder}/"):
                    links.append(link.stat())
            except FileNotFoundError:
                continue
        return links

    def wait_for_temporary_file(self):
        self.feed_until(lambda: any(file.st_size for file in self.open_files(self.tmpdir)), "text in TMPDIR")

    def finish(self, status=0):
        """Returns what was printed of the files, and what was said."""
        said = self.child.communicate()[1].decode()
        assert self.child.returncode == status, said
        return self.box.read("printed").removeprefix(self.piped), said


@pytest.mark.parametrize("ending", [".gz", ".xz", ".bz2", ".zst"])
def test_text_past_the_memory_waits_in_a_private_file_without_a_name(box, ending):
    text = log(1, 40_000)
    box.write(f"d/a{ending}", PACKERS[ending](text))
    run = StalledRun(box, ALL, "-j3", "d")
    run.wait_for_temporary_file()
    assert [(file.st_mode & 0o777, file.st_nlink) for file in run.open_files(run.tmpdir)] == [(0o600, 0)]
    assert run.finish() == (text, "")


def test_under_a_mask_no_text_reaches_a_file(box):
    text = b"password=secret\n" * 100_000
    box.write("d/a.gz", gzip.compress(text))
    run = StalledRun(box, "[input]\nmask = password=(\\w+)\n" + ALL, "-j3", "d")
    run.feed()  # one block starts no other thread
    box.wait(lambda: box.read("printed"), "the first line")
    before = run.tmpdir.stat().st_mtime_ns
    run.feed_until(lambda: len(run.open_files(box.root / "d")) == 2 and len(run.piped) > 120, "a second descriptor")
    assert b"secret" not in run.finish()[0]
    assert run.tmpdir.stat().st_mtime_ns == before


def test_a_run_needs_no_tmpdir(box):
    texts = [log(number, 40_000) for number in range(3)]
    for number, text in enumerate(texts):
        box.write(f"d/{number}.xz", PACKERS[".xz"](text))
    box.env["TMPDIR"] = "missing"
    assert box.batch(ALL, "-j3", *LITTLE_MEMORY, "d").stdout == b"".join(texts)


def test_an_input_that_changes_after_it_was_decoded_is_still_a_problem(box):
    box.write("d/a.gz", gzip.compress(log(1, 40_000)))
    run = StalledRun(box, ALL, "-j3", "d")
    run.wait_for_temporary_file()
    os.truncate(box.root / "d/a.gz", 100)
    printed, said = run.finish(3)
    assert printed == b"" and "d/a.gz: it shrank during the run" in said


def test_a_cancel_ends_the_decoding(box):
    box.write("d/a.bz2", bz2.compress(b"line\n" * 1_000_000) * 20_000)  # 100 GB
    run = StalledRun(box, rule("."), "-j3", "d")
    run.wait_for_temporary_file()
    run.child.terminate()
    assert run.child.wait(60) != 0 and not box.succeeded()


def test_one_thread_decodes_nothing_ahead(box):
    box.write("d/a.gz", gzip.compress(log(1, 40_000)))
    run = StalledRun(box, ALL, "-j1", "d")
    run.feed_until(lambda: box.read("printed").count(b"\n") > 5, "several blocks")
    assert len(run.open_files(box.root / "d")) == 1 and not run.open_files(run.tmpdir)


def test_a_match_that_reaches_before_the_text_gives_no_stale_memory(box):
    packer = zlib.compressobj(wbits=-15, zdict=b"a line that is in the dictionary\n")
    box.write("a.gz", gzip.compress(b"")[:10] + packer.compress(b"a line that is in the dictionary\n" * 9) +
              packer.flush() + bytes(64))
    box.env["MALLOC_PERTURB_"] = "65"
    assert b"\xbe" not in box.batch(ALL, "a.gz", status=3).stdout


@pytest.mark.parametrize("lines", [10, 9000])
@pytest.mark.parametrize("block_size", ["1K", "100K", "512K"])
def test_all_text_before_an_invalid_match_is_read(box, lines, block_size):
    text, packer = log(1, lines), zlib.compressobj(wbits=-15)
    invalid_distance = b"\x02\x3e" + bytes(64)  # a block with fixed codes, a length, and distance code 30
    box.write("a.gz", gzip.compress(b"")[:10] + packer.compress(text) + packer.flush(zlib.Z_FULL_FLUSH)
              + invalid_distance)
    assert box.batch(ALL, "--block-size", block_size, "a.gz", status=3).stdout == text
