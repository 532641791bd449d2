import gzip
import json
import random
import time
from collections import Counter, defaultdict
from decimal import Decimal, localcontext

import pytest

from sandbox import PROJECT, rule

SAMPLES = PROJECT / "samples/hadoop"
SPILLING = ("--memory", "1M", "-j", "3")


def pairs(reducer, more="", to="hit.log", name="r"):
    value = "" if reducer in ("count", "unique") else "value = {2}\n"
    return rule(r"^(\S*) (.*)", to, f"key = {{1}}\n{value}reduce = {reducer}\ncontinue = yes\n{more}", name)


def table(rows):
    return "".join(f"{key}\t{value}\n" for key, value in rows)


def test_arithmetic_leaves_out_what_is_no_number_and_says_so(box):
    rules = "".join(pairs(name, to=name, name=name) for name in ("count", "sum", "min", "max", "mean"))
    done = box.split(rules, "b +010\r\na -2\r\nb 9.0\r\nb -\r\na .5\r\nc 1e3", "-q")
    box.expect({"count": "a\t2\nb\t3\nc\t1\n", "sum": "a\t-1.5\nb\t19\n", "min": "a\t-2\nb\t9\n",
                "max": "a\t0.5\nb\t10\n", "mean": "a\t-0.75\nb\t9.5\n"})
    assert "8 values left out" in done.said


def test_without_a_key_the_file_gets_the_result_alone(box):
    box.split(rule(r"(\d+)", more="value = {1}\nreduce = sum\n"), "18446744073709551615\n18446744073709551615\n")
    box.expect({"hit.log": "36893488147419103230\n"})


def test_a_reducer_that_takes_nothing_leaves_an_empty_file(box):
    box.split(rule("never", more="reduce = count\n"), "line\n")
    box.expect({"hit.log": ""})


def test_unique_ignores_line_ends_and_keeps_any_bytes(box):
    box.split(rule("^", more="reduce = unique\n"), b"b\r\n\xff\na\0z\nb\n\na\0b\nb")
    box.expect({"hit.log": b"\na\0b\na\0z\nb\n\xff\n"})


def test_unique_of_a_value(box):
    box.split(rule(r"user=(\w+)", more="value = {1}\nreduce = unique\n"), "1 user=bo\n2 user=al\n3 user=bo\n")
    box.expect({"hit.log": "al\nbo\n"})


def test_an_empty_key_is_a_key(box):
    box.split(pairs("count"), " x\na x\n x\n")
    box.expect({"hit.log": "\t2\na\t1\n"})


def test_each_file_is_reduced_and_ranked_by_itself(box):
    box.split(pairs("count", "top = 2\n", "{2}.tsv"), "c x\nb x\na x\nc x\na y\n")
    box.expect({"x.tsv": "c\t2\na\t1\n", "y.tsv": "a\t1\n"})


def test_rules_that_count_into_one_file_share_their_keys(box):
    rules = "".join(rule(f"{word} (.)", more="key = {1}\nreduce = count\n", name=word) for word in ("get", "put"))
    box.split(rules, "put a\nget b\nget a\n")
    box.expect({"hit.log": "a\t2\nb\t1\n"})


@pytest.mark.parametrize("key, partitions, part", [
    ("1901", 3, 0), ("1902", 3, 1), ("é", 5, 1), ("库存不足", 10, 3), ("com.example.shop.mapper.OrderMapper", 16, 8)])
def test_a_key_lands_in_hadoops_partition(box, key, partitions, part):
    box.split(pairs("count", f"partitions = {partitions}\n", "n-{part}"), f"{key} x\n")
    box.expect({f"n-r-{part:05}": f"{key}\t1\n"})


def test_results_pass_through_formats_and_codecs(box):
    box.split(pairs("join", "format = jsonl\n", "j.gz"), 'k "1"\nk é\n')
    assert json.loads(gzip.decompress(box.read("out/j.gz")))["text"] == '"1",é'


