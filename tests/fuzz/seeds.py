#!/usr/bin/env python3
"""Write a fuzz target's seeds, dictionary and working folder. Usage: seeds.py TARGET FOLDER

The reader accepts every seed, which tests/project/test_fuzz.py checks. The dictionary has each word
of the seeds and of the reader's string literals, so it follows the code.
"""

import gzip
import io
import re
import struct
import sys
import zipfile
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src"

# The operands are those of texts.c.
EXPRESSIONS = """
sqrt(x*x + a**2) / 2.5e-1 - hypot(x, 1_0) % 0x1f // 3 + h
_r = a << 2 | ~a & 0b11 ^ 0o7; y = _r if 0 < x <= 1 and not m else -a # remark
x[1:] += x[:-1] * np.pi; t[..., 0] = 1; t[None, ::-1, 1].T
sum(t, axis=(0, 1), keepdims=True) + t.std(ddof=1) + argmax(t, -1)
(z.real + 2j * conj(z)).astype('complex128').mean(0, dtype=complex) ** -1.5
where(m, a, x).clip(0, None).round(2).reshape((3, -1)).transpose((1, 0)).ravel()
a[a > 0]
x[m] = 0; a[[0, 1]] += 1; t[[0, 2], 1:] = 5; t[t > 0]
counts, edges = histogram(x, bins=4, range=(0, 1), weights=x, density=True); edges
cumsum(u)[:argmin(a)].size + len(sort(t, axis=0, descending=True)) + argsort(u)
x.sort(); searchsorted(x, [0.5, 1], side='right')
v, i, n = unique(a, return_index=True, return_counts=True); bincount(a, minlength=3)
concatenate((t, o), axis=0)
stack([a, arange(0, 24, 2)], axis=-1) * linspace(0, 1, 2, endpoint=False)
repeat(t, 2, axis=1) + roll(diff(u, n=2, prepend=0), 3)[:8]
take(t, nonzero(m)[0], mode='wrap') + flatnonzero(a)
p.mass * p["v"].x + p.id[:, 1] + t.shape[-1] + array([[1], [2]], a.dtype)
2 ** 63 - 1 + (-9223372036854775807 // -1 >> 62) * 1e308 * (1 < 2)
u[::9223372036854775807, None] + o.sum(0) + copy(h)
"""

DECLARATIONS = [
    "float a, const float *x, float *y\fy[i] = a * x[i] + y[i]",
    "__global const unsigned short int *restrict x, signed char c, unsigned u, long long n",
    "struct particle *p, body *b, real r, float4 *v, half *h\fp[i].mass = b[i + 1].mass",
    "int *x, int *y\fif (x[i] < 0) continue; /* c */ y[i] += TWICE(x[i]); // d\n"
    "\f#define TWICE(v) (ONE * 2 * (v))\n#define ONE 1\nenum { A, B };\nint f(int a) { return a; }",
    "const int *x, int *y\fif (item != prev_item) y[item - 1] = x[i] + N\f#undef Q\fx[i] > 0",
]

REPORTED = "300float\ta\n001float*\tx\n200float *\tc\n100uint4*\tl\n"
STORED = (
    "\nK\tk\nP\t1\t0\tfloat\t4\treal\ta\nP\t2\t1\t-\t0\tvoid\tx\n"
    "K\tother\nP\t1\t0\tint\t4\tint\tn\nP\t2\t0\tfloat\t4\tfloat\ty\n"
)
ONE_STORED = STORED[: STORED.index("K\tother")]

HEADERS = [
    "{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }",
    "{u'shape': (2L, 1L, 2L), \"fortran_order\": True, 'descr': u'>c8'}",
    "{'descr': [(('title', 'a'), '|b1'), ('', '|V3'), ('b', [('s0', '>f4'), ('s1', '>f4')], "
    "(2, 2))], 'fortran_order': False, 'shape': ()}",
    "{'descr': '=u2', 'fortran_order': True, 'shape': (0, 4294967296)}",
]

TABLES = [
    "q,I,err\n0.1,1500.5,3\n0.2,-2.5e-3,nan\n",
    'sep=;\r\n"q (1/A)";"I"\r\nnm;-\r\n1.500,5;"2,5"\r\n1\u00a0000,25;\u22123\r\n;\r\nEND\r\n',
    "Title\n2 0 0\nformat\n# x y\n 1.5D-3 1.2345-100 # odd\n\n -1.#INF 7.\nPoints: 2\n",
    "when\tn\tx\n2021-12-06\t9007199254740993\t1'234\nMay\t-1\t\uff11\n",
    "\1\x22\x9f\2\4junk\n1,\nNA,4\n5,#N/A\nTotal,6\n",
]

PROGRAMS = [
    '#include "a.h"\n  # /* c */ include <once.h> // d\n#if 0\n#include "none.h"\n#else\n'
    '#include "once.h"\n#endif\nreal f(void) { return 1.5e3 * M_PI + 0x1.8p1 + \'"\'; } \\\n',
    '\ufeff#include <claret/random.cl>\n#include NAME\n#line 7 "x\\"y.cl"\nkernel void k() {}\n'
    "\f<kernel>:3:5: error: expected ';'\n<source>:900:1: warning: unused\n",
]
TUNING = "claret tuning 1\ndevice OpenCL 1.2 stub\ndriver OpenCL 1.2 stub\nshape gpu\n"
INCLUDED = {
    "a.h": '#ifndef A\n#define A\n#include "b.h"\n#endif',
    "b.h": '#include "a.h"\r\n#include "once.h"\r\n',
    "once.h": "#pragma once\nint once;\n",
}


