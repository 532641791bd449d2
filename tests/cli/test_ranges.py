"""A split in steps must give what one machine gives: the files, the report and the exit code."""
import gzip
import os
import shutil
import subprocess
import sys

import pytest

from sandbox import BINARY, PROJECT, REST, rule

# A BOM, lines before the first record, a trace, CRLF, an empty line, a hole, and no last line end.
LOG = b"\xef\xbb\xbfno\nx\n@1971-02-03 04:05:06 a\n e\r\n\n\0\0@ b\n@ a\n e"
CUT_RULES = (f"[input]\nrecord-start = ^@\n{REST}"
             + rule(r"@.* (\w)", "{time:%Y}-{1}", "continue = yes\n", "dated")
             + rule(r"(?s)@.*? (\w)$(.*)", "joined", "key = {1}\nvalue = <{2}>\nreduce = join\n", "joined"))
LINES = "".join(f"2024-03-18 10:00:{i:02} k{i % 7} {i - 20}.5\n" for i in range(60))
BY_KEY = rule(r"(k\d)", "{1}.log")


class Steps:
    def __init__(self, box, rules, *options, split_size=400, shares=3):
        self.box = box
        box.write("t.rules", rules)
        self.options = ["-r", "t.rules", "-o", "out", "--report", "report.json", *options]
        self.own_options = ["--work", "work", "--split-size", split_size, "--shares", shares]

    def run(self, step, *more, **options):
        return self.box.run("--step", step, *self.own_options, *self.options, *more, **options)

    def start(self, step, **options):
        return self.box.start("--step", step, *self.own_options, *self.options, **options)

    def plan(self):
        self.names = self.run("plan").stdout.decode().split()
        self.ranges = [name for name in self.names if name.startswith("range:")]
        self.merges = self.names[len(self.ranges):]
        return self

    def map(self):
        for name in reversed(self.ranges):
            self.run(name)
        return self

    def merge(self):
        for name in self.merges:
            self.run(name)
        return self

    def outcome(self, done):
        files = {path: gzip.decompress(data) if path.endswith(".gz") else data
                 for path, data in self.box.files().items()}
        report = self.box.report()
        for output in report["outputs"]:
            if output["path"].endswith(".gz"):
                del output["bytes"]
        return files, self.box.succeeded(), report, done.stdout

    def on_one_machine(self, status=0):
        """What --batch gives. The output folder is put back as it was."""
        out, kept = self.box.root / "out", self.box.root / "kept"
        if out.exists():
            shutil.copytree(out, kept)
        outcome = self.outcome(self.box.run("--batch", *self.options, status=status))
        shutil.rmtree(out, ignore_errors=True)
        if kept.exists():
            kept.rename(out)
        return outcome

    def in_steps(self, status=0):
        outcome = self.outcome(self.plan().map().merge().run("commit", status=status))
        assert not (self.box.root / "work").exists()
        return outcome

    def check(self, status=0):
        expected = self.on_one_machine(status)
        assert self.in_steps(status) == expected
        return self


@pytest.fixture
def steps(box):
    box.write("a.log", LINES)
    return lambda rules, *options, **sizes: Steps(box, rules, *options, "a.log", **sizes)


