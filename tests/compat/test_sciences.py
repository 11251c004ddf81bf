"""Libraries for diffraction, microscopy and accelerators give the same results on both sides."""

import os
from pathlib import Path

import numpy as np
import pytest

PROGRAMS = Path(__file__).parent / "programs"


@pytest.mark.parametrize(
    ("name", "count"), [("diffraction", 5), ("microscopy", 10), ("accelerator", 7)]
)
def test_same_results(both, name, count):
    theirs, ours = both(PROGRAMS / f"{name}.py", PYOPENCL_CTX=os.getenv("PYOPENCL_CTX", "0"))
    files = sorted(path.name for path in theirs.folder.glob("*.npy"))
    assert len(files) == count
    for file in files:
        expected, result = (np.load(run.folder / file) for run in (theirs, ours))
        assert np.any(expected), file
        tolerance = 1e-5 * np.abs(expected).max()
        np.testing.assert_allclose(result, expected, 0, tolerance, err_msg=file, strict=True)
