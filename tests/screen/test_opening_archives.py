"""The workbench on an archive, and under `include`, `exclude` and encodings by glob."""
import gzip
import io
import os
import shutil
import tarfile

import pytest

from sandbox import rule


@pytest.fixture
def bundle(box):
    box.write("d/web1/app.log", "ERROR new\n")
    box.write("d/web1/app.log.1.gz", gzip.compress(b"ERROR old\n"))
    box.write("d/web2/a-win.log", "ERROR 失败\n".encode("gbk"))
    box.write("d/web2/notes.txt", "ERROR in a note\n")
    box.write("d/web2/shot.png", b"\x89PNG\r\n\x1a\n")
    box.write("t.rules", "[input]\nexclude = *.txt\nencoding = gbk *-win.log\n" + rule("ERROR"))
    return lambda kind: shutil.make_archive(str(box.root / "b"), kind, box.root / "d")


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_an_archive_is_shown_and_split_as_in_batch(box, term, bundle, kind):
    term.open(f"-r t.rules -o out {bundle(kind)}", size=(200, 30))
    term.see("ERROR old", "ERROR new", "ERROR 失败", "3 records", "shot.png", without="in a note")
    term.type("r")
    term.see("Done")
    box.expect({"hit.log": "ERROR old\nERROR new\nERROR 失败\n"})


def test_removing_exclude_lists_the_inputs_again(box, term, bundle):
    term.open(f"-r t.rules -o out {bundle('gztar')}", size=(100, 50))
    term.see("3 records")
    term.type("E")
    while "leave out the files" not in (help_line := term.see("Settings").splitlines()[-2]):
        term.type("j")
        term.see_no(help_line)
    term.type("dq")
    term.see("4 records", "in a note")
    term.type("r")
    term.see("Done")
    box.expect({"hit.log": "ERROR old\nERROR new\nERROR 失败\nERROR in a note\n"})


@pytest.mark.parametrize("goes_on", [True, False])
def test_a_slow_archive_is_announced_and_can_be_quit(box, term, goes_on):
    text = b"".join(b"line %d\n" % n for n in range(5000))
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        member = tarfile.TarInfo("app.log")
        member.size = len(text)
        tar.addfile(member, io.BytesIO(text))
    os.mkfifo(box.root / "slow")
    with open(os.open(box.root / "slow", os.O_RDWR), "wb", buffering=0) as pipe:
        pipe.write(packed.getvalue()[:20000])
        term.open("< slow")
        term.see("unpacking", "q quit")
        if goes_on:
            pipe.write(packed.getvalue()[20000:])
            pipe.close()
            term.see("5,000 records")
        term.quit()


def test_a_time_of_day_is_dated_from_a_compressed_log(box, term):
    box.write("a.log.gz", gzip.compress(b"2024-03-07 23:00:00 INFO eve\n2024-03-08 02:30:00 INFO night\n"))
    term.open("--since 02:10 a.log.gz")
    term.see("1 of 2 records", "night", without="eve")
    term.quit()
