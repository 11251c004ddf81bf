"""The scattering models of sasmodels give the same values on PyOpenCL and through the layer."""

import re
from pathlib import Path

import numpy as np
import pytest

SCATTERING = Path(__file__).parent / "programs/scattering.py"


def check_same_intensities(theirs, ours, count):
    files = sorted(path.name for path in theirs.folder.glob("*.npy"))
    assert len(files) == count
    for name in files:
        expected = np.load(theirs.folder / name)
        assert np.all(expected > 0)
        tolerance = 1e-5 if "single" in name else 1e-12
        np.testing.assert_allclose(np.load(ours.folder / name), expected, rtol=tolerance)


@pytest.mark.quick
def test_one_model(both):
    check_same_intensities(*both(SCATTERING, "sphere:single"), count=2)


def test_polydisperse_models(both):
    models = [f"{name}:{kind}" for name in ("sphere", "cylinder") for kind in ("single", "double")]
    check_same_intensities(*both(SCATTERING, *models), count=8)


def test_model_tests(both):
    runs = both("-m", "sasmodels.model_test", "-v", "-e", "opencl", "all")
    theirs, ours = (re.findall(r"^test_(\w+) \(", run.output, re.MULTILINE) for run in runs)
    assert ours == theirs
    assert sum(name.endswith("_opencl") for name in ours) > 60
    for run in runs:
        assert re.search(r"^OK$", run.output, re.MULTILINE)
        # Its C engine leaves these. One model declares that it cannot run on OpenCL.
        libraries = [path.name for path in run.folder.rglob("compiled_models/*.so")]
        assert [name for name in libraries if "micromagnetic_FF_3D" not in name] == []
