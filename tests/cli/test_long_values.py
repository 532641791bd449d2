"""A joined value that is long beside --memory."""
import json

import pytest

LINES = [f'{n} é"\\ ' + "x" * 1000 for n in range(5000)]


def join(box, settings, *options, **expected):
    rules = f"[rule r]\nkey = k\nreduce = join\n{settings}\n"
    return box.split(rules, "\n".join(LINES) + "\n", *options, **expected)


def test_jsonl_is_written_in_pieces(box):
    join(box, "format = jsonl\nto = j", "--memory", "32M", "--max-record", "1M")
    assert json.loads(box.read("out/j")) == {"key": "k", "text": ",".join(LINES), "file": None, "rule": "r",
                                             "fields": {}}


@pytest.mark.parametrize("settings", ["format = sequencefile\nto = j", "format = sequencefile-block\nto = j",
                                      "max-size = 1M\nto = j{index}"])
def test_a_value_that_must_be_whole_needs_the_memory(box, settings):
    assert "raise --memory" in join(box, settings, "--memory", "32M", status=1).said
    assert box.files() == {}
    join(box, settings, "--memory", "64M")
    assert len(box.files()) == 1
