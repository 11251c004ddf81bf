"""Running totals, selection and sorting against NumPy, over dtypes, axes and layouts."""

import claret
import numpy as np
import pytest
from checks import DTYPES
from reference import (
    assert_same,
    cases,
    edge_values,
    outcome,
    quiet,
    random_values,
    scattered,
    type_of,
)


def random_shape(rng, ndim):
    return tuple(rng.permutation([rng.integers(1, 400), 3, rng.integers(1, 20)][:ndim]).tolist())


@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_running_totals_have_numpys_types(name):
    for dtype in DTYPES:
        x = np.ones((0, 2), dtype)
        for axis in (None, 0, -1):
            assert type_of(getattr(claret, name)(x, axis)) == type_of(getattr(np, name)(x, axis))


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("cumsum", t) for t in ("bool", "int8", "float16", "float32", "complex128")]
    + [("cumprod", t) for t in ("uint64", "float64", "complex64")],
)
def test_running_totals_that_are_exact(name, dtype):
    choices = (
        [1, -1, 1j] if "complex" in dtype else [1, 2, 0.5, -1] if "prod" in name else [1, -1, 0]
    )
    x = np.random.default_rng(1).choice(choices, 700)
    x = (x.astype(np.int64) | 1 if "uint" in dtype else x).astype(dtype)
    assert_same(getattr(claret, name)(x), getattr(np, name)(x), signed_zeros=False)


@pytest.mark.shapes
def test_cumsum_of_any_view_along_any_axis():
    for case in cases(12):
        rng = np.random.default_rng(case)
        x = random_values(rng, np.int64, random_shape(rng, 2))
        axis, initial = [None, 0, 1][case % 3], case % 2 == 1
        flat = x.ravel() if axis is None else x
        device = scattered(rng, x).ravel() if axis is None else scattered(rng, x)
        want = np.cumulative_sum(flat, axis=axis, include_initial=initial)
        assert_same(claret.cumulative_sum(device, axis=axis, include_initial=initial), want, case)
        if axis is None:
            assert_same(claret.cumsum(scattered(rng, x)), np.cumsum(x), case)


def test_cumsum_in_corners():
    assert claret.cumsum(claret.asarray(np.arange(8))[5:]).get().tolist() == [5, 11, 18]
    assert_same(claret.cumsum(np.array(3)), np.cumsum(np.array(3)))
    assert_same(
        claret.cumulative_prod(np.ones((0, 2)), axis=0, include_initial=True), np.ones((1, 2))
    )
    x = np.array([-0.0, -0.0, 1, np.inf, -np.inf, 1], np.float32)
    with quiet():
        assert_same(claret.cumsum(x), np.cumsum(x))
    with pytest.raises(IndexError, match="axis 1"):
        claret.cumsum(x, 1)
    with pytest.raises(TypeError, match="axis must be an integer"):
        claret.cumsum(np.ones((2, 2)), (0, 1))


def test_a_long_float_cumsum_is_closer_than_numpys():
    x = np.random.default_rng(2).random(1 << 21, np.float32)
    exact = np.cumsum(x, dtype=float)
    assert abs(claret.cumsum(x).get() - exact).max() < abs(np.cumsum(x) - exact).max()


@pytest.mark.full(but=".*-(int32|float32|complex64)")
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("length", [90, 3000])
def test_sort_and_argsort_of_edge_values(dtype, length):
    rng = np.random.default_rng(length)
    x = rng.choice(np.concatenate([edge_values(dtype), random_values(rng, dtype, 30)]), length)
    order = np.argsort(x, kind="stable")
    assert_same(claret.argsort(x), order)
    if length > 100:
        assert claret.sort(x).get().tobytes() == x[order].tobytes()


@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_descending_is_stable_and_keeps_nan_last(dtype):
    x = np.random.default_rng(3).choice(edge_values(dtype), 3000)
    assert_same(claret.argsort(x, descending=True), np.argsort(-x.astype(float), kind="stable"))


def test_sort_of_any_view_along_any_axis():
    assert claret.sort(np.int32([3, -1, 2, -5])).get().tolist() == [-5, -1, 2, 3]
    for case in cases(16):
        rng = np.random.default_rng(case)
        x = rng.integers(-9, 9, random_shape(rng, 1 + case % 3), np.int32)
        axis = None if case % 5 == 0 else int(rng.integers(-x.ndim, x.ndim))
        device = scattered(rng, x)
        assert_same(claret.sort(device, axis), np.sort(x, axis), case)
        assert_same(claret.argsort(device, axis), np.argsort(x, axis, kind="stable"), case)
        assert_same(device, x, "the keys are left alone")


def test_sort_of_nothing_and_of_one_number():
    for shape in [(0,), (0, 3), (3, 0), ()]:
        for axis in (None, -1):
            x = np.zeros(shape, np.int32)
            assert type_of(outcome(claret.sort, x, axis)) == type_of(outcome(np.sort, x, axis))


@pytest.mark.shapes
def test_select_and_nonzero_of_any_views():
    for case in cases(6):
        rng = np.random.default_rng(case)
        x = random_values(rng, np.float32, random_shape(rng, 2))
        mask = rng.random(x.shape if case % 3 else x.shape[1:]) < rng.random()
        want = x[np.broadcast_to(mask, x.shape)]
        assert_same(
            scattered(rng, x)[claret.broadcast_to(scattered(rng, mask), x.shape)], want, case
        )
        for got, places in zip(claret.nonzero(mask), np.nonzero(mask), strict=True):
            assert_same(got, places, case)
