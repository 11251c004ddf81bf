"""The accuracy of float64 powers, which a CPU computes by Claret's own series."""

import claret
import numpy as np
import pytest
from checks import same

pytestmark = pytest.mark.skipif(
    claret.Device().type != "cpu" or np.finfo(np.longdouble).nmant < 63,
    reason="a GPU has its driver's function, and the reference needs long doubles",
)


@pytest.mark.full
def test_the_error_is_under_one_unit(rng):
    count = 50_000
    base = np.concatenate(
        [
            np.exp2(rng.uniform(-1070, 1023, count)),
            rng.uniform(0.5, 2, count),
            1 + rng.normal(size=count) * np.exp2(rng.uniform(-48, -4, count)),
        ]
    )
    # The results reach from the subnormal numbers to infinity.
    exponent = rng.uniform(-1080, 1030, base.size) / np.log2(base)
    exponent[::2] *= np.exp2(rng.uniform(-30, 0, base.size // 2))
    base[::5], exponent[::10] = -base[::5], exponent[::10].round()
    actual = claret.power(claret.asarray(base), claret.asarray(exponent)).get()
    exact = np.power(base.astype(np.longdouble), exponent)
    rounded = exact.astype(float)
    is_finite = np.isfinite(rounded)
    np.testing.assert_array_equal(actual[~is_finite], rounded[~is_finite])
    assert (abs(actual - exact) / abs(np.spacing(rounded)))[is_finite].max() < 1


def test_a_power_that_fits_is_exact():
    cases = [(b, e) for b in range(-200, 3000) for e in range(54) if abs(b**e) < 2**53]
    cases += [(10, e) for e in range(23)]
    base, exponent = claret.asarray(cases, float).T
    powers = np.array([float(b**e) for b, e in cases])
    same(base.copy() ** exponent.copy(), powers)
