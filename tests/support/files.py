"""The bytes of .npy and .npz files, good and bad, and what a file system can do."""

import io
import os
import struct
import zipfile

from numpy.lib import format as npy


def npy_bytes(array, version=None):
    stream = io.BytesIO()
    npy.write_array(stream, array, version)
    return stream.getvalue()


def with_header(literal, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(literal)) + literal.encode() + data


def header_of(descr="'<f8'", shape="()"):
    return with_header(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}")


def zipped(members, method=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def has_unnamed_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True
