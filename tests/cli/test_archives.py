"""Zip and tar as folders."""
import bz2
import gzip
import io
import lzma
import os
import random
import stat
import subprocess
import tarfile
import warnings
import zipfile

import pytest

from sandbox import BINARY, rule

ALL = rule(".")
BY_PATH = rule(".", "{path}")
TREE = {"web1/app.log": b"new\n", "web1/app.log.10.gz": gzip.compress(b"oldest\n"), "web1/app.log.2": b"old\n",
        "web10/app.log": b"ten\n", "web2/app.log": b"two, without a line end", "web2/_tmp/a.log": b"no\n",
        "web2/.hidden": b"no\n", "web2/empty.log": b"", "z/日志.log": "日志\n".encode(), "z/" + "n" * 150: b"long name\n"}
IN_ORDER = "oldest\nold\nnew\ntwo, without a line end\nten\nlong name\n日志\n"


def pairs(members):
    return members.items() if isinstance(members, dict) else members


def tar(members, **options):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w", **options) as archive:
        for name, content in pairs(members):
            entry = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                entry.type, entry.linkname, content = *content, b""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def tgz(members):
    return gzip.compress(tar(members), 1)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, content in pairs(members):
            archive.writestr(name, content)
    return data.getvalue()


def numbered(word, count):
    return b"".join(b"%s %d\n" % (word, random.Random(i).getrandbits(60)) for i in range(count))


def shell(box, command):
    subprocess.run(["bash", "-c", command], cwd=box.root, env=box.env, check=True, capture_output=True)


PACKERS = pytest.mark.parametrize("pack", [tar, tgz, zipped])


@pytest.mark.parametrize("command", [
    "tar -cf ../b .", "tar --format=pax -czf ../b *", "tar --format=oldgnu -V label -cJf ../b .", "tar -cjf ../b .",
    "tar -c . | zstd > ../b", "tar -c . | lz4 > ../b", "zip -qr - . > ../b", "zip -qr - . | cat > ../b",
    "zip -qr0 ../b.zip . && mv ../b.zip ../b", "zip -qr -fz ../b.zip . && mv ../b.zip ../b",
    "zip -qr - . | gzip > ../b",
])
def test_an_archive_gives_what_its_folder_gives(box, command):
    for name, content in TREE.items():
        box.write(f"d/{name}", content)
    shell(box, f"cd d && {command}")
    rules = "[rule all]\nmatch = .\nto = all\ncontinue = yes\n" + rule(".", "{path}/{stem}/{file}")
    box.batch(rules, "d")
    wanted = box.files()
    assert wanted["all"] == IN_ORDER.encode() and "web1/app.log.2/app/app.log.2" in wanted
    box.env["LC_ALL"] = "C"
    box.batch(rules, "-o", "again", "b")
    assert box.files("again") == wanted


def test_the_oldest_tar_format_and_joined_tars_are_read(box):
    box.write("a.log", "a\n")
    shell(box, "tar --format=v7 -cf old a.log")
    box.write("b", box.read("old") + tar({"b.log": b"b\n"}))
    box.write("empty.tar", tar({}))
    box.write("empty.zip", zipped({}))
    box.batch(ALL, "b", "empty.tar", "empty.zip")
    box.expect({"hit.log": "a\nb\n"})


@pytest.mark.parametrize("options", ["--format=gnu", "--format=pax", "--format=pax -z"])
def test_a_sparse_member_keeps_its_text(box, options):
    with open(box.root / "a.log", "wb") as log:
        log.seek(1 << 20)
        log.write(b"first\n")
        log.seek(3 << 20)
        log.write(b"second\n")
        log.truncate(5 << 20)
    box.write("b.log", "next\n")
    shell(box, f"tar -S {options} -cf b a.log b.log")
    box.batch(ALL, "--report", "report.json", "b")
    box.expect({"hit.log": "first\nsecond\nnext\n"})
    assert box.report()["nul_bytes_skipped"] == (5 << 20) - len("first\nsecond\n")


@PACKERS
def test_large_members_stay_apart(box, pack):
    members = {name: name.encode() * 20 + b"\n" for name in ("a.log", "b.log", "c.log")}
    members = {name: line * 30_000 for name, line in members.items()}
    box.write("b", pack(members))
    box.batch(BY_PATH, "b")
    box.expect(members)


@PACKERS
def test_merge_related_and_suggest_read_members(box, pack):
    lines = [f"2024-03-01 10:00:0{i} id={i % 2} {'ERROR' if i == 3 else 'fine'}\n" for i in range(4)]
    box.write("b", pack({"a/x.log": (lines[0] + lines[3]).encode(), "b/x.log": (lines[1] + lines[2]).encode()}))
    box.batch(ALL, "--merge", "b")
    box.expect({"hit.log": "".join(lines)})
    box.batch(rule("ERROR", more="related = id=(\\d)\n"), "--force", stdin=box.read("b"))
    box.expect({"hit.log": lines[3] + lines[1]})
    assert b"fine" in box.run("--suggest", "b").stdout
    assert b"fine" in box.run("--suggest", stdin=box.read("b")).stdout


