"""Each family of kernels, in dtypes that every device has, and past the size of one group.

test_simulated_limits.py and ./dev test-drivers run these again on other devices.
"""

import claret
import numpy as np
import pytest
import scipy.ndimage
import scipy.sparse
from claret.scipy import ndimage, sparse
from sizes import check

pytestmark = pytest.mark.full


def numbers(rng, shape, dtype="i4", high=10):
    host = rng.integers(0, high, shape).astype(dtype)
    return host, claret.asarray(host)


def test_arithmetic(rng):
    host, x = numbers(rng, (300, 301))
    check(x * 3 + x[::-1], host * 3 + host[::-1], "map")
    check(x.T.copy(), host.T, "tiles")
    check((x * x).sum(0), (host * host).sum(0), "columns")
    check(x.argmax(), host.argmax(), "argmax")


def test_loops(rng):
    host, x = numbers(rng, (70, 80))
    for u in host, x:
        for i in range(69):
            u[i + 1] += 3 * u[i]
    check(x, host, "walk")
    for u in host, x:
        for _ in range(20):
            u[1:-1, 1:-1] = u[2:, 1:-1] - u[:-2, 1:-1] + u[1:-1, 2:]
    check(x, host, "stencil")


def test_product(rng):
    host, x = numbers(rng, (130, 150), "f4")
    check(x @ x.T, host @ host.T, "product")


def test_scan_and_select(rng):
    host, x = numbers(rng, 100_003)
    check(x.cumsum(), host.cumsum(), "scan")
    turns = (1j ** host[:5000]).round().astype("c8")
    check(claret.asarray(turns).cumprod(), turns.cumprod(), "scan of a struct")
    check(x[x > 4], host[host > 4], "select")


def test_gather_and_histogram(rng):
    host, x = numbers(rng, 100_003, high=500)
    check(x[x], host[host], "gather")
    check(claret.bincount(x.astype("i8")), np.bincount(host), "histogram")
    check(claret.bincount(x > 100), np.bincount(host > 100), "of bytes")


def test_sort(rng):
    host, x = numbers(rng, 20_003, high=1 << 30)
    check(claret.argsort(x), np.argsort(host, stable=True), "tiles")
    check(claret.sort(x[:1000]), np.sort(host[:1000]), "short")


def test_rank(rng):
    host, x = numbers(rng, (3, 2001), "f4", 1000)
    check(claret.median(x, 1), np.median(host, 1), "median")


def test_filters(rng):
    host, x = numbers(rng, (90, 101), "f4")
    check(ndimage.maximum_filter(x, 3), scipy.ndimage.maximum_filter(host, 3), "window")
    check(ndimage.zoom(x, 2, order=1), scipy.ndimage.zoom(host, 2, order=1), "zoom", 1e-3)
    check(ndimage.label(x > 5)[0], scipy.ndimage.label(host > 5)[0], "label")
    check(claret.convolve(x.ravel(), x[0]), np.convolve(host.ravel(), host[0]), "convolve")


def test_sparse(rng):
    dense = (rng.random((600, 600)) < 0.05).astype("f4")
    dense[7] = 1
    matrix = scipy.sparse.csr_array(dense + dense.T + 700 * np.eye(600, dtype="f4"))
    host, x = numbers(rng, 600, "f4")
    a = sparse.csr_array(matrix)
    check(a @ x, matrix @ host, "product")
    check(sparse.linalg.cg(a, a @ x, rtol=1e-6)[0], host, "cg", 1e-3)


@pytest.mark.parametrize("shape", [(50, 4, 4), (1, 200, 200)])
def test_solve(rng, shape):
    a = (rng.random(shape) + shape[-1] * np.eye(shape[-1])).astype("f4")
    host, _ = numbers(rng, (*shape[:2], 1), "f4")
    check(claret.linalg.solve(claret.asarray(a), claret.asarray(a @ host)), host, "solve", 1e-3)


def test_fft(rng):
    host, x = numbers(rng, (3, 2048), "c8")
    check(claret.fft.fft(x), np.fft.fft(host), "fft", 0.05)
