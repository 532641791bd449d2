"""Copies of logsplit that got onto a machine the way a user's would."""
import os
import re
import shutil
import stat
import subprocess
import tarfile

import pytest

from sandbox import PROJECT

VERSION = re.search(r"VERSION := (.*)", (PROJECT / "Makefile").read_text())[1]
needs_git = pytest.mark.skipif(not (PROJECT / ".git").exists(), reason="not a Git checkout")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*words, folder=PROJECT, **options):
    """Runs make as from a shell, not as part of the make that runs the tests."""
    env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}
    return run("make", *words, cwd=folder, env=env, **options)


def files_in(folder):
    return {str(path.relative_to(folder)): stat.S_IMODE(path.stat().st_mode)
            for path in folder.rglob("*") if path.is_file()}


def assert_splits_with_a_preset(box, program):
    lines = ["2024-03-07 08:00:00 INFO a\n", "2024-03-08 08:00:00 INFO b\n"]
    box.write("app.log", "".join(lines))
    run(program, "--batch", "-r", "by-day", "-o", "out", "app.log", cwd=box.root, env=box.env)
    box.expect({"2024-03-07.log": lines[0], "2024-03-08.log": lines[1]})


def test_install_and_uninstall_keep_to_prefix_and_destdir(box):
    stage = box.root / "the stage"
    places = [f"DESTDIR={stage}", "PREFIX=/opt/tools"]
    make("install", *places, umask=0o077)
    assert {path: mode for path, mode in files_in(stage).items() if "/share/doc/logsplit/" not in path} == {
        "opt/tools/bin/logsplit": 0o755,
        "opt/tools/bin/logsplit-spark": 0o755,
        "opt/tools/share/man/man1/logsplit.1": 0o644,
        "opt/tools/share/man/man1/logsplit-spark.1": 0o644,
        "opt/tools/share/man/man5/logsplit-rules.5": 0o644,
        "opt/tools/share/bash-completion/completions/logsplit": 0o644,
        "opt/tools/share/zsh/site-functions/_logsplit": 0o644,
        "opt/tools/share/fish/vendor_completions.d/logsplit.fish": 0o644,
    }
    assert_splits_with_a_preset(box, stage / "opt/tools/bin/logsplit")

    samples = {path for path in files_in(PROJECT / "samples") if not path.startswith("make-")}
    assert set(files_in(stage / "opt/tools/share/doc/logsplit/samples")) == samples

    (stage / "opt/tools/bin/neighbour").touch()
    make("uninstall", *places)
    assert list(files_in(stage)) == ["opt/tools/bin/neighbour"]
    assert not (stage / "opt/tools/share/doc/logsplit").exists()


@pytest.mark.parametrize("page, words", [
    ("man1/logsplit.1", ["SYNOPSIS", "-r, --rules RULES", "-e 'Caused by:'", "\\xNN", "logsplit-rules(5)"]),
    ("man1/logsplit-spark.1", ["--split-size"]),
    ("man5/logsplit-rules.5", ["[rule ", "counter-example", "{time:"]),
])
def test_the_man_pages_are_well_formed(tree, page, words):
    run("mandoc", "-T", "lint", "-W", "warning", tree / "share/man" / page)
    text = re.sub(".\b", "", run("mandoc", "-T", "utf8", tree / "share/man" / page))
    assert [word for word in words if word not in text] == []
    assert [markup for markup in ["```", "|---", "\\fB", "]("] if markup in text] == []


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="no Debian tools")
def test_the_package_names_its_libraries_and_works(box, tree):
    make("deb")
    package = tree.parent / f"logsplit_{VERSION}_{run('dpkg', '--print-architecture').strip()}.deb"
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in
               ["libc6 (>=", "libpcre2-8-0", "libncursesw6", "libglib2.0-0", "libarchive13"])
    assert "python" not in depends

    run("dpkg-deb", "--raw-extract", package, box.root / "root")
    run("md5sum", "--check", "DEBIAN/md5sums", cwd=box.root / "root")
    assert {"share/man/man1/logsplit.1.gz", "share/zsh/vendor-completions/_logsplit",
            "share/doc/logsplit/copyright"} <= set(files_in(box.root / "root/usr"))
    assert_splits_with_a_preset(box, box.root / "root/usr/bin/logsplit")


@needs_git
def test_the_archive_holds_the_last_commit(tree):
    make("dist")
    with tarfile.open(tree.parent / f"logsplit-{VERSION}.tar.gz") as archive:
        names = {member.name for member in archive if not member.isdir()}
    committed = run("git", "ls-tree", "-rz", "--name-only", "HEAD", cwd=PROJECT).split("\0")[:-1]
    assert names == {f"logsplit-{VERSION}/{name}" for name in committed}


@needs_git
def test_a_copy_built_from_a_clone_works_without_the_clone(box):
    run("git", "clone", "--depth=1", PROJECT.as_uri(), box.root / "clone")
    make("install", "CFLAGS=-O0", f"PREFIX={box.root}/local", folder=box.root / "clone")
    shutil.rmtree(box.root / "clone")
    assert_splits_with_a_preset(box, box.root / "local/bin/logsplit")
