"""Exact inputs, comparisons and counters for tests of the Python package."""

import subprocess
import sys
import textwrap

import claret
import numpy as np

DTYPES = [
    np.dtype(name)
    for name in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()  # noqa: SIM905
]


def same(actual, expected, rtol=0.0):
    """An Array has NumPy's dtype, shape and values."""
    expected = np.asarray(expected)
    assert isinstance(actual, claret.Array)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if rtol:
        np.testing.assert_allclose(actual.get(), expected, rtol=rtol, atol=rtol)
    else:
        np.testing.assert_array_equal(actual.get(), expected, strict=True)


def sample(rng, shape, dtype):
    """Small whole numbers, so that sums are exact in any order."""
    dtype = np.dtype(dtype)
    values = rng.integers(0 if dtype.kind in "bu" else -9, 2 if dtype.kind == "b" else 10, shape)
    if dtype.kind == "c":
        values = values + 1j * rng.integers(-9, 10, shape)
    return np.asarray(values).astype(dtype)


def run_python(source, *arguments, python=sys.executable, **options):
    """Runs a program in a process of its own, which must succeed, and gives its output."""
    command = [python, "-c", textwrap.dedent(source), *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=False, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def random_view(rng, shape, dtype):
    """The same view of the same elements, as NumPy's and as Claret's, with any strides."""
    order = rng.permutation(len(shape))
    steps = rng.choice([1, 1, 2, -1, -2], len(shape))
    host = sample(rng, [2 * shape[axis] + 1 for axis in order], dtype)
    key = tuple(slice(None, None, int(step)) for step in steps)
    cut = (*(slice(1, 1 + length) for length in shape), ...)
    back = [int(axis) for axis in np.argsort(order)]
    return tuple(x.transpose(back)[key][cut] for x in (host, claret.asarray(host)))


def kernels_launched():
    return claret.get_queue().kernel_count


def programs_built():
    info = claret.cache_info()
    return info.compiled + info.loaded
