"""Rule files as people save and type them, how they are found and combined, and --check."""
import pytest

from sandbox import rule

CLEAN = "# levels\n[output]\nunmatched = rest.log\n\n[rule bad]\nmatch = 错误 (\\w+)$\nto = {1}.log\n"
LOG = "错误 db\nfine\n"

SAVED_OTHERWISE = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "two files joined": CLEAN.replace("[rule", "\ufeff[rule"),
    "no last line end": CLEAN.rstrip(),
    "indented and padded": CLEAN.replace("\n", " \t\n\t"),
    "tight": CLEAN.replace(" = ", "="),
    "capitals": CLEAN.replace("[output]", "[ OUTPUT ]").replace("rule", "Rule").replace("match =", "MATCH ="),
    "non-breaking spaces": CLEAN.replace(" = ", "\u00a0=\u00a0").replace("rule ", "rule\u00a0"),
    "full-width spaces": CLEAN.replace("\n", "\u3000\n\u3000"),
    "quotes": CLEAN.replace("rest.log", "'rest.log'").replace("{1}.log", '"{1}.log" # why'),
    "typographic quotes": CLEAN.replace("rest.log", "“rest.log”"),
    "comments": CLEAN.replace(".log", ".log ; why").replace("]", "]  # see [this]"),
    "a comment in another encoding": CLEAN.encode().replace(b"levels", "级别".encode("gbk")),
}


@pytest.mark.parametrize("name", SAVED_OTHERWISE)
def test_a_rule_file_means_the_same_however_it_is_saved(box, name):
    box.split(SAVED_OTHERWISE[name], LOG)
    box.expect({"db.log": "错误 db\n", "rest.log": "fine\n"})


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"])
@pytest.mark.parametrize("first_line", ["", "\n", "[input]\n"])
def test_another_encoding_is_named_as_the_cause(box, encoding, first_line):
    said = box.split((first_line + CLEAN).encode(encoding), LOG, status=2).said
    assert "t.rules:" in said and "as UTF-8" in said
    assert not (box.root / "out").exists()


def test_a_pattern_is_raw_to_the_end_of_its_line(box):
    text = 'a ;b #c = "d" [e] ' + "f" * 5000
    box.split(f"[rule r]\ncontains = {text}\nto = a#1;.log\n", f"a\n{text}\n")
    box.expect({"a#1;.log": text + "\n"})


@pytest.mark.parametrize("pattern, hint", [('"db"', "quoted"), ("db  # the database", "comment")])
def test_a_rule_that_matched_nothing_says_what_looks_wrong(box, pattern, hint):
    assert hint in box.split(rule(pattern), LOG).said


def test_an_optional_rule_may_match_nothing(box):
    assert box.split(rule("absent", more="optional = yes\n") + rule("db", name="db"), LOG, "-q").said == ""


def test_a_pattern_on_the_command_line_keeps_its_edges(box):
    done = box.run("--batch", "-e", " b ", "-e", "c\\ ", stdin="ab c\na b c\nc d\n")
    assert done.stdout == b"a b c\nc d\n"


@pytest.mark.parametrize("arguments, named", [
    (["-e", "a("], "--match 'a(': missing closing parenthesis"),
    (["-e", "a", "-t", "~/a"], "--to '~/a': a destination cannot be absolute"),
    (["-e", "a", "--unmatched", "{1}"], "--unmatched '{1}'"),
    (["-e", "a", "--encoding", "klingon"], "--encoding 'klingon'"),
])
def test_a_mistake_on_the_command_line_names_the_option(box, arguments, named):
    assert named in box.run("--batch", *arguments, status=2).said


def test_options_come_first_and_override_the_files(box):
    box.write("more.rules", "[output]\nunmatched = theirs.log\n" + rule("[bc]", "{rule}"))
    rules = "[input]\nrecord-start = ^\n" + rule("[ab]", "{rule}")
    a, b, c, d = (f"2024-03-07 08:00:00 {name}\n more\n" for name in "abcd")
    box.split(rules, a + b + c + d, "-r", "more.rules", "-m", "-e", "a", "-t", "first", "--unmatched", "rest")
    box.expect({"first": a, "r": b, "r-2": c, "rest": d})


def test_a_saved_set_is_found_by_name(box):
    box.write("config/logsplit/mine.rules", rule("db", "-"))
    assert box.run("--batch", "-r", "mine", stdin=LOG).stdout.decode() == "错误 db\n"


def test_rules_may_come_through_a_pipe(box):
    box.write("a.log", LOG)
    assert box.run("--batch", "-r", "/dev/stdin", "a.log", stdin=rule("fine", "-")).stdout == b"fine\n"


@pytest.mark.parametrize("name, words", [
    ("by-levle", "did you mean by-level?"), ("shop", "did you mean shop.rules?"), ("zzz", "--list-rules"),
    ("notes", "notes:1:1: expected"), ("./folder", "Is a directory"), ("huge.rules", "not a rule file"),
])
def test_rules_that_cannot_be_had_are_explained(box, name, words):
    box.write("shop.rules", CLEAN)
    box.write("folder/a", "")
    box.write("notes", "no rules here")
    with open(box.root / "huge.rules", "wb") as file:
        file.truncate(1 << 30)
    assert words in box.run("--batch", "-r", name, status=2).said


def test_check_names_the_rule_that_took_an_example(box):
    rules = rule("ERROR", name="wide") + rule("db", more="example = {} db\nescaped-counter-example = d\\nb\n")
    box.write("t.rules", rules.format("WARN"))
    box.run("--check", "-r", "t.rules")
    box.write("t.rules", rules.format("ERROR"))
    done = box.run("--check", "-r", "t.rules", status=1)
    said = done.said + done.stdout.decode()
    assert "t.rules:7:11:" in said and '"wide"' in said


def test_thousands_of_rules(box):
    rules = "".join(rule(f"^n{i}$", more="value = {rule}\n", name=f"r{i}") for i in range(3000))
    box.split(rules, "n2999\nn0\nn3000\n", "-q")
    box.expect({"hit.log": "r2999\nr0\n"})
