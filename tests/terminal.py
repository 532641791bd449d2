"""A terminal for the workbench: a tmux server of its own, whose screen is read and waited for."""
import shlex
import shutil
import subprocess
import tempfile
import time

from sandbox import BINARY

PATIENCE = 60


class Terminal:
    def __init__(self, root, env):
        self.root = root
        self.env = {name: value for name, value in env.items() if name not in ("TMUX", "NO_COLOR")}
        # A socket's path must be short, which a test's own folder is not.
        self.folder = tempfile.mkdtemp(prefix="logsplit-tmux-")

    def tmux(self, *args):
        return subprocess.run(["tmux", "-u", "-f", "/dev/null", "-S", f"{self.folder}/socket", *map(str, args)],
                              env=self.env, capture_output=True, errors="replace").stdout

    def start(self, *command, size=(100, 30)):
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "-c", self.root, *command)

    def open(self, arguments, before="", size=(100, 30)):
        """Starts the workbench. When it has ended, the screen shows EXIT= and its status."""
        line = f"{before}{shlex.quote(BINARY)} {arguments}; echo EXIT=$?; exec cat"
        self.start("bash", "-c", line, size=size)

    def type(self, text):
        self.tmux("send-keys", "-H", *text.replace("\n", "\r").encode().hex(" ").split())

    def press(self, *names):
        self.tmux("send-keys", *names)

    def paste(self, text):
        self.tmux("set-buffer", text)
        self.tmux("paste-buffer", "-p")

    def text(self, styled=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if styled else []))

    def state(self, name):
        return self.tmux("display-message", "-p", "#{" + name + "}").strip()

    def wait(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not condition(shown := self.text()):
            assert time.monotonic() < deadline, f"timed out waiting for {what}:\n{shown}"
            time.sleep(0.01)
        return shown

    def see(self, *parts, without=None):
        """A capture can catch a frame half drawn, so what must be gone is waited for as well."""
        return self.wait(lambda shown: all(part in shown for part in parts) and not (without and without in shown),
                         f"{parts} without {without!r}" if without else parts)

    def see_no(self, part):
        return self.wait(lambda shown: part not in shown, f"{part!r} to go")

    def quit(self):
        """Under a sanitizer, the status also tells whether anything went wrong or leaked."""
        self.type("q")
        shown = self.see("EXIT=")
        assert "EXIT=0" in shown, self.tmux("capture-pane", "-p", "-S", "-200")
        return shown

    def close(self):
        self.tmux("kill-server")
        shutil.rmtree(self.folder)
