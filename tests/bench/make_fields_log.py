#!/usr/bin/env python3
"""Write a seeded service log to standard output: make_fields_log.py KIND MEGABYTES

Record N is the same event in all kinds. Version 2.4.1 in region eu-west fails and is slow
far more often than the rest.
"""

import json
import random
import sys
import time
from typing import Any, Callable

Event = dict[str, Any]

POOL, USERS, PER_SECOND, START = 40_000, 50_000, 200, 1_767_225_600
SERVICES = "gateway auth cart catalog search billing shipping mailer".split()
NOUNS = "orders users items carts invoices reviews sessions parcels".split()
PATHS = [f"/api/v{v}/{n}{end}" for end in ("", "/search", "/export") for v in (1, 2) for n in NOUNS]
AGENTS = ["Mozilla/5.0 (X11; Linux x86_64) Firefox/128.0", "curl/8.5.0", "okhttp/4.12.0"]
FINE = ["request completed"] * 16 + ["cache miss", "served from cache", "café menu rendered"]
FINE += ['retried after "status":503 from upstream']
FAILED = ["upstream timed out", 'query "SELECT 1" failed\n\tat db.Pool.get', "no file C:\\tmp\\a"]
QUIET = ["heartbeat", "pool resized", "config reloaded"]


def make_event(rng: random.Random) -> Event:
    """@T, @U and @X stand for the time, user and trace id, which differ on every line."""
    region = rng.choice(["us-east", "us-west", "eu-west", "ap-south"])
    version = rng.choices(["2.3.9", "2.4.0", "2.4.1"], [3, 5, 2])[0]
    sick = (region, version) == ("eu-west", "2.4.1")
    status = rng.choices([200, 201, 304, 400, 404], [80, 6, 8, 2, 4])[0]
    if rng.random() < (0.30 if sick else 0.015):
        status = rng.choice([500, 502, 503])
    level = "error" if status >= 500 else "warn" if status >= 400 else "info"
    event: Event = {"time": "@T", "level": level, "msg": rng.choice(FAILED if status >= 500 else FINE)}
    event |= {"service": rng.choice(SERVICES), "region": region, "version": version}
    if rng.random() < 0.04:
        return event | {"level": "debug", "msg": rng.choice(QUIET)}
    event["http"] = {
        "method": rng.choices(["GET", "POST", "PUT", "DELETE"], [14, 4, 1, 1])[0],
        "path": PATHS[int(len(PATHS) * rng.random() ** 2)],
        "status": status,
        "bytes": 0 if status == 304 else int(rng.lognormvariate(7.5, 1.2)),
    }
    event["duration_ms"] = round(rng.lognormvariate(3.5 + sick + (status >= 500), 1), 2)
    event["ip"] = f"{rng.choice(['192.0.2', '198.51.100', '203.0.113'])}.{rng.randrange(1, 255)}"
    if rng.random() < 0.85:
        event["user"] = "@U"
    return event | {"agent": rng.choice(AGENTS), "trace_id": "@X"}


def as_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def as_logfmt(event: Event, prefix: str = "") -> str:
    return " ".join(
        as_logfmt(value, f"{key}.")
        if isinstance(value, dict)
        else f"{prefix}{key}={as_json(value) if ' ' in str(value) else value}"
        for key, value in event.items()
    )


def as_access(event: Event) -> str:
    """nginx's combined format. Events that are not requests have no line."""
    if not (http := event.get("http")):
        return ""
    return (
        f'{event["ip"]} - {event.get("user", "-")} [@C] "{http["method"]} {http["path"]} HTTP/1.1" '
        f'{http["status"]} {http["bytes"]} "https://{event["service"]}.example.com/" "{event["agent"]}"'
    )


def as_header(event: Event) -> str:
    return f'@T {event["level"].upper()} [main] c.s.Shop - {as_logfmt(event).split(" ", 2)[2]}'


def as_mixed(event: Event) -> str:
    return random.choice([as_json, as_logfmt, as_access, as_header])(event)


def as_nested(event: Event) -> str:
    """About 2 KB, with arrays of any length and JSON inside a string."""
    items = [{"sku": f"s{random.randrange(9999)}", "tags": NOUNS[:random.randrange(5)], "price": {"net": n * 1.5}}
             for n in range(random.randrange(20))]
    return as_json(event | {"request": {"items": items, "body": as_json(items)}})


def as_shapeless(event: Event) -> str:
    """With its keys in any order, as a hash table gives them."""
    return as_json(dict(random.sample(list(event.items()), len(event))))


def as_non_ascii(event: Event) -> str:
    return as_json(event | {"msg": "订单已完成，库存不足，请稍后再试 " * random.randrange(1, 4), "город": "Москва"})


KINDS: dict[str, Callable[[Event], str]] = {
    "json": as_json, "logfmt": as_logfmt, "access": as_access, "mixed": as_mixed, "nested": as_nested,
    "shapeless": as_shapeless, "non-ascii": as_non_ascii,
}


def template(line: str) -> str:
    marks = {"@T": "%(iso)s.%(ms)03dZ", "@C": "%(clf)s", "@U": "u%(user)d", "@X": "%(trace)032x"}
    for mark, slot in marks.items():
        line = line.replace(mark, slot)
    return line and line + "\n"


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in KINDS:
        sys.exit(f"usage: make_fields_log.py {'|'.join(KINDS)} MEGABYTES")
    random.seed(1)
    rng = random.Random(1)
    pool = [template(KINDS[sys.argv[1]](make_event(rng))) for _ in range(POOL)]
    left, second = int(float(sys.argv[2]) * 1e6), START
    while left > 0:
        now = time.gmtime(second)
        slots: Event = {"iso": time.strftime("%FT%T", now), "clf": time.strftime("%d/%b/%Y:%T +0000", now)}
        lines = []
        for ms, line in zip(range(0, 1000, 1000 // PER_SECOND), rng.choices(pool, k=PER_SECOND)):
            trace = rng.getrandbits(128)
            slots["ms"], slots["user"], slots["trace"] = ms, trace % USERS, trace
            lines.append(line % slots)
        left -= sys.stdout.buffer.write("".join(lines).encode())
        second += 1


if __name__ == "__main__":
    main()
