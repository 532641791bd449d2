"""--explain: its findings, judged by giving them to -w."""
import gzip
import io
import json
import random
import subprocess
import sys
import tarfile

import pytest

from sandbox import BINARY, PROJECT

sys.path.append(str(PROJECT / "tests/bench"))
import planted_causes  # noqa: E402

OUTAGE = PROJECT / "samples/incident/outage.log"
OUTAGE_WINDOW = ["--since", "2024-03-07 02:12", "--until", "2024-03-07 02:23"]
WINDOW = ["--since", planted_causes.clock(3000), "--until", planted_causes.clock(3200)]
INSIDE = range(3000, 3200)


def parse(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def explain(box, lines, *selection):
    """The conditions found, once their counts are known to be the filter's."""
    box.write("a.log", b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines))

    def count(*arguments):
        return box.run("--batch", "-q", "-w", "has @record", *arguments, "a.log").stdout.count(b"\n")

    rows = parse(box.run("--explain", "--format", "jsonl", *selection, "a.log"))
    for row in rows:
        inside = count("-w", row["where"], *selection)
        assert row == {"where": row["where"], "inside": inside, "outside": count("-w", row["where"]) - inside}
    return [row["where"] for row in rows]


def timed(message, count=4000):
    rng = random.Random(1)
    return [f"{planted_causes.clock(n)} INFO {message(n, rng)}" for n in range(count)]


def failing(value, others=("a", "b", "c"), key="v"):
    """JSON in which just the records with that value fail."""
    return [json.dumps({key: one, "ok": one != value}) for one in [value, *others] * 50]


@pytest.mark.parametrize("make", planted_causes.PLANTED + planted_causes.RANDOM)
@pytest.mark.parametrize("seed", [1, 2])
def test_a_planted_cause_comes_first_and_chance_gives_nothing(box, make, seed):
    assert planted_causes.judge(BINARY, make, seed, box.root) is None


def test_the_sample_is_what_its_script_writes():
    assert subprocess.check_output([PROJECT / "samples/make-outage-log"]) == OUTAGE.read_bytes()


@pytest.mark.parametrize("message, pattern", [
    ("pool size changed to {n}", "^pool size changed to"),
    ("{name} revoked the signing key", "revoked the signing key"),
    ("key revoked by {name} for {other}", "^key revoked by"),
    ("disk failed", "^disk failed"),
    ("连接池已耗尽 {n}", "^连接池已耗尽"),
])
def test_six_records_of_a_new_kind_in_a_twentieth_are_a_finding(box, message, pattern):
    names = planted_causes.NAMES

    def text(n, rng):
        if 3100 <= n < 3106:
            return message.format(n=n, name=names[n - 3100], other=names[n - 3094])
        return rng.choice([f"served order {n}", "disk " + rng.choice(names)])

    assert explain(box, timed(text), *WINDOW) == [f'message ~ "{pattern}"']


def test_a_kind_is_found_in_a_log_of_no_known_layout(box):
    lines = [line.replace(" INFO ", " | web | ") for line in
             timed(lambda n, rng: f"lost the link to peer {n}" if 3100 <= n < 3120 else f"served order {n}")]
    found, = explain(box, lines, *WINDOW)
    assert "lost the link" in found


def test_a_burst_elsewhere_has_not_stopped(box):
    assert explain(box, timed(lambda n, rng: f"loading module {n}" if n < 600 else f"served {n}"), *WINDOW) == []


def test_a_value_that_stopped_is_a_finding(box):
    lines = timed(lambda n, rng: f"served host={rng.choice('abc' if n in INSIDE else 'abcd')}")
    assert explain(box, lines, *WINDOW) == ["host = d"]


def test_times_identifiers_and_counters_are_no_findings(box):
    def text(n, rng):
        host = rng.randrange(3)
        return (f"served seq={n} late={n + rng.randrange(30)} host=h{host} sent={host * 10**6 + n} up={n}s "
                f"request=r{n // 20}x at={planted_causes.clock(n - n % 600)} hour={n // 3600} pid={n // 3000}")

    assert explain(box, timed(text), *WINDOW) == []


