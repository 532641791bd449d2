"""Seeded random tables, against a reference that holds every value and shares no code with logsplit."""
import csv
import io
import json
import math
import random
import re
from collections import defaultdict
from fractions import Fraction

import pytest

from test_ranges import Steps

UNITS = {"ns": Fraction(1, 10**6), "µs": Fraction(1, 1000), "ms": 1, "s": 1000, "m": 60_000}
WORDS = ["", "a", "a\0", "a\0b", "a b", "ab", "é", "=1+1", "-x", "-5", 'q"', "x,y", "t\tb", "l\nf", "c\rr", "b\\s",
         "7", 7, 7.5, "long" * 80, "long" * 80 + "er"]
PLAIN = ["a", "b", "id", "time(10m)"]
MEASURED = ["n", "big", "took", "mixed", "a"]
FUNCTIONS = ["count", "distinct", "sum", "min", "max", "mean", "median", "p0", "p1", "p33.3", "p99.9", "p100"]


def make_record(rng):
    record = {
        "a": rng.choice(WORDS), "b": rng.choice("xyz"), "id": rng.randrange(1500),
        "n": rng.choice([rng.randrange(-3, 9), rng.randrange(-10**4, 10**6) / 100, "0010", "1e3", "-", "nan"]),
        "big": f"{rng.randrange(-10**30, 10**30) // 10**rng.randrange(30)}.{rng.randrange(10**20):020}",
        "took": f"{rng.randrange(5000) / 10}{rng.choice(list(UNITS))}",
        "mixed": "3s" if rng.random() < 0.002 else rng.randrange(50),
    }
    kept = {name: value for name, value in record.items() if rng.random() < 0.9}
    return {"ts": f"2024-03-07T09:{rng.randrange(60):02}:{rng.randrange(60):02}Z", **kept}


def text_of(record, term):
    if term == "time(10m)":
        return record["ts"][:15] + "0:00"
    return None if term not in record else str(record[term])


def quantity(text):
    """The number, and whether it is a duration; or None."""
    match = re.fullmatch(r"(-?[\d.]+(?:e\d)?)(ns|µs|ms|s|m)?", text)
    return match and (Fraction(match[1]) * UNITS.get(match[2], 1), bool(match[2]))


def shortest(number):
    whole, rest = divmod(int(abs(number) * 10**36), 10**36)
    return "-" * (number < 0) + f"{whole}.{rest:036}".rstrip("0").rstrip(".")


def aggregate(function, term, records, with_durations):
    texts = [text for record in records if (text := text_of(record, term)) is not None]
    if function in ("count", "distinct"):
        return len(records if not term else texts if function == "count" else set(texts))
    numbers = sorted(read[0] for text in texts if (read := quantity(text)) and read[1] == (term in with_durations))
    if not numbers:
        return None
    if function == "mean":
        mean = sum(numbers) / len(numbers)
        return Fraction(math.floor(abs(mean) * 10**6 + Fraction(1, 2)), 10**6) * (-1 if mean < 0 else 1)
    if function in ("sum", "min", "max"):
        return {"sum": sum, "min": min, "max": max}[function](numbers)
    percent = Fraction(50 if function == "median" else function[1:])
    return numbers[max(1, math.ceil(len(numbers) * percent / 100)) - 1]


def reference(records, columns, top):
    """Rows of (text, is a number). A column is (function, term), with no function if it is plain."""
    plain = [term for function, term in columns if not function]
    with_durations = {term for term in MEASURED for record in records
                      if term in record and (quantity(str(record[term])) or (0, False))[1]}
    groups = defaultdict(list)
    for record in records:
        groups[tuple(text_of(record, term) for term in plain)].append(record)
    ranked = []
    for key, members in groups.items():
        results = [aggregate(function, term, members, with_durations) for function, term in columns if function]
        printed = iter(None if result is None else shortest(result) for result in results)
        row = [(next(printed), True) if function else
               (text_of(members[0], term), all(isinstance(member.get(term), (int, float)) for member in members))
               for function, term in columns]
        order = (results[0] is None, -(results[0] or 0), [(text is not None, (text or "").encode()) for text in key])
        ranked.append((order, text_of(members[0], "time(10m)") if "time(10m)" in plain else "", row))
    largest = sorted(ranked)[:top]
    return [row for _, _, row in sorted(largest, key=lambda entry: entry[1])]


def check_table(written, form, names, rows):
    text = written.decode()
    if form == "jsonl":
        got = [json.loads(line, object_pairs_hook=list, parse_int=lambda n: (n,), parse_float=lambda n: (n,))
               for line in text.split("\n")[:-1]]
        assert got == [[(name, (cell,) if is_number and cell else cell) for name, (cell, is_number) in zip(names, row)]
                       for row in rows]
        return
    cells = [names] + [[cell or "" for cell, _ in row] for row in rows]
    if form == "csv":
        got = list(csv.reader(io.StringIO(text.replace("\0", "␀"), newline=""), strict=True))
        assert got == [["'" * (cell in ("=1+1", "-x", "-")) + cell.replace("\0", "␀") for cell in row] for row in cells]
    else:
        escapes = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n"})
        assert text.split("\n") == ["\t".join(cell.translate(escapes) for cell in row) for row in cells] + [""]


def random_table(box, seed, with_aggregates=True):
    """Writes a.log. Returns the rules, and a function that checks what they wrote."""
    rng = random.Random(seed)
    records = [make_record(rng) for _ in range(rng.choice([1, 40, 4000, 4000]))]
    box.write("a.log", "".join(json.dumps(record) + "\n" for record in records))
    form, top = rng.choice(["text", "csv", "jsonl"]), None
    if with_aggregates:
        columns = [("", term) for term in rng.sample(PLAIN, rng.randrange(4))]
        aggregates = [("count", "")] * 12 + [(function, term) for function in FUNCTIONS for term in MEASURED]
        columns += rng.sample(aggregates, rng.randint(1, 7))
        rng.shuffle(columns)
        top = rng.choice([None, None, 1, 7, 900])
        rows = reference(records, columns, top)
    else:
        columns = [("", term) for term in rng.sample(PLAIN + MEASURED[:-1], rng.randint(1, 4))]
        rows = [[(text_of(record, term), isinstance(record.get(term), (int, float))) for _, term in columns]
                for record in records]
    names = [f"{function}({term})" if function else term for function, term in columns]
    rules = f"[rule r]\ncolumns = {', '.join(names)}\nformat = {form}\nto = table\n" + f"top = {top}\n" * bool(top)
    return rules, lambda: check_table(box.read("out/table"), form, names, rows)


@pytest.mark.parametrize("seed", range(40))
def test_aggregates_are_exact_for_any_threads_and_memory(box, seed):
    rules, check = random_table(box, seed)
    said = box.batch(rules, "-q", "-j", 1, "a.log").said
    check()
    assert box.batch(rules, "-q", "--force", "-j", 3, "--memory", "1M", "a.log").said == said
    check()


@pytest.mark.parametrize("seed", range(100, 110))
def test_each_record_is_a_row(box, seed):
    rules, check = random_table(box, seed, with_aggregates=False)
    box.batch(rules, "-j", 3, "a.log")
    check()


@pytest.mark.parametrize("seed", range(200, 212))
def test_the_steps_of_a_cluster_give_the_same_table_and_report(box, seed):
    rules, check = random_table(box, seed, with_aggregates=seed % 4)
    Steps(box, rules, "--memory", "1M", "a.log", split_size="150K", shares=2).check()
    check()
