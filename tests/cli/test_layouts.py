"""Where records start under multiline, and what of a line a rule sees."""
import pytest

from sandbox import rule

BLOCKINGS = pytest.mark.parametrize("blocks", [[], ["--block-size", 1, "-j", 1], ["--block-size", 48, "-j", 3]])
MULTILINE = "[input]\nmultiline = yes\n"
COMPOSE = MULTILINE + "unwrap = compose\n"
BRACKETED = rule("^", "hit.log", "value = <{record}>\n")
JOURNAL = "Mar 07 09:15:00 box job[7]: "

RECORDS = {
    "alb": [f'{scheme} 2024-03-07T09:15:42.100000Z app/a/0 192.0.2.7:41 - -1 -1 -1 502 - 9 2 "GET http://a/ HTTP/1.1"'
            for scheme in ("h2", "https", "http", "ws", "wss", "grpcs")],
    "slow queries": ["# Time: 240307  9:15:42\n# User@Host: a[a] @ h []\n# Query_time: 4.1\nSET timestamp=1709802938;",
                     "# User@Host: a[a] @ h []\nSELECT 1;"],
    "dotnet": ["info: Shop.Host[14]\n      Listening", "fail: Shop.Orders[0]\n      Gone\n         at Shop.Save()"],
    "rails": ['Started GET "/" for 192.0.2.7 at 2024-03-07 09:15:42 +0000\nCompleted 200 OK in 9ms'] * 2,
    "pretty JSON": ['{\n  "a": [\n  {\n  }\n  ]\n}', '{\n  "a": 1\n}', "{\n}"],
    "pretty JSON after a banner": ["banner", "{", "}", '{\n  "a": 1\n}', "{\n}"],
    "a body": ['2024-03-07 09:15:42 INFO got\n{\n  "a": 1\n}', "ERROR:asyncio:never awaited\nError: detail"],
    "levels alone": ["ERROR failed\nTraceback (most recent call last):", "INFO: next",
                     "2024-03-07 09:15:42 got\nERROR x"],
    "java.util.logging": ["Mar 07, 2024 9:15:42 AM a.B run\nINFO: 2024-03-07 09:15:00 is due",
                          "Mar 07, 2024 9:15:43 AM a.B run\nSEVERE: gone"],
    "forwarded": [", ".join(["2001:db8:1111:2222::7"] * 12) + ' - - [07/Mar/2024:09:15:42 +0000] "GET /" 200 1'] * 2,
    "journal": [JOURNAL + f"\n{JOURNAL}".join(["failed", "Traceback (most recent call last):", '  File "a.py", line 8',
                                               "    row[key]", "KeyError: 1"]),
                JOURNAL + "next", "-- Boot 3f2a --", "Mar 07 09:15:00 box other[8]:   File \"a.py\", line 8"],
    "containers": ["api-1  | 2024-03-07 09:15:01 ERROR failed\napi-1  | a.Error: x", "db-1   | 2024-03-07 09:15:01 up",
                   "api-1  | \tat a.B.c(B.java:1)"],
}


def bracketed(records):
    return "".join(f"<{record}>\n" for record in records)


def run_in_ranges(box, rules, size):
    box.write("t.rules", rules)
    options = ["--work", "work", "--split-size", size, "-r", "t.rules", "-o", "out", "a.log"]
    for step in [*box.run("--step", "plan", *options).stdout.decode().split(), "commit"]:
        box.run("--step", step, *options)


@BLOCKINGS
@pytest.mark.parametrize("kind", RECORDS)
def test_multiline_keeps_these_records_whole(box, kind, blocks):
    box.split(MULTILINE + BRACKETED, "\n".join(RECORDS[kind]) + "\n", *blocks)
    box.expect({"hit.log": bracketed(RECORDS[kind])})


