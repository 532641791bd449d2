"""Container logs, JSON lines, masks, neighbours and related records."""
import gzip
import json

import pytest

from sandbox import REST, rule

TIME = "2024-03-07T08:00:00.5Z"


def cri(stream, text, partial=False):
    return f"{TIME} {stream} {'P' if partial else 'F'} {text}\n"


def docker(stream, text, partial=False):
    return json.dumps({"log": text + ("" if partial else "\n"), "stream": stream, "time": TIME}) + "\n"


@pytest.fixture(params=[cri, docker])
def wrap(request):
    return request.param


def unwrap(wrap, more=""):
    return f"[input]\nunwrap = {wrap.__name__}\n{more}"


def test_partial_lines_are_joined_per_stream(box, wrap):
    log = (wrap("stdout", "he ", True) + wrap("stderr", "o", True) + wrap("stdout", "", True) + wrap("stderr", "ops")
           + wrap("stdout", ' "长"\\') + wrap("stdout", "") + "not wrapped\n" + wrap("stdout", "cut short", True))
    box.split(unwrap(wrap) + REST + rule("^he|ops$"), log)
    box.expect({"hit.log": 'oops\nhe  "长"\\\n', "rest.log": "\nnot wrapped\ncut short\n"})


@pytest.mark.parametrize("threads", [1, 2, 12])
def test_threads_carry_docker_lines_in_order(box, threads):
    texts = [f'{n} "长"\t' * (n % 3) for n in range(20_000)]
    log = "".join(docker("stdout", text, n % 7 == 3) if n % 7 else "{bare\n" for n, text in enumerate(texts))
    box.write("a.log", log)
    box.batch(unwrap(docker) + rule("^"), "-j", threads, "a.log")
    box.expect({"hit.log": "".join(text + "\n" * (n % 7 != 3) if n % 7 else "{bare\n" for n, text in enumerate(texts))})


def test_records_are_formed_per_stream(box, wrap):
    log = (wrap("stderr", "2024-03-07 08:00:00 ERROR x") + wrap("stdout", "2024-03-07 08:00:01 INFO y")
           + wrap("stderr", "\tat a.B") + wrap("stdout", "more") + wrap("stderr", "Caused by: z"))
    box.split(unwrap(wrap, "multiline = yes\n") + REST + rule("^Caused by"), log)
    box.expect({"hit.log": "2024-03-07 08:00:00 ERROR x\n\tat a.B\nCaused by: z\n",
                "rest.log": "2024-03-07 08:00:01 INFO y\nmore\n"})


def test_the_runtime_dates_a_line_without_a_time(box, wrap):
    log = wrap("stdout", "2020-01-02 03:04:05 own") + wrap("stdout", "none")
    box.split(unwrap(wrap) + rule("^", "{time:%F}"), log)
    box.expect({"2020-01-02": "2020-01-02 03:04:05 own\n", "2024-03-07": "none\n"})


def test_partial_lines_do_not_cross_files(box, wrap):
    box.write("a.log", wrap("stdout", "a", True))
    box.write("b.log", wrap("stdout", "b"))
    box.batch(unwrap(wrap) + rule("^", "{stem}"), "a.log", "b.log")
    box.expect({"a": "a\n", "b": "b\n"})


def test_the_summary_points_out_a_wrapped_log(box, wrap):
    assert f"unwrap = {wrap.__name__}" in box.split(rule("a"), wrap("stdout", "a") * 3).said


def test_json_inside_a_container_log(box, wrap):
    log = wrap("stdout", '{"level":"er', True) + wrap("stdout", 'ror"}')
    box.split(unwrap(wrap) + "[rule r]\njson = level ^error$\nto = {json:level}\n", log)
    box.expect({"error": '{"level":"error"}\n'})


@pytest.mark.parametrize("test, taken, left", [
    ("level ^error$", '{"level":"\\u0065rror"}', '{"ctx":{"level":"error"},"level":"info"}'),
    ("level error", ' { "level" : "error" } \r', '{"msg":"\\"level\\":\\"error\\""}'),
    ("level error", '{"le\\u0076el":"error"}', '{"level":"error"'),
    ("level error", '{"level":"error"}', '[{"level":"error"}]'),
    ("log.level error", '{"log.level":"error"}', '{"log":"error"}'),
    ("a.b.c ^5", '{"a":{"b.c":503}}', '{"a":{"b":{"c":200}}}'),
    ("tags.1 ^b$", '{"tags":["a","b"]}', '{"tags":["b"]}'),
    ("ok ^false$", '{"ok":false}', '{"ok":null}'),
    ("id ^12345678901234567890123$", '{"id":12345678901234567890123}', '{"id":1.2345678901234568e22}'),
    ("msg ^a/😀$", '{"msg":"a\\/\\ud83d\\ude00"}', '{"msg":"a"}'),
    ('"user name" ^', '{"user name":""}', '{"user":"name"}'),
])
def test_json_fields_are_read_as_json(box, test, taken, left):
    box.split(REST + f"[rule r]\njson = {test}\nto = hit.log\n", f"{taken}\n{left}\n")
    box.expect({"hit.log": taken + "\n", "rest.log": left + "\n"})


