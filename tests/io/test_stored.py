"""What each format's first release wrote still opens whole.

Never write the files in stored/ again. Commit fee4e6d wrote all but those of TIFF and HDF5.
"""

import pickle
import struct
from pathlib import Path

import claret
import numpy as np
import pytest
from checks import same

STORED = Path(__file__).with_name("stored")
FRAMES = np.arange(60).reshape(3, 4, 5)
ARRAYS = {
    "counts": FRAMES.astype(np.uint16) * 1000,
    "mask": FRAMES % 3 == 0,
    "half": (FRAMES / 4).astype(np.float16),
    "wave": (FRAMES * (1 - 2j)).astype(np.complex64),
}


@pytest.mark.parametrize(
    "name", ["whole.npz", "packed.npz", "whole.tif", "parts.tif", "whole.h5", "parts.nxs"]
)
def test_containers(name):
    loaded = claret.load_all(STORED / name)
    assert len(loaded) == len(ARRAYS)
    for key, array in loaded.items():
        same(array, ARRAYS[key.split("/")[-1]])


def test_single_arrays():
    same(claret.load(STORED / "wave.npy"), ARRAYS["wave"])
    same(claret.load(STORED / "matrix.csv"), [[0, 1, 2], [0.5, 1.25, 1 / 3]])


@pytest.mark.parametrize("name", ["columns.csv", "columns.tsv", "columns.txt"])
def test_text_tables(name):
    loaded = claret.load_all(STORED / name)
    same(loaded["id"], np.arange(4.0))
    same(loaded["q"], [0.1, 1e-300, np.nan, -np.inf])
    same(loaded["I"], [1.125, 2, 1 / 3, 5e20])


def test_particle_table():
    table = claret.ParticleTable.load(STORED / "particles.npz")
    assert list(table) == ["x", "id", "alive"]
    same(table["x"], np.float32([2.5, 0.5, 9]))
    same(table["id"], [7, 2**60, -1])
    same(table["alive"], [True, False, True])


def test_pickles():
    loaded = pickle.loads((STORED / "objects.pickle").read_bytes())
    for name, wanted in (ARRAYS | {"total": ARRAYS["counts"].sum()}).items():
        same(loaded[name], wanted)
    next_draws = [0.3148826992874958, 0.25874015480064994, 0.7031251846335097]
    same(loaded["generator"].random(3), next_draws)


def signatures_and_device(binary):
    driver, log, signatures, _ = struct.unpack_from("<4Q", binary, 32)
    rest = binary[64 + driver + log :]
    return rest[:signatures], rest[signatures:].decode()


def test_program_binary():
    stored = (STORED / "program.bin").read_bytes()
    today = claret.Program("""
        typedef struct { float a; int b; } line;
        kernel void k(global float *x, line l, short c) { x[get_global_id(0)] = l.a + l.b * c; }""")
    assert signatures_and_device(stored)[0] == signatures_and_device(today.binary())[0]
    try:
        program = claret.Program.from_binary(stored)
    except claret.FormatError as error:
        refusal = str(error)
    else:
        x = claret.empty(2, np.float32)
        program.k(x, np.array((0.5, 3), "f4,i4")[()], 2)
        same(x, np.float32([6.5, 6.5]))
        return
    # Another device or driver refuses the machine code, after all of Claret's part was read.
    assert f"it was made on {signatures_and_device(stored)[1]}" in refusal