@pytest.mark.parametrize("kind", ["slow queries", "pretty JSON", "pretty JSON after a banner", "journal"])
def test_a_range_knows_the_line_before_it(box, kind):
    log = box.write("a.log", "\n".join(RECORDS[kind]) + "\n")
    run_in_ranges(box, MULTILINE + BRACKETED, log.stat().st_size // 10)
    box.expect({"hit.log": bracketed(RECORDS[kind])})


def test_a_later_run_knows_the_line_before_it(box):
    rules = MULTILINE + rule("failed")
    box.write("a.log", JOURNAL + "failed\n")
    box.batch(rules, "--state", "state", "a.log")
    box.append("a.log", JOURNAL + "Traceback (most recent call last):\n" + JOURNAL + "next\n")
    box.batch(rules, "--state", "state", "a.log")
    box.expect({"hit.log": JOURNAL + "failed\n" + JOURNAL + "Traceback (most recent call last):\n"})


def test_pretty_json_is_dated_by_its_time_field(box):
    log = '{\n  "due": "2031-01-01T00:00:00Z",\n  "time": "2024-03-07T09:15:42Z"\n}\n'
    box.split(MULTILINE + rule("^", "{time:%F}"), log)
    box.expect({"2024-03-07": log})


CONTAINERS = ["api-1  | 2024-03-07 09:15:01 ERROR failed\n", "db     | 2024-03-07 09:15:01 INFO up\n",
              "\033[36mapi-1  | \033[0ma.Error: x\n", "\033[33mdb     |\033[0m  and well\n", "api-1  | \tat a.B\n"]
API_TRACE = "2024-03-07 09:15:01 ERROR failed\na.Error: x\n\tat a.B"


@BLOCKINGS
def test_each_container_keeps_its_own_trace(box, blocks):
    box.split(COMPOSE + BRACKETED, "".join(CONTAINERS), *blocks)
    box.expect({"hit.log": bracketed([API_TRACE, "2024-03-07 09:15:01 INFO up\n and well"])})


def test_containers_keep_their_traces_from_run_to_run(box):
    box.write("a.log", "")
    for line in CONTAINERS:
        box.append("a.log", line)
        box.batch(COMPOSE + rule("ERROR"), "--state", "state", "a.log")
    box.expect({"hit.log": API_TRACE + "\n"})


def test_containers_keep_their_traces_across_a_rotation(box):
    box.write("logs/a.log.1", "".join(CONTAINERS[:2]))
    box.write("logs/a.log", "".join(CONTAINERS[2:]))
    box.batch(COMPOSE + rule("ERROR"), "logs")
    box.expect({"hit.log": API_TRACE + "\n"})


def test_too_many_containers_are_a_problem(box):
    log = "".join(f"job-{i} | 2024-03-07 09:15:01 up\n" for i in range(300))
    assert "more than 252 containers" in box.split(COMPOSE + rule("up"), log, status=3).said
    box.expect({"hit.log": "2024-03-07 09:15:01 up\n" * 300})


def test_plain_multiline_names_the_setting_for_containers(box):
    assert "unwrap = compose" in box.split(MULTILINE + rule("ERROR"), "".join(CONTAINERS), "-q").said


@pytest.mark.parametrize("padding", ["", "a line that makes the block long enough for wide searches\n" * 3])
@pytest.mark.parametrize("line, seen", [
    ("\ufeffERROR x", "ERROR x"),
    ("\r 10%|█  | 1/9\r 20%|██ | 2/9\r             \rERROR x", "ERROR x"),
    ("loading a long name\r\033[KERROR x", "ERROR x"),
    ("1/9\r2/9\rERROR x\r", "ERROR x"),
    ("\033]8;;https://a.example/\aERROR\033]8;;\033\\ x", "ERROR x"),
    ("\033[31mERROR\033[m\017 x", "ERROR x"),
    ("a longer text\rx", "a longer text\rx"),
    ("stray\rand much more text", "stray\rand much more text"),
    ("2024/03/07 a\rand much more text", "2024/03/07 a\rand much more text"),
    ("\033]8;;never ended", "\033]8;;never ended"),
])
def test_a_rule_sees_what_a_terminal_shows_and_a_file_gets_it_all(box, line, seen, padding):
    rules = rule("^(?!a line).*", "seen.log", "value = <{0}>\ncontinue = yes\n", "seen") + rule("^", "all.log")
    log = f"a line\n{padding}{line}\n{padding}"
    box.split(rules, log)
    assert box.read("out/seen.log").rstrip(b"\r\n") == f"<{seen}>".encode()
    assert box.read("out/all.log") == log.encode()


@pytest.mark.parametrize("line", ["\rtoken SECRET\r             \rok", "\033]8;;https://a/?token SECRET\aok\033]8;;\a",
                                  "token \033]8;;https://a/\aSECRET\033]8;;\a"])
def test_a_mask_sees_both_what_is_shown_and_what_is_hidden(box, line):
    box.split("[input]\nmask = token (\\w+)\n" + rule("^"), f"a\n{line}\n")
    assert b"SECRET" not in box.read("out/hit.log") and b"***" in box.read("out/hit.log")


TORN = ("2024-03-07 23:59:00 INFO a\n more\n2024-03-07 23:59:01 INFO to" + "\0" * 40
        + "2024-03-08 00:05:00 ERROR b\n c\n")
MENDED = ["2024-03-07 23:59:00 INFO a\n more", "2024-03-07 23:59:01 INFO to", "2024-03-08 00:05:00 ERROR b\n c"]


@BLOCKINGS
def test_a_run_of_nuls_ends_a_torn_line(box, blocks):
    box.split(MULTILINE + BRACKETED, TORN, *blocks)
    box.expect({"hit.log": bracketed(MENDED)})
    box.split(rule("^2024-03-08|^x"), TORN + "x\0\0y\n", "--force", *blocks)
    box.expect({"hit.log": "2024-03-08 00:05:00 ERROR b\nx\0\0y\n"})


@pytest.mark.parametrize("size", [15, 60])
def test_a_range_may_begin_at_a_tear(box, size):
    box.write("a.log", TORN)
    run_in_ranges(box, MULTILINE + BRACKETED, size)
    box.expect({"hit.log": bracketed(MENDED)})


BILLING = r"""[layout billing]
match = ^(?<account>\d+)\|(?<time>[^|]+)\|(?<level>\w)\|(?<message>.*)
"""


@BLOCKINGS
def test_a_layout_starts_records_and_dates_them(box, blocks):
    records = ["47|03.04.2024 09:15:00|E|due 2031-01-01 00:00:00\nby the bank", "2024-04-04 09:15:00 INFO other\n more"]
    box.split(MULTILINE + BILLING + "time-format = %d.%m.%Y %T\n" + rule("^", "{time:%F}", "value = <{record}>\n"),
              "\n".join(records) + "\n", *blocks)
    box.expect({"2024-04-03": bracketed(records[:1]), "2024-04-04": bracketed(records[1:])})


def test_the_keys_of_input_win_over_a_layout(box):
    log = "47|2024-04-03 09:15:00|E|due 05/06/2031\n48|2024-04-04 09:15:00|E|x\n"
    box.split("[input]\nrecord-start = ^47\ntime-format = %d/%m/%Y\n" + BILLING + rule("^", "{time:%F}"), log)
    box.expect({"2031-06-05": log})


def test_a_layouts_times_of_day_pass_midnight(box):
    box.split(BILLING + "time-format = %Hh%M\n" + rule("^", "{time:%F}"), "1|23h00|E|a\n1|01h00|E|b\n")
    assert len(box.files()) == 2


def test_json_and_pairs_start_records_where_a_field_is_named(box):
    box.split("[rule r]\nwhere = has a\nvalue = <{record}>\nto = hit.log\n", '{"a":1}\n\tat a.B\na=2\n more\nb=3\n')
    box.expect({"hit.log": bracketed(['{"a":1}\n\tat a.B', "a=2\n more"])})


@pytest.mark.parametrize("heading", ["org.postgresql.util.PSQLException: failed", "Caused by: a.B: failed"])
def test_a_level_word_in_an_exceptions_message_starts_no_record(box, heading):
    trace = f"2024-03-07 09:15:00 ERROR x\n{heading}\nERROR: duplicate key\n\tat a.B.c(B.java:1)\n"
    box.split(MULTILINE + rule("failed"), trace + "2024-03-07 09:15:01 INFO y\n")
    box.expect({"hit.log": trace})


@pytest.mark.parametrize("line", [
    "00:15:00 07/Mar/2024 INFO x", "2024-03-07 09:15:00 +09:10.0.0.1(5):u@d:[1]:LOG:  x",
    "2024-03-07 05:45:00 +05:30:10.0.0.1(5):u@d:[1]:LOG:  x"])
def test_times_that_run_into_their_neighbours(box, line):
    assert box.run("--batch", "-c", "time(1m)", stdin=line + "\n").stdout.split()[1] == b"2024-03-07T00:15:00"


def test_an_ambiguous_date_in_a_condition_names_its_remedy(box):
    assert "time-format" in box.run("--batch", "-w", "time > 2024-01-01", stdin="03/04/2024 09:15:00 INFO x\n").said


def test_a_preset_of_single_lines_leaves_another_sets_traces_whole(box):
    trace = "2024-03-07 09:15:00 ERROR x\na.Bad: y\n\tat a.B.c(B.java:1)\n"
    box.run("--batch", "-r", "java-errors", "-r", "access-log", "-o", "out", stdin=trace)
    assert box.read("out/exceptions/a.Bad.log") == trace.encode()
