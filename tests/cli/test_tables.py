"""`columns`: what a table takes from other rules, its header, its formats and its refusals."""
import fcntl
import gzip
import json
import random
import struct
import termios

import pytest

from sandbox import REST, rule
from test_printing import on_a_terminal
from test_ranges import Steps


def table(columns, to="-", more="", name="t"):
    return f"[rule {name}]\ncolumns = {columns}\nto = {to}\n{more}"


def printed(box, columns, log, more=""):
    return box.split(table(columns, more=more), log, "-q").stdout.decode()


def test_a_rule_with_an_aggregate_only_looks_wherever_it_stands(box):
    rules = (REST + table("k, count()", "first.csv", name="first") + rule("k=a") + "[rule d]\nmatch = k=d\ndrop = yes\n"
             + table("count()", "last.csv", "where = k != b\n", "last"))
    box.split(rules, "k=a\nk=b\nk=a\nk=d\n", "--report", "report.json")
    box.expect({"hit.log": "k=a\nk=a\n", "rest.log": "k=b\n", "first.csv": "k,count()\na,2\nb,1\nd,1\n",
                "last.csv": "count()\n3\n"})
    assert [entry["records"] for entry in box.report()["rules"]] == [4, 2, 1, 3]


def test_a_rule_without_an_aggregate_takes_its_records(box):
    box.split(REST + table("user, n as size", "t.tsv", r"match = by (?<user>\w+)"), "n=1 by al\r\nn=2\nk=v by bo\n")
    box.expect({"t.tsv": "user\tsize\nal\t1\nbo\t\n", "rest.log": "n=2\n"})


def test_filtered_records_are_not_counted(box):
    done = box.split("[input]\nwhere = n > 1\n" + table("sum(n)"), "n=1\nn=2\nn=3\n")
    assert done.stdout == b"sum(n)\n5\n"


def test_a_table_of_no_records_has_its_header_and_its_zero(box):
    rules = table("k, count()", name="a") + table("count(), sum(n), distinct(n)", name="b") + table("k", "k.csv")
    assert box.split(rules, "").stdout == b"k\tcount()\ncount()\tsum(n)\tdistinct(n)\n0\t\t0\n"
    box.expect({"k.csv": "k\n"})


def test_tables_on_standard_output_follow_the_records_and_each_other(box):
    rules = table("k, count()", name="a") + table("max(n)", more="format = csv\n", name="b") + rule("k=b", "-")
    done = box.split(rules, "k=a n=1\nk=b n=2\nk=a n=3\n")
    assert done.stdout == b"k=b n=2\nk\tcount()\na\t2\nb\t1\nmax(n)\n3\n"
    Steps(box, rules, "a.log", split_size=8).check()


def test_only_the_commit_of_a_cluster_prints_the_header(box):
    box.write("a.log", "n=1\nn=2\n")
    steps = Steps(box, table("n"), "a.log", split_size=4).plan()
    assert [steps.run(name).stdout for name in steps.names] == [b""] * 5
    assert steps.run("commit").stdout == b"n\n1\n2\n"


def test_rules_with_the_same_columns_share_a_table_and_others_may_not(box):
    rules = table("k, count()", "t.csv", "match = 1\n", "a") + table("k,count()", "t.csv", "match = [12]\n", "b")
    box.split(rules, "k=a 1\nk=a 2\nk=a 3\n")
    box.expect({"t.csv": "k,count()\na,2\n"})
    for other in (table("k", "t.csv"), rule("k", "t.csv")):
        assert "must agree on format, columns" in box.batch(rules + other, "--force", "a.log", status=1).said


def test_each_file_is_a_table_of_its_own(box):
    rules = table("k, sum(n)", "{.day}.csv", "top = 1\n")
    done = box.split(rules, "day=1 k=a n=1\nday=1 k=b n=2\nday=2 k=a n=3\nday=2 k=b n=x\nday=1 k=b n=y\n", "-q")
    box.expect({"1.csv": "k,sum(n)\nb,2\n", "2.csv": "k,sum(n)\na,3\n"})
    assert done.said.count("some values of n left out") == 1
    Steps(box, rules, "--force", "a.log", split_size=20).check()


