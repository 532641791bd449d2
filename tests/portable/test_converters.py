"""Every encoding of the system's iconv gives the same bytes in both builds."""
import ctypes
import random
import subprocess

from sandbox import BINARY

NAMES = [name.rstrip("/") for name in subprocess.check_output(["iconv", "-l"], text=True).split()]
CODES = [*range(0x20, 0x2700), *range(0x3000, 0x3400), *range(0x4e00, 0xd800, 7), *range(0xf900, 0xfffe),
         *range(0x20000, 0x2a6d6, 97)]
# Some converters hold a letter back until they know that no accent follows, so one comes last.
TEXT = "".join(chr(code) + "\n" * (i % 50 == 0) for i, code in enumerate(CODES)) + "\\~ a\u0301 \u304b\u309a\nlast a"
NOISE = random.Random(1).randbytes(20000)

libc = ctypes.CDLL(None)
libc.iconv_open.restype = ctypes.c_void_p


def encoded(name):
    """As much of TEXT as the encoding can hold."""
    converter = ctypes.c_void_p(libc.iconv_open(f"{name}{'/' if '/' in name else '//'}IGNORE".encode(), b"WCHAR_T"))
    source, target = ctypes.create_unicode_buffer(TEXT), ctypes.create_string_buffer(12 * len(TEXT))
    left, room = ctypes.c_size_t(4 * len(TEXT)), ctypes.c_size_t(len(target))
    start, end = ctypes.c_void_p(ctypes.addressof(source)), ctypes.c_void_p(ctypes.addressof(target))
    libc.iconv(converter, ctypes.byref(start), ctypes.byref(left), ctypes.byref(end), ctypes.byref(room))
    libc.iconv(converter, None, None, ctypes.byref(end), ctypes.byref(room))
    libc.iconv_close(converter)
    return target.raw[:len(target) - room.value]


def convert(box, program, name):
    done = subprocess.run([program, "--batch", "-q", "-j1", "--encoding", name, "-e", "", "text", "noisy"],
                          cwd=box.root, env=box.env, capture_output=True, timeout=300)
    return done.returncode, done.stdout, done.stderr


def test_every_encoding_gives_what_the_ordinary_build_gives(box, portable):
    differing, converted = [], 0
    for name in [*NAMES, "gbk", "no-such-encoding"]:
        text = encoded(name) if name in NAMES else b"\xbf\xe2\xb4\xe6\n"
        box.write("text", text)
        box.write("noisy", text[:400] + NOISE)
        ordinary = convert(box, BINARY, name)
        converted += b"last a" in ordinary[1]
        if convert(box, portable, name) != ordinary:
            differing.append(name)
    assert differing == []
    assert converted > 0.9 * len(NAMES)
