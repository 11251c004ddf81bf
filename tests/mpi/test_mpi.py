"""claret.mpi, on this host."""

import pytest
from tool import ROOT, needs_mpi4py, needs_package, python_on_ranks

pytestmark = [needs_package, needs_mpi4py]


@pytest.mark.full
def test_against_numpy():
    # One rank goes first, so that the others find most kernels in the driver's cache.
    for count in 1, 3:
        assert python_on_ranks(count, ROOT / "tests/mpi/on_ranks.py") == f"passed on {count}\n"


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
    output = python_on_ranks(3, "-c", source, POCL_DEVICES="pthread pthread")
    if not output:
        pytest.skip("needs two devices of PoCL")
    assert output.count("checked") == 3
