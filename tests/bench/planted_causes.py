"""Seeded logs for --explain: with a planted cause, or with a selection that only chance made.

The seed also decides the log's size, its format, the selection's share and the cause's strength.
"""
import functools
import json
import random
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

START = 1_709_769_600  # 2024-03-07T00:00:00Z; a record follows each second
MESSAGES = {
    "served order {n}": 40,
    "cache refreshed with {n} entries": 20,
    "session opened for {name}": 12,
    "payment {n} accepted by gateway": 10,
    "queue drained in {n} ms": 8,
    "mail sent to {name} after {n} tries": 6,
    "index segment {n} merged": 4,
}
NEW_MESSAGES = ["pool size changed from 50 to {n}", "certificate {n} rejected by peer",
                "served stale order {n} from backup", "{name} revoked the signing key"]
NAMES = "ada brian carol dennis edsger frances grace hedy ivan joan ken linus maria niklaus".split()
VALUES = {
    "region": ["us-east", "us-west", "eu-west", "ap-south"],
    "version": ["2.1", "2.10", "3.0"],
    "method": ["GET", "POST", "PUT"],
    "host": [f"web-{n}" for n in range(12)],
    "tenant": [f"t{n}" for n in range(40)],
}
ZONES = {"us-east": "america", "us-west": "america", "eu-west": "europe", "ap-south": "asia"}


@dataclass
class Log:
    rows: list
    style: str
    selection: list = field(default_factory=list)
    cause: set = field(default_factory=set)  # the numbers of its rows

    def lines(self):
        return [spell(row, self.style) for row in self.rows]


@functools.cache
def clock(number):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(START + number))


def spell(row, style):
    if style == "json":
        return json.dumps(row)
    pairs = " ".join(f"{key}={value}" for key, value in list(row.items())[3:])
    if style == "logfmt":
        return f'time={row["time"]} level={row["level"]} msg="{row["msg"]}" {pairs}'
    return f'{row["time"]} {row["level"].upper()} {row["msg"]} {pairs}'


def word(rng, message):
    return message.format(n=rng.randrange(1000), name=rng.choice(NAMES))


def healthy(rng):
    """Beside the fields that may become causes: one that follows another, ids and counters."""
    count = rng.choice([3000] * 5 + [6000] * 4 + [20000])
    kinds = rng.choices(list(MESSAGES), list(MESSAGES.values()), k=count)
    drawn = {name: rng.choices(values, k=count) for name, values in VALUES.items()}
    rows, sent = [], {host: rng.randrange(10**6) for host in VALUES["host"]}
    for number, kind in enumerate(kinds):
        row = {"time": clock(number), "level": "info", "msg": word(rng, kind)}
        row |= {name: values[number] for name, values in drawn.items()}
        sent[row["host"]] += rng.randrange(1, 9)
        row |= {"zone": ZONES[row["region"]], "user": f"u{rng.randrange(2000)}",
                "size": rng.randrange(1000), "took_ms": round(rng.lognormvariate(4, 1), 1),
                "seq": number + rng.randrange(20), "sent": sent[row["host"]],
                "trace": f"{(number // 8 + 1) * 0x9e3779b97f4a7c15 % 2**64:016x}"}
        rows.append(row)
    return Log(rows, rng.choice(["json", "logfmt", "text"])), kinds


def fail_by(rng, log, is_cause):
    """The cause's records fail 5 to 50 times as often as the others, and at least 30 of them do."""
    log.cause = {number for number, row in enumerate(log.rows) if is_cause(row)}
    high = min(1, max(rng.uniform(0.1, 0.9), 30 / max(len(log.cause), 1)))
    low = high / rng.choice([5, 10, 20, 50])
    for number, row in enumerate(log.rows):
        row["ok"] = "no" if rng.random() < (high if number in log.cause else low) else "yes"
    log.selection = ["-w", "ok = no"]
    return log


