"""Running totals, selection and sorting against NumPy, over dtypes, axes and layouts."""

import ctypes as c

import binding
import numpy as np
import pytest
from binding import DTYPES, Status, as_axes, as_value
from indexing import as_dtype, made, options
from reference import (
    assert_same,
    cases,
    edge_values,
    outcome,
    quiet,
    raises,
    random_values,
    scattered,
    type_of,
)


def cumulative(name, x, axis=None, dtype=None, initial=False):
    code = c.c_int32(0) if dtype is None else as_dtype(dtype)
    given = options("Cumulative", axis=as_axes(axis), dtype=code, initial=c.c_bool(initial))
    return made(name, as_value(x), given)


def ordered(name, x, axis=-1, descending=False):
    flags = {"flatten": c.c_bool(axis is None), "descending": c.c_bool(descending)}
    return made(name, as_value(x), options("Sort", axis=as_axes(axis), **flags, bits=c.c_int()))


def select(values, condition):
    return made("select", as_value(values), as_value(condition))


def random_shape(rng, ndim):
    return tuple(rng.permutation([rng.integers(1, 400), 3, rng.integers(1, 20)][:ndim]).tolist())


@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_running_totals_have_numpys_types(name):
    for dtype in DTYPES:
        x = np.ones((0, 2), dtype)
        for axis in (None, 0, -1):
            assert type_of(cumulative(name, x, axis)) == type_of(getattr(np, name)(x, axis))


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
    assert_same(cumulative(name, x), getattr(np, name)(x), signed_zeros=False)


@pytest.mark.shapes
def test_cumsum_of_any_view_along_any_axis():
    for case in cases(12):
        rng = np.random.default_rng(case)
        x = random_values(rng, np.int64, random_shape(rng, 2))
        axis, initial = [None, 0, 1][case % 3], case % 2 == 1
        flat = x.ravel() if axis is None else x
        want = np.cumulative_sum(flat, axis=axis, include_initial=initial)
        assert_same(cumulative("cumsum", scattered(rng, x), axis, initial=initial), want, case)


def test_cumsum_in_corners():
    assert cumulative("cumsum", binding.upload(np.arange(8))[5:]).get().tolist() == [5, 11, 18]
    assert_same(cumulative("cumsum", np.array(3)), np.cumsum(np.array(3)))
    assert_same(cumulative("cumprod", np.ones((0, 2)), 0, initial=True), np.ones((1, 2)))
    x = np.array([-0.0, -0.0, 1, np.inf, -np.inf, 1], np.float32)
    with quiet():
        assert_same(cumulative("cumsum", x), np.cumsum(x))
    with raises(Status.INDEX, "axis 1"):
        cumulative("cumsum", x, 1)
    with raises(Status.VALUE, "one axis"):
        cumulative("cumsum", np.ones((2, 2)), (0, 1))


def test_a_long_float_cumsum_is_closer_than_numpys():
    x = np.random.default_rng(2).random(1 << 21, np.float32)
    exact = np.cumsum(x, dtype=float)
    assert abs(cumulative("cumsum", x).get() - exact).max() < abs(np.cumsum(x) - exact).max()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("length", [90, 3000])
def test_sort_and_argsort_of_edge_values(dtype, length):
    rng = np.random.default_rng(length)
    x = rng.choice(np.concatenate([edge_values(dtype), random_values(rng, dtype, 30)]), length)
    order = np.argsort(x, kind="stable")
    assert_same(ordered("argsort", x), order)
    if length > 100:
        assert ordered("sort", x).get().tobytes() == x[order].tobytes()


@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_descending_is_stable_and_keeps_nan_last(dtype):
    x = np.random.default_rng(3).choice(edge_values(dtype), 3000)
    assert_same(ordered("argsort", x, descending=True), np.argsort(-x.astype(float), kind="stable"))


def test_sort_of_any_view_along_any_axis():
    assert ordered("sort", np.int32([3, -1, 2, -5])).get().tolist() == [-5, -1, 2, 3]
    for case in cases(16):
        rng = np.random.default_rng(case)
        x = rng.integers(-9, 9, random_shape(rng, 1 + case % 3), np.int32)
        axis = None if case % 5 == 0 else int(rng.integers(-x.ndim, x.ndim))
        device = scattered(rng, x)
        assert_same(ordered("sort", device, axis), np.sort(x, axis), case)
        assert_same(ordered("argsort", device, axis), np.argsort(x, axis, kind="stable"), case)
        assert_same(device, x, "the keys are left alone")


def test_sort_of_nothing_and_of_one_number():
    for shape in [(0,), (0, 3), (3, 0), ()]:
        for axis in (None, -1):
            x = np.zeros(shape, np.int32)
            assert type_of(outcome(ordered, "sort", x, axis)) == type_of(outcome(np.sort, x, axis))


@pytest.mark.shapes
def test_select_and_nonzero_of_any_views():
    for case in cases(6):
        rng = np.random.default_rng(case)
        x = random_values(rng, np.float32, random_shape(rng, 2))
        mask = rng.random(x.shape if case % 3 else x.shape[1:]) < rng.random()
        want = x[np.broadcast_to(mask, x.shape)]
        assert_same(select(scattered(rng, x), scattered(rng, mask)), want, case)
        assert_same(made("nonzero", as_value(mask)), np.array(np.nonzero(mask)), case)


def test_select_in_corners():
    d = np.array([10, 20, 30, 40])
    assert select(d, binding.tree("greater", d, 25)).get().tolist() == [30, 40]
    assert select(d, np.array([0.0, np.nan, -0.0, 2.0])).get().tolist() == [20, 40]
    assert_same(select(np.array(2.0), True), np.array([2.0]))
    assert_same(select(d[:0], d[:0]), d[:0])
    with raises(Status.VALUE, "broadcast"):
        select(d, d[:3])


def test_select_of_structs():
    pair = np.dtype([("id", np.int16), ("mass", np.float64)], align=True, metadata={"name": "mote"})
    x = np.array([(i, i / 2) for i in range(6)], pair).reshape(2, 3)
    mask = np.array([True, False, True])
    got = select(binding.upload(x, binding.register(pair)), mask).get(pair)
    assert got.tolist() == x[:, mask].ravel().tolist()
