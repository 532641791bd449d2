"""What logsplit writes: JSON lines, SequenceFiles, SQL, and compressed and rolled files."""
import gzip
import json
import random
import sqlite3
import subprocess

import pytest

from sandbox import PROJECT, rule

FORMATS = ["text", "jsonl", "sequencefile", "sequencefile-block"]
MYBATIS = "[input]\nmultiline = yes\n" + rule("==> +(Preparing|Parameters):", "q.sql", "format = mybatis\n")


def pairs_rule(form, to, more=""):
    return rule(r"^(\w+)\t(.*)", to, f"key = {{1}}\nvalue = {{2}}\nformat = {form}\n{more}")


def pairs(count):
    noise = random.Random(count)
    return "".join(f"k{i}\t{noise.randbytes(i % 90).hex()}\n" for i in range(count)).encode()


def read_pairs(box, form, path):
    text = box.run("--batch", "-e", "^", path).stdout
    if form == "jsonl":
        return "".join("{key}\t{text}\n".format(**json.loads(line)) for line in text.splitlines()).encode()
    return text


def unpack(ending, data):
    if ending == "gz":
        return gzip.decompress(data)
    return subprocess.run(["zstd", "-dc"], input=data, capture_output=True, check=True).stdout


def test_jsonl_holds_whole_records_with_any_bytes(box):
    odd = bytes(byte for byte in range(256) if byte != 10)
    rules = "[input]\nrecord-start = ^user\n" + rule(r"user=(?<user>\w+)(?<admin>!)?", "u.jsonl", "format = jsonl\n")
    box.split(rules, b"user=al " + odd + b"\r\nuser=bo!\n  more\n")
    assert [json.loads(line) for line in box.read("out/u.jsonl").decode().split("\n")[:-1]] == [
        {"text": "user=al " + odd.decode(errors="replace"), "file": "a.log", "rule": "r",
         "fields": {"user": "al", "admin": None}},
        {"text": "user=bo!\n  more", "file": "a.log", "rule": "r", "fields": {"user": "bo", "admin": "!"}}]


@pytest.mark.parametrize("form", FORMATS)
def test_a_reducer_writes_in_any_format(box, form):
    box.split(rule(".+", "counts", f"key = {{0}}\nreduce = count\nformat = {form}\n"), "b\na\nb\n")
    assert read_pairs(box, form, "out/counts") == b"a\t1\nb\t2\n"


@pytest.mark.parametrize("ending", ["", ".gz", ".zst"])
@pytest.mark.parametrize("form", FORMATS)
def test_a_file_can_be_empty_and_then_appended_to(box, form, ending):
    written = b""
    for log in [b"", pairs(15_000), pairs(3)]:
        box.split(pairs_rule(form, "kv" + ending), log, "--append")
        written += log
        assert read_pairs(box, form, "out/kv" + ending) == written


@pytest.mark.parametrize("form", ["sequencefile", "sequencefile-block"])
def test_a_sequencefile_is_the_same_with_any_number_of_threads(box, form):
    box.split(pairs_rule(form, "kv"), pairs(60_000), "-j", "1")
    first = box.files()
    box.batch(pairs_rule(form, "kv"), "a.log", "-j", "3", "--force")
    box.expect(first)


def test_one_kind_of_sequencefile_is_not_appended_to_another(box):
    box.split(pairs_rule("sequencefile", "kv.seq"), pairs(3))
    before = box.files()
    assert "kv.seq" in box.split(pairs_rule("sequencefile-block", "kv.seq"), pairs(3), "--append", status=1).said
    box.expect(before)


@pytest.mark.parametrize("ending", ["", ".gz", ".zst"])
@pytest.mark.parametrize("form", FORMATS)
def test_rolled_files_are_whole_and_within_max_size(box, form, ending):
    log = pairs(700)
    box.split(pairs_rule(form, "{index}" + ending, "max-size = 8000\n"), log)
    files = box.files()
    assert 3 < len(files) < 20 and max(map(len, files.values())) <= 8000
    assert read_pairs(box, form, "out") == log


