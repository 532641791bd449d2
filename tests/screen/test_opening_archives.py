"""The workbench on an archive, and under `include`, `exclude` and encodings by glob."""
import gzip
import shutil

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
