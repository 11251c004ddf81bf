"""arange, linspace and the diagonals."""

import claret
import numpy as np
import pytest
from checks import kernels_launched
from reference import Mirrored, agree, assert_same, cases, numbered


@pytest.mark.shapes
def test_arange_of_integers(rng):
    for _ in cases(60):
        start, stop = rng.integers(-300, 300, 2).tolist()
        agree("arange", start, stop, int(rng.choice([1, -1, 2, -3, 7, 1000])))
    agree("arange", 2**62, 2**62 + 5, 1)
    agree("arange", -(2**63), 2**63 - 1, 2**62)
    agree("arange", 0, 100_001, 1)


@pytest.mark.parametrize("dtype", [None, "float32"])
def test_arange_of_floats_rounds_as_numpy_does(dtype, rng):
    for _ in cases(60):
        start, stop = rng.uniform(-30, 30, 2).tolist()
        agree("arange", start, stop, float(rng.choice([0.1, -0.1, 1 / 3, -7.5])), dtype=dtype)
    for ends in [(1, 1.3, 0.1), (-0.0, 3, 1), (0, 1, np.inf), (0, -1, np.inf), (1.0, 1.0, 1)]:
        agree("arange", *ends, dtype=dtype)


def test_arange_in_other_dtypes():
    agree("arange", 250, 3, -2, dtype="uint8")
    agree("arange", 0, 300, 1, dtype="uint8")
    agree("arange", 0, 5, 0.5, dtype="int64")
    agree("arange", -3, 3, 0.5, dtype="int64")
    agree("arange", 0.1, 900, 0.3, dtype="float16")
    agree("arange", 0, 3, 1, dtype="bool")


def test_arange_refuses_what_has_no_length():
    with pytest.raises(ValueError, match="step of arange cannot be zero"):
        claret.arange(0, 1, 0)
    with pytest.raises(ValueError, match="NaN"):
        claret.arange(0, np.nan)
    with pytest.raises(ValueError, match="too long"):
        claret.arange(0, np.inf)
    with pytest.raises(TypeError, match="real numbers"):
        claret.arange(0, 1j)
    with pytest.raises(OverflowError, match="-1 does not fit uint8"):
        claret.arange(-1, 3, dtype="uint8")


@pytest.mark.parametrize("dtype", [None, "int32"])
def test_linspace(dtype, rng):
    for _ in cases(40):
        start, stop = rng.uniform(-99, 99, 2).tolist()
        count = int(rng.choice([0, 1, 2, 3, 50, 1001]))
        agree("linspace", start, stop, count, endpoint=bool(rng.integers(2)), dtype=dtype)
    for ends in [(0, 10), (3, 3), (0, 5e-324 * 3)]:
        agree("linspace", *ends, 11, dtype=dtype)
    agree("linspace", 0, 1, -1)


def test_linspace_between_arrays():
    starts = numbered((3,), np.float32)
    for axis in (0, -1, 2):
        agree("linspace", starts, 0.7, 9, axis=axis)


def test_linspace_of_complex_numbers():
    agree("linspace", 1 + 2j, 3 + 4j, 9)


def test_ranges_take_one_kernel():
    before = kernels_launched()
    claret.arange(0, 1000).get()
    assert kernels_launched() == before + 1
    claret.linspace(0, 1, 1000).get()
    assert kernels_launched() == before + 2


def test_eye():
    for rows, columns in [(0, 0), (1, 1), (0, 3), (3, 5), (5, 3), (40, 40)]:
        for k in (-5, -1, 0, 2, 40):
            agree("eye", rows, columns, k, "int32")
    assert_same(claret.eye(2, 2, -(2**63), "int32"), np.zeros((2, 2), "int32"))
    agree("eye", -1, 2, 0, "int32")


@pytest.mark.parametrize("name", ["tril", "triu"])
@pytest.mark.shapes
def test_triangles(name):
    for shape in [(), (0, 3), (1, 1), (4, 7), (70, 36)]:
        for k in (-80, -1, 0, 3):
            agree(name, numbered(shape) + 1 if shape else np.ones((), "int32"), k)


def test_triangles_of_a_row_and_of_a_strided_stack(rng):
    agree("tril", numbered((5,)) + 1, 1)
    agree("triu", Mirrored(rng, numbered((2, 3, 4), np.complex128) + 1), -1)
