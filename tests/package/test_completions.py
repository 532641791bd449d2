"""Presses Tab in each real shell."""
import os
import pty
import subprocess

import pytest

from sandbox import rule

SHELLS = {
    "bash": ("bash --norc -i", "source {share}/bash-completion/completions/logsplit"),
    "zsh": ("zsh -f -i", "bindkey -e; fpath=({share}/zsh/site-functions $fpath); autoload compinit; compinit -u -D"),
    "fish": ("fish --no-config -i", "source {share}/fish/vendor_completions.d/logsplit.fish"),
}
COMPLETIONS = {
    "--dry": "--dry-run",
    "--batch -r by-lev": "--batch -r by-level",
    "-r redact --rules=by-lev": "-r redact --rules=by-level",
    "-r my-": "-r my-saved set",
    "-r here": "-r here.rules",
    "--completion z": "--completion zsh",
    "--report app": "--report app one.log",
    "-q app": "-q app one.log",
    "-e app": "-e app",
    "-o res": "-o results",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_options_paths_and_rule_sets(box, tree, shell):
    for name in ["config/logsplit/my-saved set.rules", "here.rules", "app one.log", "results/x", "rest.log"]:
        box.write(name, rule("a"))
    command, loading = SHELLS[shell]
    box.env.update(PATH=f"{tree}/bin:{box.env['PATH']}", HOME=str(box.root), TERM="xterm")
    keyboard, terminal = pty.openpty()
    os.set_blocking(keyboard, False)
    child = subprocess.Popen(["setsid", "--ctty", *command.split()], cwd=box.root, env=box.env,
                             stdin=terminal, stdout=terminal, stderr=terminal)
    box.children.append(child)

    def has_answered():
        try:
            os.read(keyboard, 1 << 16)
        except BlockingIOError:
            pass
        return box.read("answer").endswith(b"\n")

    def ask(keys):
        box.write("answer", "")
        os.write(keyboard, f"{keys} >answer\n".encode())
        box.wait(has_answered, f"{shell} to answer {keys!r}")
        return box.read("answer").decode().rstrip("/\n")

    ask(loading.format(share=tree / "share") + "; echo")
    # Ctrl-A and Ctrl-E: the completed line becomes the arguments of echo.
    assert {typed: ask(f"logsplit {typed}\t\x01echo \x05") for typed in COMPLETIONS} == {
        typed: f"logsplit {completed}" for typed, completed in COMPLETIONS.items()}
    os.close(keyboard)
    os.close(terminal)