def test_a_number_without_a_unit_is_left_out_beside_durations_in_any_row(box):
    log = "k=a t=1.5s\nk=a t=7\nk=b t=8\nk=a t=500µs\nk=a t=slow\nk=a\n"
    done = box.split(table("k, sum(t), p1(t), count(t)"), log, "-q")
    assert done.stdout == b"k\tsum(t)\tp1(t)\tcount(t)\na\t1500.5\t0.5\t4\nb\t\t\t1\n"
    assert "1 value of t left out of the table: not a number" in done.said
    assert "2 values of t left out of the table: a number with no unit" in done.said


def test_a_name_gives_the_unit_and_counting_warns_of_nothing(box):
    done = box.split(table("max(elapsedSeconds), distinct(k)"), "elapsedSeconds=2 k=a\nelapsedSeconds=3ms\n", "-q")
    assert (done.stdout.split()[-2:], done.said) == ([b"2000", b"1"], "")


def test_a_mean_has_up_to_six_decimals(box):
    log = "k=a n=2\nk=a n=0\nk=a n=0\nk=b n=-0.0000005\nk=c n=-0.0000004\nk=d n=0.9999995\n"
    assert printed(box, "k, mean(n)", log).split()[2:] == ["d", "1", "a", "0.666667", "c", "0", "b", "-0.000001"]


def test_csv_cells_are_never_formulas(box):
    values = ["=1+1", "+x", "-", "@a", "\tt", "\rr", "-5", "+1.5e3", "-1+1", "", '="a",b']
    box.split(table("v as '@v'", "v.csv"), "".join(json.dumps({"v": v}) + "\n" for v in values))
    box.expect({"v.csv": "'@v\n'=1+1\n'+x\n'-\n'@a\n'\tt\n\"'\rr\"\n-5\n+1.5e3\n'-1+1\n\"\"\n\"'=\"\"a\"\",b\"\n"})


def test_the_ending_chooses_the_format_only_for_a_table_without_one(box):
    more = "continue = yes\n"
    rules = (table("a, b", "t.CSV.gz", more, "gz") + table("a, b", "t.jsonl", more, "json") + rule("a", "r.csv", more)
             + table("a, b", "text.csv", more + "format = text\n") + table("a, b", "{.b}", more, "field"))
    box.split(rules, "a=1 b=x.csv\n")
    files = box.files()
    assert gzip.decompress(files.pop("t.CSV.gz")) == b"a,b\n1,x.csv\n"
    assert files == {"t.jsonl": b'{"a":"1","b":"x.csv"}\n', "r.csv": b"a=1 b=x.csv\n",
                     "text.csv": b"a\tb\n1\tx.csv\n", "x.csv": b"a\tb\n1\tx.csv\n"}


def test_newline_crlf_ends_rows_and_leaves_cells_alone(box):
    rules = "[output]\nnewline = crlf\n" + table("v", "t.csv") + table("v, count()", "n.csv", name="n")
    box.split(rules, '{"v":"a\\nb"}\n')
    box.expect({"t.csv": 'v\r\n"a\nb"\r\n', "n.csv": 'v,count()\r\n"a\nb",1\r\n'})


@pytest.mark.parametrize("option", [["--append"], ["--state", "state"]])
def test_each_file_has_its_header_once(box, option):
    rules = (table("n", "n.csv", "continue = yes\n", "plain") + table("n", "n.csv.gz", "continue = yes\n", "gz")
             + table("n", "{index}.csv", "max-size = 6\n"))
    for lines in ("", "n=1\n", "n=2\nn=3\n"):
        (box.write if "--append" in option else box.append)("a.log", lines)
        box.batch(rules, *option, "a.log")
    files = box.files()
    assert gzip.decompress(files.pop("n.csv.gz")) == b"n\n1\n2\n3\n"
    assert files == {"n.csv": b"n\n1\n2\n3\n", "00000.csv": b"n\n1\n2\n", "00001.csv": b"n\n3\n"}


