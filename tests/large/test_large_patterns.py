"""Map, reduce, scan, select, sort, histogram and indexing, on integers so that all is exact."""

import claret
import numpy as np
import pytest
from sizes import check, each_view, ladder, matrices, placed


def numbers(rng, shape, high=1000):
    return rng.integers(0, high, shape, np.int32)


@each_view
def test_lines(rng, view):
    for size in ladder(24):
        host = numbers(rng, size)
        x = placed(host, view)
        check(x.copy(), host, f"copy {size}")
        check(x + x[::-1], host + host[::-1], f"add {size}")
        check(x.astype("i1"), host.astype("i1"), f"cast {size}")
        check(x.sum(), host.sum(), f"sum {size}")
        check(x.argmax(), host.argmax(), f"argmax {size}")
        check(x.cumsum(), host.cumsum(), f"cumsum {size}")
        check(x[x > 400], host[host > 400], f"select {size}")
        x[1:] = x[:-1]
        check(x, np.r_[host[:1], host[:-1]], f"overlap {size}")


@pytest.mark.parametrize("view", ["dense", "strided"])
def test_matrices(rng, view):
    for shape in matrices(22):
        host = numbers(rng, shape)
        x = placed(host, view)
        check(x.T.copy(), host.T, f"transpose {shape}")
        check(x - x[:1] * x[:, :1], host - host[:1] * host[:, :1], f"broadcast {shape}")
        for axis in 0, 1:
            check(x.sum(axis), host.sum(axis), f"sum {shape} {axis}")
            check(x.cumsum(axis), host.cumsum(axis), f"cumsum {shape} {axis}")


@pytest.mark.parametrize("view", ["dense", "offset"])
def test_float_totals(rng, view):
    """float32 stops counting at 2**24, and a running sum must not step back between tiles."""
    for size in *ladder(24)[::3], 2**25 + 5:
        host = (rng.random(size) < 0.9).astype("f4") * rng.random(size, "f4")
        x, exact = placed(host, view), host.cumsum(dtype="f8")
        check(x.sum(), np.float32(exact[-1]), f"sum {size}", 1e-6 * exact[-1])
        sums = x.cumsum().get()
        assert (abs(sums - exact) <= 5e-5 * exact).all(), size
        steps = np.diff(sums, prepend=0)
        assert (steps >= 0).all() and not steps[host == 0].any(), size
        check(x.cumsum(), sums, f"repeat {size}")
        factors = np.where(np.arange(size) % 2, 2.0**-100, 2.0**100).astype("f4")
        check(placed(factors, view).cumprod(), factors.cumprod(), f"cumprod {size}")
        check(placed(factors, view).prod(), factors.cumprod()[-1], f"prod {size}")


@pytest.mark.parametrize("view", ["dense", "reversed"])
def test_sorts(rng, view):
    for size in ladder(23):
        host = numbers(rng, size, 2**31) - 2**30
        x, order = placed(host, view), np.argsort(host >> 12, stable=True)
        check(claret.sort(x), np.sort(host), f"sort {size}")
        check(claret.argsort(x >> 12), order, f"argsort {size}")
        check(claret.sort_by_key(x >> 12, x)[1], host[order], f"pairs {size}")
    for shape in matrices(20):
        host = numbers(rng, shape)
        check(claret.sort(placed(host, view)), np.sort(host), f"sort {shape}")


@pytest.mark.parametrize("view", ["dense", "reversed"])
def test_medians(rng, view):
    for size in ladder(24):
        host = numbers(rng, size, 2**31) - 2**30
        x = placed(host, view)
        check(claret.median(x), np.median(host), f"median {size}")
        check(claret.partition(x, size // 3)[size // 3], np.sort(host)[size // 3], f"kth {size}")
    for shape in matrices(20):
        host = numbers(rng, shape)
        for axis in 0, 1:
            check(claret.median(placed(host, view), axis), np.median(host, axis), f"{shape} {axis}")


@pytest.mark.parametrize("view", ["dense", "strided"])
def test_bins(rng, view):
    for bins in ladder(21):
        for size in 1000, 2**20 + 1:
            host = numbers(rng, size, bins)
            x = placed(host, view)
            check(claret.bincount(x), np.bincount(host), f"bincount {size} {bins}")
            check(claret.bincount(x, x), np.bincount(host, host), f"weights {size} {bins}")
    for size in ladder(23)[::3]:
        host = numbers(rng, size)
        x = placed(host, view)
        check(claret.histogram(x, 37, (0, 999))[0], np.histogram(host, 37, (0, 999))[0], size)
        check(claret.unique(x), np.unique(host), f"unique {size}")
        check(claret.searchsorted(claret.sort(x), x), np.searchsorted(np.sort(host), host), size)


@pytest.mark.parametrize("view", ["dense", "offset"])
def test_index_arrays(rng, view):
    """Rows cross 32 elements and 128 bytes, and writes cross a quarter of their target."""
    cases = [(size, 1, count) for size in ladder(22)[::3] for count in (size // 5, size // 3, size)]
    cases += [(3000, row, count) for row in (4, 31, 32, 33, 64, 100) for count in (20, 5000)]
    for size, row, count in cases:
        host, values = numbers(rng, (size, row)), numbers(rng, (count, row))
        x, picks = placed(host, view), rng.integers(-size, size, count)
        check(x[picks], host[picks], f"gather {size} {row} {count}")
        x[picks], host[picks] = values, values
        check(x, host, f"scatter {size} {row} {count}")
        np.add.at(x, picks, values)
        np.add.at(host, picks, values)
        check(x, host, f"add.at {size} {row} {count}")


@each_view
def test_random_numbers(view):
    """A long draw is the same as short ones in turn, which the ordinary tests know to be right."""
    generator = claret.random.default_rng(5)
    expected = np.concatenate([generator.random(4096).get() for _ in range(2**11 + 1)])
    for size in ladder(23):
        x = placed(np.zeros(size), view)
        claret.random.default_rng(5).random(out=x)
        check(x, expected[:size], size)


@pytest.mark.parametrize("terms", [59, 60, 61, 64, 65, 127, 129, 257, 400])
def test_more_work_than_one_kernel_holds(rng, terms):
    hosts = numbers(rng, (terms, 1001))
    arrays = [claret.asarray(host) for host in hosts]
    expected = (hosts * np.arange(terms, dtype="i4")[:, None]).sum(0, dtype="i4")
    text = " + ".join(f"a{k} * {k}" for k in range(terms))
    check(claret.eval(text, **{f"a{k}": x for k, x in enumerate(arrays)}), expected, "text")

    def accumulate():
        for k in range(1, terms):
            arrays[k] += arrays[k - 1]

    accumulate()
    check(claret.stack(arrays), hosts.cumsum(0, "i4"), "running sums")


@pytest.mark.parametrize("axes", [4, 5, 7])
def test_many_axes(rng, axes):
    host = numbers(rng, (6,) * axes)
    x, every = placed(host, "strided"), tuple(range(axes))
    check(claret.roll(x, 1, every), np.roll(host, 1, every), "roll")
    check(x.T[[0, 2]], host.T[[0, 2]], "gather")
