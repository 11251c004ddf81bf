"""claret.mpi, on this host."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest
from checks import ROOT

pytestmark = pytest.mark.skipif(
    not (shutil.which("mpirun") and find_spec("mpi4py")), reason="needs Open MPI and mpi4py"
)


def on_ranks(count, *arguments, **variables):
    """With -m mpi4py, an exception on one rank ends the job."""
    command = [ROOT / "scripts/run-ranks", str(count), sys.executable, "-m", "mpi4py", *arguments]
    env = os.environ | {"RANKS_TIMEOUT": "500", **variables}
    done = subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=600, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_against_numpy():
    # One rank goes first, so that the others find most kernels in the driver's cache.
    for count in 1, 3:
        assert on_ranks(count, ROOT / "tests/mpi/on_ranks.py") == f"passed on {count}\n"


def test_the_manual():
    page = (ROOT / "docs/mpi.md").read_text("utf-8")
    ((source, output),) = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL)
    assert on_ranks(2, "-c", source) == output


def test_ranks_take_turns_among_devices():
    source = """
import claret, claret.mpi
from mpi4py import MPI
found = [d for d in claret.devices() if "Portable" in d.platform]
if len(found) == 2:
    devices = [claret.mpi.Group(device=s).queue.device for s in ("portable", "portable:1")]
    assert devices == [found[MPI.COMM_WORLD.rank % 2], found[1]]
    moved = claret.asarray([1, 2, 3], device=found[0]).to_device(found[1])
    assert (moved.device, moved.get().tolist()) == (found[1], [1, 2, 3])
    print("checked")
"""
    output = on_ranks(3, "-c", source, POCL_DEVICES="pthread pthread")
    if not output:
        pytest.skip("needs two devices of PoCL")
    assert output.count("checked") == 3
