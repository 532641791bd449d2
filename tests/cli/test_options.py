"""The command line itself: what it accepts, what it refuses, and what it will never overwrite."""
import gzip
import os
import pty
import re
import subprocess

import pytest

from sandbox import BINARY, rule

A_RULE = ["--batch", "-e", "a", "-t", "a.out", "-o", "out"]


def shell(box, command, status=0):
    """Runs a line of bash in which $0 is logsplit, and returns its standard error."""
    done = subprocess.run(["bash", "-c", command, BINARY], cwd=box.root, env=box.env, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done.stderr
    return done.stderr


def test_the_first_screen_of_help_has_the_main_options_and_an_example(box):
    lines = box.run("--help").stdout.decode().splitlines()
    screen = "\n".join(lines[:24])
    assert all(part in screen for part in ["--batch  ", "-e, ", "-t, ", "-w, ", "-r, ", "-o, ", "logsplit app.log"])
    assert [line for line in lines if len(line) > 80] == []


def test_help_wins_over_what_follows_it(box):
    assert box.run("--batch", "-h", "--nonsense").stdout == box.run("--help").stdout


def test_version_names_the_libraries_and_the_accelerators(box):
    text = box.run("--version").stdout.decode()
    assert re.match(r"logsplit \d+\.\d+\.\d+\nPCRE2 \d+\.\d+.*JIT.*\nlibhs .+\nncurses \d", text)
    for library in ["GLib", "YAJL", "ISA-L", "zstd", "liblzma", "bzip2", "LZ4"]:
        assert re.search(rf"^{library} \d+\.\d+", text, re.M)


@pytest.mark.parametrize("args, words", [
    (["--batch"], "no rules"),
    (["--batch", "-t", "x"], "-t 'x' needs an -e"),
    ([*A_RULE, "-t", "b"], "-t 'b' needs an -e"),
    (["--batch", "-e"], "-e must be followed by REGEX"),
    ([*A_RULE, "--report"], "--report must be followed by FILE"),
    ([*A_RULE, "--force=yes"], "--force takes no value"),
    ([*A_RULE, "--froce"], "did you mean --force?"),
    ([*A_RULE, "--zzzzzzzz"], "unknown option --zzzzzzzz"),
    ([*A_RULE, "-Z"], "unknown option -Z"),
    ([*A_RULE, "--max=3"], "--max could be --max-size or --max-unmatched or --max-record or --max-files"),
    ([*A_RULE, "-o", ""], "the DIR of --output is empty"),
    ([*A_RULE, "--force", "--append"], "--force does not go with --append"),
    ([*A_RULE, "--check"], "--check does not go with --batch"),
    ([*A_RULE, "--work", "w"], "--work needs --step"),
    ([*A_RULE, "--step", "plan"], "--step needs --work"),
    ([*A_RULE, "--step", "plan", "--work", "w", "--follow"], "--follow does not go with --step"),
    (["--top", "3"], "--top applies to the rules of -e, -t and -c"),
    (["--report", "r.json"], "--report needs --batch"),
    (["--check", "my.rules"], "put -r before it"),
    (["--completion", "csh"], "bash, zsh or fish"),
    ([*A_RULE, "-j", "-1"], "--threads '-1': give a whole number"),
    ([*A_RULE, "-j", "2x"], "--threads '2x'"),
    ([*A_RULE, "--max-files", "0"], "from 1 to"),
    ([*A_RULE, "--max-files", "18446744073709551617"], "from 1 to"),
    ([*A_RULE, "--memory", "lots"], "give a size"),
    ([*A_RULE, "--memory", "0"], "give a size"),
    ([*A_RULE, "--memory", "-1M"], "give a size"),
    ([*A_RULE, "--memory", "17179869185G"], "--memory '17179869185G'"),
    ([*A_RULE, "--max-record", "2G"], "the most is 1G"),
    ([*A_RULE, "--since", "whenever"], "--since"),
    ([*A_RULE, "--since", "2024-03-08", "--until", "2024-03-07"], "is after --until"),
    ([*A_RULE, "--since", "1h", "--until", "2h"], "is after --until"),
    ([*A_RULE, "--encoding", "KLINGON"], "KLINGON"),
    ([*A_RULE, "--record-start", "("], "--record-start"),
    ([*A_RULE, "-e", "(b"], "(b"),
    ([*A_RULE, "-e", "b", "-t", "../b"], ".."),
    ([*A_RULE, "-r", "no-such-set"], "no-such-set"),
    (["--batch", "-e", "a", "--report", "-"], "both write to standard output"),
])
def test_a_bad_command_line_is_explained_and_touches_nothing(box, args, words):
    done = box.run(*args, stdin="a\n", status=2)
    assert words in done.said and done.said.count("\n") == 1
    assert done.stdout == b"" and os.listdir(box.root) == []


def test_append_does_not_go_with_reduce(box):
    said = box.split(rule("a", more="key = {0}\nreduce = count\n"), "a\n", "--append", status=2).said
    assert "--append does not go with `reduce` or an aggregate (rule r)" in said


def test_a_rule_file_without_rules_is_refused(box):
    assert "t.rules has no [rule NAME]" in box.split("# later\n", "a\n", status=2).said


def test_a_mistake_in_a_rule_file_opens_with_its_place(box):
    assert box.split("[rule a]\nto = x\nmacth = b\n", "a\n", status=2).said.startswith("t.rules:3:1: ")


@pytest.mark.parametrize("size", ["2048", "2K", "2k", "2.048KB", "2KiB"])
def test_a_size_may_be_spelled_in_several_ways(box, size):
    box.split(rule("x"), "x" * 2040 + "\n", "--max-record", size)
    assert "--max-record" in box.split(rule("x"), "x" * 2050 + "\n", "--max-record", size, "--force", status=1).said


def test_options_cluster_and_may_follow_the_inputs(box):
    box.write("a.log", "a\nb\n")
    box.write("-b.log", "a2\n")
    box.run("a.log", "--batch", "-qj2", "-ea", "-ta.out", "--output=out", "--memory=1g", "--", "-b.log")
    box.expect({"a.out": "a\na2\n"})


def test_an_e_without_t_goes_to_standard_output(box):
    assert box.run("--batch", "-e", "a", "-e", "b", "-t", "b.log", "-e", "c", stdin="c\nb\na\n").stdout == b"c\na\n"
    box.expect({"b.log": "b\n"}, "logsplit-out")


@pytest.mark.parametrize("pattern, taken", [(" a ", b"x a y\n"), ("", b"x a y\nxay\n-a #b\n"), ("-a #b", b"-a #b\n")])
def test_a_pattern_on_the_command_line_is_taken_as_typed(box, pattern, taken):
    assert box.run("--batch", "-e", pattern, stdin="x a y\nxay\n-a #b\n").stdout == taken


@pytest.mark.parametrize("name", ["a #1.log", "it's \"x\".log", "a ;b"])
def test_a_destination_on_the_command_line_is_taken_as_typed(box, name):
    box.run("--batch", "-e", "a", "-t", name, "-o", "out", stdin="a\n")
    box.expect({name: "a\n"})


def test_e_comes_first_and_then_each_r_in_order(box):
    box.write("one.rules", rule("a|b", "one.log"))
    box.write("config/logsplit/two.rules", rule(".", "two.log"))
    box.run("--batch", "-r", "one.rules", "-r", "two", "-e", "a", "-t", "e.log", "-o", "out", stdin="a\nb\nc\n")
    box.expect({"e.log": "a\n", "one.log": "b\n", "two.log": "c\n"})


def test_options_override_the_rule_file(box):
    rules = "[input]\nrecord-start = ^1\n[output]\nunmatched = file.log\n" + rule("x")
    box.split(rules, "1\n2\nx\n", "--record-start", "^2", "--unmatched", "option.log")
    box.expect({"hit.log": "2\nx\n", "option.log": "1\n"})


def test_list_rules_shows_saved_sets_and_presets(box):
    box.write("config/logsplit/mine.rules", "# My \x1b[2Jown.\n" + rule("a"))
    text = box.run("--list-rules").stdout.decode()
    assert re.match(r"mine +saved +My \\x1b\[2Jown", text)
    assert re.search(r"^by-level +preset +\w", text, re.M)


def test_it_works_in_the_bare_environment_of_cron(box):
    box.env = {name: value for name, value in box.env.items() if "SAN_OPTIONS" in name or name == "G_SLICE"}
    done = box.run("--batch", "-e", "^[错误]{2}$", "-t", "错误.log", "-o", "out", stdin="错误\n好\n")
    box.expect({"错误.log": "错误\n"})
    assert "错误.log" in done.said


def test_a_missing_input_fails_before_anything_is_made(box):
    assert "gone.log" in box.run(*A_RULE, "gone.log", status=1).said
    assert os.listdir(box.root) == []


def test_a_missing_input_that_the_state_does_not_know_fails_too(box):
    assert "gone.log" in box.run(*A_RULE, "--state", "state", "gone.log", stdin="a\n", status=1).said
    box.expect({})


def test_a_batch_reads_a_terminal_only_when_asked_to(box):
    keyboard, terminal = pty.openpty()
    refused = box.start(*A_RULE, stdin=terminal, stderr=subprocess.PIPE)
    assert b"no input" in refused.communicate()[1] and refused.returncode == 2
    os.write(keyboard, b"a\n\x04\x04")
    assert box.start(*A_RULE, "-", stdin=terminal).wait(60) == 0
    box.expect({"a.out": "a\n"})
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("words", [
    "-e a -t x a.log --report a.log",
    "-e a -t x a.log --report ./link",
    "-e a -t x a.log --report twin",
    "-e a -t x --report a.log < a.log",
    "-e a -t x -n a.log --report a.log",
    "-e a -t x a.log --report - >> a.log",
    "-e a -t x a.log --report /dev/stdout >> a.log",
    "-e a -t x --state s gone.log --report gone.log",
    "-e a -t x --step commit --work w a.log --report link",
    "-e a a.log >> a.log",
    "-e a . 1<> twin",
    "-e a < a.log >> a.log",
    "-e a -t a.log -o . --append a.log",
    "-e a -t twin -o . --append < a.log",
])
def test_an_input_is_never_written_to(box, words):
    log = box.write("a.log", "a\n")
    (box.root / "link").symlink_to("a.log")
    os.link(log, box.root / "twin")
    assert "input" in shell(box, f'"$0" --batch {words}', status=1)
    assert box.read("a.log") == b"a\n" and sorted(os.listdir(box.root)) == ["a.log", "link", "twin"]


@pytest.mark.parametrize("path, status", [("none/r.json", 1), ("a.log/r.json", 1), (".", 1), ("t.rules", 2),
                                          ("./out//hit.log", 2), ("out/_SUCCESS", 2)])
def test_a_report_that_cannot_be_written_is_found_before_the_run(box, path, status):
    assert path in box.split(rule("a"), "a\n", "--report", path, status=status).said
    assert sorted(os.listdir(box.root)) == ["a.log", "t.rules"] and box.read("t.rules") == rule("a").encode()


def test_the_report_may_lie_in_a_new_output_folder(box):
    box.split(rule("a"), "a\n", "--report", "out/report.json")
    assert box.report("out/report.json")["records_read"] == 1


def test_the_report_gives_way_to_an_output_named_by_the_log(box):
    assert "report is lost" in box.split(rule("a", "{0}.json"), "a\n", "--report", "out/a.json", status=3).said
    box.expect({"a.json": "a\n"})
    assert not box.succeeded()


@pytest.mark.parametrize("mode", [[], ["--state", "state"]])
def test_a_run_whose_report_is_lost_is_not_marked_complete(box, mode):
    assert "report is lost" in box.split(rule("a"), "a\n", "--report", "/dev/full", *mode, status=3).said
    box.expect({"hit.log": "a\n"})
    assert not box.succeeded()


def test_the_report_of_a_private_log_is_private(box):
    box.write("a.log", "a\n").chmod(0o600)
    box.batch(rule("a", "{0}.log"), "--report", "report.json", "a.log")
    assert (box.root / "report.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("words", ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/7 7>>"])
