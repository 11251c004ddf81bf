"""convolve and correlate against NumPy, and fftconvolve against SciPy."""

import claret
import numpy as np
import pytest
import scipy.signal
from claret.scipy import signal
from images import assert_alike, noise

OVERLAPS = ["full", "same", "valid"]
# Around a block, a chunk and a tile of either shape, and around the fewest results for a tile.
LENGTHS = [(1, 1), (5, 2), (2, 5), (4, 7), (6, 4), (8, 8), (1000, 7), (897, 449), (3585, 57)]
LENGTHS += [(130, 100), (131, 100), (900, 5000), (9000, 1793)]


def check_vectors(a, v, overlaps=OVERLAPS):
    for name in "convolve", "correlate":
        for mode in overlaps:
            got = getattr(claret, name)(claret.asarray(a), claret.asarray(v), mode)
            assert_alike(got, getattr(np, name)(a, v, mode), (name, mode, a.size, v.size), ulps=64)


@pytest.mark.shapes
@pytest.mark.full(but="float64")
@pytest.mark.parametrize("dtype", ["float64", "float32", "complex128", "int64", "uint8", "bool"])
def test_lengths(rng, dtype):
    for n, m in LENGTHS:
        a, v = noise(rng, dtype, n), noise(rng, dtype, m)
        if dtype == "int64":
            a, v = a << 33 | 1, v << 22 | 1
        if dtype == "bool":
            a &= rng.random(n) < 3 / min(n, m)
        # A reduction is a kernel for each kind of shape, so only some dtypes try them all.
        check_vectors(a, v, OVERLAPS if dtype in ("float64", "bool") or n > 800 else ["full"])


@pytest.mark.shapes
def test_terms_beyond_the_ends_are_not_multiplied(rng):
    a, v = noise(rng, float, 40), noise(rng, float, 5)
    v[0] = np.inf
    check_vectors(a, v, ["full", "same"])
    a[20], v[0] = np.nan, 1
    check_vectors(a, v, ["full"])


def test_views_and_host_operands(rng):
    a, v = noise(rng, float, 90), noise(rng, float, 12)
    got = claret.convolve(claret.asarray(a)[::-2], claret.asarray(v)[1::3])
    assert_alike(got, np.convolve(a[::-2], v[1::3]))
    assert_alike(claret.convolve(v=2.0, a=list(v)), 2 * v)


@pytest.mark.full
def test_dtypes_are_promoted(rng):
    check_vectors(noise(rng, "int8", 50), noise(rng, "float16", 3) / 8, ["same"])
    check_vectors(noise(rng, "float32", 3), noise(rng, "complex64", 50), ["same"])


@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_bad_vectors(name):
    for arguments in ([], [1]), ([1], []), ([[1]], [1]), ([1], [1], "whole"):
        with pytest.raises(ValueError, match="vectors|whole"):
            getattr(claret, name)(*arguments)


def check_fftconvolve(a, b, mode, axes=None):
    got = signal.fftconvolve(claret.asarray(a), b, mode, axes)
    assert_alike(got, scipy.signal.fftconvolve(a, b, mode, axes), (a.shape, b.shape, mode))


@pytest.mark.shapes
@pytest.mark.full(but="same")
@pytest.mark.parametrize("mode", OVERLAPS)
def test_fftconvolve_with_small_kernels(rng, mode):
    for first, second, axes in [
        ((23, 14), (4, 5), None),
        ((4, 5), (23, 14), None),
        ((30, 30), (20, 20), None),
        ((3, 20), (1, 6), -1),
        ((1, 20), (3, 6), -1),
        ((6,), (19,), None),
        ((1500,), (1024,), None),
    ]:
        a, b = noise(rng, float, first), noise(rng, float, second)
        check_fftconvolve(a * 1e30, b / 1e30, mode, axes)


@pytest.mark.full
@pytest.mark.parametrize(
    ("dtype", "first", "second", "mode", "axes"),
    [
        ("float64", (30, 30), (20, 21), "same", None),
        ("int16", (1025,), (1500,), "valid", None),
        ("float32", (3, 20), (3, 6), "full", -1),
        ("complex64", (5, 4), (2, 7), "same", None),
        ("int16", (1, 4), (3, 1), "full", None),
    ],
)
def test_fftconvolve_by_transforms(rng, dtype, first, second, mode, axes):
    check_fftconvolve(noise(rng, dtype, first), noise(rng, dtype, second), mode, axes)


def test_fftconvolve_refuses():
    a, b = claret.empty((3, 8)), claret.empty((4, 5))
    for arguments, cause in [
        ((a, b[0]), "dimensions"),
        ((a, b, "valid"), "hold the other"),
        ((a, b, "full", 1), "broadcast"),
        ((a, b, "full", ()), "one axis"),
        ((a, b, "whole"), "whole"),
    ]:
        with pytest.raises(ValueError, match=cause):
            signal.fftconvolve(*arguments)
    assert signal.fftconvolve(a[:0], b).shape == (0,)
