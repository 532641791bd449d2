"""Readable lines, folded traces, the bars, and what the screen says about live input."""
import json
import os
import re

import pytest

from sandbox import rule

TRACE = ("a.Wrapper: no\n" + "\tat a.A.b(A.java:1)\n" * 9 + "Caused by: java.io.IOException: full\n"
         + "\tat a.B.c(B.java:2)\n" * 3)
SPRING = ("2024-03-07T09:15:01.250Z  WARN 4711 --- [nio-8080-exec-1] "
          "c.example.shop.orders.OrderController    : slow order\n")


def clock(second):
    return f"2024-03-07 {second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"


def outage():
    """Six even hours, in which errors take the place of some records from 02:10 to 02:20."""
    return [f"{clock(n)} {'ERROR pool exhausted' if 7800 <= n < 8400 and n % 2 else 'INFO served order'}\n"
            for n in range(21600)]


@pytest.mark.parametrize("record, readable", [
    ('{"pid":7,"level":50,"ts":"2024-03-07T09:15:01.250Z","req":{"id":"a b"},"msg":"no luck"}\n',
     '09:15:01.250 ERROR no luck  req.id="a b" pid=7'),
    ('ts=2024-03-07T09:15:01Z user=bo level=info msg="let in"\n', "09:15:01 INFO  let in  user=bo"),
    (SPRING, "09:15:01.250 WARN  slow order  thread=nio-8080-exec-1")])
def test_hard_lines_open_readable(box, term, record, readable):
    box.write("a.log", record * 3)
    term.open("a.log", size=(80, 24))
    term.see(readable)
    term.type("L")
    term.see(record[:70].strip())
    term.quit()


def test_short_headers_open_raw(box, term):
    box.write("a.log", "2024-03-07 09:15:01 INFO [main] a.B - up\n")
    term.open("a.log")
    term.see("2024-03-07 09:15:01 INFO [main] a.B - up")
    term.type("L")
    term.see("09:15:01 INFO  up  ")


def test_a_rule_from_a_readable_line_is_about_the_record(box, term):
    box.write("a.log", SPRING * 3)
    term.open("-o out a.log")
    term.see("WARN  slow order")
    term.type("A\n\x15like.log\nr")
    term.see("Done")
    box.expect({"like.log": SPRING * 3})


@pytest.mark.parametrize("log", [
    f"2024-03-07 09:15:01 ERROR failed\n{TRACE}",
    json.dumps({"time": "2024-03-07T09:15:01Z", "level": "error", "msg": "failed", "stack": TRACE}) + "\n"])
def test_a_folded_trace_shows_its_first_line_and_root_cause(box, term, log):
    box.write("a.log", log)
    term.open("-m a.log")
    shown = term.see("ERROR failed", "Caused by: java.io.IOException: full", "13 more lines")
    assert "A.java" not in shown
    term.type("c")
    term.see("A.java")


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
@pytest.mark.parametrize("step, count", [(1, 900), (1, 21600), (7, 500), (60, 360), (0.731, 1150)])
def test_an_even_log_has_a_flat_top(box, term, size, step, count):
    box.write("a.log", "".join(f"{clock(int(n * step))}.{round(n * step * 1000) % 1000:03} INFO tick\n"
                               for n in range(count)))
    term.open("a.log", size=size)
    axis, top = term.see(f"{count:,} records", "in this bar").splitlines()[1:3]
    assert "▼" in axis and re.search(r"\d\d:\d\d", axis[:size[0] - 21])
    bars = top.split()[0]
    assert len(bars) > size[0] / 2 and set(bars[1:-2]) == {"█"}


def test_an_outage_is_found_explained_and_written_in_few_keys(box, term):
    lines = outage()
    box.write("a.log", "".join(lines))
    term.open("a.log", size=(80, 24))
    term.see("} spike")
    term.type("}")
    term.see("02:10:01 ERROR", " errors")
    term.type("T\nD")
    term.see("What is different", "new", "first at 02:10:01")
    term.type("\n")
    term.see("300 of 21,600 records")
    term.type("X\t\n")
    term.see("Wrote 300 records")
    assert (box.root / "view.log").read_text() == "".join(line for line in lines if "ERROR" in line)
    term.quit()


def test_merged_inputs_are_not_followed(box, term):
    box.write("a.log", f"{clock(1)} a\n")
    box.write("b.log", f"{clock(2)} b\n")
    term.open("--merge a.log b.log")
    term.see("2 records")
    term.type("f")
    term.see("cannot be followed", without=" following ")


def test_a_trickling_pipe_is_followed(box, term):
    os.mkfifo(box.root / "pipe")
    term.open("< pipe")
    with open(box.root / "pipe", "w", buffering=1) as pipe:
        pipe.write("".join(f"old {n}.\n" for n in range(200)))
        term.see("following", "old 199.")
        pipe.write("fresh\n")
        term.see("fresh")


def test_a_run_from_a_filtered_view_says_that_it_wrote_more(box, term):
    box.write("t.rules", rule("line"))
    box.write("a.log", "line one\nline two\n")
    term.open("-r t.rules -o out a.log")
    term.see("2 records")
    term.type("&two\nr")
    term.see("Done", "records that this view hides")
    box.expect({"hit.log": "line one\nline two\n"})


def test_a_rule_added_to_a_live_run_counts_what_it_wrote(box, term):
    box.write("t.rules", rule("ERROR"))
    box.write("a.log", "ERROR a\n" + "WARN old\n" * 74)
    term.open("-r t.rules -o out a.log")
    term.see("75 records")
    term.type("Ry")
    box.wait(lambda: box.files().get("hit.log"), "the first rule's file")
    term.type("aWARN\nwarn.log\n")
    box.wait(lambda: "warn.log" in box.files(), "the new rule's file")
    box.append("a.log", "WARN new\n" * 3)
    term.wait(lambda shown: re.search(r"warn.log \(this run\) +3 ", shown), "the count of the file")


def test_the_level_has_its_colour_and_the_time_is_dim(box, term):
    box.write("a.log", f"{clock(1)} INFO up\n{clock(2)} ERROR down\n")
    term.open("a.log", before="TERM=xterm-256color ")
    term.see("ERROR down")
    line = next(line for line in term.text(styled=True).splitlines() if "down" in line)
    assert re.search(r"\x1b\[48;5;210m .*38;5;244m.*00:00:02.*38;5;196mERROR", line), line