def test_a_report_to_a_descriptor_keeps_what_its_file_holds(box, words):
    box.write("cron.log", "earlier\n")
    shell(box, f'"$0" --batch -qn -e a --report {words} cron.log')
    assert box.read("cron.log").startswith(b'earlier\n{\n  "version": 1,')


def test_a_failed_run_leaves_the_old_report(box):
    box.write("report.json", "old")
    box.write("out/hit.log", "old\n")
    box.split(rule("a"), "a\n", "--report", "report.json", status=1)
    assert box.read("report.json") == b"old"


def test_no_file_takes_the_place_of_a_closed_descriptor(box):
    box.write("a.log", "a\n")
    shell(box, '"$0" --batch -e a -t a.out -e idle -t idle.out -o out a.log <&- >&- 2>&-')
    box.expect({"a.out": "a\n", "idle.out": ""})


@pytest.mark.parametrize("command", ["--batch -e a a.log >&-", "--batch -e a a.log >/dev/full", "--help >/dev/full"])
def test_output_that_goes_nowhere_is_a_failure(box, command):
    box.write("a.log", "a\n")
    assert "standard output" in shell(box, f'"$0" {command}', status=1)


def test_a_closed_standard_input_is_not_an_empty_log(box):
    assert "standard input" in shell(box, '"$0" --batch -e a <&-', status=3)


