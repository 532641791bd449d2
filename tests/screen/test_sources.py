"""Several inputs: their names, their own lines, hiding and merging."""
import gzip
import re

import pytest

from sandbox import rule


def lines(host, seconds):
    return [f"2024-03-07 10:00:{second:02} INFO {host} at {second};\n" for second in seconds]


@pytest.fixture
def hosts(box):
    for host in ("web1", "web2"):
        (box.root / "logs" / host).mkdir(parents=True)
    box.write("logs/web1/app.log.2.gz", gzip.compress("".join(lines("one", range(0, 20, 2))).encode()))
    box.write("logs/web2/app.log", "".join(lines("two", range(1, 20, 2))))


def test_a_merged_record_has_its_own_name_and_line(hosts, term):
    term.open("--merge logs", size=(160, 45))
    shown = term.see("20 records", "web1/app.log.2.gz line 1 ", "two at 1;")
    assert re.search(r"^web2/app.log +· .*two at 1;", shown, re.M)
    term.type("jjjjj")
    term.see("web2/app.log line 3 ")
    term.type("7g")
    term.see("web2/app.log line 7 ")
    term.quit()


def test_the_panel_hides_an_input_and_shows_it_again(hosts, term):
    term.open("logs", size=(80, 24))
    term.see("20 records")
    term.type("I ")
    term.see("10 of 20 records", "○", "two at 1;", without="one at")
    term.type("j ")
    term.see("No record passes")
    term.type("k ")
    term.see("10 of 20 records", "one at 0;", without="two at")
    term.type("j\n")
    term.see("10 of 20 records", "two at 1;")
    term.quit()


def test_merging_on_the_screen_merges_the_run(box, hosts, term):
    box.write("t.rules", rule("INFO"))
    term.open("-r t.rules -o out logs")
    term.see("20 records")
    term.type("Im")
    term.wait(lambda shown: re.search(r"one at 0;\n.*two at 1;", shown), "merged records")
    term.type("qr")
    term.see("Done", "--merge")
    box.expect({"hit.log": "".join(sorted(lines("one", range(0, 20, 2)) + lines("two", range(1, 20, 2))))})
