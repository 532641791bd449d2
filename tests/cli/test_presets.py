"""The rule sets built into the program."""
import json

import pytest

from sandbox import PROJECT, rule

PRESETS = {path.stem: path.read_text() for path in sorted((PROJECT / "rules/presets").glob("*.rules"))}


def split(box, preset, records):
    """records is a list of (file, text); the file is None for a record that is not written."""
    box.run("--batch", "-r", preset, "-o", "out", stdin="".join(text + "\n" for _, text in records))
    wanted = {}
    for name, text in records:
        if name:
            wanted[name] = wanted.get(name, "") + text + "\n"
    assert {name: content.decode() for name, content in box.files().items() if content} == wanted


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_listed_and_passes_its_examples(box, name):
    assert all("example = " in section for section in PRESETS[name].split("\n[rule ")[1:])
    box.run("--check", "-r", name)
    assert PRESETS[name].splitlines()[0].lstrip("# ") in box.run("--list-rules").stdout.decode()


def test_mybatis(box):
    error = "2024-03-07 08:00:02 ERROR [t] A - failed\na.Bad: x\n\tat a.B.c(B.java:1)\nCaused by: y\n"
    log = ("2024-03-07 08:00:00 DEBUG [t] M.find - ==>  Preparing: SELECT ?\n"
           "2024-03-07 08:00:01 DEBUG [t] M.find - ==> Parameters: it's(String)\n")
    box.run("--batch", "-r", "mybatis", "-o", "out", stdin=log + error + "2024-03-07 08:00:03 INFO [t] A - ok\n")
    assert b"\nSELECT 'it''s';\n" in box.read("out/sql.log")
    assert box.read("out/error.log").decode() == error


def test_java_errors(box):
    split(box, "java-errors", [
        ("exceptions/a.B$Bad.log", "2024-03-07 08:00:00 WARN x\na.B$Bad: y\n\nmore\n\tat a.B.c(B.java:1)\n"
                                   "Caused by: a.Worse\n\t... 1 more"),
        (None, "2024-03-07 08:00:01 INFO no ERROR here"),
        ("errors.log", "2024-03-07 08:00:02 FATAL out of disk"),
    ])


def test_python_errors(box):
    frames = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\n'
    split(box, "python-errors", [
        ("exceptions/shop.NotFound.log", f"ERROR:root:x\n{frames}KeyError: 1\n\nDuring handling of the above "
                                         f"exception, another exception occurred:\n\n{frames}shop.NotFound: a\nb"),
        (None, "INFO:root:fine"),
        ("exceptions/KeyboardInterrupt.log", f"[2024-03-07 08:00:00,000] ERROR in app: x\n{frames}KeyboardInterrupt"),
        ("errors.log", "2024-03-07 08:00:01,000 CRITICAL no disk"),
    ])


@pytest.mark.parametrize("preset, file", [("java-errors", "errors.log"), ("mybatis", "error.log")])
def test_a_java_trace_in_a_log_without_times(box, preset, file):
    trace = 'Exception in thread "main" a.Bad: x\n\tat a.B.c(B.java:1)\nCaused by: a.Worse\n\t... 1 more'
    split(box, preset, [(None, "starting"), (file, trace), (None, "done")])


def test_a_python_traceback_in_a_log_without_times_or_levels(box):
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\nKeyError: 1'
    split(box, "python-errors", [(None, "starting"), ("errors.log", trace), (None, "done")])


def test_by_level(box):
    split(box, "by-level", [
        ("info.log", '{"msg":"an ERROR","ctx":{"level":"x"},"level":"info"}'),
        ("INFO.log", "2024-03-07 08:00:00 INFO level=debug ERROR"),
        ("INFO.log", "2024-03-07 08:00:00 [ERROR-mailer] INFO sent"),
        ("WARNING.log", "2024-03-07 08:00:01 WARNING x\n\tat ERROR"),
        ("error.log", "2024/03/07 08:00:02 [error] 7#7: x"),
        ("E.log", "E0307 08:00:03.000000 1 a.go:1] INFO"),
        ("other.log", "2024-03-07 08:00:04 no error\nERROR in a later line"),
    ])


def test_by_level_goes_by_the_field(box):
    split(box, "by-level", [
        ("info.log", 'ts=2024-03-07T08:00:00Z msg="left state ERROR" level=info'),
        ("error.log", '{"level":50,"time":1709798400000,"msg":"pino"}'),
        ("warn.log", '{"time":"2024-03-07T08:00:00Z","level":"warn","msg":"cut o'),
        ("other.log", "2024-03-07 08:00:04 battery level=85"),
        ("SEVERE.log", "Mar 07, 2024 9:15:43 AM shop.Pay charge\nSEVERE: no card reader"),
    ])


def test_java_errors_by_root_cause(box):
    trace = "2024-03-07 08:00:00 ERROR x\na.Bad: y\n\tat a.B.c(B.java:1)\nCaused by: a.Worse: z\n\t... 1 more\n"
    box.split(PRESETS["java-errors"].replace("enabled = no", "enabled = yes"), trace)
    box.expect({"exceptions/a.Worse.log": trace, "errors.log": ""})


@pytest.mark.parametrize("preset, file, lines", [
    ("java-errors", "exceptions/a.Bad.log", ["ERROR x", "a.Bad: y", "\tat a.B.c(B.java:1)"]),
    ("python-errors", "exceptions/KeyError.log",
     ["ERROR x", "Traceback (most recent call last):", '  File "a.py", line 1, in f', "    f()", "KeyError: 1"]),
])
def test_a_trace_behind_the_journals_header(box, preset, file, lines):
    head = "Mar 07 09:15:00 box shop[71]: "
    split(box, preset, [(file, "\n".join(head + line for line in lines)), (None, head + "INFO next")])


