"""What the workbench does to a terminal, and how it leaves it."""
import os
import re
import shlex
import signal
import subprocess

import pytest

from sandbox import BINARY, rule

LOG = "".join(f"INFO step {n};\n" for n in range(200))
COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:[34][0-8]|9[0-7])[;m]")
REMEMBER_PID = "sh -c 'echo $$ > pid; exec \"$@\"' - "


def is_restored(term):
    states = [term.state(name) for name in ("alternate_on", "mouse_any_flag", "keypad_cursor_flag", "cursor_flag")]
    with open(term.state("pane_tty")) as tty:
        modes = subprocess.run(["stty", "-a"], stdin=tty, capture_output=True, text=True).stdout.split()
    return states == ["0", "0", "0", "1"] and "icanon" in modes and "echo" in modes


def test_without_a_terminal_it_points_to_batch(box):
    process = box.start(box.write("a.log", LOG), stderr=subprocess.PIPE, start_new_session=True)
    assert b"--batch" in process.communicate()[1]
    assert process.returncode == 2


@pytest.mark.parametrize("kind", ["dumb", "no-such-terminal"])
def test_a_terminal_that_cannot_be_drawn_on_is_named(box, term, kind):
    box.write("a.log", LOG)
    # A newterm that fails leaks inside ncurses.
    term.open("a.log", before=f"ASAN_OPTIONS=detect_leaks=0 TERM={kind} ")
    term.see(f"'{kind}'", "EXIT=2")


def test_the_keyboard_is_not_taken_for_a_log(term):
    term.open("")
    term.see("name a log", "EXIT=2")


def test_control_bytes_are_drawn_and_never_sent(box, term):
    box.write("a.log", b"before\nq \x1b[2J\x1b]0;title\x07\x08\r\0\xff after\n")
    term.open("", before="cat a.log | ")
    term.see("before", "^[[2J^H^M^@\\xff after")
    assert term.state("pane_title") != "title"
    term.quit()


def test_wide_characters_are_typed_and_drawn_by_cell(box, term):
    box.write("a.log", "库存不足 🙂 " * 20 + "\nsecond\n")
    term.open("a.log", size=(61, 20))
    rows = term.see("second").splitlines()
    assert rows[1].endswith("…") and "second" in rows[2]
    term.type("a库存x")
    term.press("BSpace")
    term.see("1 hit")
    term.wait(lambda _: term.state("cursor_x") == str(len(" match: ") + 4), "the cursor")


def test_an_ascii_locale_gets_only_ascii(box, term):
    box.write("t.rules", rule("INFO"))
    box.write("a.log", "2024-03-07 10:00:00 INFO 超\n")
    term.open("-r t.rules a.log", before="LC_ALL=C ")
    assert term.see("<U+8D85>", "100%", "###").isascii()
    term.quit()


@pytest.mark.parametrize("setting, is_coloured", [
    ("TERM=xterm-256color", True), ("TERM=xterm", True), ("TERM=vt100", False), ("NO_COLOR=1", False)])
def test_colour_is_used_where_it_is_wanted(box, term, setting, is_coloured):
    box.write("a.log", LOG)
    term.open("-e INFO -t hit.log a.log", before=f"{setting} ")
    term.see("hit.log", "200 records", "q quit")
    assert bool(COLOUR.search(term.text(styled=True))) == is_coloured
    term.quit()


def test_a_paste_is_text_and_never_keys(box, term):
    box.write("a.log", LOG)
    term.open("a.log")
    term.see("step 1;")
    term.paste("q")
    term.see("needs a prompt")
    term.type("a")
    term.paste("step 19\n")
    term.see("match: step 19", "11 hits")


def test_keys_that_terminfo_lacks_are_understood_or_ignored(box, term):
    box.write("a.log", LOG)
    term.open("a.log", before="TERM=screen ")
    term.see("step 1;")
    term.type("atep\x1b[Hs\x1b[1;7A\x1b[F 7;")
    term.see("match: step 7;", "1 hit")


def test_the_wheel_scrolls(box, term):
    box.write("a.log", LOG)
    term.open("a.log", before="TERM=xterm-256color ")
    term.see("step 0;")
    term.type("\x1b[<65;10;5M" * 2)
    term.see("line 7 ", without="step 5;")


def test_the_screen_follows_the_size_of_the_window(box, term):
    box.write("a.log", LOG)
    term.open("a.log", before="LINES=10 COLUMNS=40 ")
    term.see("step 20;")
    for width, height in [(12, 3), (1, 1), (90, 50)]:
        term.tmux("resize-window", "-x", width, "-y", height)
        term.type("j")
    term.see("step 40;", "q quit")
    term.quit()


def test_help_lists_the_keys(box, term):
    box.write("a.log", LOG)
    term.open("a.log", size=(80, 24))
    term.see("? help")
    term.type("?")
    term.see("Add a rule")
    term.type("G")
    term.see("Suspend")
    term.type("q")
    term.see("step 1;")
    term.quit()


def test_ctrl_z_gives_the_terminal_back_until_fg(box, term):
    box.write("a.log", LOG)
    term.start("bash", "--norc", "--noediting", "-i")
    term.type(f"unset HISTFILE; cat a.log | {shlex.quote(BINARY)}\n")
    term.see("200 records")
    term.press("C-z")
    term.see("Stopped")
    assert is_restored(term)
    term.type("fg; echo EXIT=$?\n")
    term.see("200 records")
    term.press("End")
    term.see("step 199;")
    term.type("q")
    term.see("EXIT=0")


def test_ctrl_c_cancels_then_asks_then_quits(box, term):
    box.write("a.log", LOG)
    term.open("a.log")
    term.see("step 1;")
    term.type("u\na")
    term.see("match:")
    term.press("C-c", "C-c")
    term.see("Save them?")
    term.press("C-c")
    term.see("EXIT=0")
    assert is_restored(term)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGSEGV, signal.SIGABRT])
def test_the_terminal_is_restored_after_a_signal_or_a_crash(box, term, number):
    box.write("a.log", LOG)
    term.open("a.log", before="ulimit -c 0; " + REMEMBER_PID)
    term.see("200 records")
    assert not is_restored(term)
    os.kill(int(box.read("pid")), number)
    term.see("EXIT=", without="EXIT=0")
    assert is_restored(term)


def test_it_ends_when_its_terminal_goes_away(box, term):
    box.write("a.log", LOG)
    term.open("a.log", before=REMEMBER_PID)
    term.see("200 records")
    status = f"/proc/{int(box.read('pid'))}/status"
    term.tmux("kill-server")
    box.wait(lambda: subprocess.run(["grep", "-qs", "^State:.[^Z]", status]).returncode, "the end")