def test_the_report_counts_records_in_and_results_out(box):
    box.split(pairs("count"), "a 1\na 2\nb 3\n", "--report", "report.json")
    assert box.report()["records_matched"] == 3
    assert [(o["path"], o["records"], o["bytes"]) for o in box.report()["outputs"]] == [("hit.log", 2, 8)]


@pytest.mark.parametrize("options", [("-j", "1"), SPILLING])
def test_results_do_not_depend_on_threads_or_spills(box, options):
    chance = random.Random(4)
    rows = [(f"k{chance.randrange(20000)}", Decimal(chance.randrange(-10**24, 10**24)).scaleb(-3))
            for _ in range(60000)]
    values = defaultdict(list)
    for key, value in rows:
        values[key].append(value)
    with localcontext(prec=60):
        sums = [(key, f"{sum(values[key]).normalize():f}") for key in sorted(values)]
    counts = sorted(Counter(key for key, _ in rows).items())

    rules = "".join(pairs(name, to=name, name=name) for name in ("count", "sum", "join"))
    box.split(rules + pairs("count", "top = 15000\n", "top", "top"), "".join(f"{k} {v}\n" for k, v in rows),
              *options, ulimit="-n 16")
    box.expect({"count": table(counts), "sum": table(sums),
                "join": table((key, ",".join(map(str, values[key]))) for key in sorted(values)),
                "top": table(sorted(counts, key=lambda row: -row[1])[:15000])})


def test_one_keys_joined_values_may_be_larger_than_memory(box):
    values = [f"{i:0100}" for i in range(50000)]
    box.split(pairs("join"), "".join(f"k {value}\n" for value in values) + "z 1\n", *SPILLING)
    box.expect({"hit.log": f"k\t{','.join(values)}\nz\t1\n"})


def test_a_long_joined_value_is_one_record_in_any_format(box):
    values = [f"é{i:0100}" for i in range(3000)]
    box.split(pairs("join", "format = jsonl\n"), "".join(f"k {value}\n" for value in values), *SPILLING)
    assert json.loads(box.read("out/hit.log"))["text"] == ",".join(values)


def test_a_spill_that_fails_publishes_nothing(box):
    box.env["TMPDIR"] = str(box.root / "missing")
    done = box.split(rule(".", more="reduce = unique\n"), "".join(f"{i}\n" for i in range(50000)), *SPILLING, status=1)
    assert "TMPDIR" in done.said
    assert box.files() == {}


def run_sample(box, name, folder):
    box.run("--batch", "-r", SAMPLES / f"{name}.rules", "-o", "out", SAMPLES / folder)


def test_the_by_year_sample(box):
    run_sample(box, "by-year", "weather")
    box.expect({"1901-r-00000": "1901\t-01121,+00431,+02811,+99999,+00671,\n",
                "1902-r-00000": "1902\t-01501,+00061,+02361,+06122,-00111,\n"})


def test_the_max_temperature_sample(box):
    before = time.strftime("%F", time.gmtime())
    run_sample(box, "max-temperature", "weather")
    days = (before, time.strftime("%F", time.gmtime()))
    assert box.files() in [{f"{day}/temperature-r-00000": b"1901\t281\n1902\t236\n"} for day in days]


def test_the_filter_sample(box):
    run_sample(box, "filter", "logs")
    assert box.read("out/error.log") == (b"Caused by: java.io.IOException: Broken pipe\r\n"
                                         b"Caused by: java.net.SocketTimeoutException: Read timed out\r\n")
    assert [line.split(b"Preparing: ")[1] for line in box.read("out/sql.log").splitlines(keepends=True)] == [
        b"SELECT * FROM orders WHERE id = ?\r\n", b"DELETE FROM carts WHERE user_id = ?\r\n"]


def test_the_value_of_a_sum_defaults_to_the_record(box):
    box.split(rule(r"^(\d)", more="key = {1}\nreduce = sum\n"), "10\r\n25\n11\n")
    box.expect({"hit.log": "1\t21\n2\t25\n"})