def test_check_counts_rules_and_examples(box):
    box.write("t.rules", rule("a", more="example = a\ncounter-example = b\n"))
    assert box.run("--check", "-r", "t.rules").stdout == b"1 rule is valid, and 2 examples passed.\n"
    assert box.run("--check", "-q", "-r", "t.rules").stdout == b""
    failure, total = box.run("--check", "-e", "a", "-t", "first", "-r", "t.rules", status=1).said.splitlines()
    assert failure.startswith("t.rules:4:") and "first" in failure and total == "logsplit: 1 of 2 examples failed"


def test_suggest_uses_what_it_can_read_of_a_damaged_log(box):
    box.write("a.gz", gzip.compress(b"the disk is full\n" * 9)[:-3])
    done = box.run("--suggest", "a.gz", status=3)
    assert b"the disk is full" in done.stdout and "a.gz" in done.said


@pytest.mark.parametrize("folder", ["-", "out-{time:%F}", "logs/{stem}/x"])
def test_the_output_folder_is_no_destination(box, folder):
    assert "-t " in box.run("--batch", "-e", "a", "-t", "a.log", "-o", folder, stdin="a\n", status=2).said
    assert not list(box.root.glob("[-ol]*"))


def test_a_folder_that_has_braces_in_its_name_can_be_used(box):
    (box.root / "{7f}").mkdir()
    box.run("--batch", "-e", "a", "-t", "a.log", "-o", "{7f}", stdin="a\n")
    box.expect({"a.log": "a\n"}, "{7f}")


@pytest.mark.parametrize("mode", ["--batch", "--batch --follow", "--batch --state s", "--suggest", ""])
def test_standard_error_may_not_lead_to_an_input(box, mode):
    box.write("d/a.log", "a\n")
    shell(box, f'"$0" {mode} -e a -t a.log -o out d 2>>d/a.log >said; echo $? >status')
    assert b"standard error leads to d/a.log" in box.read("said")
    assert (box.read("status"), box.read("d/a.log"), box.files()) == (b"1\n", b"a\n", {})


def test_an_empty_file_among_the_inputs_gets_the_refusal_itself(box):
    box.write("d/a.log", "a\n")
    shell(box, '"$0" --batch -e a -t a.log d >d/run.log 2>&1; echo $? >status')
    assert b"standard error leads to d/run.log" in box.read("d/run.log") and box.read("status") == b"1\n"
