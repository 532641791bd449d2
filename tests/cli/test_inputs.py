"""What logsplit reads: folders, compressed files, pipes and encodings."""
import bz2
import gzip
import lzma
import os
import subprocess

import pytest

from sandbox import BINARY, rule

ALL = rule("^")
LOG = "".join(f"line {i} is {i * 2654435761 % 2**32:x}\n" for i in range(50_000)).encode()


def tool(*command):
    return lambda data: subprocess.run(command, input=data, capture_output=True, check=True).stdout


PACKERS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lambda data: lzma.compress(data, preset=0),
           "zstd": tool("zstd", "-c"), "lz4": tool("lz4", "-c", "-B4")}


@pytest.mark.parametrize("name", PACKERS)
def test_compression_is_known_by_content_in_files_and_pipes(box, name):
    packed = PACKERS[name](LOG[:1001]) + PACKERS[name](LOG[1001:])
    box.write("a.log", packed)
    box.write("plain.gz", "plain\n")
    box.batch(ALL, "a.log", "plain.gz", "-", stdin=packed)
    box.expect({"hit.log": LOG + b"plain\n" + LOG})


@pytest.mark.parametrize("name", PACKERS)
def test_a_truncated_input_is_exit_3_and_the_next_is_still_read(box, name):
    box.write("in/1.log", PACKERS[name](LOG)[:-2])
    box.write("in/2.log", "next\n")
    assert f"in/1.log: the {name} data is truncated" in box.batch(ALL, "in", status=3).said
    box.expect({"hit.log": LOG + b"next\n"})
    assert not box.succeeded()


def test_half_a_gzip_file_gives_the_lines_before_the_cut(box):
    packed = gzip.compress(LOG)
    box.split(ALL, packed[:len(packed) // 2], status=3)
    got = box.read("out/hit.log")
    assert LOG.startswith(got[:-1]) and len(got) > len(LOG) * 0.45


def test_a_rotated_log_comes_out_in_order_under_one_stem(box):
    box.write("in/web/app.log", "4\n")
    box.write("in/web/app.log.2", "3\n")
    box.write("in/web/app.log.10.gz", gzip.compress(b"2\n"))
    box.write("in/db.log", "1\n")
    box.batch(rule("^", "{stem}", "value = {path} {file} {record}\n"), "in", "-", stdin="5\n")
    box.expect({"db": "db.log db.log 1\n", "stdin": "stdin stdin 5\n",
                "app": "web/app.log.10.gz app.log.10.gz 2\nweb/app.log.2 app.log.2 3\nweb/app.log app.log 4\n"})


def test_the_output_folder_may_be_inside_an_input_but_not_be_one(box):
    box.write("a.log", "a\n")
    for _ in range(2):
        box.run("--batch", "--force", "-e", "^", "-t", "hit.log", "-o", "out", ".")
        box.expect({"hit.log": "a\n"})
    assert "-o" in box.batch(ALL, "--force", "out", status=2).said


def test_a_dangling_link_is_exit_3_and_a_fifo_in_a_folder_is_left_alone(box):
    box.write("in/b.log", "b\n")
    os.symlink("gone", box.root / "in/a.log")
    os.mkfifo(box.root / "in/fifo")
    assert "in/a.log" in box.batch(ALL, "in", status=3).said
    box.expect({"hit.log": "b\n"})


def test_a_named_fifo_waits_for_its_writer(box):
    os.mkfifo(box.root / "fifo")
    child = box.start("--batch", "-q", "-e", "^", "fifo", stdout=subprocess.PIPE)
    box.write("fifo", gzip.compress(b"late\n"))
    assert child.communicate()[0] == b"late\n" and child.returncode == 0


def test_standard_input_goes_on_where_another_program_stopped(box):
    with open(box.write("a.log", "title\nrow\n"), "rb", buffering=0) as log:
        log.readline()
        assert subprocess.check_output([BINARY, "--batch", "-q", "-e", "^"], stdin=log, cwd=box.root) == b"row\n"


@pytest.mark.parametrize("encoding", ["UTF-16", "UTF-16BE", "UTF-32", "GB18030"])
def test_an_encoded_log_gives_the_same_as_utf8(box, encoding):
    text = "".join(f"错误 {i} 😀\r\n" for i in range(40_000))
    box.split(rule("^错误"), gzip.compress(text.encode(encoding), 1), "--encoding", encoding)
    box.expect({"hit.log": text})


def test_bytes_that_do_not_convert_pass_with_a_warning(box):
    said = box.split(ALL, b"\xb4\xed \xff\n", "--encoding", "GBK", "-q").said
    box.expect({"hit.log": "错 ".encode() + b"\xff\n"})
    assert "a.log" in said and "GBK" in said
