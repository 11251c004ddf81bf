"""Totals do not show the order in which a device combines their terms."""

import claret
import numpy as np
import pytest
from checks import same

pytestmark = pytest.mark.shapes


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
def test_partial_products_stay_in_range(rng, dtype):
    """Powers of two are exact in any order. NumPy's own running products are all in range."""
    reach = np.finfo(dtype).maxexp - 2
    exponents = np.cumsum(rng.integers(-reach // 4, reach // 4, (3, 5000)), axis=1)
    exponents = abs(exponents % (4 * reach) - 2 * reach) - reach
    factors = np.ldexp(1.0, np.diff(exponents, prepend=exponents[:, :1])).astype(dtype)
    factors[:, 0] = np.ldexp(1.0, exponents[:, 0])
    factors *= rng.choice([1, -1, 1j] if dtype == "c8" else [1, -1], factors.shape)
    expected = np.cumprod(factors, axis=1)
    assert np.isfinite(expected).all() and expected.all()
    rows, columns = claret.asarray(factors), claret.asarray(factors.T.copy())
    same(rows.cumprod(1), expected)
    same(rows.prod(1), expected[:, -1])
    if dtype == "f4":
        same(columns.cumprod(0), expected.T)
        same(columns.prod(0), expected[:, -1])


def test_zero_infinity_and_the_ends_of_the_range():
    tiny, count = 5e-324, 1000
    for factors in (
        np.arange(1.0 * count),
        -np.arange(1.0 * count),
        np.r_[np.inf, np.full(count - 1, 1e-300)],
        np.r_[np.inf, np.zeros(count - 1)],
        np.r_[tiny, 2.0**1000, 2.0**74, np.ones(count - 3)],
        np.r_[2.0**-1000, 2.0**-74, np.ones(count - 2)],
        np.full(count, 1e300),
        np.full(count, 1e-300),
    ):
        same(claret.prod(factors), np.prod(factors))
        same(claret.cumprod(factors), np.cumprod(factors))


@pytest.mark.parametrize(("shape", "axis"), [((300_001,), 0), ((60_000, 5), 0), ((7, 3001), 1)])
def test_running_sums_never_step_back(rng, shape, axis):
    terms = (rng.random(shape) ** 20 * (rng.random(shape) < 0.5)).astype("f4")
    sums = claret.cumsum(terms, axis).get()
    steps = np.diff(sums, axis=axis, prepend=0)
    assert (steps >= 0).all()
    assert (steps[terms == 0] == 0).all()
    np.testing.assert_allclose(sums, np.cumsum(terms, axis, "f8"), rtol=2e-5)
    for _ in range(3):
        same(claret.cumsum(terms, axis), sums)