def choose_window(rng, log, shares):
    length = int(len(log.rows) * rng.uniform(*shares))
    first = rng.randrange(len(log.rows) // 5, len(log.rows) - length)
    log.selection = ["--since", clock(first), "--until", clock(first + length)]
    return range(first, first + length)


def one_value(rng):
    log, _ = healthy(rng)
    name = rng.choice(list(VALUES))
    value = rng.choice(VALUES[name])
    return fail_by(rng, log, lambda row: row[name] == value)


def two_values(rng):
    log, _ = healthy(rng)
    pair = {name: rng.choice(VALUES[name]) for name in rng.sample(list(VALUES)[:4], 2)}
    return fail_by(rng, log, lambda row: pair.items() <= row.items())


def a_range(rng):
    """The top, the bottom or a stretch in the middle: 5% to 30% of the records."""
    log, _ = healthy(rng)
    name, share = rng.choice(["size", "took_ms"]), rng.uniform(0.05, 0.3)
    ordered = sorted(row[name] for row in log.rows)
    start = rng.choice([0, 1 - share, rng.uniform(0.1, 0.9 - share)])
    low, high = (ordered[round(at * (len(ordered) - 1))] for at in (start, start + share))
    return fail_by(rng, log, lambda row: low <= row[name] <= high)


def new_kind(rng):
    """6 to 20 records, in a window of 1% to 5% of the log."""
    log, _ = healthy(rng)
    message = rng.choice(NEW_MESSAGES)
    log.cause = set(rng.sample(choose_window(rng, log, (0.01, 0.05)), rng.randint(6, 20)))
    for number in sorted(log.cause):
        log.rows[number]["msg"] = word(rng, message)
    return log


def stopped_kind(rng):
    """A kind with 4% to 40% of the records is missing from a window of 10% to 30% of the log."""
    log, kinds = healthy(rng)
    window, message = choose_window(rng, log, (0.1, 0.3)), rng.choice(list(MESSAGES))
    stays_away = rng.random() < 0.3
    kept = []
    for number, row in enumerate(log.rows):
        if kinds[number] != message:
            kept.append(row)
        elif number < window.start or (number >= window.stop and not stays_away):
            log.cause.add(len(kept))
            kept.append(row)
    log.rows = kept
    return log


def random_records(rng):
    log, _ = healthy(rng)
    share = rng.choice([0.002, 0.01, 0.05, 0.2, 0.5, 0.9])
    for row in log.rows:
        row["ok"] = "no" if rng.random() < share else "yes"
    log.selection = ["-w", "ok = no"]
    return log


def random_window(rng):
    log, _ = healthy(rng)
    choose_window(rng, log, rng.choice([(0.002, 0.02), (0.02, 0.5)]))
    return log


PLANTED = [one_value, two_values, a_range, new_kind, stopped_kind]
RANDOM = [random_records, random_window]


def judge(binary, make, seed, folder):
    """What is wrong with the explanation of that log, or None.

    A finding is the cause if both take nine tenths of the records that either takes. Wrong counts
    are no matter of chance, and raise an error.
    """
    log = make(random.Random(f"{make.__name__} {seed}"))
    lines, path = log.lines(), Path(folder) / "planted.log"
    path.write_text("".join(line + "\n" for line in lines))

    def run(*arguments):
        return subprocess.run([binary, "-q", *arguments, path], capture_output=True, text=True,
                              check=True).stdout.splitlines()

    found = [json.loads(row) for row in run("--explain", "--format", "jsonl", *log.selection)]
    if make in RANDOM:
        return f"found {found}" if found else None
    if not found:
        return "found nothing"
    taken, cause = set(run("--batch", "-w", found[0]["where"])), {lines[n] for n in log.cause}
    inside = len(taken & set(run("--batch", "-e", "^", *log.selection)))
    if (found[0]["inside"], found[0]["outside"]) != (inside, len(taken) - inside):
        raise AssertionError(f"{make.__name__} {seed}: -w does not give the counts of {found[0]}")
    overlap = len(taken & cause) / len(taken | cause)
    return None if overlap >= 0.9 else f"{overlap:.0%} of the cause of {len(cause)}: {found[:2]}"
