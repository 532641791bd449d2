"""Which rule takes a record, which file it lands in, and how the files are published."""
import gzip
import os
import re
import subprocess

import pytest

from sandbox import PROJECT, REST, rule

SHOP_LOG, SHOP_RULES = PROJECT / "samples/shop.log", PROJECT / "samples/shop.rules"


def shop_split():
    """What shop.rules should make of shop.log, worked out without logsplit."""
    records = re.split(rb"(?m)^(?=\d{4}-\d\d-\d\d )", SHOP_LOG.read_bytes())
    return {"sql.log": b"".join(record for record in records if b"Preparing:" in record),
            "error.log": b"".join(record for record in records if b"Caused by:" in record)}


def test_the_sample_is_what_its_generator_writes():
    assert subprocess.check_output([PROJECT / "samples/make-shop-log"]) == SHOP_LOG.read_bytes()


@pytest.mark.parametrize("tuning", [[], ["-j1", "--no-prefilter"], ["-j4", "--block-size", "1"], ["--memory", "64K"]])
def test_the_sample_splits_into_sql_and_whole_traces(box, tuning):
    box.run("--batch", "-r", SHOP_RULES, "-o", "out", *tuning, SHOP_LOG)
    box.expect(shop_split())
    assert box.read("out/_SUCCESS") == b""


def test_the_same_split_from_the_command_line(box):
    box.run("--batch", "-m", "-e", "Preparing:", "-t", "sql.log", "-e", "Caused by:", "-t", "error.log", SHOP_LOG)
    box.expect(shop_split(), "logsplit-out")


@pytest.mark.parametrize("resave", [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\ufeff" + text.rstrip(),
    lambda text: text.replace(" = ", "="),
    lambda text: re.sub(r"(?m)^(.+)$", r"\t\1  ", text),
    lambda text: re.sub(r"(?m)^(\[\w+|\w+ =)", lambda found: found[0].upper(), text),
], ids=["crlf", "bom", "tight", "spaced", "upper case"])
def test_the_sample_rules_mean_the_same_however_they_are_saved(box, resave):
    box.batch(resave(SHOP_RULES.read_text()), SHOP_LOG)
    box.expect(shop_split())


def test_the_first_match_takes_the_record(box):
    box.split(REST + rule("b", "b.log", name="b") + rule("a", "a.log", name="a"), "ab\na\nc\nb\n")
    box.expect({"b.log": "ab\nb\n", "a.log": "a\n", "rest.log": "c\n"})


def test_all_conditions_must_hold(box):
    rules = "[rule r]\nmatch = db\nmatch = slow\ncontains = (ms)\nunless = test\nunless = ping\nto = hit.log\n"
    box.split(rules, "slow (ms) db\ndb slow ms\ndb (ms)\ndb slow (ms) test\nping db slow (ms)\n")
    box.expect({"hit.log": "slow (ms) db\n"})


def test_ignore_case_covers_every_condition(box):
    box.split("[rule r]\nmatch = échec\ncontains = db\nunless = test\nignore-case = yes\nto = hit.log\n",
              "ÉCHEC DB\nÉCHEC DB TEST\n")
    box.expect({"hit.log": "ÉCHEC DB\n"})


def test_a_rule_without_a_condition_takes_all_that_is_left(box):
    box.split(REST + "[rule noise]\nmatch = ping\ndrop = yes\n[rule all]\nto = all.log\n", "ping\n\nx\n")
    box.expect({"all.log": "\nx\n", "rest.log": ""})


def test_a_rule_that_is_switched_off_takes_and_makes_nothing(box):
    box.split(REST + rule("a", more="enabled = no\n"), "a\n")
    box.expect({"rest.log": "a\n"})


def test_continue_shares_a_record_and_each_file_gets_it_once(box):
    rules = (rule("a", "a.log", "continue = yes\n", "one") + rule("(a)b", "{1}.log", "continue = yes\n", "two")
             + rule("b", "./a.log", "continue = yes\n", "three") + rule("b", "b.log", name="four"))
    box.split(REST + rules, "ab\na\n")
    box.expect({"a.log": "ab\na\n", "b.log": "ab\n", "rest.log": ""})


def test_only_a_fixed_destination_is_made_when_it_stays_empty(box):
    box.split(rule("x", "deep/x.log", name="x") + rule("(y)", "{1}.log", name="y"), "a\n")
    box.expect({"deep/x.log": ""})


def test_groups_come_from_the_first_occurrence(box):
    box.split(rule(r"k=(\w)", "{1}-{who}-{0}.log", r"match = u=(?<who>\w)" "\n"), "u=p k=a k=b u=q\n")
    box.expect({"a-p-k=a.log": "u=p k=a k=b u=q\n"})


def test_fields_name_the_input_and_the_rule(box):
    box.write("in/web/app.log.1.gz", gzip.compress(b"a\n"))
    box.batch(rule("a", "{rule}/{stem}/{file}/{path}.txt", name="all"), "in")
    box.expect({"all/app/app.log.1.gz/web/app.log.1.gz.txt": "a\n"})


def test_a_named_group_wins_over_a_built_in_field(box):
    box.split(rule(r"(?<file>\w+)", "{{{file}}}"), "mine\n")
    box.expect({"{mine}": "mine\n"})


