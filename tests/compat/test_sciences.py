"""Libraries for diffraction, microscopy and accelerators give the same results on both sides."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PROGRAMS = Path(__file__).parent / "programs"
ENVIRONMENT = {"PYOPENCL_CTX": os.getenv("PYOPENCL_CTX", "0")}
# xtrack passes global pointers to functions that name no address space.
BUILD_AS_XTRACK_DOES = """
import pyopencl as cl
source = "void put(int *x) { *x = 1; } kernel void k(global int *x) { put(x); }"
cl.Program(cl.create_some_context(), source).build("-cl-std=CL2.0")
"""


def has_opencl_c_2():
    command = [sys.executable, "-c", BUILD_AS_XTRACK_DOES]
    done = subprocess.run(command, env=os.environ | ENVIRONMENT, capture_output=True, check=False)
    return done.returncode == 0


@pytest.mark.parametrize(
    ("name", "count"), [("diffraction", 5), ("microscopy", 10), ("accelerator", 7)]
)
def test_same_results(both, name, count):
    if name == "accelerator" and not has_opencl_c_2():
        pytest.skip("xtrack needs OpenCL C 2.0")
    theirs, ours = both(PROGRAMS / f"{name}.py", **ENVIRONMENT)
    files = sorted(path.name for path in theirs.folder.glob("*.npy"))
    assert len(files) == count
    for file in files:
        expected, result = (np.load(run.folder / file) for run in (theirs, ours))
        assert np.any(expected), file
        tolerance = 1e-5 * np.abs(expected).max()
        np.testing.assert_allclose(result, expected, 0, tolerance, err_msg=file, strict=True)
