"""Random programs give the same bits wherever the graph is cut, and agree with NumPy.

For a longer search, and to shrink a program that fails, run programs.py as a script.
"""

import claret  # noqa: F401 - the module is skipped where there is no package
import numpy as np
import pytest
from reference import SCALE

from . import programs

# Each kernel must be compiled, so these programs are few and short.
STATEMENTS = 5
QUICK = range(5)
IN_GPU_SHAPE = (0, 1, 2, 8, 9)


def case(seed):
    marks = [pytest.mark.full] * (seed not in QUICK) + [pytest.mark.shapes] * (seed in IN_GPU_SHAPE)
    theme = programs.THEMES[seed % len(programs.THEMES)]
    return pytest.param(seed, marks=marks, id=f"{seed}-{theme}")


@pytest.mark.parametrize("seed", [case(seed) for seed in range(max(len(QUICK), round(24 * SCALE)))])
def test_program(seed):
    source = programs.program(seed, STATEMENTS)
    if mismatch := programs.failure(source):
        raise AssertionError(f"{mismatch}\n{programs.listing(source)}") from mismatch


def test_a_seed_always_gives_one_valid_program():
    for seed in range(len(programs.THEMES)):
        source = programs.program(seed)
        assert source == programs.program(seed)
        assert programs.is_valid(programs.with_cuts(source))


@pytest.mark.parametrize("wrong", [-0.0, 5e-324, np.nan])
def test_the_comparison_sees_every_bit_but_those_of_a_nan(wrong):
    expected = {1: [np.array([0.0, np.nan])]}
    programs.compare({1: [np.array([0.0, -np.nan])]}, expected, "run")
    with pytest.raises(programs.Mismatch, match="1 of 2 differ"):
        programs.compare({1: [np.array([wrong, np.nan])]}, expected, "run")