@pytest.mark.parametrize("pack", [tar, tgz, zipped, lambda m: bz2.compress(tar(m)), lambda m: lzma.compress(tar(m))])
def test_an_archive_on_standard_input(box, pack):
    members = {"b.log": numbered(b"b", 10_000), "a/a.log": b"a\n"}
    box.batch(BY_PATH, stdin=pack(members))
    box.expect(members)
    box.write("b", pack(members))
    shell(box, f"{BINARY} --batch -r t.rules -o file < b && {BINARY} --batch -r t.rules -o fd <(cat b)")
    assert box.files("file") == box.files("fd") == members


def test_archives_in_a_folder_and_in_one_another(box):
    box.write("d/a.log", "a\n")
    box.write("d/b.tar",
              tar({"in.zip": zipped({"x/deep.tgz": tgz({"c.log": b"c\n"})}), "in.tar": tar({"e.log": b"e\n"})}))
    box.write("d/z.log", "z\n")
    box.batch(BY_PATH, "d")
    box.expect({"a.log": "a\n", "b.tar/in.zip/x/deep.tgz/c.log": "c\n", "b.tar/in.tar/e.log": "e\n", "z.log": "z\n"})


def test_many_archives_need_few_descriptors(box):
    for i in range(100):
        box.write(f"d/{i}", (tar if i % 2 else zipped)({"a.log": b"%d\n" % i}))
    box.batch(ALL, "d", ulimit="-n 48")
    box.expect({"hit.log": "".join(f"{i}\n" for i in range(100))})


def test_nesting_has_a_limit(box):
    packed = b"too deep\n"
    for depth in range(5, 0, -1):
        packed = zipped({"in": packed, "z.log": b"%d\n" % depth})
    box.write("b", packed)
    assert "b/in/in/in/in: archives are opened only 4 deep" in box.batch(ALL, "b", status=3).said
    box.expect({"hit.log": "4\n3\n2\n1\n"})


def test_members_have_a_limit(box):
    header = tar({"a.log": b""})[:512]
    box.write("b", gzip.compress(header * 1000) * 201)
    assert "b is past the limit of 200000 members" in box.batch(ALL, "b", status=1).said
    assert not (box.root / "out").exists()


@PACKERS
def test_a_members_name_leads_nowhere(box, pack):
    box.write("in/b", pack({"../../up.log": b"up\n", f"{box.root}/abs.log": b"abs\n", "./a//./b.log": b"b\n",
                            "c\033[2J.log": b"c\n", "..": b"dots\n"}))
    box.batch(BY_PATH, "in/b")
    assert sorted(box.files().values()) == [b"abs\n", b"b\n", b"c\n", b"dots\n", b"up\n"]
    assert box.files()["a/b.log"] == b"b\n" and box.files()["up.log"] == b"up\n"
    assert sorted(os.listdir(box.root)) == ["in", "out", "t.rules"]


def test_names_that_are_not_utf8(box):
    name = os.fsdecode("日志.log".encode("gbk"))
    box.write(f"d/{name}", "x\n")
    box.batch(BY_PATH, "d")
    wanted = box.files()
    for i, command in enumerate(["tar -cf - *", "tar --format=pax -cf - *", "zip -q - *"]):
        shell(box, f"cd d && {command} > ../b")
        box.batch(BY_PATH, "-o", i, "b")
        assert box.files(str(i)) == wanted


@PACKERS
def test_of_two_members_with_one_name_only_a_repeat_is_left_out(box, pack):
    box.write("b", pack([("a.log", b"1\n"), ("b.log", b"x\n"), ("./a.log", b"1\n2\n"), ("b.log", b"y\n")]))
    assert "b/a.log" in box.batch(ALL, "b").said
    box.expect({"hit.log": "1\n2\nx\ny\n"})


def test_what_macos_adds_is_left_out_and_a_hidden_top_folder_is_not(box):
    box.write("b", zipped({".pm2/_logs/a.log": b"a\n", ".pm2/_logs/.swap": b"no\n", ".pm2/.DS_Store": b"no\n",
                           "__MACOSX/.pm2/_logs/._a.log": b"no\n"}))
    assert ".swap" in box.batch(ALL, "b").said
    box.expect({"hit.log": "a\n"})


def test_links_and_devices_are_left_out(box):
    box.write("secret", "secret\n")
    box.write("b.tar",
              tar({"a.log": b"a\n", "soft": (tarfile.SYMTYPE, f"{box.root}/secret"), "hard": (tarfile.LNKTYPE, "a.log"),
                            "fifo": (tarfile.FIFOTYPE, ""), "null": (tarfile.CHRTYPE, "")}))
    shell(box, "ln -s secret link && zip -qy b.zip link")
    assert "b.tar/soft" in box.batch(ALL, "--report", "report.json", "b.tar", "b.zip").said
    box.expect({"hit.log": "a\n"})
    assert box.report()["left_out"]["link"] == 5


