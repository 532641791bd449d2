"""The rule set and the world outside the screen: an editor, the disk, a slow log and the terminal's colours."""
import re

import pytest

from sandbox import rule

TRACE = "2024-03-07 09:15:02 ERROR failed\na.Bad: x\n\tat a.B.c(B.java:1)\n\tat a.B.d(B.java:2)\n"


def test_the_editor_gets_the_terminal_and_the_rules_are_reloaded(box, term):
    box.write("t.rules", rule("one"))
    box.write("a.log", "one\ntwo\ntwo\n")
    box.write("editor",
              'echo "EDITING $1"; read word; printf "[rule more]\\nmatch = $word\\nto = more.log\\n" >> "$1"\n')
    term.open("-r t.rules", before="cat a.log | VISUAL= EDITOR='sh editor' ", size=(200, 24))
    term.see("3 records")
    term.type("V")
    term.see("EDITING", "/t.rules")
    term.type("two\n")
    term.see("Reloaded t.rules", "more.log   two")
    term.quit()


def test_a_change_on_disk_offers_a_reload(box, term):
    box.write("t.rules", rule("one"))
    box.write("a.log", "one\ntwo\n")
    term.open("-r t.rules a.log")
    term.see("hit.log    one")
    box.write("t.rules", rule("two"))
    term.see("V reloads t.rules", "hit.log    one")
    term.type("V")
    term.see("hit.log    two")
    term.type("z")
    term.see("hit.log    one")


def test_a_trace_that_comes_later_turns_multiline_on(box, term):
    box.write("a.log", "2024-03-07 09:15:00 INFO up\n")
    term.open("--follow a.log")
    term.see("INFO up", "preset that fits")
    with open(box.root / "a.log", "a") as log:
        log.write(TRACE + "2024-03-07 09:15:03 INFO on\n")
    term.see("(multi-line)", "3 records")


def test_a_run_that_waits_for_a_pipe_keeps_traces_whole(box, term):
    box.write("a.log", TRACE * 20)
    term.open("-r new.rules -o out", before="(until test -e go; do sleep 0.01; done; cat a.log) | ")
    term.see("Rules")
    term.type("aERROR\ne.log\nr")
    term.see("when the pipe ends")
    box.write("go", "")
    term.see("Done")
    box.expect({"e.log": TRACE * 20})


@pytest.mark.parametrize("terminal", ["xterm-256color", "xterm"])
def test_eight_files_look_different_and_none_is_red(box, term, terminal):
    box.write("t.rules", "".join(f"[rule r{n}]\nmatch = line{n}\nto = file{n}\n" for n in range(8)))
    box.write("a.log", "".join(f"line{n}\n" for n in range(8)))
    term.open("-r t.rules a.log", before=f"TERM={terminal} ", size=(100, 45))
    term.see("→ file7", "12.5%")
    looks = [re.search(rf"→ (\S*?)file{n}", term.text(styled=True))[1] for n in range(8)]
    assert len(set(looks)) == 8, looks
    assert not any(re.search(r"\[(31|91|38;5;(1|9|124|160|166|167|168|196|197|203))m", look) for look in looks), looks