def test_json_fields_and_their_groups_fill_templates(box):
    rules = "[rule r]\njson = a (\\d)\njson = b (?<x>.+)\nto = {json:no}/{x}\nkey = {1}\nvalue = {json:a}\n"
    box.split(rules, '{"a":"x\\t7","b":"..\\/y"}\n')
    box.expect({"@empty/%2E.%2Fy": "7\tx\u24097\n"})


MASK = "[input]\nmask = pw=(\\S+)\n"


def test_a_secret_is_nowhere(box):
    rules = (MASK + REST + rule(r"^a pw=(?<pw>\S+)", "{pw}.jsonl", "format = jsonl\nafter = 1\n")
             + rule(r"^sum pw=(\S+)", "sum", "key = k\nvalue = {1}\nreduce = sum\n", name="sum")
             + rule(r"^(\w+ ?)+[:;]$", "hard", name="hard"))
    log = "a pw=s3cret pw=s3cret\nnext pw=s3cret\nsum pw=s3cret\nrest pw=s3cret\n" + "a" * 40 + "!: pw=s3cret x;\n"
    done = box.split(rules, log, "--report", "report.json", status=3)
    files = box.files()
    assert files["_undecided.log"].endswith(b" pw=*** x;\n")
    assert files["rest.log"] == b"next pw=***\nrest pw=***\n"
    assert [json.loads(line)["text"] for line in files["***.jsonl"].splitlines()] == ["a pw=*** pw=***", "next pw=***"]
    assert "s3cret" not in repr(files) + done.said + box.read("report.json").decode()


def test_colour_codes_do_not_hide_a_secret(box):
    box.split(MASK + rule("^"), "\x1b[1mp\x1b[0mw=s3\x1b[31mcret\x1b[0m x\r\n")
    box.expect({"hit.log": "\x1b[1mp\x1b[0mw=***\x1b[31m\x1b[0m x\r\n"})


def test_partial_lines_do_not_hide_a_secret(box, wrap):
    log = wrap("stdout", "p", True) + wrap("stdout", "w=s3", True) + wrap("stderr", "x") + wrap("stdout", "cret y")
    box.split(unwrap(wrap, "mask = pw=(\\S+)\n") + rule("y"), log)
    box.expect({"hit.log": "pw=*** y\n"})


def test_a_mask_covers_the_lines_of_a_record(box):
    box.split("[input]\nrecord-start = ^#\nmask = (?s)BEGIN(.*?)END\n" + rule("^"), "# BEGIN\r\nkey\r\nEND\n# b\n")
    box.expect({"hit.log": "# BEGIN***END\n# b\n"})


def test_rules_see_the_masked_record(box):
    box.split(MASK + rule("s3cret", "leak") + rule(r"pw=\*\*\*", name="masked"), "pw=s3cret\n")
    box.expect({"leak": "", "hit.log": "pw=***\n"})


def test_a_record_is_withheld_if_a_mask_gives_up(box):
    rules = "[input]\nmask = ^(\\w+ ?)+[:;]$\n" + REST + rule("!|ok", more="before = 1\nafter = 1\n")
    done = box.split(rules, "ok 1\n" + "s3cret" * 8 + "!:\nok 2\n", "--report", "report.json", status=3)
    assert box.files()["hit.log"] == b"ok 1\nok 2\n" and box.report()["records_undecided"] == 1
    assert "s3cret" not in repr(box.files()) + done.said and not box.succeeded()


@pytest.mark.parametrize("threads", [1, 4])
def test_neighbours_come_once_and_in_order(box, threads):
    lines = [f"{'X' if i % 9973 in (0, 3, 40) else 'o'} {i} {'.' * 40}\n" for i in range(100_000)]
    box.split(rule("^X", more="before = 5000\nafter = 2\n"), "".join(lines), "-j", threads, "--report", "report.json")
    hits = [i for i, line in enumerate(lines) if line[0] == "X"]
    wanted = {j for i in hits for j in range(max(i - 5000, 0), i + 3)}
    box.expect({"hit.log": "".join(line for i, line in enumerate(lines) if i in wanted)})
    assert box.report()["records_matched"] == len(hits)