def test_an_encrypted_member_is_named(box):
    for name in "abc":
        box.write(f"{name}.log", f"{name}\n")
    shell(box, "zip -q b.zip a.log && zip -q -P word b.zip b.log && zip -q b.zip c.log")
    assert "b.zip/b.log: it is encrypted" in box.batch(ALL, "b.zip", status=3).said
    box.expect({"hit.log": "a\nc\n"})


THREE = {f"{name}.log": numbered(name.encode(), 2000) for name in "abc"}


def overwrite(data, at, new):
    return data[:at] + new + data[at + len(new):]


@pytest.mark.parametrize("method, distance",
                         [(zipfile.ZIP_STORED, 500), (zipfile.ZIP_DEFLATED, 5), (zipfile.ZIP_DEFLATED, 9000)])
def test_a_damaged_member_of_a_zip_is_named(box, method, distance):
    packed = zipped(THREE, method)
    box.write("b", overwrite(packed, packed.index(b"b.log") + distance, b"\xff" * 8))
    said = box.batch(BY_PATH, "b", status=3).said
    assert "b/b.log" in said and said.count("problem:") == 1
    assert all(box.files()[name] == THREE[name] for name in ("a.log", "c.log"))


@pytest.mark.parametrize("pack, distance", [(zipped, -30), (tar, 10)])
def test_reading_goes_on_behind_a_damaged_header(box, pack, distance):
    packed = pack(THREE)
    box.write("bundle", overwrite(packed, packed.index(b"b.log") + distance, b"XXXX"))
    said = box.batch(BY_PATH, "bundle", status=3).said
    assert "bundle: " in said and said.count("problem:") == 1
    box.expect({name: THREE[name] for name in ("a.log", "c.log")})


@PACKERS
def test_a_truncated_archive_gives_what_it_has(box, pack):
    packed = pack(THREE)
    box.write("bundle", packed[:len(packed) // 2])
    assert "bundle/b.log" in box.batch(BY_PATH, "bundle", status=3).said
    files = box.files()
    assert files["a.log"] == THREE["a.log"] and THREE["b.log"].startswith(files["b.log"][:-1]) and "c.log" not in files


@pytest.mark.parametrize("damage",
                         [lambda: tar({"a.log": b"a\n"})[:1024], lambda: tar({"a.log": b"a\n", "b": b""})[:1100],
                          lambda: zipped({"a.log": b"a\n"})[:-10],
                          lambda: tgz({"a.log": b"a\n"})[:-8] + b"\0" * 8])
def test_damage_behind_the_last_member_is_a_problem(box, damage):
    box.write("bundle", damage())
    assert "bundle: " in box.batch(ALL, "bundle", status=3).said
    box.expect({"hit.log": "a\n"})


def test_a_truncated_zip_is_not_taken_for_the_one_within(box):
    box.write("b", zipped({"a.log": b"a\n", "in.zip": zipped({"b.log": b"b\n"})}, zipfile.ZIP_STORED)[:-30])
    box.batch(BY_PATH, "b", status=3)
    box.expect({"a.log": "a\n", "in.zip/b.log": "b\n"})


@pytest.mark.parametrize("option", [["--follow"], ["--state", "state"]])
def test_live_runs_refuse_an_archive(box, option):
    box.write("d/b.tgz", tgz({"a.log": b"a\n"}))
    assert f"d/b.tgz is a tar archive, which cannot go with {option[0]}" in box.batch(ALL, *option, "d/b.tgz",
                                                                                      status=2).said


def test_a_cluster_refuses_an_archive(box):
    box.write("b.zip", zipped({"a.log": b"a\n"}))
    said = box.run("--step", "plan", "--work", "work", "-e", ".", "-t", "a", "b.zip", status=2).said
    assert "b.zip is a zip archive, which cannot go with a cluster" in said


def test_a_live_run_names_an_archive_in_its_folder(box):
    box.write("d/b.zip", zipped({"a.log": b"a\n"}))
    box.write("d/c.log", "c\n")
    assert "d/b.zip" in box.batch(ALL, "--state", "state", "d", status=3).said
    box.expect({"hit.log": "c\n"})


@PACKERS
def test_outputs_are_as_private_as_the_archive(box, pack):
    box.write("b", pack({"a.log": b"a\n"})).chmod(0o600)
    box.batch(ALL, "b")
    assert stat.S_IMODE((box.root / "out/hit.log").stat().st_mode) == 0o600


def test_an_archive_is_never_written(box):
    packed = box.write("out/hit.log", tgz({"a.log": b"a\n"})).read_bytes()
    assert "is an input" in box.batch(ALL, "--force", "out/hit.log", status=1).said
    assert box.read("out/hit.log") == packed
