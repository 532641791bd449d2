"""--suggest: the rule file that it prints, judged by running it."""
import gzip
import json
import os
import random
import re
import subprocess

import pytest

USERS = ["alice", "bob", "carol", "dave", "erin", "frank", "root", "ci7"]
MESSAGES = ["Accepted password for {user} from 192.0.2.{n} port {n}",
            "Accepted password for guest user {user} from 192.0.2.{n} port {n}",
            "Connection closed", "Connection closed by peer after {n} ms", "proxy: Connection closed",
            "wrote {n}.5 {unit} to /var/{user}/part-{n}", "job {n} Started", "job {n} Stopped"]
HEADERS = {
    "logback": "2024-03-07 09:15:{s},123 {level:5} [{thread}] com.example.{user}.Main - {}",
    "spring": "2024-03-07T09:15:{s}.123Z {level:>5} 47 --- [{thread:>18}] c.e.{user:12} : {}",
    "syslog": "Mar  7 09:15:{s} {user} sshd[{n}]: {}",
    "glog": "I0307 09:15:{s}.123456 {n:7} main.go:{n}] {}",
    "columns": "- 17098029{s} 2024.03.07 R{n}-M1 RAS {user} {level} {}",
    "pipes": "20240307-9:15:{s}:7|{user}|{n}|{}",
    "coloured": "\x1b[2m09:15:{s}.123\x1b[0m \x1b[31m{level}\x1b[0m [{thread}] {}\r",
    "json": '{{"ts":17098029{s},"level":"{level}","user":"{user}","msg":"{}","n":{n}}}',
    "logfmt": 'time=2024-03-07T09:15:{s}Z level={level} msg="{}" user={user}',
    "bare": "{}",
}


def make_log(header, messages=MESSAGES, lines=600):
    """The text of a log, and its lines by kind."""
    dice = random.Random(1)

    def fill(template, *inner):
        return template.format(*inner, user=dice.choice(USERS), n=dice.randrange(250), s=dice.randrange(10, 60),
                               unit=dice.choice(["KB", "MB"]), level=dice.choice(["INFO", "WARN", "ERROR"]),
                               thread=dice.choice(["main", "exec-7", "Event handler"]),
                               name=dice.choice(["张三", "李四", "王五", "赵六", "王小明", "欧阳娜娜"]))
    drawn = [(message, fill(header, fill(message)) + "\n") for message in dice.choices(messages, k=lines)]
    return "".join(line for _, line in drawn), ["".join(line for kind, line in drawn if kind == message).encode()
                                                for message in messages]


def suggest(box, *args, **options):
    rules = box.run("--suggest", *args, **options).stdout.decode()
    box.write("s.rules", rules)
    box.run("--check", "-r", "s.rules")
    return rules


def split_as_suggested(box, log, *args):
    box.write("a.log", log)
    rules = suggest(box, *args, "a.log")
    box.batch(rules, "a.log")
    return rules


def assert_one_file_for_each_kind(box, header, messages):
    log, kinds = make_log(header, messages)
    rules = split_as_suggested(box, log)
    assert sorted(box.files().values()) == sorted([b"", *kinds]), rules
    assert rules.count("\nexample = ") == len(kinds)


@pytest.mark.parametrize("style", HEADERS)
def test_each_kind_gets_a_file_whatever_the_header(box, style):
    assert_one_file_for_each_kind(box, HEADERS[style], MESSAGES)


def test_an_access_log_is_split_by_method(box):
    header = '192.0.2.{n} - {user} [07/Mar/2024:09:15:{s} +0000] "{} HTTP/1.1" 200 {n} "-" "{thread}"'
    assert_one_file_for_each_kind(box, header, ["GET /{user}?page={n}", "POST /orders/{n}"])
    assert sorted(box.files()) == ["get.log", "other.log", "post.log"]


def test_text_without_spaces_is_grouped_too(box):
    assert_one_file_for_each_kind(box, HEADERS["logback"], ["用户{name}登录成功，耗时{n}毫秒", "订单{n}创建成功", "订单{n}支付失败"])


