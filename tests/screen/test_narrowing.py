"""Narrowing the view by time and by filters, counting it, and writing it."""
import gzip
import json
import os

import pytest

from sandbox import rule

NIGHT = [f"2024-03-0{7 + hour // 24} {hour % 24:02}:{minute:02}:00 INFO at {hour}h{minute}.\n"
         for hour in range(22, 28) for minute in range(60)]
ORDERS = [json.dumps({"level": 50 if n % 7 == 0 else 30, "time": 1709802900000 + n * 1000,
                      "tenant": "globex" if n % 3 else "acme", "took": n, "msg": f"order{n} done"}) + "\n"
          for n in range(900)]


def minutes(since, until):
    return "".join(NIGHT[since:until])


def written(box, name):
    return (box.root / name).read_text()


def open_log(box, term, lines, arguments="a.log", **options):
    box.write("a.log", "".join(lines))
    term.open(arguments, **options)
    term.see(f"{len(lines):,} records")


def write_view(term, name="view.log"):
    term.type(f"X{name}\n")
    term.see("Wrote")


@pytest.mark.parametrize("typed, since, until", [
    ("02:12-02:23", 252, 263), ("23:58 - 0:02", 118, 122), ("03:50-", 350, 360), ("-22:03", 0, 3),
    ("21:00..22:02", 0, 2), ("2024-03-08 02:12-02:14", 252, 254), ("02:12 to 2024-03-08T02:15", 252, 255),
    ("2024-03-08", 120, 360)])
def test_a_window_is_the_view(box, term, typed, since, until):
    open_log(box, term, NIGHT)
    term.type(f"T{typed}\n")
    term.see(f"{until - since} of 360 records", NIGHT[since].strip())
    write_view(term)
    assert written(box, "view.log") == minutes(since, until)
    assert sorted(path.name for path in box.root.iterdir() if path.name[0] in "_v") == ["view.log"]
    term.quit()


def test_a_run_and_its_command_obey_the_window(box, term):
    box.write("t.rules", rule("INFO"))
    open_log(box, term, NIGHT, "-r t.rules -o out a.log", size=(160, 30))
    term.type("T02:12-02:23\nr")
    term.see("Done", "--since '2024-03-08 02:12:00' --until '2024-03-08 02:23:00'")
    box.expect({"hit.log": minutes(252, 263)})
    term.type("T\x15\n")
    term.see_no("of 360")


def test_the_cursor_sets_the_window_with_its_record_inside(box, term):
    open_log(box, term, NIGHT)
    term.type("jj(")
    term.see("358 of 360")
    term.see_no("at 22h1.")
    term.type("jjj)")
    term.see("4 of 360")
    write_view(term)
    assert written(box, "view.log") == minutes(2, 6)


def test_a_drag_over_the_bars_sets_the_window(box, term):
    open_log(box, term, NIGHT)
    term.see("in this bar")
    term.type('\x1b[M I#')  # the button goes down in column 41 of row 3, and up in column 61
    term.see_no("at 22h0.")
    term.type('\x1b[M#]#')
    shown = term.see(" of 360 records")
    assert 80 < int(shown.split(" of 360")[0].split()[-1]) < 110


def test_a_time_of_day_means_the_one_that_the_log_has(box, term):
    open_log(box, term, NIGHT)
    term.type("t02:13\n")
    term.see("at 26h13.")
    term.type("t23:30\n")
    term.see("at 23h30.")


def test_since_opens_inside_its_window(box, term):
    open_log(box, term, NIGHT, "--since 02:10 a.log")
    shown = term.see("110 of 360 records", "at 26h10.")
    assert "at 26h9." not in shown


def test_filters_stack_and_esc_drops_the_last(box, term):
    open_log(box, term, ORDERS)
    term.type("&took>=600\n&!globex\n")
    term.see("100 of 900 records", "order603")
    write_view(term)
    assert written(box, "view.log") == "".join(ORDERS[600::3])
    term.press("Escape")
    term.see("300 of 900 records")
    term.press("Escape")
    term.see_no("of 900")
    term.quit()


def test_filters_become_a_rule_that_takes_the_same_records(box, term):
    open_log(box, term, ORDERS, "-o out a.log")
    term.type("&took>=600\n&!globex\n&order6\n|late.log\nr")
    term.see("Done")
    box.expect({"late.log": "".join(ORDERS[600:700:3])})


