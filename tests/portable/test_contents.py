"""What the tarball holds."""
import os
import re
import tarfile

from sandbox import PROJECT


def test_it_holds_the_programs_the_manual_and_the_completions(unpacked):
    assert os.environ["TARBALL"].endswith(f"/{unpacked.name}.tar.gz")
    assert all(os.access(unpacked / "bin" / name, os.X_OK) for name in ["logsplit", "logsplit-spark"])
    for path in ["man/man1/logsplit.1", "man/man1/logsplit-spark.1", "man/man5/logsplit-rules.5",
                 "bash-completion/completions/logsplit", "zsh/site-functions/_logsplit",
                 "fish/vendor_completions.d/logsplit.fish"]:
        assert b"logsplit" in (unpacked / "share" / path).read_bytes()


def test_each_library_is_named_with_its_version_and_has_its_licence(unpacked):
    parts = dict(re.findall(r"(?m)^    (\S+) +(\d\S*)$", (unpacked / "NOTICE").read_text()))
    assert {"glibc", "glib2.0", "pcre2", "ncurses", "libarchive", "nettle", "zlib", "libisal", "simdjson", "yajl",
            "libzstd", "xz-utils", "bzip2", "lz4", "xxhash"} <= set(parts)
    licences = unpacked / "share/doc/logsplit/licences"
    assert [name for name in [*parts, "logsplit"] if b"Copyright" not in (licences / f"{name}.txt").read_bytes()] == []
    assert {"LGPL-2.1", "GPL-3"} <= {path.name for path in (licences / "common-licenses").iterdir()}


def test_it_holds_the_source_to_relink_from(unpacked):
    packed, = unpacked.glob("share/doc/logsplit/logsplit-*.tar.gz")
    with tarfile.open(packed) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    needed = {str(path.relative_to(PROJECT)) for top in ["rules", "core", "tui"] for path in (PROJECT / top).rglob("*")}
    assert {"Makefile", *needed} <= names


def test_nothing_names_the_folder_that_it_was_built_in(unpacked):
    folder = os.fsencode(os.path.dirname(os.environ["TARBALL"]) + "/")
    assert [path for path in unpacked.rglob("*") if path.is_file() and folder in path.read_bytes()] == []
