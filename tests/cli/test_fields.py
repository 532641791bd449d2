"""Fields and conditions from the outside: -w, `where`, {.TERM}, --fields, and the warnings."""
import json

import pytest

from sandbox import REST, rule

ACCESS = '192.0.2.7 - bob [07/Mar/2024:09:15:00 +0000] "GET /orders/6812?full=1 HTTP/1.1" 503 512 "-" "curl/8.5"\n'
TRACE = "2024-03-07 09:15:00 ERROR failed\na.Outer: status=200\n\tat a.B\nCaused by: java.net.SocketException: z\n"
FINE = "2024-03-07 09:15:01 INFO fine\n"


def printed(box, log, *args, **options):
    box.write("a.log", log)
    return box.run("--batch", "-q", *args, "a.log", **options)


def test_one_condition_serves_every_format(box):
    taken = ['{"status":503}\n', "ts=1709802900 status=500\n", ACCESS, '2024-03-07 09:15:00 INFO done {"status":502}\n']
    done = printed(box, "status: 500\n" + '{"status":"200"}\n'.join(taken), "-w", "status >= 500")
    assert (done.stdout.decode(), done.said) == ("".join(taken), "")


@pytest.mark.parametrize("args", [["-w", "level = error"], ["-w", "time < '2024-03-07 09:15:01'"],
                                  ["-w", "has level", "-e", "failed"]])
def test_a_run_that_names_a_field_keeps_traces_whole(box, args):
    assert printed(box, TRACE + FINE, *args).stdout.decode() == TRACE


@pytest.mark.parametrize("rules", ["[input]\nmultiline = no\nwhere = has level\n" + rule("failed", "-"),
                                   rule("failed", "-") + "[rule off]\nwhere = has a\nto = -\nenabled = no\n",
                                   rule("failed", "-", "value = {record}{json:a}\noptional = yes\n")])
def test_other_runs_work_on_lines(box, rules):
    assert box.split(rules, TRACE).stdout.decode() == TRACE.splitlines(True)[0]


def test_lines_without_times_raise_no_alarm(box):
    assert printed(box, "retrying job=7\nretrying job=8\n", "-w", "job = 7").said == ""


def test_filters_add_up_and_count_as_filtered(box):
    lines = ['{"s":"a/b","n":1}\n', '{"s":"c","n":5}\n', '{"s":"a/b","n":7}\n', '{"n":8}\n', '{"s":"c","n":9}\n']
    box.split("[input]\nwhere = n > 1\n" + REST + "[rule r]\nwhere = has s\nto = {.s}.log\n", "".join(lines),
              "-w", "n < 9", "-w", "n != 6", "--report", "report.json")
    box.expect({"c.log": lines[1], "a%2Fb.log": lines[2], "rest.log": lines[3]})
    assert (box.report()["records_filtered"], box.report()["records_matched"]) == (2, 2)


@pytest.mark.parametrize("args", [["-w", "n > 1", "-t", "{.n}"], ["-t", "{.n}", "-w", "n > 1"]])
def test_with_a_filter_a_destination_needs_no_pattern(box, args):
    printed(box, "n=1\nn=2\n", "-o", "out", *args)
    box.expect({"2": "n=2\n"})


def test_a_filter_with_a_set_of_masks_alone_prints_what_passes(box):
    assert box.split("[input]\nmask = pw=(\\w+)\n", "n=1 pw=a\nn=2\n", "-w", "n = 1").stdout == b"n=1 pw=***\n"


def test_a_filter_for_each_destination_is_refused_with_advice(box):
    assert "where =" in printed(box, "n=1\n", "-w", "n=1", "-t", "a", "-w", "n=2", "-t", "b", status=2).said


def test_a_condition_sees_the_rules_groups(box):
    box.split(rule(r"took (?<n>\d+)", "{.n}", "where = n > 9\n"), "took 9 n=11\ntook 10 n=1\n")
    box.expect({"10": "took 10 n=1\n"})


def test_times_are_on_the_clock_of_a_zone_that_is_set_later(box):
    box.split("[rule r]\nwhere = time >= 2024-03-07T18:15\nto = {.time(1h)}\n[input]\ntimezone = +09:00\n",
              "2024-03-07T09:14:00Z INFO a\n2024-03-07T09:15:00Z INFO b\n")
    box.expect({"2024-03-07T18:00:00": "2024-03-07T09:15:00Z INFO b\n"})


def test_templates_know_the_folder_and_the_cause(box):
    box.write("logs/web1/app.log", TRACE)
    box.write("here.log", FINE)
    box.batch("[rule r]\nto = {dir}/{.@cause}-{.@file}\n", "logs", "here.log")
    box.expect({"web1/java.net.SocketException-app.log": TRACE, f"{box.root.name}/@empty-here.log": FINE})


