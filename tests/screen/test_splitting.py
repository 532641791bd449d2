"""From a log to its files, and to rules that repeat it."""
import gzip
import os
import re
import shutil

from sandbox import PROJECT, rule

LEVELS = ["INFO"] * 7 + ["WARN"] * 2 + ["ERROR"]
LINES = [f"2024-03-07 10:{n // 60:02}:{n % 60:02} {LEVELS[n % 10]} step {n};\r\n" for n in range(2000)]
LOG = "".join(LINES)


def lines_with(word):
    return "".join(line for line in LINES if word in line)


def test_errors_warnings_and_the_rest_are_split_and_saved_in_under_45_keys(box, term):
    keys = "aERROR\n\naWARN\n\nu\ns\nr"
    assert len(keys) < 45
    box.write("app.log", LOG)
    term.open("-o out app.log", size=(80, 24))
    term.see("step 1;")
    term.type(keys)
    term.see("wrote 3 files", "2,000 records read")
    wanted = {"error.log": lines_with("ERROR"), "warn.log": lines_with("WARN"), "rest.log": lines_with("INFO")}
    box.expect(wanted)
    assert "logsplit --batch -r app -o out --force app.log" in term.quit()
    box.run("--batch", "-r", "app", "-o", "again", "app.log")
    box.expect(wanted, "again")


def test_the_tutorial_gives_what_it_says(box, term):
    tutorial = (PROJECT / "docs/tutorial.md").read_text()
    shutil.copy(PROJECT / "samples/shop.log", box.root)
    term.open("-o out shop.log")
    term.see("3,002 records")
    term.type("aPreparing:")
    term.see("612 hits")
    term.type("\nsql.log\na" + re.search(r"```text\n(.*)", tutorial)[1])
    term.see("{type} 4 values")
    term.type("\n\nu\nr")
    term.see("wrote 6 files")
    term.type("smine.rules\n")
    term.quit()
    assert box.read("mine.rules").decode() == re.search(r"# mine.rules\n(.*?)```", tutorial, re.S)[1]


def test_keys_typed_before_the_first_screen_still_get_whole_stack_traces(box, term):
    shutil.copy(PROJECT / "samples/shop.log", box.root)
    term.open("-r new.rules -o out shop.log", before="read -r; ")
    term.type("\naCaused by:\nerror.log\nsr")
    term.see("wrote 1 file")
    assert b"multiline = yes" in box.read("new.rules")
    box.run("--batch", "-r", PROJECT / "samples/shop.rules", "-o", "again", "shop.log")
    assert box.read("out/error.log") == box.read("again/error.log")
    term.quit()


def test_the_prompt_shows_mistakes_hits_and_groups_while_typing(box, term):
    box.write("a.log", LOG)
    term.open("a.log")
    term.see("step 1;")
    term.type("a(ERROR|WARN")
    term.see("missing closing parenthesis")
    term.type(")")
    term.see("600 hits", "WARN 400", "ERROR 200")
    term.press("Escape")
    term.see_no("hits")
    term.quit()


def test_a_rule_is_edited_switched_off_and_restored(box, term):
    box.write("t.rules", "# mine\n" + rule("ERROR"))
    box.write("a.log", LOG)
    term.open("-r t.rules a.log")
    term.see("200")
    term.type("e\n|WARN\nq\t")
    term.see("ERROR|WARN", "600", "t.rules *")
    term.type(" ")
    term.see("○")
    term.type("zs")
    term.see("Saved")
    assert box.read("t.rules").decode() == "# mine\n" + rule("ERROR|WARN")
    term.quit()


def test_a_suggested_field_splits_without_a_regex(box, term):
    box.write("a.log", LOG)
    term.open("-o out a.log")
    term.see("step 1;")
    term.type("S")
    term.see("level}.log")
    term.type("\nr")
    term.see("wrote 3 files")
    assert sorted(box.files().values()) == sorted(lines_with(level).encode() for level in set(LEVELS))


def test_a_preset_previews_its_sql(box, term):
    shutil.copy(PROJECT / "samples/shop.log", box.root)
    term.open("-r mybatis shop.log", size=(160, 30))
    term.see("WHERE user_id = 'u1037' LIMIT 20;")
    term.quit()


def test_a_second_run_asks_before_replacing(box, term):
    box.write("out/hit.log", "old\n")
    box.write("a.log", "new\n")
    term.open("-e new -t hit.log -o out a.log")
    term.see("hit.log")
    term.type("r")
    term.see("already exist")
    box.expect({"hit.log": "old\n"})
    term.type("y")
    term.see("wrote 1 file")
    box.expect({"hit.log": "new\n"})
    term.quit()


def test_standard_output_waits_until_the_screen_is_gone(box, term):
    box.write("a.log", "wanted\nother\n")
    term.open("-e wanted a.log")
    term.see("stdout")
    term.type("r")
    term.see("printed when you quit")
    assert term.quit().startswith("wanted\nEXIT=0")


def test_several_inputs_compressed_and_piped_scroll_and_split(box, term):
    box.write("a.log.gz", gzip.compress(LOG.encode()))
    term.open("-e . -t all.log -o out a.log.gz -", before="echo from the pipe | ")
    term.see("2,001 records")
    term.type("G")
    term.see("step 1999;", "from the pipe")
    term.type("r")
    term.see("wrote 1 file")
    box.expect({"all.log": LOG + "from the pipe\n"})
    term.quit()


def test_a_run_waits_for_an_open_pipe(box, term):
    os.mkfifo(box.root / "pipe")
    term.open("-e . -t all.log -o out < pipe")
    with open(box.root / "pipe", "w", buffering=1) as pipe:
        pipe.write("first\n")
        term.see("first")
        term.type("r")
        term.see("when the pipe ends")
        pipe.write("second\n")
    term.see("wrote 1 file")
    box.expect({"all.log": "first\nsecond\n"})
    term.quit()


def test_keys_and_cancelling_work_while_a_pattern_grinds(box, term):
    box.write("a.log", "".join(f"{'a' * 40}! {n};\n" for n in range(50000)))
    term.open("-e '(a+)+$' -t hit.log -o out a.log")
    term.see("! 1;")
    term.type("G")
    term.see("! 49999;")
    term.type("p")
    term.see("An example fails", "gives up")
    term.type("zr")
    term.see("Splitting")
    term.press("Escape")
    term.see("Cancelled")
    assert not box.files()
    term.quit()


def test_a_mistake_in_the_rule_file_is_located(box, term):
    box.write("t.rules", "[rule a]\nmtach = x\n")
    box.write("a.log", "x\n")
    term.open("-r t.rules a.log")
    term.see("t.rules:2:1:", "EXIT=2")