def test_top_keeps_the_commonest_kinds(box):
    split_as_suggested(box, "disk 1 is nearly full\n" * 2 + "cache was flushed\n" * 3 + "rare event here\n", "--top", 2)
    box.expect({"cache-was-flushed.log": "cache was flushed\n" * 3,
                "disk-nearly-full.log": "disk 1 is nearly full\n" * 2, "other.log": "rare event here\n"})


def test_a_field_is_switched_off_and_takes_nothing_from_the_kinds_when_on(box):
    log, _ = make_log(HEADERS["logback"])
    rules = split_as_suggested(box, log)
    by_kind = box.files()
    assert re.findall(r"\[rule by-(\w+)\]", rules) == ["level", "thread", "logger", "day"]
    box.batch(rules.replace("enabled = no", "enabled = yes"), "--force", "a.log")
    files = box.files()
    assert by_kind.items() < files.items()
    assert files["day/2024-03-07.log"] == log.encode()
    assert {"level/WARN.log", "thread/Event handler.log", "logger/com.example.bob.Main.log"} < files.keys()


def test_stack_traces_turn_multiline_on(box):
    failure = "2024-03-07 09:15:00 ERROR request 7 has failed\njava.io.IOException: no\n\tat a.B.c(B.java:1)\n"
    plain = "2024-03-07 09:15:01 INFO request 8 is served\n"
    assert "multiline = yes" in split_as_suggested(box, (failure + plain) * 5)
    box.expect({"request-has-failed.log": failure * 5, "request-is-served.log": plain * 5, "other.log": ""})


def test_given_rules_are_left_out_and_their_settings_repeated(box):
    box.write("t.rules", "[input]\nmask = token (\\w+)\ntimezone = Europe/Berlin\n"
                         "[rule known]\ncontains = heartbeat\ndrop = yes\n")
    box.write("a.log", "heartbeat was sent\n" * 9 + "signed in with token hunter today\n")
    rules = suggest(box, "-r", "t.rules", "--record-start", "^\\w+ ", "a.log")
    assert "heartbeat" not in rules and "hunter" not in rules and "timezone = Europe/Berlin" in rules
    box.batch(rules, "a.log")
    box.expect({"signed-token-today.log": "signed in with token *** today\n", "other.log": "heartbeat was sent\n" * 9})


def test_wrapping_and_encoding_are_taken_off_first(box):
    box.write("t.rules", "[input]\nunwrap = docker\nencoding = UTF-16\n")
    line = json.dumps({"log": "café is now open\n", "stream": "stdout", "time": "2024-03-07T09:15:00Z"}) + "\n"
    box.write("a.log", (line * 3).encode("utf-16"))
    box.batch(suggest(box, "-r", "t.rules", "a.log"), "a.log")
    box.expect({"café-now-open.log": "café is now open\n" * 3, "other.log": ""})


def test_a_large_file_is_sampled_throughout(box):
    box.write("a.log", "the morning shift works\n" * 300_000 + "the evening crew has gone home\n" * 100_000)
    rules = suggest(box, "a.log")
    assert re.findall(r"\[rule (.*)\]", rules) == ["morning-shift-works", "evening-crew-gone-home"]
    assert rules == suggest(box, "a.log")


def test_a_pipe_and_a_compressed_file_give_the_same_rules(box):
    log, _ = make_log(HEADERS["syslog"])
    box.write("a.log", log)
    box.write("a.gz", gzip.compress(log.encode()))
    assert suggest(box, "a.log") == suggest(box, "a.gz") == suggest(box, stdin=log)


def test_an_endless_pipe_is_read_only_so_far(box):
    reader, writer = os.pipe()
    child = box.start("--suggest", stdin=reader, stdout=subprocess.PIPE)
    os.close(reader)
    with pytest.raises(BrokenPipeError), open(writer, "wb", buffering=0) as pipe:
        for _ in range(1000):
            pipe.write(b"still going strong\n" * 10_000)
    assert b"match = still going strong\n" in child.communicate()[0]