def test_max_size_gives_each_part_of_a_summary_its_header(box):
    box.split(table("k, count() as n", "{index}.csv", "max-size = 12\n"), "k=a\nk=b\nk=c\nk=c\n")
    box.expect({"00000.csv": "k,n\nc,2\na,1\n", "00001.csv": "k,n\nb,1\n"})


def test_appending_ends_the_last_row_and_refuses_other_columns(box):
    box.write("out/t.csv", "a,b\n1,2")
    assert "not the header of these columns" in box.split(table("a", "t.csv"), "a=3 b=4\n", "--append", status=1).said
    box.batch(table("a, b", "t.csv"), "--append", "a.log")
    box.expect({"t.csv": "a,b\n1,2\n3,4\n"})


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.zst"])
def test_appending_reads_the_header_of_a_compressed_table(box, name):
    rng = random.Random(1)
    box.split(table("a, b", name), "".join(f"a={rng.random()}\n" for _ in range(60_000)))
    box.batch(table("a, b", name), "--append", "a.log")
    before = box.files()
    assert "not the header of these columns" in box.batch(table("a, c", name), "--append", "a.log", status=1).said
    assert box.files() == before


@pytest.mark.parametrize("option", [["--append"], ["--state", "state"], ["--follow"]])
def test_aggregates_are_refused_where_reduce_is(box, option):
    assert option[0] in box.split(table("count()", "t.csv"), "a\n", *option, status=2).said


@pytest.mark.parametrize("keys, said", [
    ("columns = a, avg(n)", "t.rules:2:14: there is no function avg()"),
    ("columns = a\ntop = 3", "add an aggregate"),
    ("columns = a\nkey = x", "`key` does not go with columns"),
    ("columns = a\nafter = 1", "`after` does not go with columns"),
    ("columns = a\nformat = mybatis", "choose text, jsonl or csv"),
    ("format = csv", "name the fields with `columns`"),
])
def test_mistakes_are_refused_with_a_remedy(box, keys, said):
    assert said in box.split(f"[rule t]\n{keys}\nto = t\n", "a=1\n", status=2).said


def drawn(box, rules, log, width=30):
    def start(terminal):
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
        return box.start("--batch", "-q", "-r", "t.rules", "a.log", stdout=terminal)

    box.write("t.rules", rules)
    box.write("a.log", log)
    return on_a_terminal(start).decode().split("\n")


def test_a_terminal_gets_aligned_cells_and_bars(box):
    log = "k=订单\n" * 16 + "k=e\u0301\n" * 3 + '{"k":"\\u001b[2J"}\n'
    assert drawn(box, table("k, count() as n"), log) == [
        "k         n",
        "订单     16  ████████████████",
        "e\u0301         3  ███",
        "\\x1b[2J   1  █", ""]
    box.env["LC_ALL"] = "C"
    assert drawn(box, table("k, count() as n"), "k=a\nk=a\nk=b\n", 13) == ["k  n", "a  2  ######", "b  1  ###", ""]


def test_rows_of_records_are_aligned_too_and_csv_is_not(box):
    log = "n=1 k=abc\nn=100\n"
    assert drawn(box, table("n, k"), log) == ["  n  k", "  1  abc", "100", ""]
    assert drawn(box, table("n, k"), "") == ["n  k", ""]
    assert drawn(box, table("n, k", more="format = csv\n"), log) == ["n,k", "1,abc", "100,", ""]
    assert drawn(box, table("sum(n)") + table("count(k)", name="u"), log) == [
        "sum(n)", "   101", "", "count(k)", "       1", ""]