def test_a_rotated_file_keeps_the_folder_of_its_log(box):
    box.write("web1/app.log", "a=1\n")
    box.write("pods/x/0.log", "b=1\n")
    box.write("web1/old/other", "")
    (box.root / "web2").mkdir()
    (box.root / "web2/c.log").symlink_to("../pods/x/0.log")
    box.batch(rule("^", "{dir}"), "--state", "state", "web1/app.log", "web2/c.log")
    for name, archive, key in [("web1/app.log", "web1/old/app.log.1", "a"), ("pods/x/0.log", "pods/x/0.log.1", "b")]:
        box.append(name, f"{key}=2\n").rename(box.root / archive)
        box.write(name, f"{key}=3\n")
    box.batch(rule("^", "{dir}"), "--state", "state", "web1/app.log", "web2/c.log")
    box.expect({"web1": "a=1\na=2\na=3\n", "web2": "b=1\nb=2\nb=3\n"})


def test_a_value_stays_one_harmless_name(box):
    box.split("[rule r]\nto = {.route(p)}\n", "p=../../a/7\n")
    assert list(box.files()) == ["%2E.%2F..%2Fa%2F:id"]


@pytest.mark.parametrize("record", [json.dumps({"MESSAGE": list(b"\033[1mpw\033[0m=s3cret ok")}),
                                    'done {"msg":"p\\u0077=s3cret ok"}', 'msg="pw=\\"s3cret\\" ok"'])
@pytest.mark.parametrize("way", [["--no-prefilter"], ["--block-size", 100]])
def test_a_field_is_masked_as_it_is_decoded(box, record, way):
    rules = '[input]\nmultiline = no\nmask = pw="?(\\w+)\n[rule r]\nwhere = has message\nvalue = {.message}\nto = -\n'
    done = box.split(rules, "a=1\n" * 500 + record + "\n", *way)
    assert done.stdout.replace(b'"', b"") == b"pw=*** ok\n"


def test_a_pattern_that_gives_up_leaves_the_record_undecided(box):
    hard = "a=" + "a" * 50 + "!\n"
    done = printed(box, hard + "a=aa\n", "-w", "a ~ ^(a+)+$", "-t", "hit.log", "-o", "out", status=3)
    box.expect({"_undecided.log": hard, "hit.log": "a=aa\n"})
    assert "the `~` of a filter gave up" in done.said


def test_mistakes_have_their_column(box):
    assert "t.rules:2:13: expected a value" in box.split("[rule r]\nwhere = é >=\nto = a\n", "x\n", status=2).said
    assert "column 7" in printed(box, "x\n", "-w", "a = 1 b", status=2).said
    assert "t.rules:2:13: time() needs" in box.split("[rule r]\nto = {.time(5)}\n", "x\n", status=2).said


def test_examples_are_tried_against_conditions(box):
    box.write("t.rules", "[input]\nwhere = time > 1h\n[rule r]\nwhere = n > 5 and time < 2025-01-01\nto = a\n"
              "example = ts=2024-03-07T09:15:00Z n=6\ncounter-example = n=5\nexample = n=4\n")
    said = box.run("--check", "-r", "t.rules", status=1).said
    assert "t.rules:8:" in said and "the condition in line 4 is false" in said and "1 of 3" in said


@pytest.mark.parametrize("args", [["-w", "user = x and req.rout = /a"], ["-e", "nothing", "-t", "{.req.rout}"],
                                  ["-e", "nothing", "-t", "{json:req.rout}"]])
@pytest.mark.parametrize("way", [["--no-prefilter"], ["--block-size", 300, "-j", 3]])
def test_a_misspelt_field_gets_the_nearest_name(box, args, way):
    log = '{"user":"al"}\n' * 900 + '{"req":{"route":"/a"}}\n' + '{"user":"al"}\n' * 9
    said = printed(box, log, "-o", "out", *args, *way).said
    assert "no record has the field `req.rout`; did you mean `req.route`?" in said and "`user`" not in said


def test_a_field_that_is_only_missing_today_raises_no_alarm_under_state(box):
    assert printed(box, "user=al\n", "-w", "has error_code", "-t", "a", "--state", "state").said == ""
    assert "did you mean `user`" in printed(box, "user=al\n", "-w", "has usr", "-t", "a", "--state", "other").said


def test_an_order_between_unlike_things_is_warned_of_once(box):
    said = printed(box, "took=250\ntook=1s\ntook=300\n", "-w", "took > 100ms").said
    assert said.count("`took > 100ms` was false for records whose took is a number without a unit") == 1


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("args", [["--batch", "-w", "a = 1"], ["--fields"]])
def test_a_json_array_gets_advice(box, indent, args):
    box.write("a.log", json.dumps([{"a": 1}, {"a": 2}], indent=indent))
    assert "a.log is one JSON array" in (said := box.run(*args, "a.log").said) and "jq -c '.[]'" in said
    assert "jq" not in box.run("--batch", "-e", "a", "a.log").said