def test_one_flooding_value_among_many_is_a_finding(box):
    lines = timed(lambda n, rng: f"served user={'mallory' if n in INSIDE and n % 2 else f'u{n}'}")
    assert explain(box, lines, *WINDOW) == ["user = mallory"]


def test_any_field_of_a_wide_record_can_be_a_finding(box):
    rows = [{f"f{key}": 0 for key in range(400)} | {"last": n % 4 == 0, "ok": n % 4 != 0} for n in range(200)]
    assert explain(box, map(json.dumps, rows), "-w", "ok = false") == ["last = true"]


def test_a_range_of_durations_has_a_unit(box):
    lines = [f"took={took} ok={'no' if took[-2] != 'm' else 'yes'}"
             for took in ["3ms", "20ms", "450ms", "900ms", "1.2s", "2s", "3.5s"] * 40]
    assert explain(box, lines, "-w", "ok = no") == ["took >= 1s"]


@pytest.mark.parametrize("condition", ["level >= error", "severity = ERROR", "@level = ERROR"])
def test_the_filters_own_field_is_no_finding_under_any_name(box, condition):
    lines = [json.dumps({"severity": level, "levelno": number, "msg": "done"})
             for level, number in [("ERROR", 40), ("INFO", 20)] * 100]
    assert explain(box, lines, "-w", condition) == []


def test_a_symptom_does_not_hide_a_cause_and_an_echo_is_left_out(box):
    rng, lines = random.Random(1), []
    for _ in range(3000):
        region = rng.choice("abcd")
        fails = rng.random() < (0.4 if region == "c" else 0.02)
        zone = "east" if region in "cd" else "west"
        lines.append(f"ok={'no' if fails else 'yes'} code={'E' if fails else '-'} region={region} zone={zone}")
    assert explain(box, lines, "-w", "ok = no") == ["code = E", "region = c"]


@pytest.mark.parametrize("value", ["2.10", "1s", "", "and", "a b",
                                   "it's \"so\"", "$(id) `x`", "\x1b]0;x\x07\n\0", "\u202e"])
def test_any_value_becomes_a_condition_and_stays_text(box, value):
    assert len(explain(box, failing(value, ["2.1", "1000ms", "a"]), "-w", "ok = false")) == 1
    printed = box.run("--explain", "-w", "ok = false", "a.log").stdout.decode()
    assert len(printed.splitlines()) == 2 and printed.replace("\n", "").isprintable()


@pytest.mark.parametrize("key", ["a b", "not", "x=y", "é"])
def test_any_name_becomes_a_condition(box, key):
    assert len(explain(box, failing("z", key=key), "-w", "ok = false")) == 1


def test_invalid_utf8_becomes_a_pattern(box):
    assert len(explain(box, [b"ok=no v=caf\xe9", b"ok=yes v=a", b"ok=yes v=b"] * 50, "-w", "ok = no")) == 1


def test_findings_are_of_the_masked_records(box):
    box.write("a.log", "ok=no token=hunter2\nok=yes token=none\nok=yes token=other\n" * 50)
    box.write("m.rules", "[input]\nmask = hunter2\n")
    found = parse(box.run("--explain", "--format", "jsonl", "-r", "m.rules", "-w", "ok = no", "a.log"))
    assert found == [{"where": 'token = "***"', "inside": 50, "outside": 0}]


def test_a_trace_is_one_record_under_a_window_too(box):
    trace = "request failed\njava.io.IOException: no\n\tat a.B.c(B.java:1)"
    box.write("a.log", "\n".join(timed(lambda n, rng: trace if 3100 <= n < 3120 else f"served {n}")) + "\n")
    result = box.run("--explain", "--format", "jsonl", *WINDOW, "a.log")
    assert [(row["inside"], row["outside"]) for row in parse(result)] == [(20, 0)]
    assert "200 records inside" in result.said


