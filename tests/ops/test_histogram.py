"""bincount and histogram, against NumPy."""

import claret
import numpy as np
import pytest
from reference import assert_same, cases, failed, outcome, quiet, random_values

LENGTHS = [1, 2, 31, 33, 1000, 100_003]


def assert_like_numpy(a, ulps=0, **arguments):
    """Also where NumPy fails."""
    want, got = (outcome(function, a, **arguments) for function in (np.histogram, claret.histogram))
    note = f"{a.dtype}{a.shape} {arguments}"
    if failed(want) or failed(got):
        assert got is want, note
        return
    assert_same(got[1], want[1], f"edges of {note}")
    assert_same(got[0], want[0], note, ulps=ulps, signed_zeros=False)


def around(edges, dtype):
    """Each edge, and the values on either side of it."""
    edges = edges.astype(dtype)
    if edges.dtype.kind != "f":
        return np.concatenate([edges - 1, edges, edges + 1])
    return np.concatenate([np.nextafter(edges, -np.inf), edges, np.nextafter(edges, np.inf)])


@pytest.mark.shapes
@pytest.mark.parametrize("dtype", [np.bool_, np.int64])
def test_bincount(dtype, rng):
    for length in [0, *LENGTHS]:
        for bins, minlength in [(1, 0), (7, 3), (7, 20), (70_000, 0)]:
            x = rng.integers(0, bins, length).astype(dtype)
            want = np.bincount(x.astype(np.int64), minlength=minlength)
            assert_same(claret.bincount(x, minlength=minlength), want)


@pytest.mark.shapes
def test_bincount_with_weights(rng):
    for length in [0, *LENGTHS]:
        x = rng.integers(0, 50, length)
        weights = rng.integers(-999, 999, length).astype(np.float32) / 8
        assert_same(claret.bincount(x, weights, 5), np.bincount(x, weights, 5))


@pytest.mark.full
@pytest.mark.shapes
@pytest.mark.parametrize(
    ("bins", "length"),
    [(64, 999), (65, 999), (64, 2**16), (64, 2**16 + 1), (4096, 50_000), (4097, 50_000)],
)
def test_bincount_around_each_change_of_method(bins, length, rng):
    x = rng.integers(0, bins, length)
    weights = rng.integers(-999, 999, length) / 8
    weights[:2] = np.nan, np.inf  # Each must reach its own bin alone.
    assert_same(claret.bincount(x, weights, bins), np.bincount(x, weights, bins))


@pytest.mark.parametrize(
    ("error", "phrase", "arguments"),
    [
        (ValueError, "no bin for -2", [np.array([1, -2, 3])]),
        (ValueError, "no bin for 9223372036854775808", [np.uint64([2**63])]),
        (MemoryError, None, [np.array([2**45])]),
        (ValueError, "one dimension, not 2", [np.int32([[1]])]),
        (ValueError, "one dimension, not 0", [3]),
        (ValueError, "minlength", [np.int32([1]), None, -1]),
        (ValueError, r"shape \(1,\), and the values \(2,\)", [np.int32([1, 2]), np.ones(1)]),
        (TypeError, "not float32", [np.float32([1])]),
        (TypeError, "real weights", [np.int32([1]), np.complex64([1])]),
    ],
)
def test_bincount_refuses(error, phrase, arguments):
    with pytest.raises(error, match=phrase):
        claret.bincount(*arguments)


@pytest.mark.shapes
@pytest.mark.parametrize("dtype", [np.int64, np.float16, np.float32, np.float64])
def test_values_at_the_edges_of_equal_bins(dtype, rng):
    for _ in cases(40):
        low = round(rng.normal(0, 30), int(rng.integers(3)))
        arguments = {"bins": int(rng.integers(1, 60)), "range": (low, low + rng.uniform(20, 90))}
        edges = np.histogram_bin_edges(np.zeros(1, dtype), **arguments)
        assert_like_numpy(around(edges, dtype), **arguments)


@pytest.mark.shapes
@pytest.mark.parametrize("dtype", [np.int64, np.float16, np.float32, np.float64])
def test_the_range_of_the_values(dtype, rng):
    for length in LENGTHS:
        a = random_values(rng, dtype, length)
        with quiet():
            edges = outcome(np.histogram_bin_edges, a, 13)
        if length > 1:
            a = np.concatenate([a, around(edges[1:-1], dtype)])
        assert_like_numpy(rng.permutation(a), bins=13)
    for values in [[], [3], [0, 0], [-7, -7], [2048, 2048], [1, 2]]:
        assert_like_numpy(np.array(values, dtype))


