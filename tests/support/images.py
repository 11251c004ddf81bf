"""Calls a function of claret.scipy.ndimage beside SciPy's, on random images."""

import claret
import numpy as np
import pytest
import scipy.ndimage
from claret.scipy import ndimage

FILTER_MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
MODES = [*FILTER_MODES, "grid-mirror", "grid-constant", "grid-wrap"]


def noise(rng, dtype, shape):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.6
    if dtype.kind in "iu":
        return rng.integers(0 if dtype.kind == "u" else -100, 120, shape).astype(dtype)
    values = rng.normal(size=shape) + (1j * rng.normal(size=shape) if dtype.kind == "c" else 0)
    return values.astype(dtype)


def assert_alike(got, want, what="", ulps=16):
    """Integers are equal, and floats within so many ulps of the largest."""
    got, want = claret.asnumpy(got), np.asarray(want)
    assert (got.dtype, got.shape) == (want.dtype, want.shape), what
    if want.dtype.kind not in "fc":
        np.testing.assert_array_equal(got, want, str(what))
        return
    largest = abs(want[np.isfinite(want)]).max(initial=1)
    tolerance = ulps * np.finfo(want.dtype).eps * largest
    np.testing.assert_allclose(got, want, rtol=0, atol=tolerance, err_msg=str(what))


def check(name, image, *arguments, ulps=16, **keywords):
    got = getattr(ndimage, name)(claret.asarray(image), *arguments, **keywords)
    want = getattr(scipy.ndimage, name)(image, *arguments, **keywords)
    assert_alike(got, want, (name, image.shape, keywords), ulps)


def assert_same_error(call):
    """The text calls a function on a real matrix `x` or a complex vector `z`."""
    with pytest.raises((RuntimeError, ValueError, TypeError)) as theirs:
        eval(call, vars(scipy.ndimage) | {"x": np.ones((4, 5)), "z": np.ones(4, complex)})
    with pytest.raises(theirs.type):
        eval(call, vars(ndimage) | {"x": claret.empty((4, 5)), "z": claret.empty(4, complex)})
