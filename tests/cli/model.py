"""A slow, plain statement of what a split must write, for the property test to compare with."""
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

COLOUR = re.compile(rb"\x1b\[[0-9;:]*[mK]")
TIME = re.compile(rb"2030-01-(\d\d)[ T](\d\d):00:00")


@dataclass
class Rule:
    to: str  # may hold {1} and {time:%d}; empty drops the record
    match: list = field(default_factory=list)
    unless: list = field(default_factory=list)
    json: tuple = ()
    ignore_case: bool = False
    continues: bool = False
    before: int = 0
    after: int = 0
    related: str = ""

    def text(self, name):
        lines = [f"[rule {name}]", f"to = {self.to}" if self.to else "drop = yes"]
        lines += [f"match = {p}" for p in self.match] + [f"unless = {p}" for p in self.unless]
        lines += ["json = " + " ".join(self.json)] * bool(self.json)
        lines += ["ignore-case = yes"] * self.ignore_case + ["continue = yes"] * self.continues
        lines += [f"{key} = {getattr(self, key)}" for key in ("before", "after", "related") if getattr(self, key)]
        return "\n".join(lines) + "\n"

    def compiled(self, pattern):
        return re.compile(pattern.encode(), re.M | (re.I if self.ignore_case else 0))

    def groups(self, text):
        """The groups of its first pattern, or None if the rule does not match."""
        found = [self.compiled(p).search(text) for p in self.match]
        if not all(found) or any(self.compiled(p).search(text) for p in self.unless):
            return None
        if self.json:
            value = json_field(text, self.json[0])
            if value is None or not self.compiled(self.json[1]).search(value):
                return None
        return found[0].groups() if found else ()


@dataclass
class Settings:
    rules: list
    unmatched: str = ""
    record_start: str = ""
    unwrap: str = ""
    mask: str = ""
    since_day: int = 0
    merge: bool = False

    def text(self):
        keys = [("record-start", self.record_start), ("unwrap", self.unwrap), ("mask", self.mask)]
        text = "[input]\n" + "".join(f"{key} = {value}\n" for key, value in keys if value)
        text += f"[output]\nunmatched = {self.unmatched}\n" * bool(self.unmatched)
        return text + "".join(rule.text(f"r{i}") for i, rule in enumerate(self.rules))

    def options(self):
        return ["--since", f"2030-01-{self.since_day:02}"] * bool(self.since_day) + ["--merge"] * self.merge


@dataclass
class Record:
    raw: bytes
    time: tuple = ()  # (day, hour); empty if unknown


def json_field(text, path):
    try:
        value = json.loads(text.decode("latin-1"))
        for key in path.split("."):
            value = value[key]
    except (ValueError, KeyError, TypeError):
        return None
    return str(value).encode("latin-1")


def visible(raw):
    return COLOUR.sub(b"", raw).replace(b"\r\n", b"\n")[:-1]


def time_in(line):
    found = TIME.search(line)
    return (int(found[1]), int(found[2])) if found else ()


def lines_of(log):
    lines = [line.lstrip(b"\0") for line in re.findall(rb"[^\n]*\n|[^\n]+", log.removeprefix(b"\xef\xbb\xbf"))]
    return [line if line.endswith(b"\n") else line + b"\n" for line in lines if line]


def unwrapped(lines, kind):
    """(stream, line, the runtime's time), in the order in which the lines end."""
    partial = {}
    for line in lines:
        stream, text, time = None, line, ()
        if kind == "cri" and (found := re.fullmatch(rb"(\S+) (stdout|stderr) ([PF]) (.*?)(\r?\n)", line, re.S)):
            stream, text, time = found[2], found[4] + found[5] * (found[3] == b"F"), time_in(found[1])
        elif kind == "docker" and line.startswith(b'{"log"'):
            entry = json.loads(line.decode("latin-1"))
            stream, text, time = entry["stream"], entry["log"].encode("latin-1"), time_in(entry["time"].encode())
        held, first_time = partial.pop(stream, (b"", time))
        if (held + text).endswith(b"\n"):
            yield stream, (held + text).lstrip(b"\0"), first_time
        elif held + text:
            partial[stream] = (held + text, first_time)
    assert not partial


def masked(raw, pattern):
    kept = [m for m in re.finditer(COLOUR.pattern + rb"|\r(?=(?:" + COLOUR.pattern + rb")*\n)|(.)", raw, re.S) if m[1]]
    out = [raw[i:i + 1] for i in range(len(raw))]
    for found in re.finditer(pattern.encode(), visible(raw), re.M):
        for i in range(*found.span(1)):
            out[kept[i].start()] = b"***" if i == found.start(1) else b""
    return b"".join(out)


def records_of(log, settings):
    records, open_records = [], {}
    for stream, line, time in unwrapped(lines_of(log), settings.unwrap):
        starts = settings.record_start and re.search(settings.record_start.encode(), visible(line))
        if stream in open_records and not starts:
            open_records[stream].raw += line
            continue
        records.append(Record(line, time))
        if starts:
            open_records[stream] = records[-1]
    last = ()
    for record in records:
        record.raw = masked(record.raw, settings.mask) if settings.mask else record.raw
        record.time = last = time_in(visible(record.raw).split(b"\n")[0]) or record.time or last
    return records


def merged(sequences):
    sequences, out = [list(s) for s in sequences], []
    while any(sequences):
        out.append(min(filter(None, sequences), key=lambda s: s[0].time).pop(0))
    return out


def path_for(template, groups, record):
    path = template.replace("{time:%d}", f"{record.time[0]:02}" if record.time else "@undated")
    return path.replace("{1}", groups[0].decode()) if "{1}" in path else path


def status(settings, logs):
    """3 if --since can be applied to no record of some log that has more than blank lines."""
    texts = [[r for r in records_of(log, settings) if r.raw not in (b"\n", b"\r\n")] for log in logs]
    return 3 if settings.since_day and any(text and not any(r.time for r in text) for text in texts) else 0


def split(settings, logs):
    """The files that the logs give, and how many records had each outcome."""
    sequences = [records_of(log, settings) for log in logs]
    sequences = [merged(sequences)] if settings.merge else sequences
    paths, outcomes, related, kept = defaultdict(set), Counter(), defaultdict(set), []

    for sequence in sequences:
        for position, record in enumerate(sequence):
            if record.time and record.time[0] < settings.since_day:
                outcomes["filtered"] += 1
                continue
            kept.append(record)
            text, outcome = visible(record.raw), "unmatched"
            for rule in settings.rules:
                if (groups := rule.groups(text)) is None:
                    continue
                outcome = "matched" if rule.to or outcome == "matched" else "dropped"
                if rule.to:
                    path = path_for(rule.to, groups, record)
                    for neighbour in sequence[max(position - rule.before, 0):position + rule.after + 1]:
                        paths[id(neighbour)].add(path)
                    for value in rule.compiled(rule.related).findall(text) if rule.related else []:
                        related[id(rule), value].add(path)
                if not rule.continues:
                    break
            outcomes[outcome] += 1
            if outcome == "unmatched" and settings.unmatched:
                paths[id(record)].add(path_for(settings.unmatched, (), record))

    files = {to: b"" for to in [settings.unmatched, *(rule.to for rule in settings.rules)] if to and "{" not in to}
    for record in kept:
        for rule in (rule for rule in settings.rules if rule.related):
            for value in rule.compiled(rule.related).findall(visible(record.raw)):
                paths[id(record)] |= related[id(rule), value]
        for path in paths[id(record)]:
            files[path] = files.get(path, b"") + record.raw
    return files, outcomes