def test_text_from_the_log_is_one_harmless_name(box):
    names = {b"../up": "%2E.%2Fup", b"a\\b": "a%5Cb", b"5%": "5%25", b"-rf": "%2Drf", b"_SUCCESS": "%5FSUCCESS",
             b"@empty": "%40empty", b"": "@empty", b" a b ": "%20a b%20", b"\x07\xff": "%07%FF", "库存".encode(): "库存"}
    box.split(rule("^<(.*)>$", "{1}"), b"".join(b"<%s>\n" % value for value in names))
    box.expect({name: b"<%s>\n" % value for value, name in names.items()})


def test_long_values_get_distinct_names(box):
    lines = ["库" * 400 + ending + "\n" for ending in "12"]
    box.split(rule(".+", "{0}.log"), "".join(lines))
    assert sorted(box.files().values()) == [line.encode() for line in lines]
    assert all(name.startswith("库库") and name.endswith(".log") for name in box.files())


def test_one_name_as_file_and_folder_fails(box):
    box.split(rule("f=(.)", "{1}", name="file") + rule("d=(.)", "{1}/x", name="folder"), "f=a\nd=a\n", status=1)
    assert not (box.root / "out").exists()


def test_many_rules_each_get_their_own_records(box):
    rules = "".join(rule(rf"\bevent{n}\b", f"{n}.log", name=f"r{n}") for n in range(200))
    box.split(rules, "".join(f"x event{n} y\n" for n in range(200)) * 50)
    box.expect({f"{n}.log": f"x event{n} y\n" * 50 for n in range(200)})


def test_order_holds_with_more_files_than_descriptors(box):
    lines = [f"k{n % 300} {n}\n" for n in range(30_000)]
    box.split(rule(r"k(\d+)", "{1}"), "".join(lines), "-j4", "--block-size", "1K", "--memory", "256K", ulimit="-n 32")
    box.expect({str(key): "".join(lines[key::300]) for key in range(300)})


def test_a_record_on_which_a_pattern_gives_up_is_kept(box):
    hard = "a" * 50 + "!:\n"
    box.split(REST + rule(r"^(\w+ ?)+:$"), hard + "fine:\n", "--no-prefilter", status=3)
    box.expect({"hit.log": "fine:\n", "_undecided.log": hard, "rest.log": ""})
    assert not box.succeeded()


def test_one_existing_destination_stops_them_all(box):
    box.write("out/b.log", "old\n")
    assert "out/b.log exists" in box.split(rule(r"\w", "{0}.log"), "a\nb\nc\n", status=1).said
    box.expect({"b.log": "old\n"})


@pytest.mark.parametrize("option, content", [("--force", "a\n"), ("--append", "old\na\n")])
def test_force_and_append_leave_other_files_alone(box, option, content):
    box.write("out/hit.log", "old\n")
    box.write("out/notes.txt", "mine\n")
    box.split(rule("a"), "a\n", option, "--sync")
    box.expect({"hit.log": content, "notes.txt": "mine\n"})


@pytest.mark.parametrize("limit, log", [(["--max-files", "2"], "a\nb\nc\n"), (["--max-record", "1K"], "a" * 2000)])
def test_a_refused_run_leaves_the_last_one_as_it_was(box, limit, log):
    box.split(rule(r"\w", "{0}.log"), "a old\n")
    assert limit[0] in box.split(rule(r"\w", "{0}.log"), log, "--force", *limit, status=1).said
    assert sorted(os.listdir(box.root / "out")) == ["_SUCCESS", "a.log"] and box.read("out/a.log") == b"a old\n"


def test_exactly_max_files_are_allowed(box):
    box.split(rule(r"\w", "{0}"), "a\nb\n", "--max-files", "2")
    box.expect({"a": "a\n", "b": "b\n"})


def test_a_partly_done_run_takes_the_old_success_away(box):
    box.split(rule("a"), "a\n")
    box.split(rule("a"), gzip.compress(b"a2\n")[:-3], "--force", status=3)
    box.expect({"hit.log": "a2\n"})
    assert not box.succeeded()


def test_a_second_run_on_a_busy_folder_fails(box):
    first = box.start("--batch", "-q", "-e", "a", "-t", "first.log", "-o", "out", stdin=subprocess.PIPE)
    box.wait(lambda: list(box.root.glob("out/_temporary*")), "the first run to start")
    box.split(rule("a"), "a\n", status=1)
    first.communicate(b"a\n")
    assert first.returncode == 0 and sorted(os.listdir(box.root / "out")) == ["_SUCCESS", "first.log"]


def test_the_output_folder_is_not_read_as_input(box):
    box.write("logs/a.log", "a\n")
    for _ in range(2):
        box.run("--batch", "-e", "a", "-t", "a.log", "-o", "logs/split", "--force", "logs")
    box.expect({"a.log": "a\n"}, "logs/split")


def test_a_filter_and_a_dry_run_leave_nothing_behind(box):
    assert box.run("--batch", "-e", "a", stdin="a\nb\n").stdout == b"a\n"
    assert box.run("--batch", "-n", "-e", "a", "-e", "b", "-t", "b.log", stdin="a\nb\n").stdout == b""
    assert os.listdir(box.root) == []
