"""Templates in paths: text from a log stays one harmless name."""
import gzip
import itertools
import os
import re
from urllib.parse import unquote_to_bytes

import pytest

from sandbox import rule

PIECES = [b".", b"/", b"\\", b"%", b"2F", b" ", b"@", b"empty", b"_", b"-", b"\x01", b"\xff", "订".encode()]
VALUES = [b"".join(parts) for count in range(4) for parts in itertools.product(PIECES, repeat=count)]


def test_every_value_gets_a_name_of_its_own_that_reads_back(box):
    box.split(rule("^<(.*)>$", "{1}"), b"".join(b"<%s>\n" % value for value in VALUES))
    files = box.files()
    assert len(files) == len(VALUES)
    for name, content in files.items():
        assert content == b"<%s>\n" % (b"" if name == "@empty" else unquote_to_bytes(name))
        assert name.isprintable() and name == name.strip() and name[0] not in "._-" and not set(name) & set("/\\")
    assert sorted(os.listdir(box.root)) == ["a.log", "out", "t.rules"]


@pytest.mark.parametrize("to, value, name", [
    ("{1}", "-", "%2D"), ("_{1}", "SUCCESS", "%5FSUCCESS"), (".{1}/x", ".", "%2E./x"), ("a/{1}", "..", "a/%2E."),
    ("{1}/{2}.log", "", "@empty/@empty.log"), ("{{{1}}}", "a", "{a}"),
])
def test_log_text_never_completes_a_special_name(box, to, value, name):
    done = box.split(rule("^<(.*)>(x)?$", to), f"<{value}>\n")
    box.expect({name: f"<{value}>\n"})
    assert done.stdout == b"" and box.read("out/_SUCCESS") == b""


def test_log_text_does_not_choose_the_compression(box):
    box.split(rule(".+", "{0}"), "a.gz\n")
    box.expect({"a.gz": "a.gz\n"})


def test_long_names_keep_their_index_and_ending(box):
    lines = ["长" * 200 + "1\n", "长" * 200 + "2\n"] * 2
    box.split(rule(".+", "{0}-{index}.log.gz", "max-size = 10\n"), "".join(lines))
    files = box.files()
    assert all(re.fullmatch(r"长+%~[0-9A-F]{32}-0000[01]\.log\.gz", name) for name in files)
    assert sorted(gzip.decompress(content).decode() for content in files.values()) == sorted(lines)


def test_fields_of_the_input(box):
    box.write("in/web 1/app.log.2.gz", gzip.compress(b"a\n"))
    box.batch(rule("a", "{rule}/{stem}/{file}/{path}.txt"), "in")
    box.expect({"r/app/app.log.2.gz/web 1/app.log.2.gz.txt": "a\n"})


def test_a_named_group_wins_and_the_first_that_is_set_counts(box):
    box.split(rule(r"(?J)a=(?<file>\w+)|b=(?<file>\w+)", "{file}-{kind}", "match = (?<kind>[ab])=\n"), "a=1\nb=2\n")
    box.expect({"1-a": "a=1\n", "2-b": "b=2\n"})


def test_a_time_format_makes_folders(box):
    box.split("[output]\nunmatched = {time:%Y/%m/%d}.log\n" + rule("x"), "no time\n2024-03-07T23:30:00-08:00 a\n")
    box.expect({"hit.log": "", "@undated.log": "no time\n", "2024/03/07.log": "2024-03-07T23:30:00-08:00 a\n"})


@pytest.mark.parametrize("second", [rule("a", "x/y", name="s"), rule("a", "./x", "format = jsonl\n", name="s")])
def test_one_name_cannot_be_two_things(box, second):
    box.split(rule("a", "x", "continue = yes\n") + second, "a\n", status=1)
    box.expect({})
