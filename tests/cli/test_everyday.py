"""Options for everyday splits: pieces, one rule of a set, ignoring case, and a quiet cron job."""
import pytest

from sandbox import rule

SET = ("[output]\nunmatched = rest.log\n" + rule("health", "noise-{index}.log", "max-size = 1M\nafter = 1\n", "noise")
       + rule(r"GET (\S+)", "web/{1}.log.gz", name="web") + "[rule debug]\nmatch = DEBUG\ndrop = yes\n"
       + "[rule off]\nto = off.log\nenabled = no\n")
LOG = "GET /health\nGET /a\nDEBUG GET /b\nDEBUG x\nother\n"


@pytest.mark.parametrize("size, first", [("1KB", 1000), ("1kb", 1000), ("1K", 1024), ("1KiB", 1024), ("1.005KB", 1004)])
def test_pieces_in_one_command(box, size, first):
    box.run("--batch", "-t", "p{index}.log", "--max-size", size, "-o", "out", stdin="a\n" * 600)
    box.expect({"p00000.log": "a\n" * (first // 2), "p00001.log": "a\n" * (600 - first // 2)})


def test_a_last_destination_takes_the_rest_in_pieces(box):
    box.run("--batch", "--max-size", "4", "-e", "a", "-t", "a{index}", "-t", "r{index}", "-o", "out",
            stdin="a\nb\nc\nd\n")
    box.expect({"a00000": "a\n", "r00000": "b\nc\n", "r00001": "d\n"})


@pytest.mark.parametrize("args, said", [
    (["--max-size", "1M", "-t", "p.log"], "put {index} into"),
    (["--max-size", "1M", "-t", "p{index}", "-e", "a"], "no rule can follow it"),
    (["--max-size", "1M", "-r", "by-day"], "put `max-size` into the rule"),
    (["-i", "-r", "by-day"], "put `ignore-case` into the rule"),
    (["-r", "t.rules", "--only", "wep"], "did you mean web?"),
    (["-r", "t.rules", "--only", "off"], "switched off"),
    (["-r", "t.rules", "--only", "web", "--unmatched", "x"], "--only does not go with --unmatched"),
    *[(["-e", "a", "--max-unmatched", limit], "such as 100") for limit in ["5.5", "-1", "101%", "%", "many"]],
])
def test_what_cannot_work_is_refused(box, args, said):
    box.write("t.rules", SET)
    assert said in box.run("--batch", *args, status=2).said


@pytest.mark.parametrize("name, printed", [
    ("web", "GET /a\nDEBUG GET /b\n"), ("debug", "DEBUG x\n"), ("noise", "GET /health\nGET /a\n")])
def test_only_prints_what_one_rule_takes(box, name, printed):
    done = box.split(SET, LOG, "-q", "--only", name)
    assert (done.stdout.decode(), done.said) == (printed, "") and not (box.root / "out").exists()


def test_ignoring_case_is_for_the_command_line_alone(box):
    box.split(rule("warn"), "Start Error\nmore\nSTART WARN\nstart warn\n", "-e", "error", "-t", "e.log", "-i",
              "--record-start", "^start")
    box.expect({"e.log": "Start Error\nmore\n", "hit.log": "start warn\n"})


@pytest.mark.parametrize("limit, status", [("5%", 0), ("4.9%", 3), ("5", 0), ("4", 3), ("0", 3), ("100%", 0)])
@pytest.mark.parametrize("mode", [[], ["--state", "state"]])
def test_too_many_unmatched_records_are_a_problem(box, limit, status, mode):
    said = box.split(f"[output]\nmax-unmatched = {limit}\n" + rule("a"), "a\n" * 95 + "b\n" * 5, "-q", *mode,
                     status=status).said
    assert ("5 of 100 records are unmatched" in said) if status else not said
    assert box.succeeded() == (not status) and box.read("out/hit.log") == b"a\n" * 95


def test_filtered_records_do_not_dilute_the_unmatched_share(box):
    log = "2024-03-06 10:00:00 a\n" * 98 + "2024-03-07 10:00:00 a\n2024-03-07 10:00:01 b\n"
    assert "1 of 2" in box.split(rule(" a"), log, "--since", "2024-03-07", "--max-unmatched", "5%", status=3).said


def test_an_idle_rule_is_a_warning_only_if_all_are_idle(box):
    rules = rule("a") + rule("z", "z.log", name="rare")
    assert box.split(rules, "a\nb\n", "-q").said == ""
    assert "rule rare matched nothing" in box.split(rules, "a\nb\n", "--force").said
    assert box.split(rules, "b\n", "-q", "--force").said.count("warning") == 2
    assert box.split(rules, "b\n", "-q", "-m", "--force", "--state", "state").said == ""


def test_the_summary_counts_the_inputs(box):
    for name in "abc":
        box.write(f"d/{name}.log", "a\n")
    assert "Read 6 B from 3 inputs in " in box.batch(rule("a"), "d").said


@pytest.mark.parametrize("keeps_copy", [True, False])
def test_a_truncation_is_a_warning_only_without_a_copy(box, keeps_copy):
    box.split(rule("a"), "a one\n", "--state", "state")
    if keeps_copy:
        box.write("a.log.1", "a one\na two\n")
    assert bool(box.split(rule("a"), "a 3\n", "-q", "--state", "state").said) != keeps_copy
    box.expect({"hit.log": "a one\n" + "a two\n" * keeps_copy + "a 3\n"})


@pytest.mark.parametrize("more", [[], ["-r", "redact"], ["-t", "-"]])
def test_a_filter_without_a_rule_prints(box, more):
    done = box.run("--batch", "-q", *more, "-w", "n > 1", "-w", "n < 4", stdin="n=1\nn=2\nn=3\nn=4\n")
    assert (done.stdout, done.said) == (b"n=2\nn=3\n", "")


@pytest.mark.parametrize("args", ["-w a=1 -t a -w b=1 -t b", "-w a=1 -e x -t a -w b=1 -e y -t b"])
def test_a_filter_does_not_belong_to_one_destination(box, args):
    assert "where = " in box.run("--batch", *args.split(), status=2).said


def test_a_table_alone_leaves_nothing_unmatched(box):
    done = box.run("--batch", "-c", "k, count()", "--top", "0", "--max-unmatched", "0", stdin="k=a\nk=b\nk=b\n")
    assert done.stdout == b"k\tcount()\nb\t2\na\t1\n"
    assert "counted into standard output" in done.said and "unmatched" not in done.said and "again" not in done.said


def test_only_is_not_robbed_by_a_table(box):
    rules = "[rule n]\ncolumns = count()\nto = n.csv\n" + rule("a")
    assert box.split(rules, "k=a\nk=b\n", "--only", "r").stdout == b"k=a\n"
    assert box.split(rules, "k=a\nk=b\n", "--only", "n").stdout == b"count()\n2\n"


@pytest.mark.parametrize("mode", [["--append"], ["--follow"], ["--state", "state"]])
def test_an_aggregate_cannot_be_added_to(box, mode):
    assert "aggregate" in box.run("--batch", "-c", "count()", "-t", "n.csv", *mode, "a.log", status=2).said
