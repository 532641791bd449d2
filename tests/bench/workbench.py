#!/usr/bin/env python3
"""Time the workbench's first screen and keys on a small and a large log, beside wc -l and lnav.

A time runs from sending a key until tmux shows its effect, so it includes two or more tmux commands.
It is the median of --rounds starts, each of which types its keys while the log is still being counted.
Memory is the peak of the resident set once everything has been counted. The exit status is 1 if, on
the large log, a time is over a tenth of wc -l's or over that on the small log by more than the noise,
or if memory is over 150 MB. The logs are kept in build/bench, and should fit the page cache.
"""
import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
import inputs  # noqa: E402
from sandbox import BINARY  # noqa: E402
from terminal import Terminal  # noqa: E402

MEMORY_TARGET = 150
LNAV_LIMIT = 120
NOISE = 0.02  # tmux shares the processors with counting, which lasts longer on the large log
FIRST, LAST = "the very first line", "the very last line"
ESCAPE = "\x1b"
# What is measured, its keys, and what then shows.
JUMP = ("jump to the end", "G", LAST)
STEPS = [
    JUMP,
    ("jump to the start", "g", FIRST),
    ("a: open the prompt", "a", "match:"),
    ("a: type a pattern", "very first", "match: very first"),
    ("a: accept it", "\n", "to:"),
    ("a: add the rule", "new\n", r"3 . new +very first +. new"),
    ("jump to the end again", "G", LAST),
    ("L: readable or raw", "L", r"Shop - the very last"),
    ("@: the fields", "@", r"logger +c\.s\.Shop"),
    ("@: close", "@", "Rules"),
    ("&: type a condition", "&level>=warn", "records? left"),
    ("&: accept it", "\n", r"(?s)^(?!.*filter:).* WARN "),
    ("#: count by a field", "#thread\n", "By thread"),
    ("#: Esc", ESCAPE, "Rules"),
    ("T: open the prompt", "T", "time window:"),
    ("T: set a window", "\x1500:10-00:20\n", "records  00:10-00:20"),
    ("D: open", "D", "What is different"),
    ("D: Esc", ESCAPE, "Rules"),
    ("X: open the prompt", "X", "write to:"),
    ("X: Esc", ESCAPE, r"(?s)^(?!.*write to:).*Rules"),
    ("Esc: drop the filter", ESCAPE, r"(?s)^(?!.*level>=warn).*Rules"),
]


def make_log(megabytes):
    path = inputs.CACHE / f"workbench-{megabytes}.log"
    if not path.exists():
        piece = inputs.tenth(50)
        with open(path.with_suffix(".part"), "wb") as log:
            log.write(f"2024-03-01 00:00:00.000 INFO  [main] c.s.Shop - {FIRST}\n".encode())
            log.writelines([piece] * round(megabytes * 1e6 / len(piece)))
            log.write(f"2024-03-01 23:59:59.999 INFO  [main] c.s.Shop - {LAST}\n".encode())
        path.with_suffix(".part").rename(path)
    return path


def time_wc(log):
    start = time.monotonic()
    subprocess.run(["wc", "-l", log], check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - start


def time_until(term, command, sign, limit):
    """Seconds from a tmux command until sign shows, or None past the limit."""
    start = time.monotonic()
    term.tmux(*command)
    while not re.search(sign, term.text()):
        waited = time.monotonic() - start
        if waited > limit:
            return None
        time.sleep(waited / 50)
    return time.monotonic() - start


def session(command, first_sign, steps, limit):
    """Seconds by step, as far as the steps succeed, the peak memory in MB, and the last screen."""
    with tempfile.TemporaryDirectory() as home:
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        term = Terminal(home, dict(env, LC_ALL="C.UTF-8", HOME=home))
        try:
            term.start("cat", size=(160, 40))
            times = {"first screen": time_until(term, ["new-window", "-c", home, *command], first_sign, limit)}
            for name, keys, sign in steps:
                if None not in times.values():
                    times[name] = time_until(term, ["send-keys", "-l", keys.replace("\n", "\r")], sign, limit)
            while None not in times.values() and re.search("counting|looking at", term.text()):
                time.sleep(0.1)
            status = Path(f"/proc/{term.state('pane_pid')}/status").read_text()
            return times, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6, term.text()
        finally:
            term.close()


def measure_logsplit(log, options):
    command = [BINARY, "-r", inputs.PROJECT / "samples/shop.rules", log]
    rounds, peaks = [], []
    for _ in range(options.rounds):
        times, peak, screen = session(command, FIRST, STEPS, options.limit)
        if None in times.values():
            sys.exit(f"{screen}\n{log.name}: no answer in {options.limit} s to '{list(times)[-1]}'")
        rounds.append(times)
        peaks.append(peak)
    return {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}, max(peaks)


def measure_lnav(log):
    """Once, because it is slow. It opens at the end of what it has indexed, so any record will do."""
    return session(["lnav", log], r"2024-03-01 \d\d:\d\d:\d\d\.\d+ [A-Z]+ ", [JUMP], LNAV_LIMIT)[:2]


def print_table(columns):
    def cell(times, step):
        if step not in times:
            return "-"
        return f"over {LNAV_LIMIT} s" if times[step] is None else f"{times[step] * 1000:,.0f} ms"

    rows = [["", *columns]]
    rows += [[step, *(cell(times, step) for times, _ in columns.values())]
             for step in ["first screen", *(name for name, _, _ in STEPS)]]
    rows += [["peak memory", *(f"{peak:,.0f} MB" for _, peak in columns.values())]]
    for name, *cells in rows:
        print(f"{name:24}" + "".join(f"{text:>16}" for text in cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--small", type=int, default=50, metavar="MB")
    parser.add_argument("--large", type=int, default=5000, metavar="MB")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--limit", type=int, default=5, metavar="SECONDS", help="the longest wait for one step")
    parser.add_argument("--no-lnav", action="store_true")
    options = parser.parse_args()
    if options.small >= options.large:
        parser.error("--small must be less than --large")

    logs = {size: make_log(size) for size in (options.small, options.large)}
    counting = min(time_wc(logs[options.large]) for _ in range(3))
    columns = {f"{size} MB": measure_logsplit(log, options) for size, log in logs.items()}
    (small, _), (large, peak) = columns.values()
    if shutil.which("lnav") and not options.no_lnav:
        columns |= {f"lnav {size} MB": measure_lnav(log) for size, log in logs.items()}

    print(f"wc -l on {options.large} MB: {counting * 1000:,.0f} ms")
    print_table(columns)
    missed = [step for step, seconds in large.items() if seconds > min(counting / 10, small[step] + NOISE)]
    missed += ["peak memory"] * (peak > MEMORY_TARGET)
    if missed:
        sys.exit("missed: " + ", ".join(missed))


if __name__ == "__main__":
    main()
