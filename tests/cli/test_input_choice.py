"""Which files of a folder are read, and in what encoding."""
import gzip
import os
import random
import struct
import time

import pytest

from sandbox import rule
from test_archives import tar, tgz, zipped

ALL = rule(".")
NOISE = random.Random(1).randbytes(20_000)
LOGIN = struct.pack("<hxxi32s4s32s256shhiii16s20x", 7, 812, b"pts/0", b"ts/0", b"root", b"10.0.0.9", 0, 0, 0,
                    1709287200, 5, b"\n\0\0\t")
FILES = ["a.log", "a.txt", "old/b.log", "web1/c.log", "web1/sub/d.log"]


def place(box, pack, files):
    if pack:
        box.write("log", pack(files))
    for name, content in {} if pack else files.items():
        box.write(f"log/{name}", content)


@pytest.mark.parametrize("pack", [None, tar, zipped])
@pytest.mark.parametrize("options, wanted", [
    (["--include", "*.log", "--exclude", "old"], [0, 3, 4]),
    (["--include", "*.txt", "--include", "web?/*.log"], [1, 3]),
    (["--include", "web1/"], [3, 4]), (["--exclude", "log/web1/**"], [0, 1, 2]),
    (["--exclude", "log"], [0, 1, 2, 3, 4]),
])
def test_globs_choose(box, pack, options, wanted):
    place(box, pack, {name: f"{name}\n".encode() for name in FILES})
    box.batch(ALL, *options, "log")
    box.expect({"hit.log": "".join(f"{FILES[i]}\n" for i in wanted)})


def test_globs_spare_a_named_file_and_look_into_archives(box):
    box.write("d/in.tgz", tgz({"a.log": b"a\n", "a.txt": b"no\n", "more.zip": zipped({"b.log": b"b\n"})}))
    box.write("d/old.zip", zipped({"c.log": b"no\n"}))
    box.write("d/real.1", "linked\n")
    os.symlink("real.1", box.root / "d/link.log")
    box.write("named.txt", "named\n")
    box.batch("[input]\ninclude = *.log\nexclude = old.*\n" + ALL, "d", "named.txt")
    box.expect({"hit.log": "a\nb\nlinked\nnamed\n"})


@pytest.mark.parametrize("pack", [None, tar, tgz])
def test_what_is_no_text_is_left_out(box, pack):
    binary = {"wtmp.1": LOGIN, "logins": LOGIN * 30, "logins.gz": gzip.compress(LOGIN * 30),
              "lastlog": bytes(50_000) + b"abcdtty1",
              "system.journal": b"LPKSHHRH" + bytes(300), "shot.png": b"\x89PNG\r\n\x1a\n",
              "noise": bytes(9000) + NOISE, "counters": struct.pack("<12H", 80, 81, 82, 83, 10, *range(7)) * 99,
              "heap": b"JAVA PROFILE 1.0.2\0" + b"text\n" * 999, "report.docx": zipped({"word/a.xml": b"<a/>\n"})}
    place(box, pack, {**binary, "a.log": b"a\n"})
    box.batch(ALL, "--report", "report.json", "log")
    box.expect({"hit.log": "a\n"})
    assert box.report()["left_out"]["no_text"] == len(binary)


@pytest.mark.parametrize("text", [
    bytes(2_000_000) + b"hit\n", b"a" + bytes(5000) + b"hit\n", b"hit" + bytes(9000),
    b"8=FIX.4.2\x019=65\x0135=hit\x01\n" * 99,
    b'{"m":"hit"}\0' * 99, NOISE * 40 + b"\nhit" * 999, b"\x01\0\0\0\0\0\0\x14hit from a container\n" * 99,
    "hit 失败\n".encode("gbk") * 99,
], ids=range(8))
def test_an_odd_log_is_text(box, text):
    box.write("d/a.log", text)
    box.batch(rule("hit"), "d")
    assert b"hit" in box.read("out/hit.log")


@pytest.mark.parametrize("content", ["失败 x\n".encode("utf-16") * 99, "error x\n".encode("utf-16-be") * 99,
                                     "error x\n".encode("utf-32-le") * 99, b"7z\xbc\xaf\x27\x1c" + NOISE], ids=range(4))
def test_what_may_hide_a_log_is_still_refused(box, content):
    box.write("d/a.log", content)
    assert "d/a.log: it is" in box.batch(ALL, "d", status=3).said


