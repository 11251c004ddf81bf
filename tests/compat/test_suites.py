"""Reikna's, loopy's and PyOpenCL's own suites: whatever passes on PyOpenCL passes on the layer.

The suites are long. SAMPLE_SIZE=100 runs a seeded sample of each, and SAMPLE_SEED draws another.
"""

import os
import re
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
# Their wheels hold no tests, so ./dev unpacks their sources here.
SUITES = Path(os.environ.get("SUITES", HERE.parents[1] / "build/suites"))
OPTIONS = {
    "reikna": ("--api=ocl", "-m", "not perf"),
    # loopy's C target uses no OpenCL, and the host's compiler takes minutes over some of its cases.
    "loopy": ("-k", "not ExecutableCTarget"),
    "pyopencl": (),
}
# PyOpenCL's tests of what the manual lists as a difference.
DIFFERENCES = {
    "test_that_python_args_fail": "a Python number is taken as an argument",
    "test_view_and_strides": "a strided view can be read",
    "test_slice_copy": "a strided view can be copied",
    "test_assign_different_strides": "arrays of different orders can be assigned",
    "test_event_management": "fused operations have no event each",
    "test_xdg_cache_home": "the cache is Claret's",
}


def passed(run):
    names = re.findall(r"^PASSED (.+)", run.output, re.MULTILINE)
    return {re.sub(r"<context factory for .*?>>", "", name) for name in names}


@pytest.mark.parametrize("name", OPTIONS)
def test_own_suite(both, name):
    (folder,) = SUITES.glob(f"{name}-*/test")
    path = os.pathsep.join([str(HERE), *filter(None, [os.getenv("PYTHONPATH")])])
    theirs, ours = map(
        passed,
        both(
            *("-m", "pytest", "-p", "sample", "-p", "no:cacheprovider", "-q", "-rA", folder),
            *OPTIONS[name],
            may_fail=True,
            warm=False,
            PYTHONPATH=path,
            PYOPENCL_CTX=os.getenv("PYOPENCL_CTX", "0"),
        ),
    )
    failed = {re.search(r"::(\w+)", test)[1] for test in theirs - ours}
    assert failed <= (DIFFERENCES.keys() if name == "pyopencl" else set())
    assert len(theirs) > int(os.getenv("SAMPLE_SIZE") or 500) // 2
