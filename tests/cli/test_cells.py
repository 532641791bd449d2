"""A tab or line end that the record does not have makes no column or row."""
import json

import pytest

LOG = '{"u":"a\\nb\\t9"}\n{"u":"a\\\\nb\\\\t9"}\n'


@pytest.mark.parametrize("settings, wanted", [
    ("key = {json:u}\nreduce = count", "a\\nb\\t9\t1\na␊b␉9\t1\n"),
    ("json = u (?s)(?<u>.*)\nkey = {u}\nreduce = count", "a\\nb\\t9\t1\na␊b␉9\t1\n"),
    ("key = k\nvalue = {json:u}\nreduce = join", "k\ta␊b␉9,a\\nb\\t9\n"),
    ("value = {json:u}\nreduce = unique", "a\\nb\\t9\na␊b␉9\n"),
    ("key = k\nvalue = {json:u}", "k\ta␊b␉9\nk\ta\\nb\\t9\n"),
    ("value = {json:u}", "a\nb\t9\na\\nb\\t9\n"),
])
def test_decoded_text_stays_in_its_cell(box, settings, wanted):
    assert box.split(f"[rule r]\nto = -\n{settings}\n", LOG).stdout.decode() == wanted


def test_a_file_name_stays_in_its_cell(box):
    box.write("a\tb.log", "x\n")
    assert box.batch("[rule r]\nto = -\nkey = {file}\nreduce = count\n", "a\tb.log").stdout.decode() == "a␉b.log\t1\n"


def test_the_records_own_tab_stays(box):
    assert box.split("[rule r]\nto = -\nmatch = <(.*)>\nkey = k{1}\nreduce = count\n",
                     "<a\tb>\n").stdout == b"ka\tb\t1\n"


def test_jsonl_has_the_key_itself(box):
    rows = box.split("[rule r]\nto = -\nkey = {json:u}\nformat = jsonl\n", LOG).stdout.splitlines()
    assert json.loads(rows[0])["key"] == "a\nb\t9"