def test_a_damaged_input_is_named_and_the_rest_is_used(box):
    box.write("a.gz", gzip.compress(b"it went well enough\n" * 99)[:-6])
    done = box.run("--suggest", "a.gz", status=3)
    assert "a.gz" in done.said and b"match = it went well enough\n" in done.stdout


def test_an_empty_log_gives_a_file_that_runs(box):
    split_as_suggested(box, "")
    box.expect({"other.log": ""})


def test_text_from_the_log_stays_text(box):
    lines = [b"saved ../../etc/passwd {record} as (a|b)* [x\\", b"before\rdrop = yes", b"] [rule evil]",
             b"other", b"..", b"nul \0 and \x1b]0;title\x07 inside", b"latin caf\xe9 \xff\xfe",
             "right \u202e to \u2028 left \x85 é".encode(), b"  indented\ttext  ", b"", b"# comment ; here",
             b'"quoted"', b"\\Qhalf \\E", b"long " * 9000, b"x" * 9000]
    log = b"".join(line + b"\n" for line in lines)
    rules = split_as_suggested(box, log, "--top", 0)
    assert rules.replace("\n", "").isprintable()
    assert all(re.fullmatch(r"[\w-]+\.log", name) for name in box.files())
    assert box.files()["other.log"] == b"..\n\n\\Qhalf \\E\n" + b"x" * 9000 + b"\n"  # these have no word
    assert sorted(b"".join(box.files().values()).split(b"\n")) == sorted(log.split(b"\n"))


def splits(rules):
    return re.findall(r"\[rule by-(.+)\]", rules)


@pytest.mark.parametrize("style", ["json", "logfmt"])
def test_any_field_with_few_values_is_offered(box, style):
    records = [{"level": ["info", "warn"][n % 2], "msg": "served " + "x" * 3000 * (n % 2),
                "status": [200, 404, 503][n % 3], "region": ["eu", "us"][n % 2], "id": f"r{n}", "took": n % 4,
                "app": "shop", "password": "ab"[n % 2], "a}b": "ab"[n % 2]} for n in range(60)]
    log = "".join((json.dumps(record) if style == "json" else " ".join(f'{k}="{v}"' for k, v in record.items())) + "\n"
                  for record in records)
    rules = split_as_suggested(box, log)
    assert splits(rules) == ["level", "status", "region"] and "# 60 records, 100.0%, in 3 files" in rules
    box.batch(rules.replace("enabled = no", "enabled = yes"), "--force", "a.log")
    assert {name: content.count(b"\n") for name, content in box.files().items() if "/" in name} == {
        "level/info.log": 30, "level/warn.log": 30, "region/eu.log": 30, "region/us.log": 30,
        "status/200.log": 20, "status/404.log": 20, "status/503.log": 20}


def test_a_rule_sets_own_layout_gives_fields_and_is_repeated(box):
    box.write("t.rules", "[layout bill]\nmatch = ^(?<till>[a-z]+)~(?<level>\\w)~\n")
    box.write("a.log", "north~E~card was refused\nsouth~I~card was refused\n" * 5)
    rules = suggest(box, "-r", "t.rules", "a.log")
    assert splits(rules) == ["level", "till"]
    box.batch(rules.replace("enabled = no", "enabled = yes"), "a.log")
    assert {"card-was-refused.log", "till/north.log", "level/E.log"} < box.files().keys()


@pytest.mark.parametrize("records, frames", [(3, 0), (40, 2000), (9000, 9)])
def test_no_count_exceeds_the_number_of_records(box, records, frames):
    trace = "\tat com.example.shop.orders.Orders.save(Orders.java:7)\n" * frames
    box.write("a.log", "".join(f"2024-03-07 09:15:00 {['WARN', 'ERROR'][n % 2]} it failed\n{trace}"
                               for n in range(records)))
    for options in [], ["-m"]:
        counts = re.findall(r"(\d+) records?\b", suggest(box, *options, "a.log"))
        assert counts and max(map(int, counts)) <= records