def test_a_neighbour_is_a_copy_of_a_whole_record(box):
    rules = "[input]\nrecord-start = ^#\n" + REST + rule("b", "b.log", name="b") + rule("X", more="before = 2\n")
    box.split(rules, "# 0\n# a\n more\n# b\n# X\n")
    box.expect({"hit.log": "# a\n more\n# b\n# X\n", "b.log": "# b\n", "rest.log": "# 0\n# a\n more\n"})


def test_neighbours_go_to_the_file_of_the_record_taken(box):
    box.split(rule(r"X(\d)", "{1}", "before = 1\nafter = 1\n"), "a\nX1\nb\nX2\nX1\nc\nd\n")
    box.expect({"1": "a\nX1\nb\nX2\nX1\nc\n", "2": "b\nX2\nX1\n"})


def test_rules_that_share_a_file_share_its_neighbours(box):
    box.split(rule("X", more="after = 2\n") + rule("Y", more="before = 2\n", name="y"), "a\nX\nb\nY\nc\n")
    box.expect({"hit.log": "X\nb\nY\n"})


def test_neighbours_stay_within_their_input(box):
    box.write("1.log", "a\nX1\n")
    box.write("2.log", "b\nc\nd\n")
    box.write("3.log", "X3\ne\n")
    box.batch(rule("X", more="before = 1\nafter = 1\n"), "1.log", "2.log", "3.log")
    box.expect({"hit.log": "a\nX1\nX3\ne\n"})


REQUESTS = "req=1 start\nreq=2 start\nreq=2 ERROR\nERROR alone\nreq=22 start\nreq=1 end\nreq=2 end\n"
FAILED = "req=2 start\nreq=2 ERROR\nERROR alone\nreq=2 end\n"
RELATED = rule("ERROR", more="related = req=(\\w+)\n")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_related_records_from_a_pipe(box, pack):
    box.batch(RELATED, "--report", "report.json", stdin=pack(REQUESTS.encode()))
    box.expect({"hit.log": FAILED})
    assert (box.report()["records_read"], box.report()["records_matched"]) == (7, 2)


def test_related_records_come_from_every_input(box):
    box.write("front.log", "req=1 in\nreq=2 in\n")
    box.write("back.log", "req=2 ERROR\n")
    box.batch(RELATED, "front.log", "back.log")
    box.expect({"hit.log": "req=2 in\nreq=2 ERROR\n"})


def test_only_records_that_the_rule_took_name_a_value(box):
    box.split("[rule known]\nmatch = known|start\ndrop = yes\n" + RELATED, "req=1 known ERROR\n" + REQUESTS)
    box.expect({"hit.log": FAILED})


def test_related_records_go_to_the_file_of_the_record_taken(box):
    box.split(rule(r"ERROR (\w+)", "{1}", "related = req=(\\w+)\n"),
              "req=1 a\nreq=2 b\nreq=1 ERROR db\nreq=2 ERROR net\nreq=1 ERROR net\n")
    box.expect({"db": "req=1 a\nreq=1 ERROR db\nreq=1 ERROR net\n",
                "net": "req=1 a\nreq=2 b\nreq=1 ERROR db\nreq=2 ERROR net\nreq=1 ERROR net\n"})


def test_related_records_and_neighbours_together_come_once(box):
    box.split(RELATED + "before = 1\nafter = 1\n", REQUESTS)
    box.expect({"hit.log": "req=2 start\nreq=2 ERROR\nERROR alone\nreq=22 start\nreq=2 end\n"})


def test_copies_keep_to_the_time_window(box):
    log = [f"2024-03-07 08:0{minute}:00 req=1 {'ERROR' if minute == 2 else 'ok'}\n" for minute in range(5)]
    box.split(RELATED + "before = 2\n", "".join(log), "--since", "2024-03-07 08:01", "--until", "2024-03-07 08:04")
    box.expect({"hit.log": "".join(log[1:4])})


def test_every_occurrence_relates_but_no_empty_value(box):
    box.split(rule("ERROR", more="related = id=(\\w*)\n"), "id=1\nid=\nid=3 id=2\nid=3\nERROR id=1 id= id=2\n")
    box.expect({"hit.log": "id=1\nid=3 id=2\nERROR id=1 id= id=2\n"})


def test_a_copy_is_not_rewritten(box):
    box.split(rule(r"X(\d)", more="value = {1}\nbefore = 1\n"), "a\nX1\n")
    box.expect({"hit.log": "a\n1\n"})
