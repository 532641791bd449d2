"""Random rules and logs give the model's bytes on the fast and the plain path, whatever the blocks and threads.

PROPERTY_SEEDS=5000 runs more cases.
"""
import json
import os
import random

import pytest

import model

WORDS = [b"alpha", b"Beta", b"GAMMA", b"err", b"error", b"k=1", b"k=2", b"k=3", b"id=a", b"id=b", b"id=c", b"id=dd",
         b"pw=s3cret", b"pw=\x1b[1ms3\x1b[0mcret", b"\x1b[31mal\x1b[0mpha", b"caf\xe9", b"\xe9\x94\x99", b"a\0b",
         b"x\ry", b"", b"42", b"w" * 90]
JSON_LINES = [b'{"level":"error","http":{"status":503}}', b'{"ctx":{"level":"error"},"level":"info"}',
              b'{"level":"\\u0065rror","msg":"id=a"}', b'{"level":"error"', b'{"http":{"status":200},"level":"warn"}']
PATTERNS = ["alpha", "beta", "Beta$", "^err", r"err\b", r"error\s+k=", "alpha|GAMMA", "(?:al)?pha", r"k=[12]",
            r"id=(?:a|dd)\b", r"err(?!or)", r"(?<=k=)3", r"\d\d$", r"^$", r"GAMMA.*alpha", r"w{80,}", r"pw=\*",
            r"s3cret", r"(?i)gamma", r"a\x00b", r"[^a-z]err", r"(\w)\1", r"Beta\nerr", r"\tat", "e+rro?r*"]


def random_line(rng):
    if rng.random() < 0.1:
        return rng.choice(JSON_LINES)
    dated = b"# 2030-01-%02d %02d:00:00 " % (rng.randint(1, 4), rng.randint(0, 9))
    return rng.choice([b"", b"\tat ", b"# ", b"# ", dated]) + b" ".join(rng.choices(WORDS, k=rng.randint(0, 4)))


def wrapped(rng, lines, kind):
    """The lines spread over two streams, some in pieces that interleave, and some not wrapped at all."""
    queues = {b"stdout": [], b"stderr": [], None: []}
    for line in lines:
        stream = rng.choice([b"stdout"] * 6 + [b"stderr"] * 3 + [None])
        cut = rng.randint(0, len(line.rstrip(b"\r\n"))) if stream and rng.random() < 0.3 else 0
        queues[stream] += [line[:cut], line[cut:]] if cut and line[cut - 1:cut] != b"\r" else [line]
    while any(queues.values()):
        stream = rng.choice([name for name, queue in queues.items() for _ in queue])
        text, time = queues[stream].pop(0), b"2030-01-%02dT00:00:00Z" % rng.randint(1, 4)
        if not stream:
            yield text
        elif kind == "cri":
            yield b"%s %s %s" % (time, stream, b"F " + text if text.endswith(b"\n") else b"P " + text + b"\n")
        else:
            entry = {"log": text.decode("latin-1"), "stream": stream.decode(), "time": time.decode()}
            yield json.dumps(entry, ensure_ascii=False).encode("latin-1") + b"\n"


def random_log(rng, unwrap):
    ends = rng.choice([[b"\n"], [b"\r\n"], [b"\n", b"\r\n"]])
    lines = [random_line(rng) + rng.choice(ends) for _ in range(rng.choice([0, 3, 60, 200]))]
    lines = wrapped(rng, lines, unwrap) if unwrap else lines
    log = b"".join(b"\0" * rng.randint(1, 300) * (rng.random() < 0.01) + line for line in lines)
    return b"\xef\xbb\xbf" * (rng.random() < 0.2) + (log[:-1] if rng.random() < 0.3 else log)


def random_rule(rng):
    def sometimes(chance, value):
        return value if rng.random() < chance else type(value)()

    rule = model.Rule(to=rng.choice(["a.log", "b.log", "c.log", "k-{1}.log", "day-{time:%d}.log", ""]),
                      match=rng.sample(PATTERNS, rng.choice([1, 1, 1, 2])),
                      unless=sometimes(0.2, [rng.choice(PATTERNS)]), ignore_case=rng.random() < 0.2)
    if "{1}" in rule.to:
        rule.match.insert(0, r"k=(\d)")
    elif rng.random() < 0.15:
        rule.match, rule.json = [], rng.choice([("level", "^error$"), ("http.status", "^5"), ("ctx.level", "rr")])
    if rule.to:
        rule.continues = rng.random() < 0.3
        rule.before, rule.after = sometimes(0.15, rng.randint(1, 5)), sometimes(0.15, rng.randint(1, 5))
        rule.related = sometimes(0.1, r"id=(\w+)")
    return rule


def random_settings(rng):
    return model.Settings(rules=[random_rule(rng) for _ in range(rng.choice([1, 2, 3, 6, 6, 70]))],
                          unmatched=rng.choice(["", "rest.log", "a.log", "rest-{time:%d}.log"]),
                          record_start=rng.choice(["", "^#"]), unwrap=rng.choice(["", "", "", "cri", "docker"]),
                          mask=rng.choice(["", "", r"pw=(\S+)"]), since_day=rng.choice([0, 0, 0, 3]),
                          merge=rng.random() < 0.15)


def without_colours(files):
    """Where *** stands among the colour codes of a secret is not promised."""
    return {path: model.COLOUR.sub(b"", data) for path, data in files.items()}


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROPERTY_SEEDS", 120))))
def test_every_path_writes_what_the_model_says(box, seed):
    rng = random.Random(seed)
    settings = random_settings(rng)
    logs = [random_log(rng, settings.unwrap) for _ in range(rng.choice([1, 1, 3]))]
    names = [box.write(f"{i}.log", log).name for i, log in enumerate(logs)]
    box.write("t.rules", settings.text())
    wanted, outcomes = model.split(settings, logs)

    tiny = [["--block-size", size, "-j", rng.randint(1, 4)] for size in (rng.randint(1, 40), rng.randint(40, 900))]
    for number, way in enumerate([["--no-prefilter", "-j", 1], *tiny, ["--no-prefilter", *tiny[1]]]):
        box.run("--batch", "-r", "t.rules", "-o", f"out{number}", "--report", "report.json", *settings.options(), *way,
                *names, status=model.status(settings, logs))
        got = box.files(f"out{number}")
        assert got == box.files("out0"), way
        assert without_colours(got) == without_colours(wanted) if settings.mask else got == wanted, way
        report = box.report()
        assert {name: report[f"records_{name}"] for name in outcomes} == outcomes, way
        assert report["records_read"] == sum(outcomes.values())
