"""Set operations, lexsort, digitize, interp and the wider histograms, against NumPy's."""

import claret
import numpy as np
import pytest
from reference import agree, assert_same, failed, outcome

RULES = ["auto", "fd", "doane", "scott", "stone", "rice", "sturges", "sqrt"]


def flattened(result):
    return [x for part in result for x in (part if isinstance(part, list) else [part])]


def agree_in_all(name, *arguments, ulps=0, **keywords):
    """For functions that give several arrays."""
    got, want = (outcome(getattr(xp, name), *arguments, **keywords) for xp in (claret, np))
    if failed(got) or failed(want):
        assert got is want
        return
    for ours, theirs in zip(flattened(got), flattened(want), strict=True):
        assert_same(ours, theirs, f"{name} {keywords}", ulps=ulps)


@pytest.mark.full
def test_set_operations(rng):
    a, b = rng.integers(0, 40, (5, 6)) / 2, rng.integers(10, 60, 25) / 2
    a[0, :2] = b[3] = np.nan
    for pair in (a, b), (a, b[:0]), (b[:0], a), (np.arange(9), b):
        for name in "intersect1d", "union1d", "setdiff1d", "setxor1d":
            agree(name, *pair)
        agree_in_all("intersect1d", *pair, return_indices=True)
    a, b = rng.permutation(30)[:20] / 2, rng.permutation(30)[:20] / 2
    for name in "intersect1d", "setdiff1d", "setxor1d", "isin":
        agree(name, a, b, True)
    agree_in_all("intersect1d", a, b, True, True)


@pytest.mark.full
def test_isin_takes_a_kind():
    for kind in "sort", "table", "hash":
        agree("isin", np.arange(4), [1, 3], kind=kind)
    agree("isin", np.arange(4.0), [1, 3], kind="table")


@pytest.mark.shapes
@pytest.mark.full
def test_lexsort(rng):
    keys = rng.integers(0, 3, (3, 4, 300))
    agree("lexsort", keys)
    agree("lexsort", keys, axis=0)
    agree("lexsort", (keys[0, 0], np.where(keys[1, 0], keys[2, 0], np.nan)))
    for bad in (), (keys[0], keys[0, 0]):
        agree("lexsort", bad)
    assert claret.lexsort([3, 1, 2]) == 0


@pytest.mark.full
def test_digitize():
    x = np.array([-1, 0, 0.5, 1, 2, 3, np.nan, np.inf])
    for bins in [0, 1, 1, 2], [2, 1, 1, 0], [1, 1], [], [0, 2, 1], [[0, 1]], [0, 1, np.nan]:
        for right in False, True:
            agree("digitize", x, np.array(bins, float), right)
    assert claret.digitize(x, claret.asarray([2.0, 0.0])).tolist() == [2, 1, 1, 1, 0, 0, 0, 0]


@pytest.mark.shapes
@pytest.mark.parametrize("length", [1, 2, 3, 1000])
def test_interp(rng, length):
    values = rng.normal(size=length)
    for table in np.linspace(-2, 2, length), np.sort(rng.normal(size=length).round(2)):
        x = np.r_[rng.normal(size=500), table, np.nextafter(table, 9), np.nan, np.inf, -np.inf]
        agree("interp", x, table, values)
        agree("interp", np.sort(x), table, values, -7.0, 7.0)
    values[::2] = np.inf
    agree("interp", x, table, values)
    agree("interp", x, table, np.full(length, np.inf))


@pytest.mark.full
def test_interp_of_other_kinds(rng):
    x, table, values = rng.normal(0, 9, (5, 7)), rng.normal(0, 9, 6), rng.normal(size=6)
    agree("interp", x, table, values, period=-5)
    agree("interp", x, np.sort(table), values * (1 + 2j), 1j, 2)
    agree("interp", 2, [1, 3], [10, 20])
    agree("interp", x.astype(np.float32), [1, 3], [10, 20])
    for bad in (x, table, values[1:]), (x, [], []), (x, x, x), (x * 1j, table, values):
        agree("interp", *bad)
    agree("interp", x, table, values, period=0)
    assert claret.interp([], [], []).shape == (0,)


@pytest.mark.full
@pytest.mark.parametrize("rule", RULES)
def test_rules_for_bins(rng, rule):
    skewed = rng.gamma(2, size=700)
    for values in skewed, (skewed * 3).astype(np.int64), np.ones(5), np.zeros(0):
        agree_in_all("histogram", values, rule)
    agree("histogram_bin_edges", skewed, rule, (1, 4))
    agree("histogram_bin_edges", skewed, rule, (-4, -1))
    agree_in_all("histogram", skewed, rule, weights=skewed)
    agree_in_all("histogram", np.r_[skewed, np.nan], rule)
    agree_in_all("histogram", skewed, rule + "?")


@pytest.mark.shapes
@pytest.mark.full
def test_histogramdd(rng):
    points = rng.integers(-10, 11, (2000, 3)) / 10
    weights = rng.integers(0, 9, 2000) / 4
    agree_in_all("histogramdd", points, 20)
    agree_in_all("histogramdd", list(points.T), (3, [-1, 0, 0.1, 0.1, 0.7], 5), weights=weights)
    agree_in_all("histogramdd", points[:, 0], 4, density=True, ulps=2)
    agree_in_all("histogramdd", points[:0], 2)
    points[5] = np.nan
    limits = [(-0.5, 0.7), (0, 1)]
    agree_in_all("histogram2d", *points.T[:2], (12, 10), limits, True, weights, ulps=2)
    agree_in_all("histogram2d", *points.T[:2].astype(np.float32), (12, 10), limits)
    agree_in_all("histogram2d", *points.T[:2], np.linspace(-1, 1, 21))


@pytest.mark.parametrize(
    "keywords",
    [{"bins": (2, 2, 2)}, {"bins": 0}, {"bins": 2.5}, {"bins": (2, [1, 0])}, {"range": [(0, 1)]}],
)
def test_bad_grids(keywords):
    agree_in_all("histogramdd", np.zeros((4, 2)), **{"range": [(0, 1)] * 2} | keywords)