def rows_of(box, *args, **options):
    done = box.run("--fields", "--format", "jsonl", *args, **options)
    return {row.pop("name"): row for row in map(json.loads, done.stdout.splitlines())}


def test_the_list_of_fields_counts_whole_masked_records_that_pass(box):
    box.write("m.rules", "[input]\nmask = pw=(\\w+)\n" + rule("never"))
    log = '{"http":{"status":200}}\n' * 3 + '{"http":{"status":503}}\npw=a n=1\npw=b n=2\n' + TRACE
    rows = rows_of(box, "-r", "m.rules", "-w", "not n = 2", stdin=log)
    assert rows["http.status"] == {"records": 4, "distinct": 2,
                                   "top": [{"value": "200", "records": 3}, {"value": "503", "records": 1}]}
    assert rows["pw"]["top"] == [{"value": "***", "records": 1}]
    assert rows["@cause"]["top"] == [{"value": "java.net.SocketException", "records": 1}]
    assert "status" not in rows and "http" not in rows and not (box.root / "logsplit-out").exists()


def test_estimates_are_marked_and_do_not_depend_on_threads(box):
    box.write("a.log", "".join(f"id={n} few={n % 3}\n" for n in range(30000)))
    rows = rows_of(box, "--top", 2, "-j", 1, "a.log")
    assert rows["id"]["exact"] is False and abs(rows["id"]["distinct"] - 30000) < 1500
    assert "exact" not in rows["few"] and len(rows["few"]["top"]) == 2
    assert rows_of(box, "--top", 2, "-j", 3, "--block-size", "4K", "a.log") == rows


def test_the_list_of_fields_shows_text_safely(box):
    log = '{"a\\u001b[2J":"x\\u0007\\ny"}\n'.encode() + b"b=caf\xe9\n"
    shown = box.run("--fields", stdin=log).stdout
    assert len(shown.splitlines()) == 3 and not set(shown) & {7, 27, 0xe9} and b"50.0%" in shown
    assert rows_of(box, stdin=log)["b"]["top"][0]["value"] == "caf\ufffd"


BILLING = "[layout billing]\nmatch = ^(?<time>\\S+ \\S+)\\|(?<level>\\w)\\|(?<account>\\d+)\\|\n"
DAY_FIRST = "time-format = %d.%m.%Y %H:%M:%S\n"
BILL = "03.04.2024 09:15:00|E|4711|card refused code=51\n"


def test_the_layouts_of_all_sets_add_up(box):
    box.write("billing.rules", BILLING + DAY_FIRST)
    box.split("[layout other]\nmatch = >(?<who>\\w+) \n[rule r]\nto = {.@layout}-{.account}{.who}-{.code}\n",
              BILL + ">al left code=2\n", "-r", "billing.rules", "-w", "level = error or has who")
    box.expect({"billing-4711@empty-51": BILL, "other-@emptyal-2": ">al left code=2\n"})


@pytest.mark.parametrize("rules, status, said", [
    (BILLING + DAY_FIRST + "example = " + BILL, 0, ""),
    (BILLING + DAY_FIRST + "example = x" + BILL[:20] + "\n", 1, "t.rules:4:11: layout \"billing\" does not match"),
    (BILLING + "time-format = %Y%m%d\nexample = " + BILL, 1, "finds no time"),
    ("[layout all]\nmatch = .\n" + BILLING + "example = " + BILL, 1, "an earlier layout"),
    ("[layout a]\nexample = x\n", 2, "t.rules:1:2: layout \"a\" has no pattern"),
    ("[layout a]\nmatch = ab)\n", 2, "t.rules:2:11: unmatched closing"),
    ("[layout a]\nmatch = a\n" + DAY_FIRST, 2, "t.rules:3:1: `time-format` does nothing"),
    ("[layout]\n", 2, "[layout NAME]"),
    ("[layout a]\nmatch = a\nto = b\n", 2, "put it under [rule NAME]"),
])
def test_a_layout_is_checked(box, rules, status, said):
    box.write("t.rules", rules)
    assert said in box.run("--check", "-r", "t.rules", status=status).said


def test_a_layout_that_gives_up_leaves_the_record_undecided(box):
    hard = "a" * 50 + "! n=1\n"
    box.split("[input]\nmultiline = no\n[layout a]\nmatch = (a+)+$\n[rule r]\nto = {.n}\n", hard + "n=2\n", status=3)
    box.expect({"_undecided.log": hard, "2": "n=2\n"})


@pytest.mark.parametrize("usual, rare", [('{"msg":"started"}', '{"msg":"started","status":500}'),
                                         ("msg=started", "msg=started status=500")])
def test_the_nearest_name_may_be_rare_and_come_late(box, usual, rare):
    said = printed(box, f"{usual}\n" * 60_000 + f"{rare}\n{usual}\n", "-w", "stauts >= 500").said
    assert "did you mean `status`?" in said
