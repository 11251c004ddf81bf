"""Random programs give the same bits wherever the graph is cut, and agree with NumPy.

For a longer search, and to shrink a program that fails, see the package `programs`.
"""

import claret  # noqa: F401 - the module is skipped where there is no package
import numpy as np
import pytest
from reference import SCALE

from .programs import loops, runs, writer

# Each kernel must be compiled, so these programs are few and short.
STATEMENTS = 5
QUICK = range(5)
IN_GPU_SHAPE = (0, 1, 2, 8, 9)


def assert_passes(source):
    if mismatch := runs.failure(source):
        raise AssertionError(f"{mismatch}\n{runs.listing(source)}") from mismatch


def case(seed):
    marks = [pytest.mark.full] * (seed not in QUICK) + [pytest.mark.shapes] * (seed in IN_GPU_SHAPE)
    theme = writer.THEMES[seed % len(writer.THEMES)]
    return pytest.param(seed, marks=marks, id=f"{seed}-{theme}")


@pytest.mark.parametrize("seed", [case(seed) for seed in range(max(len(QUICK), round(24 * SCALE)))])
def test_program(seed):
    assert_passes(writer.program(seed, STATEMENTS))


@pytest.mark.full
@pytest.mark.shapes
@pytest.mark.parametrize("index", range(round(2 * len(loops.THEMES) * SCALE)))
def test_loop(index):
    assert_passes(loops.program(index * loops.SIZES_FOR_EACH + index % loops.SIZES_FOR_EACH))


@pytest.mark.parametrize(
    ("module", "step"), [(writer, 1), (loops, loops.SIZES_FOR_EACH)], ids=["any", "loops"]
)
def test_a_seed_always_gives_one_valid_program(module, step):
    for seed in range(0, len(module.THEMES) * step, step):
        source = module.program(seed)
        assert source == module.program(seed)
        assert runs.is_valid(runs.with_cuts(source))


@pytest.mark.parametrize("wrong", [-0.0, 5e-324, np.nan])
def test_the_comparison_sees_every_bit_but_those_of_a_nan(wrong):
    expected = {1: [np.array([0.0, np.nan])]}
    runs.compare({1: [np.array([0.0, -np.nan])]}, expected, "run")
    with pytest.raises(runs.Mismatch, match="1 of 2 differ"):
        runs.compare({1: [np.array([wrong, np.nan])]}, expected, "run")
