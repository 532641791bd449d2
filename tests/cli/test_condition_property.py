"""Random conditions on random records, spelled in many ways, take what a plain model says: with and without the
prefilter, followed, resumed and in steps, and with the same warnings.

PROPERTY_SEEDS=5000 runs more cases.
"""
import json
import operator
import os
import random
import re
from decimal import Decimal

import pytest

from test_ranges import Steps

LEVELS = {"debug": ["DEBUG", "debug"], "info": ["INFO", "Info"], "warn": ["WARN", "WARNING"], "error": ["ERROR"]}
NUMBERS = {"1250": ["1250", "1250.0", "1.25e3", "125E+1"], "0.5": ["0.5", "5e-1"], "0": ["0", "-0.0"], "-3": ["-3"]}
DURATIONS = {"0.9": ["900µs", "0.9ms"], "500": ["500ms", "0.5s"], "63000": ["1m3s", "63s"]}
USERS = ["al", "bob", "a/b", 'say "hi"', "c:\\x", "é", "it's", ""]
ORDERS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def as_json(rng, text):
    spelled = json.dumps(text, ensure_ascii=rng.random() < 0.5)
    return spelled.replace("/", "\\/").replace("l", "\\u006c") if rng.random() < 0.3 else spelled


def random_record(rng, second):
    """Its text, and the meaning of its fields. A value without an order is a string."""
    level, time = rng.choice(list(LEVELS)), f"2030-01-02T03:{second // 60:02}:{second % 60:02}Z"
    fields, pairs = {"level": level, "time": second}, []
    for name, values in [("n", NUMBERS), ("took", DURATIONS)]:
        if rng.random() < 0.03:
            fields[name] = "odd"
            pairs.append((name, "odd", '"odd"'))
        elif rng.random() < 0.7:
            value = rng.choice(list(values))
            fields[name], spelled = Decimal(value), rng.choice(values[value])
            pairs.append((name, spelled, spelled if name == "n" and rng.random() < 0.7 else as_json(rng, spelled)))
    if rng.random() < 0.6:
        user = fields["user"] = rng.choice(USERS)
        pairs.append(("user", json.dumps(user, ensure_ascii=False), as_json(rng, user)))
    rng.shuffle(pairs)
    spelled, padding = rng.choice(LEVELS[level]), "x" * rng.choice([0, 400])
    members = [f"{as_json(rng, name)}:{text}" for name, _, text in pairs] + [f'"pad":"{padding}"']
    plain = "".join(f" {name}={text}" for name, text, _ in pairs)
    text = rng.choice([f'{{"time":"{time}","severity":"{spelled}",{",".join(members)}}}',
                       f"ts={time} lvl={spelled}{plain} pad={padding}",
                       f"{time} {spelled} sent{plain} {padding}",
                       f"{time} {spelled} sent {{{', '.join(members)}}}"])
    return text + rng.choice(["", "", "\n\tat a.B(n=7 user=bob)"]) + "\n", fields


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def random_comparison(rng):
    """Its text, and a function from a record's fields to its truth."""
    name = rng.choice(["n", "n", "took", "level", "time", "user", "user", "user"])
    sign = rng.choice(["=", "=", *ORDERS])
    compare = ORDERS[sign]
    if rng.random() < 0.1:
        return f"has {name}", lambda fields: name in fields
    if name == "level":
        level, rank = rng.choice(list(LEVELS)), list(LEVELS).index
        return f"level{sign}{level}", lambda fields: compare(rank(fields["level"]), rank(level))
    if name == "time":
        second = rng.randrange(60)
        return f"time {sign} 2030-01-02T03:00:{second:02}", lambda fields: compare(fields["time"], second)
    if name != "user":
        value, spellings = rng.choice(list((NUMBERS if name == "n" else DURATIONS).items()))
        return (f"{name} {sign} {rng.choice(spellings)}",
                lambda fields: name in fields and (sign == "!=" if fields[name] == "odd"
                                                   else compare(fields[name], Decimal(value))))
    if rng.random() < 0.3:
        pattern = rng.choice(["^al$", "a/b", '"hi', r":\\x", "b.b|é"])
        return f"user ~ {quoted(pattern)}", lambda fields: "user" in fields and bool(re.search(pattern, fields["user"]))
    users = rng.sample(USERS, 2)
    if rng.random() < 0.3:
        return f"user in ({', '.join(map(quoted, users))})", lambda fields: fields.get("user") in users
    return f"user {sign} {quoted(users[0])}", lambda fields: "user" in fields and compare(fields["user"], users[0])


