"""The benchmark's inputs: forms of two synthetic logs, made once and kept in build/bench."""
import gzip
import json
import lzma
import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
CACHE = PROJECT / "build/bench"
HEADER = re.compile(rb"(\S+) (\S+) (\w+) +\[(\S+)\] (\S+) - (.*)")
STAMP = "2024-03-01T00:00:00.123456789Z"


def as_json(log):
    for date, time, level, thread, logger, message in (m.groups() for m in HEADER.finditer(log)):
        row = {"ts": f"{date.decode()}T{time.decode()}Z", "level": level.decode().lower(),
               "ctx": {"thread": thread.decode(), "logger": logger.decode()}, "msg": message.decode()}
        yield json.dumps(row, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"


def as_docker(log):
    for line in log.decode().splitlines(keepends=True):
        row = {"log": line, "stream": "stdout", "time": STAMP}
        yield json.dumps(row, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"


def coloured(log):
    return HEADER.sub(b"\033[2m\\1 \\2\033[0m \033[32m\\3\033[0m [\\4] \033[36m\\5\033[0m - \\6", log)


def whole_lines(text, size):
    return text[:text.rfind(b"\n", 0, size) + 1]


FORMS = {
    "plain": lambda log: log,
    "gzip": lambda log: gzip.compress(log, 6),
    "crlf": lambda log: log.replace(b"\n", b"\r\n"),
    "coloured": lambda log: whole_lines(coloured(log), len(log)),
    "json": lambda log: whole_lines(b"".join(as_json(log)), len(log)),
    "docker": lambda log: whole_lines(b"".join(as_docker(log)), len(log)),
    "cri": lambda log: whole_lines(re.sub(rb"(?m)^(?=.)", f"{STAMP} stdout F ".encode(), log), len(log)),
}


def repeated(path, piece, times):
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(path.with_suffix(".part"), "wb") as file:
        for _ in range(times):
            file.write(piece)
    path.with_suffix(".part").rename(path)


def generate(script, *arguments):
    return subprocess.check_output([sys.executable, Path(__file__).with_name(script), *map(str, arguments)])


def tenth(megabytes):
    path = CACHE / f"tenth-{megabytes}"
    if not path.exists():
        repeated(path, generate("make_log.py", megabytes / 10), 1)
    return path.read_bytes()


def small_files(folder, log, count):
    lines = log.splitlines(keepends=True)
    each = len(lines) * 10 // count
    staging = folder.with_suffix(".part")
    staging.mkdir(exist_ok=True)
    for number in range(count):
        first = number * each % (len(lines) - each)
        (staging / f"{number:05}.log").write_bytes(b"".join(lines[first:first + each]))
    staging.rename(folder)


def rotated_xz(folder, log):
    staging, packed = folder.with_suffix(".part"), lzma.compress(log, preset=1)
    staging.mkdir(exist_ok=True)
    for number in range(1, 11):
        (staging / f"app.log.{number}.xz").write_bytes(packed)
    staging.rename(folder)


def make(form, megabytes):
    """A form of FORMS; "fields-KIND" for a kind of make_fields_log.py; "files" for a folder of 10,000;
    "xz-folder" for one of ten generations; or the Path of a log, which is repeated to size."""
    path = CACHE / f"{form.stem if isinstance(form, Path) else form}-{megabytes}{'.gz' * (form == 'gzip')}"
    if path.exists():
        return path
    if isinstance(form, Path):
        log = form.read_bytes().rstrip(b"\r\n") + b"\n"
        repeated(path, log, round(megabytes * 1e6 / len(log)))
    elif form.startswith("fields-"):
        repeated(path, generate("make_fields_log.py", form.removeprefix("fields-"), megabytes / 10), 10)
    elif form == "xz-folder":
        rotated_xz(path, tenth(megabytes))
    elif form == "files":
        small_files(path, tenth(megabytes), 10_000)
    else:
        repeated(path, FORMS[form](tenth(megabytes)), 10)
    return path