def test_a_python_exception_group(box):
    split(box, "python-errors", [("exceptions/ExceptionGroup.log", "\n".join([
        "2024-03-07 09:15:00,120 ERROR x", "  + Exception Group Traceback (most recent call last):",
        '  |   File "a.py", line 9, in run', "  | ExceptionGroup: failed (1 sub-exception)", "  +-+---- 1 ----",
        "    | Traceback (most recent call last):", '    |   File "a.py", line 3, in f', "    | KeyError: 1"]))])


def test_by_day(box):
    split(box, "by-day", [("2024-03-07.log", "2024-03-07 23:59:59 a\n\tat b"),
                          ("2024-03-08.log", "2024-03-08 00:00:00 c")])


def test_by_thread(box):
    split(box, "by-thread", [
        ("threads/main.log", "2024-03-07 08:00:00.000  INFO 1 --- [    main] A : [x]\n\tat b"),
        ("threads/main.log", "2024-03-07T08:00:01.000+01:00  INFO 1 --- [shop] [    main] A : x"),
        ("threads/main.log", "2024-03-07 08:00:01.000  INFO 1 --- [shop] [    main] A : x"),
        ("threads/Peer[id=1]%2F0.log", "2024-03-07 08:00:02,000 - WARN  [Peer[id=1]/0:Vote$Worker@7] - x"),
        ("other.log", "2024-03-07 08:00:03 [INFO] items [a]"),
    ])


def test_syslog(box):
    split(box, "syslog", [
        ("su.log", "Mar  7 08:00:00 web1 su(pam_unix)[7]: opened"),
        ("cron.log", "Mar  7 08:00:01 web1 /usr/sbin/cron[8]: x"),
        ("postfix.log", "2024-03-07T08:00:02+01:00 web1 postfix/smtpd[9]: x"),
        ("kernel.log", "Mar  7 08:00:03 kernel: eth0: link up\n    indented"),
        ("other.log", "-- Boot 1 --"),
    ])


def test_access_log(box):
    request = '192.0.2.1 - - [07/Mar/2024:08:00:00 +0000] "GET /{} HTTP/1.1" {} 404 "-" "x"'
    split(box, "access-log", [("2xx.log", request.format('\\" 500 1', 204)), ("5xx.log", request.format("", 503)),
                              ("other.log", "no request"), ("other.log", "2024-03-07 08:00:00 INFO ended status=127"),
                              ("4xx.log", '{"request":"GET / HTTP/1.1","status":"404"}'),
                              ("3xx.log", "Mar  7 08:00:00 web1 nginx: " + request.format("", 301))])


def test_access_log_writes_only_the_classes_that_occur(box):
    split(box, "access-log", [("4xx.log", '192.0.2.1 - - [07/Mar/2024:08:00:00 +0000] "GET / HTTP/1.1" 404 5')])
    assert sorted(box.files()) == ["4xx.log", "other.log"]


# What stands between « and » must become ***.
SECRETS = [
    "password=«a,b;c» user=al", "DB_PASSWORD = «hunter2»", "pw=«x»", "User(name=al, password=«x)y»), more",
    '{"password":"«a \\"b\\" c»","user":"al"}', "{'api_key': '«a b»'}", "'secret' => '«x»'",
    '{"body":"{\\"accessToken\\":\\"«a\\\\\\"b»\\",\\"n\\":1}"}', '{"msg":"login password=«x»","n":1}',
    '{"token":null,"secret":{"id":1}}', "aws_secret_access_key=«AB/c+d»", "run --password «x» --user al",
    "Authorization: Bearer «ab.c-d_e==» sent", '{"Authorization":["Basic «YWw6eA==»"]}', "jwt «eyJhbG.eyJzdWI.c2ln» ok",
    "GET /a?key=«AIza»&q=1&sig=«a%2F»#top", "GET /a?access_token=«x»&page=2 HTTP/1.1", "GET /a?monkey=1",
    '{"msg":"password\\u003d«x»"}', '{"url":"/a?q\\u003d1\\u0026key\\u003d«x»\\u0026n\\u003d1"}',
    '<wsse:Password Type="text">«a b»</wsse:Password>', "usage: login <password> [host]",
    "postgres://al:«p@ss»@db/shop", "https://example.com:8443/a",
    "to <«al.b+c@mail.example.com»>, «jürgen@example.de».", "发给«al@example.com»了", "GET /?mail=«al%40example.com»",
    '{"msg":"to:\\n«al@example.com»"}', '{"msg":"\\u003c«al@example.com»\\u003e"}', "CORP\\«al@example.com»",
    "Failed password for root", "PWD=/home/al", "Started user@1000.service", "java.lang.Object@1b6d3586",
]


def test_redact_combines_with_another_set(box):
    log = "".join(line.replace("«", "").replace("»", "") + "\n" for line in SECRETS)
    done = box.split(rule("^", "-"), log, "-r", "redact")
    got = done.stdout.decode().splitlines()
    assert got == ["***".join(line.replace("»", "«").split("«")[::2]) for line in SECRETS]
    assert all(json.loads(line) for line in got if line.startswith('{"'))


@pytest.mark.parametrize("name", PRESETS)
def test_no_preset_gives_up_on_a_long_line(box, name):
    pieces = ["a", "a.", "a@", " ", "[", "1", '\\"', "password=,", "eyJ-", "://a:", "ERROR", "\n ", "/a", "é"]
    heads = ["", "2024-03-07 08:00:00 [", "Mar  7 08:00:00 h "]
    log = "".join(f"{head}{piece * 20_000}\n" for head in heads for piece in pieces)
    box.run("--batch", "-r", name, "--unmatched", "rest", "-n", "--report", "report.json", stdin=log)
    assert box.report()["records_undecided"] == 0