def npy(version: int, header: str = HEADERS[0]) -> bytes:
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + bytes(range(48))


def npz(method: int, zip64: bool = False) -> bytes:
    stream, usual = io.BytesIO(), zipfile.ZIP64_LIMIT
    zipfile.ZIP64_LIMIT = 16 if zip64 else usual
    with zipfile.ZipFile(stream, "w", method) as archive:
        archive.comment = b"note"
        for name, content in {"d/": b"", "notes.txt": b"x", "a.npy": npy(1), "b": npy(2)}.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    zipfile.ZIP64_LIMIT = usual
    return stream.getvalue()


def tiff(order: str, more: dict[int, int], description: bytes = b"no shape") -> bytes:
    """One page of 16 x 16, whose data is long enough for several. `more` adds or replaces tags."""
    data = bytes(range(256)) * 8
    place = {324: 8, 325: 512} if 322 in more else {273: 8, 278: 16, 279: 1536}
    tags = {256: 16, 257: 16, 258: 16, 259: 1, 262: 1} | place | more
    entries = {tag: struct.pack(order + "HHII", tag, 4, 1, value) for tag, value in tags.items()}
    entries[270] = struct.pack(order + "HHII", 270, 2, len(description) + 1, 8 + len(data))
    data += description.ljust(100, b"\0")
    head = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(data))
    listed = b"".join(entries[tag] for tag in sorted(entries))
    return head + data + struct.pack(order + "H", len(entries)) + listed + bytes(4)


def stored(head: bytes, parts: list[str], tail: bytes = b"") -> bytes:
    """With zeros for the checksum, which the target computes."""
    sizes = struct.pack(f"<{len(parts)}Q", *map(len, parts))
    return head + sizes + tail + "".join(parts).encode()


def encoded(*texts: str) -> list[bytes]:
    return [text.encode() for text in texts]


SEEDS = {
    "expression": encoded(*EXPRESSIONS.strip().splitlines()),
    "declaration": encoded(*DECLARATIONS),
    "signature": encoded(REPORTED, "000void*\tx\n", "\n\n\f" + STORED),
    "npy": [npy(1), npy(2), npy(3), *encoded(*HEADERS)],
    "npz": [npz(zipfile.ZIP_STORED), npz(zipfile.ZIP_DEFLATED), npz(zipfile.ZIP_STORED, True)],
    "table": [
        *encoded(*TABLES[:-1]),
        TABLES[-1].encode("latin-1"),
        TABLES[1].encode("utf-16"),
        gzip.compress(TABLES[0].encode(), mtime=0),
    ],
    "tiff": [
        *(path.read_bytes() for path in sorted(SOURCES.parent.glob("tests/io/stored/*.tif"))),
        tiff(">", {}, b"ImageJ=1\nimages=4\nchannels=2\nframes=2\n"),
        tiff("<", {258: 12, 277: 3, 284: 1, 339: 2}, b"shape=(16, 1, 16, 3)"),
        tiff("<", {256: 13, 322: 16, 323: 16}),
    ],
    "cache": [
        stored(b"claret2\0", ["binary", "log", ONE_STORED], bytes(16)),
        stored(b"CLARETPB" + struct.pack("<3Q", 1, 0, 0), ["binary", "log", STORED, "device"]),
    ],
    "includes": encoded(*PROGRAMS),
    "tuning": encoded(TUNING + "end\n", TUNING + "tile=16\nmap_group=1K,sort_window=7\nend\n"),
}

READERS = {
    "expression": ["eval/*.c", "expr/table.c", "expr/reduction.c", "array/dtype.c"],
    "declaration": ["kernel/declaration.c", "program/tokens.c", "kernel/snippets/[mu]*.c"],
    "signature": ["program/signature.c", "array/dtype.c"],
    "table": ["io/text/cell.c", "io/text/lines.c", "io/text/row_checks.c", "io/text/headings.c"],
    "tiff": ["io/tiff/description.c"],
    "tuning": ["patterns/tuning/tuning.h"],
    "includes": ["program/includes.c", "driver/build_log.c", "kernel/precision.c"],
}
EDGES = [b"%d" % (2**bits - less) for bits in (8, 16, 31, 32, 60, 63, 64) for less in (0, 1)]
SIGNATURES = [b"PK\1\2", b"PK\3\4", b"PK\5\6", b"PK\6\6", b"PK\6\7", b"\xff" * 4, b"\xff" * 8]


def dictionary(target: str) -> str:
    texts = list(SEEDS[target])
    for pattern in READERS.get(target, []):
        for source in SOURCES.glob(pattern):
            code = re.sub(rb"#include.*|clr_fail\w*\([^;]*;", b"", source.read_bytes())
            texts += re.findall(rb'(?:"|X\()([^"\n]*)[",]', code)
    words = {word for text in texts for word in re.findall(rb"\w{2,24}|[!-/:-@]{2,3}", text)}
    words.update(SIGNATURES if target in ("npz", "cache") else EDGES)
    return "".join('"' + "".join(f"\\x{c:02x}" for c in word) + '"\n' for word in sorted(words))


def write(target: str, folder: Path) -> None:
    for name in ("seeds", "work"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]):
        (folder / "seeds" / f"{number:02}").write_bytes(seed)
    for name, text in INCLUDED.items():
        (folder / "work" / name).write_bytes(text.encode())
    (folder / "dictionary").write_text(dictionary(target))


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
