"""Reductions: types, axes, layouts, NaN, ties, empty inputs and accuracy."""

import itertools
import math

import claret
import numpy as np
import pytest
from checks import DTYPES
from reference import (
    REDUCTIONS,
    assert_same,
    cases,
    edge_values,
    numbered,
    outcome,
    quiet,
    random_values,
    scattered,
    traced_type,
    type_of,
)

WITH_DTYPE = ["sum", "prod", "mean", "var", "std"]


def numpy_reduce(name, x, axis=None, keepdims=False, **options):
    """NumPy's answer, extended to argmin and argmax over several axes."""
    if not (name.startswith("arg") and isinstance(axis, tuple)):
        with quiet():
            return np.asarray(getattr(np, name)(x, axis=axis, keepdims=keepdims, **options))
    axes = sorted(np.lib.array_utils.normalize_axis_tuple(axis, x.ndim))
    moved = np.moveaxis(x, axes, range(len(axes)))
    merged = moved.reshape(math.prod(moved.shape[: len(axes)]), *moved.shape[len(axes) :])
    result = np.asarray(getattr(np, name)(merged, axis=0))
    return np.expand_dims(result, axes) if keepdims else result


def assert_reduction(name, x, device=None, ulps=0, **options):
    got = getattr(claret, name)(x if device is None else device, **options)
    want = numpy_reduce(name, x, **options)
    note = f"{name} of {x.dtype}{x.shape} with {options}"
    assert_same(got, want, note, ulps=ulps, size=abs(want), signed_zeros=False)


def assert_same_type(name, x, **options):
    got = traced_type(getattr(claret, name), claret.asarray(x), **options)
    want = outcome(numpy_reduce, name, x, **options)
    assert got == type_of(want), (name, x.dtype, x.shape, options)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_result_dtypes(name):
    for dtype in DTYPES:
        assert_same_type(name, np.ones(2, dtype))
        for result in DTYPES if name in WITH_DTYPE else []:
            if result.kind in {"mean": "fc", "var": "f", "std": "f"}.get(name, "biufc"):
                assert_same_type(name, np.ones(2, dtype), dtype=result)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_result_shapes_and_bad_axes(name):
    axes = [None, 0, -1, 2, 3, -4, (), (0, 2), (-1, 0), (0, 1, 2), (1, 1), (1, -2)]
    shapes = [(2, 3, 4), (2, 0, 4), (0, 3, 0), (1,)]
    for shape, axis, keepdims in itertools.product(shapes, axes, (False, True)):
        if not (len(shape) == 1 and axis == (1, 1)):  # two faults, of which either may be named
            assert_same_type(name, np.ones(shape, np.float32), axis=axis, keepdims=keepdims)


@pytest.mark.parametrize(
    ("dtype", "names"),
    [
        ("bool", "sum argmin"),
        ("int8", "prod min"),
        ("uint16", "any"),
        ("int64", "mean"),
        ("uint64", "min"),
        ("float16", "max"),
        ("float64", "std"),
        ("complex64", "prod max argmin"),
        ("complex128", "var"),
    ],
)
def test_values_in_each_kind_of_dtype(dtype, names, rng):
    x = random_values(rng, dtype, 37)
    x = x | 1 if x.dtype.kind in "iu" else x  # odd factors keep a product from wrapping to zero
    for name in names.split():
        assert_reduction(name, x, ulps=32 if name in WITH_DTYPE else 0)


def test_the_dtype_option_sets_the_arithmetic(rng):
    assert_reduction("sum", random_values(rng, np.int32, 1000), dtype=np.int8)
    assert_reduction("sum", random_values(rng, np.float32, 1000), dtype=np.int32)
    assert_reduction("mean", np.float32([2**24, 1, 1, 1]), dtype=np.float64)
    assert_reduction("sum", np.array([2, -2, 0], np.int32), dtype=bool)


@pytest.mark.shapes
@pytest.mark.parametrize("name", ["sum", "argmax"])
def test_any_axes_of_any_layout(name, rng):
    for _ in cases(8):
        shape = rng.choice([1, 2, 3, 7], rng.integers(1, 5))
        shape[rng.integers(len(shape))] = rng.choice([5, 64, 300])
        x = rng.integers(-9, 9, shape, np.int32)  # with many ties, of which the first must win
        axis = tuple(rng.permutation(x.ndim)[: rng.integers(x.ndim + 1)].tolist())
        options = {"axis": None if rng.random() < 0.2 else axis, "keepdims": rng.random() < 0.5}
        assert_reduction(name, x, scattered(rng, x), **options)