@pytest.mark.parametrize("ending", ["gz", "zst"])
def test_thousands_of_compressed_files_take_appends(box, ending):
    rules = rule(r"k(\d+)", "{1}." + ending)
    for _ in range(2):
        box.split(rules, "".join(f"k{i}\n" for i in range(2000)) * 2, "--append", ulimit="-n 64")
    files = box.files()
    assert unpack(ending, b"".join(files.pop(f"{i}.{ending}") for i in range(2000))) == \
        "".join(f"k{i}\n" * 4 for i in range(2000)).encode()
    assert not files


def mybatis_line(thread, message):
    return f"2024-03-01 10:00:00.000 DEBUG 7 --- [{thread}] shop.PetMapper.insert : {message}\n"


def insert(thread, *values):
    return (mybatis_line(thread, "==>  Preparing: INSERT INTO t VALUES (?, ?) -- why?"),
            *(mybatis_line(thread, "==> Parameters: " + value) for value in values))


def rows_after(script):
    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE t (n, text);\n" + script.decode())
    return database.execute("SELECT * FROM t").fetchall()


TEXTS = ["", "null", " it's ", "why?", "a\\", "'); DROP TABLE t; --", "a\nb\n", "f(x), g(Y), z", "a(String), b",
         "/*", "请尽快发货", "x\n==> Parameters: 1(Long), y"]


@pytest.mark.parametrize("saved", [str, lambda log: log.replace("DEBUG", "\x1b[32mDEBUG\x1b[0;39m"),
                                   lambda log: log.replace("\n", "\r\n")], ids=["plain", "colours", "crlf"])
def test_sqlite_gets_back_every_value_of_interleaved_threads(box, saved):
    threads = [insert(f"exec-{i}", f"{text}(String), {-i}(Long)") for i, text in enumerate(TEXTS)]
    log = "".join(lines[0] for lines in threads) + "".join(lines[1] for lines in reversed(threads))
    box.split(MYBATIS + "dialect = standard\n", saved(log))
    assert rows_after(box.read("out/q.sql")) == [(text, -i) for i, text in enumerate(TEXTS)][::-1]


def test_unsettled_statements_are_counted_and_do_nothing(box):
    lines = insert("a", "1(Long), null", "a(String), b(String), \rDELETE FROM t;\nDELETE FROM t;(String)")
    done = box.split(MYBATIS, "".join(lines), "--report", "report.json", "-q")
    assert rows_after(box.read("out/q.sql")) == [(1, None)]
    assert box.read("out/q.sql").count(b"\n-- DELETE FROM t;") == 2
    assert "1 " in done.said and "SQL" in done.said
    assert box.report()["outputs"][0]["records"] == 3


def test_a_value_cut_off_by_single_line_records_names_the_remedy(box):
    box.split(MYBATIS.replace("yes", "no"), "".join(insert("a", "1(Long), two\nlines(String)")))
    assert rows_after(box.read("out/q.sql")) == [] and b"multiline = yes" in box.read("out/q.sql")


def test_rolled_sql_files_each_run(box):
    log = "".join(insert("a", *(f"{i}(Long), a\nb(String)" for i in range(100))))
    box.split(MYBATIS.replace("q.sql", "{index}.sql") + "max-size = 1000\n", log)
    files = [data for _, data in sorted(box.files().items())]
    assert len(files) > 10 and max(map(len, files)) <= 1000
    assert [row for data in files for row in rows_after(data)] == [(i, "a\nb") for i in range(100)]


def test_a_statement_is_remembered_between_runs_with_state(box):
    for line in insert("a", "1(Long), null", "2(Long), null"):
        box.append("a.log", line)
        box.batch(MYBATIS.replace("yes", "no"), "--state", "state", "a.log")
    assert rows_after(box.read("out/q.sql")) == [(1, None), (2, None)]
    assert b"UNSETTLED" not in box.read("out/q.sql")


def test_every_statement_of_the_sample_is_settled(box):
    sample = PROJECT / "samples/shop.log"
    box.batch(MYBATIS, sample)
    sql = box.read("out/q.sql")
    assert b"UNSETTLED" not in sql and sql.count(b";\n") == sample.read_bytes().count(b"==> Parameters:")


@pytest.mark.parametrize("name", ["a.gz", "a.zst"])
def test_compressed_members_are_not_appended_to_plain_text(box, name):
    box.write(f"out/{name}", "plain\n")
    assert f"cannot append to out/{name}" in box.split(rule("x", name), "x\n", "--append", status=1).said
    box.expect({name: "plain\n"})