def test_a_search_is_counted_within_the_view(box, term):
    open_log(box, term, ORDERS)
    term.type("/acme\n")
    term.see("300 found")
    term.type("&took<30\n")
    term.see(" 10 found")


def test_a_count_drills_down(box, term):
    open_log(box, term, ORDERS + ['{"msg":"nobody"}\n'])
    term.type("#tenant\n")
    shown = term.see("2 values", "600", "300", "(records without it)")
    assert shown.index("  600  ") < shown.index("  300  ")
    term.type("j\n")
    term.see("300 of 901 records", "tenant = acme")
    term.type("#level\n")
    term.see("257", "43")
    term.type("!")
    term.see("43 of 901 records")
    term.quit()


def test_causes_list_the_distinct_failures(box, term):
    trace = ("2024-03-07 10:00:00 ERROR failed\na.Wrapper: x\n\tat a.A.b(A.java:1)\n"
             "Caused by: {}: y\n\tat a.B.c(B.java:2)\n")
    lines = [trace.format("java.io.IOException" if n % 3 else "java.sql.SQLException") for n in range(9)]
    open_log(box, term, lines)
    term.type("#@cause\n")
    term.see("2 values")
    term.type("j\n")
    write_view(term)
    assert written(box, "view.log") == "".join(lines[::3])


def test_the_view_is_written_as_a_rule_would(box, term):
    lines = [f"2024-03-07 10:00:0{n} INFO card=411{n} to bob{n % 2}@example.com\n" for n in range(6)]
    box.write("t.rules", "[input]\nmask = card=(\\d+)\n")
    box.write("a.log", "".join(lines))
    os.chmod(box.root / "a.log", 0o600)
    term.open("-r t.rules a.log")
    term.see("6 records")
    term.type("&bob1@\nX\t{x}.log.gz\n")
    term.see("Wrote 3 records")
    assert gzip.decompress((box.root / "{x}.log.gz").read_bytes()).decode() == "".join(
        f"2024-03-07 10:00:0{n} INFO card=*** to ***\n" for n in (1, 3, 5))
    assert (box.root / "{x}.log.gz").stat().st_mode & 0o077 == 0


def test_pieces_hold_whole_records(box, term):
    open_log(box, term, NIGHT)
    term.type("X\x0f4kB\nparts/night.log\n")
    term.see("Wrote 360 records")
    pieces = [path.read_text() for path in sorted((box.root / "parts").glob("night-*.log"))]
    assert len(pieces) == 4 and all(len(piece) <= 4000 and piece.endswith("\n") for piece in pieces)
    assert "".join(pieces) == minutes(0, 360)


def test_writing_asks_before_replacing_and_refuses_an_input(box, term):
    box.write("view.log", "mine\n")
    box.write("_SUCCESS", "")
    open_log(box, term, NIGHT)
    term.type("Xview.log\n")
    term.see("view.log exists")
    assert written(box, "view.log") == "mine\n"
    term.type("y")
    term.see("Wrote 360")
    assert written(box, "view.log") == minutes(0, 360) and (box.root / "_SUCCESS").exists()
    term.type("&22h\nXa.log\n")
    term.see("Nothing was written", "input")
    assert written(box, "a.log") == minutes(0, 360)


def test_a_table_is_written_as_csv(box, term):
    open_log(box, term, ORDERS)
    term.type("&took<30\n#tenant\n")
    term.see("2 values")
    write_view(term, "tenants.csv")
    assert written(box, "tenants.csv") == "tenant,count()\nglobex,20\nacme,10\n"
    term.type("q")
    term.quit()


def test_findings_keep_the_clock_of_the_log_and_are_written_as_csv(box, term):
    open_log(box, term, [f'10.0.0.1 - - [07/Mar/2024:09:{n // 60:02}:{n % 60:02} +0545] "GET /a HTTP/1.1" '
                         f'{502 if 600 <= n < 660 else 200} 7\n' for n in range(3000)])
    term.type("T09:10-09:11\nLD")
    term.see('status = "502"  first at 09:10:00', "09:10:00 502 GET /a")
    write_view(term, "why.csv")
    assert written(box, "why.csv") == 'where,inside,outside\n"status = ""502""",60,0\n'