def random_condition(rng, depth=0):
    kind = rng.choice(["one", "one", "and", "and", "or", "not"]) if depth < 2 else "one"
    if kind == "one":
        return random_comparison(rng)
    (left, first), (right, second) = random_condition(rng, depth + 1), random_condition(rng, depth + 1)
    if kind == "not":
        return f"not ({left})", lambda fields: not first(fields)
    join = all if kind == "and" else any
    return f"({left}) {kind} ({right})", lambda fields: join([first(fields), second(fields)])


def random_case(rng):
    """The records' texts, the rules, and the files that they must give."""
    records = [random_record(rng, second) for second in range(rng.choice([5, 120]))]
    filters = [random_condition(rng) for _ in range(rng.choice([0, 0, 1, 2]))]
    rules = [[random_condition(rng) for _ in range(rng.choice([1, 1, 2]))] for _ in range(rng.choice([1, 2, 7]))]
    text = "[input]\n" + "".join(f"where = {source}\n" for source, _ in filters) + "[output]\nunmatched = rest\n"
    for number, conditions in enumerate(rules):
        text += f"[rule r{number}]\nto = {number}-{{.level}}\n"
        text += "".join(f"where = {source}\n" for source, _ in conditions)
    files = {"rest": ""}
    for record, fields in records:
        if all(holds(fields) for _, holds in filters):
            takers = [f"{n}-{fields['level']}" for n, rule in enumerate(rules) if all(h(fields) for _, h in rule)]
            path = takers[0] if takers else "rest"
            files[path] = files.get(path, "") + record
    return [record for record, _ in records], text, files


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROPERTY_SEEDS", 60))))
def test_the_prefilter_changes_neither_files_nor_counts_nor_warnings(box, seed):
    rng = random.Random(seed)
    records, rules, files = random_case(rng)
    box.write("t.rules", rules)
    box.write("a.log", "".join(records))
    results = []
    for way in (["--no-prefilter", "-j", 1], ["--block-size", rng.randint(1, 200), "-j", rng.randint(1, 4)],
                ["--block-size", rng.randint(1000, 4000), "-j", rng.randint(1, 4)]):
        folder = f"out{len(results)}"
        done = box.run("--batch", "-q", "-r", "t.rules", "-o", folder, "--report", "report.json", *way, "a.log")
        box.expect(files, folder)
        results.append((done.said, {key: value for key, value in box.report().items() if key.startswith("records")}))
        assert results[-1] == results[0], way


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROPERTY_SEEDS", 60)) // 5))
def test_following_resuming_and_steps_give_the_same_files(box, seed):
    rng = random.Random(-seed)
    records, rules, files = random_case(rng)
    box.write("t.rules", rules)
    box.run("--batch", "--follow", "-r", "t.rules", "-o", "followed", stdin="".join(records))
    box.expect(files, "followed")

    cut = rng.randrange(len(records))
    for part in (records[:cut], records[cut:]):
        box.append("a.log", "".join(part))
        box.run("--batch", "--state", "state", "-r", "t.rules", "-o", "resumed", "--block-size", 900, "a.log")
    box.expect(files, "resumed")

    Steps(box, rules, "a.log", split_size=rng.randint(4000, 12000), shares=2).check()
    box.expect(files)