# Size 1 cuts everywhere at once. The others leave long ranges on both sides of a cut.
@pytest.mark.parametrize("split_size", [1, 7, *range(len(LOG) // 2, len(LOG) + 1)])
def test_every_cut_point_gives_the_same_result(box, split_size):
    box.write("a.log", LOG)
    job = Steps(box, CUT_RULES, "a.log", split_size=split_size, shares=1).check()
    assert len(job.ranges) == -(-len(LOG) // split_size)
    box.expect({"rest.log": "no\nx\n", "1971-a": "@1971-02-03 04:05:06 a\n e\r\n\n@ a\n e\n", "1971-b": "@ b\n",
                "joined": "a\t<\n e\n>,<\n e>\nb\t<>\n"})


def test_reducers_merge_their_partial_results(box, steps):
    rules = "".join(rule(r"(k\d) (.*)", name + "-{part}", f"key = {{1}}\nvalue = {{2}}\nreduce = {name}\n"
                         "partitions = 2\ncontinue = yes\n", name) for name in ("sum", "min", "max", "mean", "join"))
    rules += rule(r"(k\d)", "top", "key = {1}\nreduce = count\ntop = 2\ncontinue = yes\n", "top")
    rules += rule(r"(k\d)", "unique.gz", "value = {1}\nreduce = unique\ncontinue = yes\n", "unique")
    rules += rule(r"(k\d)", "words", "value = {1}\nreduce = sum\n", "words")
    steps(rules).check()
    assert box.read("out/top") == b"k0\t9\nk1\t9\n"


def test_writers_that_keep_state_see_their_records_in_order(box):
    box.write("a.log", "".join(f"2024-03-18 10:00:0{i} DEBUG [t] m.M.q - ==>  Preparing: SELECT ?\n"
                               f"2024-03-18 10:00:0{i} DEBUG [t] m.M.q - ==> Parameters: {i}(Long)\n"
                               for i in range(4)))
    rules = (rule("==>", "q.sql", "format = mybatis\ncontinue = yes\n", "sql")
             + rule(".", "all.seq", "format = sequencefile\ncontinue = yes\n", "seq")
             + rule(".", "part-{index}.log", "max-size = 200\n", "parts"))
    Steps(box, rules, "a.log", split_size=50).check()
    assert b"SELECT 3;" in box.read("out/q.sql")


def test_standard_output_comes_from_the_commit(steps):
    job = steps(rule(":[05]3", "-", "value = {0}\n")).check()
    assert job.plan().map().merge().run("commit").stdout == b":03\n:53\n"


def test_a_dry_run_counts_and_publishes_nothing(box, steps):
    steps(BY_KEY + rule(".", "-", name="rest"), "--dry-run").check()
    assert not (box.root / "out").exists()


def test_records_on_which_a_pattern_gives_up_are_kept(box):
    box.write("a.log", "ok\n" + "a" * 60 + "!\nok\n")
    Steps(box, rule(r"^(a+)+\1$"), "a.log", split_size=30).check(status=3)
    assert box.read("out/_undecided.log") == b"a" * 60 + b"!\n"


def test_small_inputs_share_a_range_and_compressed_ones_are_not_cut(box):
    box.write("in/1.log", "k1\n")
    box.write("in/2.log", "")
    box.write("in/3.log.gz", gzip.compress(LINES.encode(), 0))
    box.write("in/4.log.gz", gzip.compress(LINES.encode(), 0)[:-100])
    box.write("in/5.log", LINES)
    job = Steps(box, rule(r"(k\d)", "{1}", "value = {path} {record}\n"), "in", split_size=1000).check(status=3)
    assert len(job.ranges) == 1 + 1 + 1 + 2


@pytest.mark.parametrize("rules", [
    "[input]\nencoding = latin1\n" + BY_KEY,
    "[input]\nunwrap = cri\n" + BY_KEY,
    "[input]\nyear = 2020\n" + rule(".", "{time:%Y}"),
    rule("k3", more="before = 2\nafter = 1\n"),
])
def test_an_input_is_not_cut_where_records_depend_on_earlier_ones(steps, rules):
    assert steps(rules).check().ranges == ["range:0"]


def test_the_year_turns_across_a_rotation_family(box):
    box.write("in/a.log.1", "Dec 31 23:00:00 old\n")
    box.write("in/a.log", "Jan  1 01:00:00 new\n")
    Steps(box, "[input]\nyear = 2020\n" + rule(".", "{time:%Y}"), "in", split_size=1).check()
    assert sorted(box.files()) == ["2020", "2021"]


@pytest.mark.parametrize("split_size", [1, 9, 30, 1000])
@pytest.mark.parametrize("between", ["", "\tat c\n"], ids=["empty", "all-trace"])
def test_a_trace_that_a_rotation_cut_follows_its_record(box, split_size, between):
    box.write("in/a.log.2", "@ fine\n@ ERROR x\n\tat a\n")
    box.write("in/a.log.1", between)
    box.write("in/a.log", "\tat d\n\tat e\n\tat f\n@ fine\n")
    Steps(box, f"[input]\nrecord-start = ^@\n{REST}" + rule("ERROR"), "in", split_size=split_size, shares=1).check()
    box.expect({"hit.log": f"@ ERROR x\n\tat a\n{between}\tat d\n\tat e\n\tat f\n", "rest.log": "@ fine\n" * 2})


def test_a_long_inherited_trace_is_not_cut(box):
    trace = "\tat a.B.c(B.java:1)\n" * 1000
    box.write("in/a.log.1", "@ ERROR x\n")
    box.write("in/a.log", trace + "@ fine\n" * 2000)
    assert len(Steps(box, "[input]\nrecord-start = ^@\n" + rule("ERROR"), "in", split_size=5000).check().ranges) > 2
    box.expect({"hit.log": "@ ERROR x\n" + trace})


def test_a_partial_line_is_joined_across_a_rotation(box):
    box.write("in/0.log.20240307-091500", "2024-03-07T09:15:00.1Z stdout P password=hun\n")
    box.write("in/0.log", "2024-03-07T09:15:00.2Z stdout F ter2 ok\n")
    Steps(box, "[input]\nunwrap = cri\nmask = password=(\\S+)\n" + rule("^"), "in", split_size=1).check()
    box.expect({"hit.log": "password=*** ok\n"})


@pytest.mark.parametrize("encoding", ["gbk", "utf-16-le"])
def test_an_input_in_another_encoding_is_refused_whole(box, encoding):
    box.write("in/a.log", ("plain\n" * 20 + "密码=abc\n" * 20).encode(encoding))
    box.write("in/b.log", "密码=abc\n")
    Steps(box, "[input]\nmask = 密码=(\\S+)\n" + rule("^"), "in", split_size=100).check(status=3)
    box.expect({"hit.log": "密码=***\n"})


def test_the_commit_counts_what_the_plan_left_out(box):
    box.write("in/a.log", "k1\n")
    box.write("in/_notes", "k2\n")
    job = Steps(box, BY_KEY, "in").check()
    shutil.rmtree(box.root / "out")
    assert "in/_notes" in job.plan().map().merge().run("commit").said


def test_a_report_that_cannot_be_written_leaves_no_success(box, steps):
    steps(BY_KEY).plan().map().merge().run("commit", "--report", "/dev/full", status=3)
    assert box.files() and not box.succeeded()


def test_a_window_is_judged_by_the_whole_input(box):
    box.write("a.log", "no date\n" * 10 + LINES)
    Steps(box, rule("^"), "--since", "2024-03-18T10:00:58", "a.log", split_size=30, shares=1).check()
    shutil.rmtree(box.root / "out")
    box.write("a.log", "no date\n" * 10)
    Steps(box, rule("^"), "--since", "2024-03-18T10:00:58", "a.log", split_size=30, shares=1).check(status=3)


def test_a_range_of_one_line_with_a_cr_gives_no_false_warning(box):
    box.write("a.log", "a\rb\nc\nd\n")
    Steps(box, rule("."), "a.log", split_size=2).check()


def test_no_input_still_makes_the_fixed_destinations(box):
    (box.root / "in").mkdir()
    Steps(box, REST + rule("."), "in").check()
    box.expect({"hit.log": "", "rest.log": ""})


def test_the_plan_fixes_the_clock_and_the_zone(box, steps):
    job = steps(rule(".", "{now:%s}.log"), "--since", "2024-03-18T10:00:58")
    job.plan()
    box.env["TZ"] = "XXX-9"
    job.map().merge().run("commit")
    assert list(box.files().values()) == ["".join(LINES.splitlines(keepends=True)[58:]).encode()]


@pytest.mark.parametrize("option", ["--append", "--force"])
def test_existing_files_are_treated_as_on_one_machine(box, steps, option):
    rules = (rule(".", "s.seq", "format = sequencefile\ncontinue = yes\n", "seq")
             + rule(".", "p-{index}", "max-size = 700\ncontinue = yes\n", "parts") + rule(r"(k\d)", "{1}.gz"))
    box.batch(rules, "a.log")
    box.write("out/other", "stays")
    steps(rules, option).check()


def test_an_existing_destination_is_refused_as_early_as_it_is_known(box, steps):
    box.write("out/k2.log", "old\n")
    assert "k2.log" in steps(rule(".", "k2.log")).run("plan", status=1).said
    assert not (box.root / "work").exists()
    assert "k2.log" in steps(BY_KEY, shares=1).plan().map().run("merge:0", status=1).said
    box.expect({"k2.log": "old\n"})


def test_a_failed_commit_changes_nothing_and_can_be_repeated(box, steps):
    job = steps(BY_KEY).plan().map().merge()
    box.write("out/k6.log", "old\n")
    assert "k6.log" in job.run("commit", status=1).said
    box.expect({"k6.log": "old\n"})
    os.remove(box.root / "out/k6.log")
    job.run("commit")
    assert sum(map(len, box.files().values())) == len(LINES)


def test_max_files_counts_all_shares_together(box, steps):
    assert "--max-files" in steps(BY_KEY, "--max-files", 6, split_size=100).plan().map().merge().run(
        "commit", status=1).said
    assert not (box.root / "out").exists()
    shutil.rmtree(box.root / "work")
    steps(BY_KEY, "--max-files", 7).check()


def test_a_name_cannot_be_a_file_in_one_share_and_a_folder_in_another(box, steps):
    job = steps(rule("(k1)", "{1}", name="file") + rule("(k)2", "{1}1/x"), shares=7).plan().map().merge()
    assert "both a file and a folder" in job.run("commit", status=1).said
    assert box.files() == {}


def test_an_input_is_never_written_to(box):
    box.write("out/a.log", "a\n")
    job = Steps(box, rule("(a)", "{1}.log"), "--force", "out/a.log").plan().map().merge()
    assert "input" in job.run("commit", status=1).said


def test_standard_output_may_not_be_an_input(box, steps):
    job = steps(rule(".", "-")).plan().map().merge()
    with open(box.root / "a.log", "ab") as log:
        assert job.start("commit", stdout=log).wait() == 1
    assert box.read("a.log") == LINES.encode()


def test_a_commit_that_was_killed_is_not_repeated_blindly(box):
    box.write("a.log", LINES * 200)
    job = Steps(box, rule(".", "-"), "a.log", split_size="1M").plan().map().merge()
    commit = job.start("commit", stdout=subprocess.PIPE)
    commit.stdout.read(1)  # it now waits for a reader
    commit.kill()
    commit.communicate()
    assert "remove work/commit" in job.run("commit", status=1).said
    (box.root / "work/commit").rmdir()
    assert job.run("commit").stdout == box.read("a.log")


def test_a_step_that_cannot_write_leaves_no_result(box, steps):
    job = steps(BY_KEY, split_size="1M").plan()
    job.run("range:0", status=1, ulimit="-f 1")
    assert os.listdir(box.root / "work") == ["plan"]


def test_repeated_and_simultaneous_steps_add_nothing_twice(box, steps):
    job = steps(BY_KEY + REST, "--append")
    expected = job.on_one_machine()
    for name in job.plan().names:
        rivals = [job.start(name) for _ in range(2)]
        assert [rival.wait() for rival in rivals] == [0, 0]
        job.run(name)
    assert job.outcome(job.run("commit")) == expected
    assert "plan" in job.run("commit", status=1).said
    assert box.files() == expected[0]


def test_a_missing_result_is_named(box, steps):
    job = steps(BY_KEY).plan().map()
    shutil.rmtree(box.root / "work/range:2")
    assert "range:2" in job.run("merge:0", status=1).said
    job.map().merge()
    shutil.rmtree(box.root / "work/merge:1")
    assert "merge:1" in job.run("commit", status=1).said
    assert not (box.root / "out").exists()


def test_a_foreign_result_is_refused(box, steps):
    job = steps(BY_KEY).plan().map()
    (box.root / "work").rename(box.root / "earlier")
    job.plan()
    (box.root / "earlier/range:0").rename(box.root / "work/range:0")
    assert "another plan" in job.map().run("merge:0", status=1).said
    shutil.rmtree(box.root / "work/range:0")
    (box.root / "work/range:1").rename(box.root / "work/range:0")
    assert "another step" in job.map().run("merge:0", status=1).said


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: data.replace(b"k3", b"k4")])
@pytest.mark.parametrize("entry", ["data", "summary"])
def test_a_damaged_range_is_refused(box, steps, entry, damage):
    job = steps(BY_KEY, shares=1).plan().map()
    box.write(f"work/range:1/{entry}", damage(box.read(f"work/range:1/{entry}")))
    assert "damaged" in job.run("merge:0", status=1).said


def test_a_shortened_file_of_a_share_is_refused(box, steps):
    job = steps(BY_KEY, shares=1).plan().map().merge()
    box.write("work/merge:0/files/k3.log", "")
    assert "damaged" in job.run("commit", status=1).said


def test_a_file_that_grew_after_it_was_merged_for_is_refused(box, steps):
    job = steps(rule(".", "p-{index}", "max-size = 1M\n"), "--append").plan().map().merge()
    box.write("out/p-00000", "new\n")
    assert "has changed" in job.run("commit", status=1).said


def test_an_input_may_grow_after_the_plan_but_not_change(box, steps):
    job = steps(rule(".")).plan()
    box.write("a.log", LINES.replace("k", "K") + "more\n")
    assert "a.log has changed" in job.run("range:0", status=1).said
    os.remove(box.root / "a.log")
    assert "a.log" in job.run("range:0", status=1).said
    box.write("a.log", LINES + "more\n")
    job.map().merge().run("commit")
    box.expect({"hit.log": LINES})


def test_every_step_needs_the_plans_rules_and_options(box, steps):
    job = steps(BY_KEY).plan()
    assert "other rules or options" in job.run("range:0", "--force", status=2).said
    assert "no step range:99" in job.run("range:99", status=2).said
    assert "not empty" in job.run("plan", status=1).said
    box.write("t.rules", rule("other"))
    assert "other rules or options" in job.run("range:0", status=2).said


@pytest.mark.parametrize("rules, options, named", [
    (BY_KEY, ["--merge"], "--merge"),
    (BY_KEY, ["--follow"], "--follow"),
    (BY_KEY, ["--state", "s"], "--state"),
    (BY_KEY, ["-"], "standard input"),
    (rule("k3", more="related = (k.)\n"), [], "related"),
])
def test_what_cannot_be_spread_is_refused_by_name(box, steps, rules, options, named):
    assert named in steps(rules, *options).run("plan", status=2).said
    assert sorted(os.listdir(box.root)) == ["a.log", "t.rules"]


@pytest.mark.parametrize("name", ["range", "range:", "range:-1", "merge:1x", "plan:0", "all"])
def test_a_bad_step_name_is_explained(steps, name):
    assert "range:N" in steps(BY_KEY).run(name, status=2).said


@pytest.mark.parametrize("arguments, status, named", [
    (["--master", "local", "-e", "--master", "--merge", "-oout", "a.log"], 2, "--merge"),
    (["-e", "x", "missing.log"], 1, "missing.log"),
    (["-e", "x", "--master"], 2, "--master needs a value"),
])
def test_the_spark_driver_refuses_a_bad_job_before_it_starts_spark(box, arguments, status, named):
    box.write("a.log", LINES)
    done = subprocess.run([sys.executable, PROJECT / "tui/spark/logsplit-spark", *arguments], cwd=box.root,
                          env=dict(box.env, PATH=os.path.dirname(BINARY)), capture_output=True, text=True)
    assert (done.returncode, os.listdir(box.root)) == (status, ["a.log"])
    assert named in done.stderr
