#!/usr/bin/env python3
"""Times logsplit beside the fastest everyday way to do the same split, in turns, and checks that both wrote the
same files. Inputs are in the page cache and outputs go to /dev/shm. Prints a Markdown table, and exits 1 if a
target is missed or the files differ."""
import argparse
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import inputs
from workloads import WORKLOADS, Workload

BINARY = os.environ.get("LOGSPLIT", str(inputs.PROJECT / "build/logsplit"))
PEER_SECONDS = 10  # a slow peer is not run again once it has had this long


def timed(command, log, out):
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    start = time.perf_counter()
    subprocess.run(["bash", "-c", command], cwd=out, env=dict(os.environ, LOG=str(log), LC_ALL="C"), check=True)
    return time.perf_counter() - start


def digests(out):
    return {p.name: hashlib.sha1(p.read_bytes()).digest() for p in out.iterdir() if p.stat().st_size}


def has_peer(name, work):
    if work.peer.startswith("duckdb ") and not shutil.which("duckdb"):
        print(f"{name}: duckdb is not on PATH, so logsplit is timed alone", file=sys.stderr)
        return False
    return bool(work.peer)


def measure(name, work, options, scratch):
    log = inputs.make(work.form, options.megabytes)
    rules = work.rules or subprocess.check_output([BINARY, "--suggest", "--top", "0", log], stderr=subprocess.DEVNULL,
                                                  encoding="latin-1")
    (scratch / "rules").write_text(rules, "latin-1")
    split = f"{shlex.quote(BINARY)} --batch -q -r ../rules -o . {f'-j {options.threads}' * bool(options.threads)}"
    before, source = ('cat "$LOG" | ', "") if work.piped else ("", '"$LOG"')
    files = '"$LOG"/*' if log.is_dir() else '"$LOG"'

    timed(f"{before}/usr/bin/time -f %M -o ../peak {split} {source} 2>/dev/null", log, scratch / "ours")
    ours, copy, peer = [], [], []
    runs_peer = not options.alone and has_peer(name, work)
    for _ in range(options.runs):
        ours.append(timed(f"{before}{split} {source} 2>/dev/null", log, scratch / "ours"))
        copy.append(timed(f"cat {files} > copy", log, scratch / "copy"))
        if runs_peer and sum(peer) < PEER_SECONDS:
            peer.append(timed(work.peer, log, scratch / "peer"))

    for side in ("ours", "peer") if peer and work.tidy else ():
        subprocess.run(["bash", "-c", work.tidy], cwd=scratch / side, env=dict(os.environ, LC_ALL="C"), check=True)
    same = not peer or digests(scratch / "ours") == digests(scratch / "peer")
    ratio = median(peer) / median(ours) if peer else 0
    beside = f"{work.peer.split()[0]} {median(peer):.2f} | {ratio:.1f} | {work.target}" if peer else " | | "
    label = name if work.rules else f"{name}, {rules.count('[rule ')} suggested rules"
    print(f"| {label} | {median(ours):.3f} | {median(ours) / median(copy):.2f} | "
          f"{int((scratch / 'peak').read_text()) / 1024:.0f} | {beside} |{' OUTPUT DIFFERS' * (not same)}", flush=True)
    return same and (not peer or ratio >= work.target)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=" ".join(WORKLOADS))
    parser.add_argument("--log", type=Path, nargs="+", default=[],
                        help="time these logs instead, repeated to size, under the rules that --suggest gives")
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    chosen = {log.stem: Workload("", form=log) for log in options.log}
    chosen = chosen or {name: WORKLOADS[name] for name in options.workloads or WORKLOADS}

    print("| Workload | Seconds | Copies | Peak MB | Peer, seconds | Times faster | Target |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        sys.exit(not all([measure(name, work, options, Path(scratch)) for name, work in chosen.items()]))


if __name__ == "__main__":
    main()
