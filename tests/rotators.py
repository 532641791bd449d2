"""Ways to rotate a log: real logrotate in each of its modes, and imitations of programs that rotate their own.

A rotator's rotate() is a generator that pauses wherever the real program leaves the folder in a state of its own.
"""
import datetime
import gzip
import logging.handlers
import os
import shutil
import subprocess
import time

LOGROTATE = shutil.which("logrotate", path=f"{os.environ['PATH']}:/usr/sbin")
KEPT = 30


class Rotator:
    name = "app.log"
    olddir = None  # an INPUT besides the log

    def __init__(self, root):
        self.root, self.folder, self.count = root, root / "logs", 0
        self.path = self.folder / self.name
        self.folder.mkdir(0o755)
        self.path.touch(0o644)

    def write(self, text):
        with open(self.path, "a") as file:
            file.write(text)

    def next_time(self, **step):
        self.count += 1
        return datetime.datetime(2024, 11, 28, 9) + self.count * datetime.timedelta(**step)

    def move_to(self, name):
        (self.folder / name).parent.mkdir(exist_ok=True)
        self.path.rename(self.folder / name)
        yield
        self.path.touch()

    def compress(self, source, target):
        """As a program does it: in pieces, and without keeping the file's time."""
        packed = gzip.compress((self.folder / source).read_bytes())
        (self.folder / target).parent.mkdir(exist_ok=True)
        with open(self.folder / target, "wb", buffering=0) as file:
            for piece in packed[:len(packed) // 2], packed[len(packed) // 2:]:
                yield
                file.write(piece)
        yield

    def pack(self, source, target):
        yield from self.compress(source, target)
        (self.folder / source).unlink()

    def shift(self, pattern):
        for number in range(KEPT, 0, -1):
            if (self.folder / pattern.format(number)).exists():
                (self.folder / pattern.format(number)).rename(self.folder / pattern.format(number + 1))
                if number == 2:
                    yield


def logrotate(directives, live="app.log", dated=None, outside=None):
    """dated: a dateformat. logrotate has no clock to set, so each rotation gets its date spelled out."""
    class Logrotate(Rotator):
        name, olddir = live, outside

        def __init__(self, root):
            super().__init__(root)
            if outside:
                (root / outside).mkdir(0o755)

        def rotate(self):
            lines = directives.split(", ")
            if dated:
                lines += ["dateext", "dateformat " + self.next_time(days=367).strftime(dated)]
            config = self.root / "logrotate.conf"
            config.write_text(f"{self.path} {{\nrotate {KEPT}\nmissingok\n" + "\n".join(lines) + "\n}\n")
            config.chmod(0o644)
            time.sleep(0.01)  # file times tick every few milliseconds, and real rotations are further apart
            child = subprocess.Popen([LOGROTATE, "-f", "-s", self.root / "logrotate.state", config])
            yield
            assert child.wait() == 0
    return Logrotate


class Kubelet(Rotator):
    name = "0.log"
    last = None

    def rotate(self):
        if self.last:
            yield from self.compress(self.last, f"{self.last}.tmp")
            (self.folder / f"{self.last}.tmp").rename(self.folder / f"{self.last}.gz")
            yield
            (self.folder / self.last).unlink()
        self.last = self.next_time(hours=7).strftime("0.log.%Y%m%d-%H%M%S")
        yield from self.move_to(self.last)


class Docker(Rotator):
    name = "3f4e9a1c07b2-json.log"

    def rotate(self):
        yield from self.shift(self.name + ".{}.gz")
        yield from self.move_to(f"{self.name}.1")
        yield from self.pack(f"{self.name}.1", f"{self.name}.1.gz")


def renames(pattern, packs=False, live="app.log", **step):
    """Renames to a strftime pattern in which {} counts up from 1, and then perhaps compresses."""
    class Renamer(Rotator):
        name = live

        def rotate(self):
            archive = self.next_time(**step or {"days": 17}).strftime(pattern).format(self.count)
            yield from self.move_to(archive)
            if packs:
                yield from self.pack(archive, f"{archive}.gz")
    return Renamer


class LogbackWindow(Rotator):
    def rotate(self):
        yield from self.shift("app.{}.log.gz")
        yield from self.move_to("app.1.log")
        yield from self.pack("app.1.log", "app.1.log.gz")


class LogbackTimed(Rotator):
    def rotate(self):
        archive = self.next_time(days=1).strftime("app.%Y-%m-%d.0.log")
        temporary = f"{archive}{time.monotonic_ns() + 10**12}.tmp"
        yield from self.move_to(temporary)
        yield from self.pack(temporary, f"{archive}.gz")


class Python(Rotator):
    def rotate(self):
        handler = logging.handlers.RotatingFileHandler(self.path, backupCount=KEPT)
        handler.doRollover()
        handler.close()
        yield


ROTATORS = {
    "create": logrotate("create"),
    "nocreate": logrotate("nocreate"),
    "compress": logrotate("create, compress"),
    "delaycompress": logrotate("create, compress, delaycompress"),
    "xz": logrotate("create, compress, compresscmd /usr/bin/xz, compressext .xz, compressoptions -0"),
    "copy": logrotate("copy"),
    "copy-compress": logrotate("copy, compress"),
    "copytruncate": logrotate("copytruncate"),
    "copytruncate-compress": logrotate("copytruncate, compress"),
    "copytruncate-extension": logrotate("copytruncate, extension .log"),
    "copytruncate-olddir": logrotate("copytruncate, compress, olddir old, createolddir"),
    "renamecopy": logrotate("create, renamecopy, olddir old, createolddir"),
    "shred": logrotate("create, compress, shred"),
    "start-0": logrotate("create, start 0"),
    "start-9": logrotate("create, compress, start 9"),
    "notifempty": logrotate("create, compress, notifempty"),
    "extension": logrotate("create, extension .log"),
    "extension-compress": logrotate("create, compress, delaycompress, extension .log"),
    "addextension": logrotate("create, compress, addextension .old"),
    "addextension-log": logrotate("create, addextension .log", live="app"),
    "olddir": logrotate("create, olddir old, createolddir"),
    "olddir-compress": logrotate("create, compress, olddir old, createolddir"),
    "olddir-outside": logrotate("create, compress, olddir ../archive", outside="archive"),
    "dateext": logrotate("create, compress", dated="-%Y%m%d"),
    "dateext-month": logrotate("create", dated="-%Y%m"),
    "dateext-week": logrotate("create, compress", dated="-%Y-%V"),
    "dateext-year": logrotate("create, compress, delaycompress", dated=".%Y"),
    "dateext-seconds": logrotate("copytruncate", dated="-%s"),
    "dateext-extension": logrotate("create, compress, extension .log", dated="-%Y-%m-%d"),
    "port-in-name": logrotate("create, compress", live="redis.6379.log"),
    "version-in-name": logrotate("create", live="app-1.0.log"),
    "date-in-name": logrotate("create, compress, delaycompress", live="app-2024-03-01.log"),
    "kubelet": Kubelet,
    "docker": Docker,
    "log4j2-index": renames("app-{}.log", packs=True),
    "log4j2-date": renames("app-%m-%d-%Y-1.log", packs=True),
    "log4j2-folders": renames("%Y-%m/app-%m-%d-%Y-1.log", packs=True),
    "log4j-half-day": renames("app.log.%Y-%m-%d-%p", hours=12),
    "logback-window": LogbackWindow,
    "logback-timed": LogbackTimed,
    "python-size": Python,
    "python-timed": renames("app.log.%Y-%m-%d_%H-%M-%S"),
    "lumberjack": renames("app-%Y-%m-%dT%H-%M-%S.000.log", packs=True),
}
