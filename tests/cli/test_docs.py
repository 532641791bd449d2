"""The manual is true and complete.

The ```console blocks of a page run in one shell, beside a copy of samples/, and must print what
they show; a line `...` stands for any lines. An ```ini block must pass --check, and if it opens
with `# NAME.rules` the later commands find it under that name. The program's own tables are checked against
the manual by bindings_test.c and manual_test.c in tests/unit/.
"""
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from sandbox import BINARY, PROJECT

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
# A command goes on after a backslash or a pipe, and to the end of a here-document.
COMMAND = re.compile(r"^\$ ((?:.*[\\|]\n)*(?:.*<< ?'?(?P<end>\w+)'?.*\n(?:.*\n)*?(?P=end)|.*))\n((?:(?!\$ ).*\n)*)",
                     re.M)
END_MARK = "\036"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(path):
    return (PROJECT / path).read_text()


def examples(page):
    """The page's commands, each with the output that it shows."""
    for language, text in BLOCK.findall(page.read_text()):
        if language == "ini":
            named = re.match(r"# (\S+\.rules)\b", text)
            name = named[1] if named else ".example.rules"
            yield f"printf %s {shlex.quote(text)} >{name} && logsplit --check -q -r ./{name}", ""
        elif language == "console":
            assert text.startswith("$ "), f"a console block opens with a command, not with {text[:40]!r}"
            for command, _, shown in COMMAND.findall(text):
                yield command, shown


def steady(output):
    """Without trailing blanks, and without the time that a run took."""
    output = re.sub(r"(?m)^(Read .* in )[\d.]+ m?s\.", r"\1TIME.", output)
    return "".join(line.rstrip() + "\n" for line in output.splitlines())


def shows(shown, output):
    lines = [r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) for line in steady(shown).splitlines(True)]
    return re.fullmatch("".join(lines), steady(output))


@each_page
def test_the_examples_print_what_they_show(box, page):
    steps = list(examples(page))
    shutil.copytree(PROJECT / "samples", box.root / "samples")
    # The mark carries the status, and then hands it on to an `echo $?`.
    script = "".join(f'{command}\nstatus=$?; printf "{END_MARK}$status{END_MARK}"; (exit $status)\n'
                     for command, _ in steps)
    path = os.pathsep.join([str(Path(BINARY).parent), box.env["PATH"]])
    printed = subprocess.run(["bash", "-c", script], cwd=box.root, env=dict(box.env, PATH=path), timeout=300,
                             stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    *results, rest = printed.decode(errors="replace").split(END_MARK)
    assert len(results) == 2 * len(steps), f"the shell stopped early: {rest}"
    for (command, shown), output, status in zip(steps, results[::2], results[1::2]):
        assert shows(shown, output), f"$ {command}\n{output}\nbut the page shows:\n{shown}"
        explained = status in "123" and shown.strip() not in ("", "...")
        assert status == "0" or explained, f"$ {command}\n{output}\nended with status {status}"


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_the_links_lead_somewhere(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PROJECT.glob("docs/*.md") if f"(docs/{page.name})" not in read("README.md")] == []


def code_spans(path):
    return set(re.findall(r"`([^`]+)`", prose(PROJECT / path)))


def test_the_page_of_options_lists_exactly_those_that_exist(box):
    real = re.findall(r"(?m)^  (?:(-\w, )|    )(--\S+(?: [A-Z]+)?)  ", box.run("--help").stdout.decode())
    documented = re.findall(r"(?m)^\| `(-[^`]+)` \|", read("docs/command-line.md"))
    assert sorted(documented) == sorted(map("".join, real))


def test_every_key_of_the_report_is_documented(box):
    report = json.loads(box.run("--batch", "-n", "-e", "a", "--report", "-", stdin="a\n").stdout)
    assert {*report, *report["rules"][0], *report["outputs"][0]} - code_spans("docs/command-line.md") == set()


def test_every_preset_is_documented(box):
    names = [line.split()[0] for line in box.run("--list-rules").stdout.decode().splitlines()]
    assert names and set(names) - set().union(*map(code_spans, PAGES)) == set()
