"""compyle, and PySPH, which is built on it."""

import os
import re
from pathlib import Path

import h5py
import numpy as np

# PySPH reads arrays of one element as numbers, which NumPy 2.4 refuses.
OLDER_NUMPY = os.environ.get("OLDER_NUMPY", Path(__file__).parents[2] / "build/older-numpy")
ENVIRONMENT = {
    "PYTHONPATH": os.pathsep.join([str(OLDER_NUMPY), *filter(None, [os.getenv("PYTHONPATH")])]),
    "PYOPENCL_CTX": os.getenv("PYOPENCL_CTX", "0"),
}
# NumPy is loaded before pytest puts the tests' own site-packages first on the path.
PYTEST = ("-m", "pytest", "-p", "numpy", "-p", "no:cacheprovider", "-q", "-rA", "--pyargs")


def check_same_tests_pass(runs, at_least):
    theirs, ours = (re.findall(r"^PASSED (\S+)", run.output, re.MULTILINE) for run in runs)
    assert ours == theirs
    assert len(ours) >= at_least


def test_compyle(both):
    chosen = "(opencl or OpenCL) and not cuda"
    check_same_tests_pass(both(*PYTEST, "compyle", "-k", chosen, **ENVIRONMENT), 83)


def test_neighbour_searches(both):
    modules = [f"pysph.base.tests.test_{name}" for name in ("nnps", "device_helper")]
    chosen = "(GPU or opencl) and not cuda"
    check_same_tests_pass(both(*PYTEST, *modules, "-k", chosen, **ENVIRONMENT), 70)


def final_state(run):
    with h5py.File(run.folder / "elliptical_drop_output/elliptical_drop_00020.hdf5") as file:
        arrays = file["particles/fluid/arrays"]
        # PySPH orders a cell's particles by an atomic counter, and so by the threads' timing.
        order = np.lexsort([arrays[name][:].round(8) for name in "xy"])
        return {name: arrays[name][:][order] for name in ("x", "y", "u", "v", "rho", "m")}


def test_elliptical_drop(both):
    options = ("--opencl", "--use-double", "--max-steps", 20)
    runs = both("-m", "pysph.examples.elliptical_drop", *options, **ENVIRONMENT)
    theirs, ours = map(final_state, runs)
    for name, expected in theirs.items():
        np.testing.assert_allclose(ours[name], expected, rtol=1e-10, atol=1e-10)
    energy = (ours["m"] * (ours["u"] ** 2 + ours["v"] ** 2)).sum() / 2
    np.testing.assert_allclose(energy, 7848.58284028, rtol=1e-9)