@pytest.mark.shapes
@pytest.mark.parametrize("name", ["sum", "argmax"])
def test_long_short_wide_and_narrow(name, rng):
    shapes = [(1, 1), (3, 100_003), (100_003, 3), (1025, 513), (2, 70_000, 2), (40, 33, 129)]
    for shape in shapes:
        x = rng.integers(-1000, 1000, shape, np.int32)
        device = claret.asarray(x)
        for axis in (None, *range(x.ndim)):
            assert_reduction(name, x, device, axis=axis)


@pytest.mark.shapes
def test_every_element_counts_once_at_any_length_and_offset(rng):
    x = random_values(rng, np.int32, 300_000)
    device = claret.asarray(x)
    for length in (n + extra for n in (1, 16, 256, 1024, 4096, 2**18) for extra in (-1, 0, 1)):
        for start in (0, 1, 4):
            assert_reduction("sum", x[start : start + length], device[start : start + length])


@pytest.mark.shapes
def test_a_broadcast_and_a_single_value(rng):
    row = random_values(rng, np.int32, 50)
    wide = claret.broadcast_to(claret.asarray(row), (70, 50))
    for name, axis in itertools.product(("sum", "argmax"), (None, 0, 1)):
        assert_reduction(name, np.broadcast_to(row, (70, 50)), wide, axis=axis)
    assert_reduction("sum", np.array(7, np.int32))


@pytest.mark.shapes
@pytest.mark.parametrize("name", ["min", "max", "argmin", "argmax", "sum", "any", "all"])
def test_nan_and_infinities(name, rng):
    for special, count in itertools.product((np.nan, np.inf, -np.inf), (1, 3, 50_000)):
        x = rng.integers(2, size=50_000).astype(np.float32) * (name != "any") + (name == "all")
        x[rng.choice(x.size, count, replace=False)] = special
        assert_reduction(name, x)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("argmin", "f4"), ("argmax", "f8"), ("argmax", "i4"), ("argmin", "i8"), ("argmax", "u4")],
)
def test_positions_order_every_pair_of_edge_values(name, dtype):
    pairs = np.array(list(itertools.product(edge_values(dtype), repeat=2)), dtype)
    assert_reduction(name, pairs, axis=1)


def test_extremes_that_equal_the_starting_value():
    for value in (np.iinfo(np.int32).min, np.iinfo(np.int32).max):
        assert_reduction("argmax", np.full(1000, value, np.int32))
    assert_reduction("max", np.full(9, complex(-np.inf, -np.inf), np.complex64))


@pytest.mark.parametrize("name", REDUCTIONS)
def test_empty_inputs(name):
    assert_reduction(name, np.empty((0, 3), np.float32), axis=1)
    if "min" in name or "max" in name:
        with pytest.raises(ValueError):
            getattr(claret, name)(np.empty(0, np.float32))
    else:
        assert_reduction(name, np.empty(0, np.float32))


def test_degrees_of_freedom(rng):
    x = random_values(rng, np.float64, 5)
    for ddof in (0, 1, 2.5, 5, 6, -1):
        assert_reduction("std", x, ulps=8, ddof=ddof)


@pytest.mark.shapes
def test_variance_survives_a_large_mean(rng):
    x = (1e4 + rng.normal(size=(3000, 40))).astype(np.float32)
    for axis in (None, 0, 1):
        want = x.var(axis, dtype=np.float64)
        np.testing.assert_allclose(claret.var(x, axis=axis).get(), want, rtol=2e-5)


@pytest.mark.shapes
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((2**23,), None), ((2, 2**21), 1), ((2**21, 2), 0), ((2**14, 300), 0)],
    ids=str,
)
def test_float_sums_are_as_accurate_as_pairwise_and_repeat(shape, axis, rng):
    """Equal terms are the hard case: in a running sum their rounding errors all point one way."""
    for x in (np.full(shape, 0.1, np.float32), rng.random(shape, np.float32)):
        device = claret.asarray(x)
        first = claret.sum(device, axis=axis).get()
        assert_same(first, x.sum(axis, np.float64).astype(np.float32), ulps=8)
        for _ in range(3):
            assert_same(claret.sum(device, axis=axis), first)


def test_float16_accumulates_in_float32():
    assert_same(claret.sum(np.ones(5000, np.float16)), np.float16(5000))
    assert_same(claret.mean(np.full(5000, 100, np.float16)), np.float16(100))


def test_a_reduction_as_an_operand():
    x = numbered((6, 5))
    device = claret.asarray(x)
    assert_same((device - device.sum(0)).sum(1), (x - x.sum(0)).sum(1))
