"""The portable file needs nothing from the machine that it runs on."""
import bz2
import gzip
import io
import lzma
import os
import platform
import re
import shlex
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from sandbox import BINARY
from terminal import Terminal

LINE = '{"time":"2024-03-07T09:15:00Z","level":"error","msg":"库存 %s"}\n'
KINDS = ["gz", "bz2", "xz", "zst", "lz4", "zip", "tar", "gbk"]
# Enough patterns for libhs, and a field for simdjson.
JOB = ["--batch", "-q", "-w", "level >= warn", "--encoding", "GBK *gbk*", "-o", "out",
       *(word for kind in KINDS for word in ["-e", f"库存 {kind}", "-t", f"{kind}.log"]), "in"]
WANTED = {f"{kind}.log": LINE % kind * 200 for kind in KINDS}


def write_inputs(box):
    def piped(program):
        return lambda data: subprocess.run([program], input=data, capture_output=True, check=True).stdout

    text = {kind: WANTED[f"{kind}.log"].encode() for kind in KINDS}
    for kind, pack in dict(gz=gzip.compress, bz2=bz2.compress, xz=lzma.compress, zst=piped("zstd"),
                           lz4=piped("lz4")).items():
        box.write(f"in/{kind}.log.{kind}", pack(text[kind]))
    box.write("in/gbk.log", text["gbk"].decode().encode("gbk"))
    with zipfile.ZipFile(box.root / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("日志.log", text["zip"])
    with tarfile.open(box.root / "in.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("日志.log")
        member.size = len(text["tar"])
        archive.addfile(member, io.BytesIO(text["tar"]))
    return [*JOB, "in.zip", "in.tar.gz"]


def run(box, *command, status=0):
    done = subprocess.run(command, cwd=box.root, env=box.env, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done


def code_opened_by(box, program):
    """Without HOME, the user is looked up."""
    job = write_inputs(box)
    run(box, "strace", "-f", "-e", "trace=%file", "-o", "trace", "env", "-i", program, *job, "-r", "by-day", "--force")
    box.expect(WANTED)
    trace = box.read("trace").decode().partition(f'execve("{program}"')[2]
    assert '"in.zip"' in trace
    return {os.path.basename(path) for path in re.findall(r'"([^"]*(?:\.so\b|gconv|nss)[^"]*)"', trace)}


def test_it_opens_no_library_and_no_converter_where_the_ordinary_build_does(box, portable):
    assert {"libc.so.6", "libarchive.so.13", "GBK.so"} <= code_opened_by(box, BINARY)
    assert code_opened_by(box, portable) == set()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
@pytest.mark.parametrize("processor", ["Opteron_G1", "core2duo", "Westmere", "Haswell"])
def test_it_runs_on_older_processors(box, portable, processor):
    emulated = ["qemu-x86_64", "-cpu", processor, portable]
    run(box, *emulated, *write_inputs(box))
    box.expect(WANTED)
    for ending in ["gz", "zst"]:
        run(box, *emulated, "--batch", "-e", "", "-t", f"a.{ending}", "-o", ending, "out/gz.log")
        assert run(box, "zstd", "-dc", f"{ending}/a.{ending}").stdout == WANTED["gz.log"]


@pytest.fixture
def alone(box, portable):
    """The command that runs the file as an ordinary user, in a root that holds only it and the test's files."""
    shutil.copy(portable, box.root)
    box.root.chmod(0o777)
    enter = ["unshare", f"--root={box.root}", "--wd=/",
             *(["--setuid=65534", "--setgid=65534"] if os.getuid() == 0 else ["--map-current-user"])]
    refusal = subprocess.run([*enter, "/logsplit", "--version"], capture_output=True, text=True).stderr
    if "not permitted" in refusal:
        pytest.skip(refusal)
    box.env = {"PATH": box.env["PATH"]}
    return [*enter, "/logsplit"]


def test_a_batch_in_an_empty_root(box, alone):
    job = write_inputs(box)
    assert "TMPDIR" in run(box, *alone, *job, status=1).stderr  # where archives are unpacked
    box.env["TMPDIR"] = "/"
    assert run(box, *alone, *job).stderr == ""
    box.expect(WANTED)
    assert run(box, *alone, "--batch", "-q", "-r", "by-day", "-o", "days", "out/gz.log").stderr == ""
    box.expect({"2024-03-07.log": WANTED["gz.log"]}, "days")
    assert "日志.log\t200" in run(box, *alone, "--batch", "-c", "@path, count()", "in.zip").stdout


def test_following_in_an_empty_root(box, alone):
    box.write("a.log", "one\n")
    box.children.append(subprocess.Popen([*alone, "--batch", "-f", "--state", "state", "-e", "", "-t", "all.log",
                                          "-o", "out", "a.log"], env=box.env))
    box.wait(lambda: box.read("out/all.log") == b"one\n", "the first line")
    box.append("a.log", "two\n")
    (box.root / "a.log").rename(box.root / "a.log.1")
    box.write("a.log", "three\n")
    box.wait(lambda: box.read("out/all.log") == b"one\ntwo\nthree\n", "the rotation")


def test_a_zone_that_the_root_lacks_is_named(box, alone):
    box.write("a.log", LINE)
    box.env["TZ"] = "Asia/Tokyo"
    said = run(box, *alone, "--batch", "-r", "by-day", "a.log", status=2).stderr
    assert '"Asia/Tokyo"' in said and "no zone files" in said


@pytest.fixture
def show(box):
    terminal = Terminal(box.root, dict(box.env, LC_ALL="C.UTF-8"))

    def start(command, *settings):
        box.write("a.log", "2024-03-07 09:15:00 INFO 库存 café|\n")
        terminal.start("bash", "-c", f"{shlex.join(['env', '-i', *settings, *command, 'a.log'])}; echo EXIT=$?; cat")
        return terminal

    yield start
    terminal.close()


@pytest.mark.parametrize("kind", ["xterm", "xterm-256color", "screen", "screen-256color", "tmux", "tmux-256color",
                                  "linux", "vt100", "vt220", "rxvt", "rxvt-unicode-256color", "alacritty",
                                  "xterm-kitty", "foot"])
def test_the_workbench_in_an_empty_root(alone, show, kind):
    terminal = show([shutil.which(alone[0]), *alone[1:]], f"TERM={kind}", "LANG=en_US.UTF-8")
    terminal.see("库存 café|")
    terminal.type("/存 c")
    terminal.see("存 c", "库存 café|")
    terminal.type("\n")
    terminal.quit()


def test_a_terminal_that_nobody_describes_is_named(alone, show):
    show([shutil.which(alone[0]), *alone[1:]], "TERM=mystery").see("'mystery'", "no description", "EXIT=2")


def test_the_machines_own_description_comes_first(box, portable, show):
    box.write("xterm.ti", "xterm|without cursor movement,\n\tcols#80, lines#24,\n")
    run(box, "tic", "-o", "terminfo", "xterm.ti")
    show([str(portable)], "TERM=xterm", f"TERMINFO={box.root}/terminfo").see("cannot move", "EXIT=2")