def test_a_named_file_is_read_whatever_it_holds(box):
    box.split(rule("hit"), NOISE + b"\nhit\n")
    box.expect({"hit.log": "hit\n"})


def test_a_chosen_log_is_read_through_its_rotation(box):
    def run():
        box.batch(ALL, "--state", "state", "--include", "*.log", "d")
    box.write("d/a.log", "1\n")
    box.write("d/a.log.9", "no\n")
    box.write("d/notes.txt", "no\n")
    box.write("d/noise.log", NOISE)
    run()
    box.append("d/a.log", "2\n")
    os.rename(box.root / "d/a.log", box.root / "d/a.log.1")
    box.write("d/a.log", "3\n")
    run()
    box.append("d/a.log", "4\n")
    os.rename(box.root / "d/a.log.1", box.root / "d/a.log.2")
    os.rename(box.root / "d/a.log", box.root / "d/a.log.1")
    run()
    box.write("d/b.log", "5\n")
    run()
    box.expect({"hit.log": "1\n2\n3\n4\n5\n"})


@pytest.mark.parametrize("choice", [["--include", "*.log"], ["--exclude", "*.log.*"]])
@pytest.mark.parametrize("runs_before", [0, 1])
def test_an_archive_beside_a_new_log_stays_unchosen_whatever_its_time(box, choice, runs_before):
    def run():
        assert box.batch(ALL, "-q", "--state", "state", *choice, "d").said == ""
    box.write("d/0.log", "0\n")
    for _ in range(runs_before):
        run()
    box.write("d/a.log", "1\n")
    for name, data in {"d/a.log.9": b"no\n", "d/a.log.8.gz": gzip.compress(b"nor this\n")}.items():
        os.utime(box.write(name, data), (time.time() + 3600,) * 2)
    run()
    box.append("d/a.log", "2\n")
    os.rename(box.root / "d/a.log", box.root / "d/a.log.1")
    box.write("d/a.log", "3\n")
    run()
    box.expect({"hit.log": "0\n1\n2\n3\n"})


def test_follow_chooses_among_new_files(box):
    box.write("d/a.log", "1\n")
    box.start("--batch", "--follow", "-e", ".", "-t", "hit.log", "-o", "out", "--exclude", "*.txt", "d")
    box.wait(lambda: box.read("out/hit.log") == b"1\n", "the first log")
    box.write("d/b.txt", "no\n")
    os.rename(box.write("noise", NOISE), box.root / "d/c.bin")
    box.write("d/d.log", "2\n")
    box.wait(lambda: box.read("out/hit.log") == b"1\n2\n", "the new log")


MIXED = "[input]\nencoding = gbk *-win.log\nencoding = utf-16le wide/\n" + rule("失败")


@pytest.mark.parametrize("pack", [None, zipped])
@pytest.mark.parametrize("options", [[], ["--merge"]])
def test_each_input_has_its_encoding(box, pack, options):
    lines = [f"2024-03-01 10:00:0{i} 失败\n" for i in range(4)]
    place(box, pack, {"a-win.log.1.gz": gzip.compress(lines[0].encode("gbk")), "a-win.log": lines[1].encode("gbk"),
                      "b.log": lines[2].encode(), "wide/c.log": lines[3].encode("utf-16-le")})
    box.batch(MIXED, *options, "log")
    box.expect({"hit.log": "".join(lines)})


def test_a_state_keeps_each_logs_encoding(box):
    box.write("d/a-win.log", "失败 一一一一\n".encode("gbk"))
    box.write("d/b.log", "失败 二\n")
    box.batch(MIXED, "--state", "state", "d")
    box.append("d/a-win.log", "失败 三\n".encode("gbk"))
    os.rename(box.root / "d/a-win.log", box.root / "d/saved")
    box.batch(MIXED, "--state", "state", "d")
    box.expect({"hit.log": "失败 一一一一\n失败 二\n失败 三\n"})
    for changed, name in [(MIXED.replace("gbk", "big5"), "saved"), (rule("失败"), "saved"),
                          (MIXED.replace("wide/", "b.*"), "b.log")]:
        assert f"{name} was read with another `encoding`" in box.batch(changed, "--state", "state", "d", status=1).said
    box.batch(MIXED.replace("wide/", "other/"), "--state", "state", "d")
