"""A scratch directory in which a test runs the logsplit binary and looks at what it wrote."""
import json
import os
import subprocess
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("LOGSPLIT", str(PROJECT / "build/logsplit"))
REST = "[output]\nunmatched = rest.log\n"


def rule(pattern, to="hit.log", more="", name="r"):
    return f"[rule {name}]\nmatch = {pattern}\nto = {to}\n{more}"


def as_bytes(data):
    return data.encode() if isinstance(data, str) else data


class Sandbox:
    def __init__(self, root):
        self.root = root
        self.env = dict(os.environ, LC_ALL="C.UTF-8", TZ="UTC", XDG_CONFIG_HOME=f"{root}/config",
                        XDG_STATE_HOME=f"{root}/state-home")
        self.children = []

    def write(self, name, data, mode="wb"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, mode) as file:
            file.write(as_bytes(data))
        return path

    def append(self, name, data):
        return self.write(name, data, "ab")

    def read(self, name):
        """The file's bytes, or None if there is no such file."""
        path = self.root / name
        return path.read_bytes() if path.exists() else None

    def run(self, *args, status=0, stdin=b"", ulimit=""):
        """Runs logsplit to its end. The result's `said` is its standard error as text."""
        prefix = ["bash", "-c", f'ulimit {ulimit}; exec "$@"', "-"] if ulimit else []
        done = subprocess.run([*prefix, BINARY, *map(str, args)], cwd=self.root, env=self.env,
                              input=as_bytes(stdin), capture_output=True, timeout=300)
        done.said = done.stderr.decode(errors="replace")
        assert done.returncode == status, done.said
        return done

    def batch(self, rules, *args, **options):
        self.write("t.rules", rules)
        return self.run("--batch", "-r", "t.rules", "-o", "out", *args, **options)

    def split(self, rules, log, *args, **options):
        self.write("a.log", log)
        return self.batch(rules, *args, "a.log", **options)

    def start(self, *args, **options):
        """Starts logsplit in the background. It is killed when the test ends."""
        options.setdefault("stdin", subprocess.DEVNULL)
        self.children.append(subprocess.Popen([BINARY, *map(str, args)], cwd=self.root, env=self.env, **options))
        return self.children[-1]

    def files(self, folder="out"):
        top = self.root / folder
        return {str(p.relative_to(top)): p.read_bytes() for p in top.rglob("*") if p.is_file() and p.name != "_SUCCESS"}

    def expect(self, wanted, folder="out"):
        assert self.files(folder) == {name: as_bytes(data) for name, data in wanted.items()}

    def succeeded(self, folder="out"):
        return (self.root / folder / "_SUCCESS").exists()

    def report(self, name="report.json"):
        return json.loads(self.read(name))

    def wait(self, condition, what, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"timed out waiting for {what}"
            time.sleep(0.01)

    def close(self):
        for child in self.children:
            child.kill()
            child.wait()
