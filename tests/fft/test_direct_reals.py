"""A real transform reads a dense input as it lies, up to a length."""

import claret
import numpy as np
import pytest
from checks import kernels_launched


@pytest.mark.full(but="f8-64")
@pytest.mark.parametrize("length", [2, 6, 34, 64, 194, 1000, 1022, 1024, 1026, 4096])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_rows_of_reals(rng, dtype, length):
    host = rng.normal(size=(3, 5, length)).astype(dtype)
    x = claret.asarray(host)
    for transform in "rfft", "ihfft", "rfft2":
        want = getattr(np.fft, transform)(host)
        error = abs(getattr(claret.fft, transform)(x).get() - want).max()
        assert error < 30 * np.finfo(dtype).eps * abs(want).max()
    assert (x.get() == host).all()


def test_it_takes_no_pass_of_its_own(rng):
    x = claret.asarray(rng.normal(size=(3, 5, 64)))
    before = kernels_launched()
    spectrum = claret.fft.rfft(x)
    assert (kernels_launched() - before, spectrum.shape) == (1, (3, 5, 33))
