"""searchsorted, unique and isin."""

import itertools

import claret
import numpy as np
import pytest
from reference import Mirrored, agree, assert_same, cases, edge_values, numbered


@pytest.mark.shapes
def test_searchsorted_at_every_length(rng):
    for length in [*range(18), 1000, 4097]:
        keys = np.sort(rng.integers(-length, length + 1, length).astype("int32"))
        values = np.arange(-length - 1, length + 2, dtype="int32")
        for side in ("left", "right"):
            agree("searchsorted", Mirrored(rng, keys), values, side)


@pytest.mark.parametrize("dtype", ["uint64", "float16", "float32", "complex64"])
def test_searchsorted_among_edge_values(dtype):
    values = edge_values(dtype)
    for side in ("left", "right"):
        agree("searchsorted", np.sort(np.repeat(values, 2)), values, side)


def test_searchsorted_with_a_sorter(rng):
    keys = rng.integers(0, 30, 50).astype("int32")
    agree("searchsorted", keys, numbered((4, 8)), sorter=np.argsort(keys))
    agree("searchsorted", keys, 3, sorter=np.arange(49))
    with pytest.raises(IndexError, match="index 50 is out of range"):
        claret.searchsorted(keys, 3, sorter=np.arange(1, 51))


def test_searchsorted_compares_in_the_common_dtype():
    agree("searchsorted", np.array([0.1, 0.2], "float32"), 0.1, "right")
    agree("searchsorted", numbered((5,)), 3)
    agree("searchsorted", numbered((2, 2)), 1)


def assert_unique(a, *wanted, **keywords):
    want = np.unique(a, *wanted, **keywords)
    got = claret.unique(a, *wanted, **keywords)
    for ours, theirs in zip(got, want, strict=True) if any(wanted) else [(got, want)]:
        assert_same(ours, theirs, f"{a} {wanted} {keywords}", signed_zeros=False)


def test_unique(rng):
    for shape in [(), (0,), (1,), (2,), (0, 3), (7, 5), (5000,)]:
        a = np.asarray(rng.integers(-20, 20, shape).astype("int32"))
        for wanted in itertools.product([False, True], repeat=3):
            assert_unique(a, *wanted)
    assert_unique(np.full(100, 3, "int32"), True, True, True)


@pytest.mark.parametrize("equal_nan", [True, False])
def test_unique_with_nan(equal_nan, rng):
    for _ in cases(5):
        a = rng.choice(np.array([np.nan, np.inf, -0.0, 0.0, 1, -1], "float32"), 20)
        assert_unique(a, True, True, True, equal_nan=equal_nan)


def test_unique_slices(rng):
    for shape, axis in [((30, 3), 0), ((2, 30, 2), -2), ((1, 4), 0), ((0, 2), 0), ((9,), 0)]:
        assert_unique(rng.integers(-1, 1, shape).astype("int32"), True, True, True, axis=axis)
    with pytest.raises(IndexError, match="axis 1"):
        claret.unique(numbered((3,)), axis=1)


def test_isin(rng):
    for count in (0, 1, 40):
        elements, among = (rng.integers(-30, 30, n).astype("int32") for n in ((6, 7), count))
        for invert in (False, True):
            agree("isin", elements, among, invert=invert)
    agree("isin", np.array([np.nan, 0.0, 2], "float32"), np.array([np.nan, -0.0], "float32"))


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize("dtype", ["int64", "int8", "bool", "float16", "complex64"])
def test_isin_of_awkward_members(rng, dtype):
    values = edge_values(dtype)
    agree("isin", values, rng.choice(values, values.size // 2))
    agree("isin", Mirrored(rng, values), Mirrored(rng, values[1:]))


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize("span", [65535, 65536, 10**6])
def test_isin_marks_a_narrow_span_and_hashes_a_wide_one(rng, span):
    among = np.r_[-9, rng.integers(0, span, 8000) - 9, span - 9]
    agree("isin", np.r_[among - 1, among, among + 1], among)


def test_isin_tells_large_integers_apart():
    signed, unsigned = np.array([-1, 2**62, 2**62 + 1]), np.array([2**64 - 1, 2**62], "uint64")
    assert claret.isin(signed, unsigned).get().tolist() == [False, True, False]


@pytest.mark.shapes
@pytest.mark.parametrize(
    ("dtype", "least", "span"),
    [
        ("int8", -128, 256),
        ("int64", -(2**63), 4096),
        ("int64", 2**63 - 4097, 4097),
        ("int64", 2**63 - 1, 1),
        ("uint64", 2**63 - 5, 10),
    ],
)
def test_unique_of_many_integers_in_a_narrow_range(rng, dtype, least, span):
    choices = np.array([*range(least, least + span, 3), least + span - 1], dtype)
    for shape in (2**17 - 1,), (512, 256):
        host = rng.choice(choices, shape)
        x = claret.asarray(host).T
        values, counts = np.unique(host, return_counts=True)
        assert_same(claret.unique(x), values)
        assert_same(claret.unique_counts(x).counts, counts)
