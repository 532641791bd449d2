"""Inputs that are not UTF-8, and packed formats that would pass as text."""
import gzip
import lzma

import pytest

from sandbox import rule
from test_ranges import Steps

ALL = rule("^")
MASKED = "[input]\nmask = 密码=(\\S+)\n" + ALL
GBK = "登录 密码=abc123\n".encode("gbk")
ASCII = b"an ordinary line of a log\n" * 50_000


def assert_refused(box, rules, name, data, *args):
    box.write(name, data)
    box.write("good.log", "good\n")
    said = box.batch(rules, *args, name, "good.log", status=3).said
    assert name in said and "--encoding" in said
    assert set(box.files().values()) <= {b"good\n", b""}
    return said


@pytest.mark.parametrize("rules", [
    MASKED, rule("失败|good"), rule(r"\p{Han}|good"), rule(r"\x{5931}|good"), rule("^", more="unless = é\n"),
    rule("^", more="related = (单)\n"), "[input]\nrecord-start = ^时|g\n" + ALL,
    rule("==> +(.*)", more="format = mybatis\ndialect = mysql\n")])
def test_rules_that_depend_on_the_encoding_refuse_another(box, rules):
    assert_refused(box, rules, "a.log", GBK)


@pytest.mark.parametrize("text, encoding", [("失败", "gbk"), ("失敗しました", "shift_jis"), ("실패함", "euc_kr"),
                                            ("ошибка", "cp1251"), ("échec à", "latin-1"), ("失敗了", "big5")])
def test_usual_encodings_are_told_from_utf8(box, text, encoding):
    assert_refused(box, MASKED, "a.log", f"x {text}\n".encode(encoding))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("args", [[], ["--merge"], ["--state", "state"]])
def test_text_that_comes_late_keeps_the_earlier_records_out_too(box, pack, args):
    assert_refused(box, MASKED, "a.log", pack("中\n".encode() + ASCII + GBK * 3), "--block-size", "4K", *args)


def test_a_large_file_is_judged_by_all_of_it(box):
    assert_refused(box, MASKED, "a.log", "登录 成功\n".encode() * 20_000 + GBK * 1_100_000)


def test_a_cluster_judges_the_whole_file_and_not_each_range(box):
    box.write("a.log", ASCII[:2600] + GBK)
    box.write("b.log", b"\xe9 \xe9\n" + ASCII[:2600] + "订单 失败\n".encode() * 3)
    Steps(box, MASKED, "a.log", "b.log", split_size=1000).in_steps(status=3)
    box.expect({"hit.log": box.read("b.log")})


def test_a_pipe_is_refused_at_once_or_fails_the_run(box):
    assert "standard input" in box.batch(MASKED, stdin=GBK, status=3).said
    box.expect({"hit.log": ""})
    box.write("t.rules", MASKED)
    said = box.run("--batch", "-r", "t.rules", "-o", "late", stdin=ASCII + GBK, status=1).said
    assert "--encoding" in said and not box.files("late")
    done = box.batch(MASKED.replace("hit.log", "-"), stdin=ASCII + GBK, status=3)
    assert b"abc123" not in done.stdout


def test_a_followed_file_is_refused_when_such_text_arrives(box):
    box.write("a.log", "first\n")
    box.write("t.rules", MASKED)
    child = box.start("--batch", "-f", "-r", "t.rules", "-o", "out", "a.log", stderr=box.write("said", "").open("wb"))
    box.wait(lambda: box.read("out/hit.log") == b"first\n", "the first record")
    box.append("a.log", GBK)
    box.wait(lambda: b"--encoding" in box.read("said"), "the refusal")
    child.terminate()
    assert child.wait() == 3 and box.read("out/hit.log") == b"first\n"


def test_a_resumed_run_weighs_new_faults_against_the_whole_file(box):
    box.split(MASKED, "订单 失败\n" * 500, "--state", "state")
    box.append("a.log", b"cut \xe8\xae\ncut \xe5\n")
    box.batch(MASKED, "--state", "state", "a.log")
    assert box.read("out/hit.log") == box.read("a.log")