def test_the_file_is_a_finding_unless_it_only_dates_the_window(box):
    for name, share in ("a", 50), ("b", 2), ("c", 50):
        box.write(f"hosts/{name}.log", "".join(f"ok={'yes' if n % share else 'no'}\n" for n in range(200)))
    assert b"@file = b.log" in box.run("--explain", "-w", "ok = no", "hosts").stdout
    lines = [line + "\n" for line in timed(lambda n, rng: "served")]
    box.write("days/early.log", "".join(lines[:2500]))
    box.write("days/late.log", "".join(lines[2500:]))
    assert box.run("--explain", *WINDOW, "days").stdout == b""


def test_pipes_archives_and_compressed_files_give_the_same(box):
    log, wanted = OUTAGE.read_bytes(), box.run("--explain", *OUTAGE_WINDOW, OUTAGE).stdout
    box.write("a.log.gz", gzip.compress(log))
    with tarfile.open(box.root / "a.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("a.log")
        member.size = len(log)
        archive.addfile(member, io.BytesIO(log))
    assert wanted
    for name in OUTAGE, "a.log.gz", "a.tar.gz":
        assert box.run("--explain", *OUTAGE_WINDOW, name).stdout == wanted
        assert box.run("--explain", *OUTAGE_WINDOW, stdin=box.read(name)).stdout == wanted


def test_a_damaged_input_is_explained_as_far_as_it_goes(box):
    box.write("a.log.gz", gzip.compress(OUTAGE.read_bytes())[:-200])
    result = box.run("--explain", *OUTAGE_WINDOW, "a.log.gz", status=3)
    assert b"no connection" in result.stdout and result.said.count("a.log.gz") == 1


def test_threads_do_not_matter_when_samples_and_shapes_overflow(box):
    def text(n, rng):
        if n % 1000 == 0 and n > 54000:
            return f"pool size changed to {n}"
        word = "".join(rng.choices("ghijklmnop", k=8))
        return f"{word} left size={rng.randrange(1000 if n > 54000 else 700)}"

    box.write("a.log", "\n".join(timed(text, 80000)) + "\n")
    one, four = (box.run("--explain", "--threads", threads, "--since", planted_causes.clock(54000), "a.log").stdout
                 for threads in "14")
    assert one == four and b"size >= 700" in one and b"pool size" in one


def test_a_rare_kind_is_found_where_the_outside_is_only_estimated(box):
    def text(n, rng):
        return ("pool size changed" if 3100 <= n < 3106 else "served") + " 1" * 2200

    assert explain(box, timed(text), *WINDOW) == ['message ~ "^pool size changed"']


def test_top_keeps_the_strongest(box):
    rows = box.run("--explain", *OUTAGE_WINDOW, OUTAGE).stdout.splitlines()
    assert len(rows) > 3 and box.run("--explain", "--top", "0", *OUTAGE_WINDOW, OUTAGE).stdout.splitlines() == rows
    top = box.run("--explain", "--top", "2", *OUTAGE_WINDOW, OUTAGE).stdout.splitlines()
    assert [row.split() for row in top] == [row.split() for row in rows[:3]]


@pytest.mark.parametrize("log, condition, said", [
    ("", "a = 1", "no records"),
    ("a=1\n", "a = 2", "the selection is empty"),
    ("abc=1\n", "abd = 1", "abc"),
    ("a=1\n", "a = 1", "all the records"),
    ("a=1\na=2\n", "a = 1", "no finding"),
])
def test_it_says_why_there_is_nothing(box, log, condition, said):
    result = box.run("--explain", "-q", "-w", condition, stdin=log)
    assert result.stdout == b"" and said in result.said


def test_it_needs_a_selection(box):
    assert "--since" in box.run("--explain", OUTAGE, status=2).said
