"""--merge, `before` and `after` when the inputs do not fit in --memory or in the descriptors."""
import gzip
import lzma

import pytest

from sandbox import rule


def write_logs(box, count, pack=bytes, ending=""):
    """Writes logs whose records interleave, and returns those in the order of their times."""
    records = [f"2024-03-07 09:{n // 60:02}:{n % 60:02} host{host} {'x' * (n * 37 % 900)}\n\tat frame{n}\n"
               for n in range(70) for host in range(count)]
    for host in range(count):
        box.write(f"d/host{host}-app.log{ending}", pack("".join(records[host::count]).encode()))
    return "".join(records)


@pytest.mark.parametrize("pack, ending", [(bytes, ""), (gzip.compress, ".gz"),
                                          (lambda text: lzma.compress(text, preset=0), ".xz")])
@pytest.mark.parametrize("options, ulimit", [(["--memory", "1M"], ""), ([], "-n 40")])
def test_inputs_that_cannot_stay_open_are_merged_all_the_same(box, pack, ending, options, ulimit):
    wanted = write_logs(box, 60, pack, ending)
    box.batch(rule("^"), "-m", "--merge", "--block-size", "4K", *options, "d", ulimit=ulimit)
    box.expect({"hit.log": wanted})


def test_a_merge_needs_tmpdir_only_if_it_must_spool(box):
    wanted = write_logs(box, 30)
    box.env["TMPDIR"] = str(box.root / "missing")
    assert "TMPDIR" in box.batch(rule("^"), "-m", "--merge", "--memory", "1M", "d", status=1).said
    box.expect({})
    box.batch(rule("^"), "-m", "--merge", "d")
    box.expect({"hit.log": wanted})


def test_a_spooled_input_that_is_damaged_gives_what_it_has(box):
    write_logs(box, 30, gzip.compress, ".gz")
    box.write("d/host29-app.log.gz", box.read("d/host29-app.log.gz")[:-20])
    said = box.batch(rule("host29"), "-m", "--merge", "--memory", "1M", "d", status=3).said
    assert "host29-app.log.gz" in said and b"frame50\n" in box.read("out/hit.log")


@pytest.mark.parametrize("key", ["before", "after"])
def test_context_past_the_memory_is_refused(box, key):
    log = "FATAL\n" + "some line of an ordinary length\n" * 100_000 + "FATAL\n"
    rules = rule("FATAL", more=f"{key} = 100000\n")
    said = box.split(rules, log, "--memory", "4M", status=1).said
    assert "a.log" in said and f"{key} = 100000" in said and "--memory" in said
    box.expect({})
    box.split(rules, log)
    box.expect({"hit.log": log})