@pytest.mark.parametrize("log", [
    b"only \xe8\xae\n", b"only \xff\n", b"only \xed\xa0\x80\n", ("订单失败".encode()[:-1] + b"\n") * 20,
    b"ok\n\xe9 \xe9\n" + "订单 失败\n".encode() * 3])
def test_broken_characters_are_no_other_encoding(box, log):
    box.split(MASKED, log)
    box.expect({"hit.log": log})


def test_early_faults_in_a_pipe_are_outweighed(box):
    log = ASCII + b"\xe9 \xe9\n" + ASCII + "订单 失败\n".encode() * 3
    box.batch(MASKED, stdin=log)
    box.expect({"hit.log": log})


@pytest.mark.parametrize("rules", [ALL, rule(r"^\h*\x{63}"),
                                   ALL + rule("é", name="off", more="enabled = no\n")])
def test_ascii_rules_take_latin1_as_it_is(box, rules):
    box.split(rules, b"caf\xe9 \xe0 c\xf4t\xe9\n")
    box.expect({"hit.log": b"caf\xe9 \xe0 c\xf4t\xe9\n"})


def test_the_remedy_works(box):
    box.split(MASKED, GBK, "--encoding", "GBK")
    box.expect({"hit.log": "登录 密码=***\n"})


@pytest.mark.parametrize("encoding", ["UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"])
@pytest.mark.parametrize("text", ["login password=abc\r\n", "a\n", "登录失败，密码错误\n" * 3, "ошибка входа\n",
                                  "09:15 一个上午的订单全部失败，请联系管理员\n" * 40])
def test_wide_text_without_a_mark_is_refused_under_any_rules(box, encoding, text):
    assert f"--encoding {encoding}" in assert_refused(box, ALL, "a.log", text.encode(encoding))
    box.batch(ALL, "--force", "--encoding", encoding[:-2], "a.log")
    box.expect({"hit.log": text})


def test_wide_text_is_not_read_as_the_narrow_encoding_of_other_inputs(box):
    assert_refused(box, ALL, "a.log", "password=abc\n".encode("utf-16-le"), "--encoding", "GBK")


@pytest.mark.parametrize("log", [b"line\n\0" * 9, b"lines\n\0" * 9, b"\0" * 301 + b"a line\n", b"a\0b\n",
                                 b"one\0two\0six\n",
                                 b"name=b\0o\0b\0b\0y\0 logged in\nnext\n", b"un caf\xe9 \xe0 emporter\n\0" * 9])
def test_stray_nuls_are_no_wide_text(box, log):
    box.split(ALL, log)


@pytest.mark.parametrize("log", [b"\0\0\0a\n", b"]\0b\n", b"\0\na\n", b"a\n"])
def test_a_short_line_does_not_wait_to_be_told_from_a_header(box, log):
    box.split(rule("[ab]$"), log, "--state", "state")
    assert box.read("out/hit.log").endswith(log[-2:])


def test_lzma_is_read(box):
    packed = lzma.compress(b"one\ntwo\n", lzma.FORMAT_ALONE)
    box.write("sized", packed[:5] + (8).to_bytes(8, "little") + packed[13:])
    box.write("cut.lzma", packed[:-8])
    box.batch(ALL, "sized", "-", stdin=packed)
    box.expect({"hit.log": "one\ntwo\n" * 2})
    assert "truncated" in box.batch(ALL, "--force", "cut.lzma", status=3).said


@pytest.mark.parametrize("name, start, remedy", [
    ("a", b"LZIP\1\x0c", "lzip -d"), ("a", b"\x89LZO\0\r\n\x1a\n", "lzop -d"), ("a", b"\xff\6\0\0sNaPpY", "snzip"),
    ("a", b"\x1f\x9d\x90", "gzip -d"), ("a.snappy", b"\0\0\0\x20\0\0\0\x22", "hadoop fs"),
    ("a.br", b"\x1b\3\0", "brotli")])
def test_other_packed_formats_are_refused(box, name, start, remedy):
    box.write(name, start + b"some text\n")
    assert remedy in box.batch(ALL, name, status=3).said
    box.expect({"hit.log": ""})


def test_text_with_the_ending_of_a_packed_format_is_text(box):
    box.write("access.example.br", "text\n")
    assert box.run("--batch", "-e", "^", "access.example.br").stdout == b"text\n"
