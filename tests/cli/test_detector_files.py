"""The tool on TIFF and HDF5: names, frames, and scans in parts."""

import os
import pty
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tool import TOOL, failure, output, printed, run

h5py = pytest.importorskip("h5py")
tifffile = pytest.importorskip("tifffile")

SCAN = np.arange(7 * 5 * 6, dtype=np.float32).reshape(7, 5, 6)
FLAT = SCAN[1] + 1


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tifffile.imwrite("stack.tif", SCAN)
    with h5py.File("scan.h5", "w") as file:
        file["exchange/data"], file["exchange/flat"], file["title"] = SCAN, FLAT, "text"


def test_info():
    assert output("info", "stack.tif", "scan.h5").splitlines() == [
        "stack.tif: TIFF, 1 array",
        "  stack  float32 (7, 5, 6)",
        "scan.h5: HDF5, 3 arrays",
        "  exchange/data  float32 (7, 5, 6)",
        "  exchange/flat  float32 (5, 6)",
        "  title  cannot be used: it holds text",
    ]


def test_names_and_frames():
    assert_array_equal(printed("flat", "scan.h5"), FLAT)
    assert_array_equal(printed("f", "f=scan.h5:/exchange/flat"), FLAT)
    assert_array_equal(printed("data", "scan.h5:data[-2, ::2]"), SCAN[-2, ::2])
    assert_array_equal(printed("stack", "stack.tif[1:3, 4]"), SCAN[1:3, 4])
    os.rename("stack.tif", "a:b[1]")
    assert_array_equal(printed("x[0]", "x=a:b[1]"), SCAN[0])


def test_mistakes():
    assert "exchange/data float32 (7, 5, 6)" in failure("eval", "scan", "scan.h5")
    assert "nothing is named x" in failure("eval", "x", "scan.h5:x")
    assert "not an index" in failure("eval", "stack", "stack.tif[a]", status=2)
    assert "out of range" in failure("eval", "stack", "stack.tif[7]")
    assert "would lose" in failure("eval", "data", "scan.h5", "-o", "scan.h5")
    assert "not 'x'" in failure("eval", "data", "scan.h5", "--parts", "x", status=2)
    assert "first axis" in failure("eval", "data[0]", "scan.h5", "--parts", "data", "-o", "y.h5")
    both = "data + stack", "scan.h5", "stack.tif[1:]", "--parts", "data,stack"
    assert "stack has 6 frames" in failure("eval", *both)
    assert sorted(os.listdir()) == ["scan.h5", "stack.tif"]


def test_parts():
    job = "eval", "(data + stack) / flat", "scan.h5", "stack.tif", "--parts=data,stack"
    for name in "y.tif", "y.npy", "y.h5":
        done = run(*job, "--part-length", 3, "-o", name)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    with h5py.File("y.h5") as file:
        for result in tifffile.imread("y.tif"), np.load("y.npy"), file["data"]:
            assert_allclose(result, 2 * SCAN / FLAT, rtol=1e-6)


def test_a_terminal_gets_a_progress_bar():
    screen, terminal = pty.openpty()
    job = "eval", "data", "scan.h5", "--parts", "data", "--part-length", 2, "-o", "y.h5"
    assert subprocess.run([TOOL, *map(str, job)], stderr=terminal, check=False).returncode == 0
    assert b" 50% frame 4 of 7" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
