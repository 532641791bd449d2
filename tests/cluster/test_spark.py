"""logsplit-spark on real Spark, with two executors on this machine. See tests/make/cluster.mk."""
import gzip
import os
import shutil
import subprocess
from pathlib import Path

from sandbox import BINARY, PROJECT, REST, rule

PYTHON = os.environ["PYSPARK_PYTHON"]
RULES = (f"[input]\nmultiline = yes\n{REST}"
         + rule(r"user=(\w+) took=(\d+)", "took-{part}", "key = {1}\nvalue = {2}\nreduce = mean\npartitions = 3\n"
                "continue = yes\n", "took")
         + "[rule table]\nwhere = took > 100\ncolumns = user, count(), p99(took), distinct(took)\nto = users.csv\n"
         + rule(r"Caused by: (\w+)", "errors/{1}.log", name="errors"))
LOG = b"".join(b"2024-03-18 10:%02d:%02d user=u%d took=%d caf\xe9\r\n" % (i // 60, i % 60, i % 13, i)
               + (b"\tat Shop.java\nCaused by: E%d\n" % (i % 3) if i % 5 == 0 else b"") for i in range(3000))

# Stands in for the binary. range:1 fails once after its work is done, and merge:0 once before it.
FLAKY = f"""#!/bin/sh
echo "$2" >> steps-run
if [ "$2" = merge:0 ] && mkdir merge-failed; then kill -9 $$; fi
'{BINARY}' "$@" || exit
if [ "$2" = range:1 ] && mkdir range-failed; then exit 1; fi
"""

# Has every Python, the executors' too, note the steps that it starts.
SPY = """import sys
def note(event, arguments):
    if event == "subprocess.Popen" and "--step" in arguments[1]:
        with open({!r}, "a") as file:
            file.write(arguments[1][2] + " " + arguments[1][0] + "\\n")
sys.addaudithook(note)
"""


def run_driver(box, driver, *arguments):
    path = f"{Path(PYTHON).parent}:{box.env['PATH']}"  # where a conda environment has its Java
    return subprocess.run([PYTHON, driver, "--master", "local-cluster[2,1,1024]", "--split-size", "40K",
                           "--shares", "3", "-o", "out", *arguments],
                          cwd=box.root, env=dict(box.env, SPARK_LOCAL_IP="127.0.0.1", PATH=path),
                          capture_output=True, text=True, timeout=900)


def run_on_spark(box, *arguments):
    box.write("bin/logsplit", FLAKY).chmod(0o755)
    return run_driver(box, shutil.copy(PROJECT / "tui/spark/logsplit-spark", box.root / "bin"), "-r", "t.rules",
                      *arguments)


def test_spark_gives_what_one_machine_gives_although_tasks_fail(box):
    box.write("in/a.log", LOG)
    box.write("in/cut.log.gz", gzip.compress(LOG)[:-2000])
    box.batch(RULES, "--report", "one.json", "in", status=3)
    (box.root / "out").rename(box.root / "one")

    done = run_on_spark(box, "--report", "spark.json", "in")
    assert done.returncode == 3, done.stderr
    assert box.files() == box.files("one")
    assert box.read("out/users.csv").count(b"\n") == 14
    assert box.report("spark.json") == box.report("one.json")
    steps = box.read("steps-run").split()
    assert [steps.count(name) for name in (b"range:0", b"range:1", b"merge:0", b"merge:1")] == [1, 2, 2, 1]
    assert not list(box.root.glob("_*"))


def test_a_task_that_keeps_failing_ends_the_run_with_its_message(box):
    box.write("t.rules", RULES)
    box.write("a.log", "x" * 5000 + "\n")
    done = run_on_spark(box, "--max-record", "1K", "a.log")
    assert done.returncode == 1
    assert "--max-record" in done.stderr.splitlines()[-1]
    assert not (box.root / "out").exists() and not list(box.root.glob("_*"))


def test_the_portable_driver_sends_logsplit_to_the_executors(box):
    shutil.unpack_archive(os.environ["TARBALL"], box.root / "my tools")
    driver, = box.root.glob("my tools/*/bin/logsplit-spark")
    box.write("a.log", LOG)
    box.write("spy/sitecustomize.py", SPY.format(str(box.root / "steps-run")))
    folders = [folder for folder in box.env["PATH"].split(":") if not shutil.which("logsplit", path=folder)]
    box.env.update(PATH=":".join(folders), PYTHONPATH=str(box.root / "spy"))
    job = ["--encoding", "CP1252", "-w", "took > 100", "-c", "user, count(), p99(took)", "-t", "users.csv", "a.log"]
    box.run("--batch", "-o", "one", *job)

    done = run_driver(box, driver, *job)
    assert done.returncode == 0, done.stderr
    assert box.files() == box.files("one") and box.read("out/users.csv").count(b"\n") == 14
    programs = dict(line.split(" ", 1) for line in box.read("steps-run").decode().splitlines())
    assert [step for step, program in programs.items() if "my tools" in program] == ["plan", "commit"]
    assert {"range:0", "merge:2"} <= set(programs)