def test_a_million_bins(rng):
    a = rng.random(200_000, np.float32)
    assert_like_numpy(a, bins=2**20 - 3, range=(0.1, 0.9))


@pytest.mark.parametrize(
    "bounds",
    [
        (0, 1),
        (2, 2),
        (np.float32(0.1), np.float32(0.7)),
        (np.float64(0.1), 0.7),
        (np.int8(-1), np.int8(1)),
        (np.int8(1), np.int8(1)),
        (1, 0),
        (0, np.inf),
        (np.nan, 1),
        (1, 1 + 1e-7),
    ],
    ids=repr,
)
def test_the_ends_of_a_range_choose_the_dtype(bounds, rng):
    a = np.float32([*rng.normal(size=999), np.nan, np.inf, -np.inf, 0.1, 0.7, 2])
    assert_like_numpy(a, bins=7, range=bounds)


def test_a_range_too_wide_to_subtract():
    a = np.float32([-3e38, -1, 1, 2e38, 3e38])
    assert_same(claret.histogram(a, 4, (-3e38, 3e38))[0], np.array([1, 1, 1, 2]))


def test_large_integers_are_held_to_an_integer_range():
    a = 2**60 + np.array([-1, 0, 1, 4095, 4096, 4097])
    assert_like_numpy(a, bins=2, range=(2**60, 2**60 + 4096))


@pytest.mark.shapes
@pytest.mark.parametrize(("dtype", "edge_dtype"), [("f4", "f4"), ("f4", "f8"), ("i8", "i8")])
def test_given_edges(dtype, edge_dtype, rng):
    for count in [0, 1, 2, 3, 8, 9, 1000]:
        edges = np.sort(random_values(rng, edge_dtype, count))
        for given in (edges, edges.repeat(2)):
            a = np.concatenate([around(edges, dtype), random_values(rng, dtype, 99)])
            assert_like_numpy(a, bins=given)


def test_given_edges_may_be_infinite_or_a_view():
    a, edges = np.float32([np.nan, -np.inf, -1, 0, np.inf]), np.float32([np.inf, 0, -np.inf])
    assert_same(
        claret.histogram(a, claret.asarray(edges)[::-1])[0], np.histogram(a, edges[::-1])[0]
    )


@pytest.mark.shapes
@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.complex64])
def test_weights_give_their_dtype(dtype, rng):
    a = rng.normal(size=(50, 41)).astype(np.float32)
    weights = np.round(random_values(rng, dtype, a.shape))
    assert_like_numpy(a, bins=9, range=(-1, 2), weights=weights)


def test_float32_weights_keep_adding_past_their_precision():
    weights = np.float32([2**24, *[1] * 1000])
    assert_like_numpy(np.zeros_like(weights), bins=1, range=(0, 1), weights=weights)


def test_density(rng):
    a = rng.normal(size=1000).astype(np.float32)
    assert_like_numpy(a, density=True)
    assert_like_numpy(a, bins=np.float32([-3, 0, 0, 0.1, 2]), density=True)
    assert_like_numpy(a, range=(50, 60), density=True)


def test_bools_count_as_bytes():
    assert_like_numpy(np.array([True, False, True]), bins=3)


@pytest.mark.parametrize(
    ("error", "phrase", "values", "arguments"),
    [
        (ValueError, "values' range .* not finite", [1, np.nan, 2], {}),
        (ValueError, "not finite", [1] * 999 + [-np.inf], {}),
        (ValueError, "1 bin or more", [1], {"bins": 0}),
        (ValueError, "may have 268435456 bins", [1], {"bins": 10**12}),
        (TypeError, "integer or real edges", [1], {"bins": 2.5}),
        (ValueError, "edge 2 is 1 after 2", [1], {"bins": np.int8([-1, 2, 1])}),
        (ValueError, "must rise", [1], {"bins": np.array([2**60 + 1, 2**60])}),
        (ValueError, "must rise", [1], {"bins": np.array([0, np.nan])}),
        (ValueError, "one dimension", [1], {"bins": np.eye(2)}),
        (TypeError, "one real number", [1], {"range": (0, 1j)}),
        (ValueError, "weights have shape", [1, 2], {"weights": np.ones(1)}),
    ],
)
def test_histogram_refuses(error, phrase, values, arguments):
    with pytest.raises(error, match=phrase):
        claret.histogram(np.float32(values), **arguments)
