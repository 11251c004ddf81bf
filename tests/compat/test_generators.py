"""Reikna and loopy, with their own suites: whatever passes on PyOpenCL passes on the layer.

The suites are long, so a seeded sample runs. SAMPLE_SIZE=0 runs all; SAMPLE_SEED draws others.
"""

import os
import re
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
# Their wheels hold no tests, so ./dev unpacks their sources here.
SUITES = Path(os.environ.get("SUITES", HERE.parents[1] / "build/suites"))
# loopy's C target uses no OpenCL, and the host's compiler takes minutes over some of its cases.
OPTIONS = {"reikna": ("--api=ocl", "-m", "not perf"), "loopy": ("-k", "not ExecutableCTarget")}


def passed(run):
    return set(re.findall(r"^PASSED (.+)", run.output, re.MULTILINE))


@pytest.mark.parametrize("name", OPTIONS)
def test_own_suite(both, name):
    size = int(os.environ.get("SAMPLE_SIZE", "100"))
    (folder,) = SUITES.glob(f"{name}-*/test")
    path = os.pathsep.join([str(HERE), *filter(None, [os.getenv("PYTHONPATH")])])
    theirs, ours = map(
        passed,
        both(
            *("-m", "pytest", "-p", "sample", "-p", "no:cacheprovider", "-q", "-rA", folder),
            *OPTIONS[name],
            may_fail=True,
            PYTHONPATH=path,
            PYOPENCL_CTX=os.getenv("PYOPENCL_CTX", "0"),
            SAMPLE_SIZE=str(size),
        ),
    )
    assert theirs - ours == set()
    assert len(theirs) > size // 2
