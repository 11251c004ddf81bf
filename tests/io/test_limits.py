"""Files that ask for far more than their size: each is refused, with little memory and time."""

import io
import os
import struct
import zipfile

import numpy as np
import pytest
from files import header_of, npy_bytes, zipped
from tool import cap_resources, run, write


def answer(path):
    done = run("info", path, preexec_fn=cap_resources)
    return done.stdout + done.stderr


def version_2(literal, data=b""):
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(literal)) + literal.encode() + data


def empty_array(descr, padding=0):
    return version_2(f"{{'descr': {descr}, 'fortran_order': False, 'shape': (0,)}}" + " " * padding)


def lying_member():
    """It claims 100 MB, which is under the limit, and has a few bytes."""
    header, stream = header_of(shape="(12500000,)"), io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", header)
        archive.filelist[0].file_size = len(header) + 10**8
    return stream.getvalue()


def shared_member():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", npy_bytes(np.zeros(2**20)))
        archive.filelist *= 1000
    return stream.getvalue()


def many(count, member):
    return zipped({f"{i}.npy": member(i) for i in range(count)}, zipfile.ZIP_DEFLATED)


def fields(count, each):
    return "[" + ",".join(f"('f{i}', {each(i)})" for i in range(count)) + "]"


FILES = {
    "huge shape": (lambda: header_of(shape=f"({2**50},)"), "the file is cut off"),
    "huge header": (lambda: b"\x93NUMPY\2\0\xff\xff\xff\xff{}", "the limit is 262144"),
    "huge field": (lambda: empty_array(f"[('a', '<f8', ({2**40},))]"), "longer than 16777216"),
    "many fields": (lambda: empty_array(fields(4097, lambda i: "'u1'")), "1 to 4096 fields"),
    "one name twice": (lambda: empty_array("[('a','u1'),('b','u1'),('a','u1')]"), "two fields"),
    "nested structs": (
        lambda: empty_array(fields(2000, lambda i: f"[('g{i}', 'u1')]")),
        "under 1024 different structs",
    ),
    "members' structs": (
        lambda: many(1100, lambda i: empty_array(f"[('g{i}', 'u1')]")),
        "under 1024 different structs",
    ),
    "members' headers": (
        lambda: many(140, lambda i: empty_array("'u1'", 260_000)),
        "headers unpack to over 32 MiB",
    ),
    "lying member": (lying_member, "its zip header is damaged"),
    "shared member": (shared_member, "members overlap"),
    "objects in an archive": (lambda: many(1, lambda i: npy_bytes(np.array([{}]))), "objects"),
    "many columns": (lambda: "1 " * (2**20 + 1), "may have 1048576 columns"),
    "long word": (lambda: "x" * 2**23, "no rows of numbers"),
    "long number": (lambda: "1 2\n" + "1" * 2**23 + " 3\n", "line 2: "),
}


@pytest.mark.parametrize("case", FILES)
def test_refused(tmp_path, case):
    make, message = FILES[case]
    assert message in answer(write(tmp_path / "f", make()))


def test_one_struct_in_many_members_counts_once(tmp_path):
    content = many(1100, lambda i: empty_array("[('a', 'u1'), ('b', [('c', '<f4')])]"))
    assert answer(write(tmp_path / "f", content)).count("{a: uint8, b: {c: float32}}") == 1100


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizers need the address space")
def test_the_limit_follows_the_memory_that_the_process_may_use(tmp_path):
    with (tmp_path / "f").open("wb") as sparse:
        sparse.truncate(300 << 20)
    assert "more than the limit option's" in answer(tmp_path / "f")
    assert "is longer than" in answer("/dev/zero")
    assert "for the table's further lines" in answer(write(tmp_path / "f", "1\n" * 2**24))
