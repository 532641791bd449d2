"""Logs that change while they are open."""
import re

from sandbox import rule

LOG = "".join(f"INFO step {n};\n" for n in range(100))


def test_the_tail_scrolls_and_looking_back_pauses_it(box, term):
    box.write("t.rules", rule("ERROR"))
    box.write("a.log", LOG)
    term.open("-r t.rules a.log")
    term.see("100 records")
    term.type("f")
    term.see("following", "step 99;")
    box.append("a.log", "ERROR first\n")
    term.wait(lambda shown: re.search(r"hit\.log +ERROR first", shown), "the new line")
    term.type("b")
    term.see("paused")
    box.append("a.log", "ERROR second\n")
    term.see("102 records", without="ERROR second")
    term.type("f")
    term.see("following", "ERROR second")
    term.quit()


def test_rates_move_while_lines_come(box, term):
    box.write("a.log", LOG)
    term.open("-f a.log")
    term.see("following", " 0/s")
    term.wait(lambda shown: box.append("a.log", "more\n") and re.search(r" [1-9]\d*/s", shown), "a rate")
    term.quit()


def test_an_edited_rule_applies_from_then_on_to_what_is_written_live(box, term):
    box.write("t.rules", rule("ERROR"))
    box.write("a.log", "ERROR old\nWARN old\n")
    term.open("-r t.rules -o out a.log")
    term.see("WARN old")
    term.type("Ry")
    term.see("writing live")
    box.wait(lambda: box.read("out/hit.log") == b"ERROR old\n", "the old error")
    term.type("aWARN\n\ns")
    box.wait(lambda: box.read("out/warn.log") is not None, "the new rule's file")
    box.append("a.log", "WARN new\nERROR new\n")
    box.wait(lambda: b"new" in box.read("out/hit.log"), "the new error")
    term.type("R")
    term.see("4 records read")
    box.expect({"hit.log": "ERROR old\nERROR new\n", "warn.log": "WARN new\n"})
    term.quit()


def test_a_file_that_shrinks_is_a_message(box, term):
    path = box.write("a.log", LOG * 2000)
    term.open("a.log")
    term.see("200,000 records")
    path.write_text("short\n")
    term.type("G")
    term.wait(lambda shown: re.search("shr[au]nk|truncated", shown), "the message")
    term.quit()


def test_a_file_that_vanishes_is_a_message(box, term):
    path = box.write("a.log", LOG)
    term.open("-e INFO -t hit.log a.log")
    term.see("100 records")
    path.unlink()
    term.type("Gr")
    term.wait(lambda shown: re.search("No such file|deleted|removed|gone", shown), "the message")
    term.quit()
