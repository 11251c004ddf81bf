"""Shapes that tempt a kernel into one long loop, which some drivers end after 65,535 turns."""

import claret
import numpy as np
import pytest
import scipy.ndimage
import scipy.sparse
from claret.scipy import ndimage, sparse
from sizes import check

LONG = 300_007


def numbers(rng, shape, dtype="i4", high=3):
    host = rng.integers(0, high, shape, "i4").astype(dtype)
    return host, claret.asarray(host)


@pytest.mark.parametrize("dtype", ["i4", "f4"])
def test_deep_product(rng, dtype):
    host, x = numbers(rng, (40, LONG), dtype)
    check(x @ x.T, host @ host.T, "product")


@pytest.mark.parametrize("shape", [(LONG, 40), (40, LONG)])
def test_totals(rng, shape):
    host, x = numbers(rng, shape)
    axis = shape.index(LONG)
    check(x.sum(axis), host.sum(axis), "sum")
    check(x.cumsum(axis, "i4"), host.cumsum(axis, "i4"), "cumsum")


def test_ranks(rng):
    host, x = numbers(rng, 2**22 + 1, "f4", 2**20)
    check(claret.median(x), np.median(host), "median")
    check(claret.sort(x), np.sort(host), "sort")


def test_one_crowded_place(rng):
    host, x = numbers(rng, LONG, high=1000)
    zeros = claret.zeros(LONG, "i4")
    check(claret.bincount(zeros), np.array([LONG]), "bincount")
    for ufunc in np.add, np.maximum, np.bitwise_xor:
        target = claret.zeros(1, "i4")
        ufunc.at(target, zeros, x)
        check(target[0], ufunc.reduce(host, dtype="i4"), ufunc.__name__)


def test_crowded_float_sum():
    target = claret.zeros(1, "f4")
    np.add.at(target, claret.zeros(LONG, "i4"), claret.ones(LONG, "f4"))
    check(target[0], np.float32(LONG), "add.at")


def test_long_segment(rng):
    host, x = numbers(rng, LONG)
    check(np.add.reduceat(x, [0, 5]), np.add.reduceat(host, [0, 5]), "reduceat")
    check(claret.repeat(x[:2], [LONG, 1]), np.repeat(host[:2], [LONG, 1]), "repeat")


def test_fold(rng):
    host, x = numbers(rng, 3 * LONG, "i8")
    check(np.subtract.reduce(x), np.subtract.reduce(host), "reduce")
    check(np.subtract.accumulate(x), np.subtract.accumulate(host), "accumulate")


def test_many_turns(rng):
    host, x = numbers(rng, (70_000, 8))
    for u in host, x:
        for i in range(len(host) - 1):
            u[i + 1] += 3 * u[i]
    check(x, host, "walk")


def test_many_turns_in_one_group(rng):
    host, x = numbers(rng, 3000)
    for u in host, x:
        for _ in range(5000):
            u[1:] += u[:-1] - u.max()
    check(x, host, "group")


@pytest.mark.parametrize("columns", [(), (40,)])
def test_long_sparse_row(rng, columns):
    matrix = scipy.sparse.csr_array(np.ones((2, LONG), "f4"))
    host, x = numbers(rng, (LONG, *columns), "f4")
    check(sparse.csr_array(matrix) @ x, matrix @ host, "product")


def test_long_taps(rng):
    host, x = numbers(rng, LONG, "f4")
    check(claret.convolve(x, x[20:], "valid"), np.convolve(host, host[20:], "valid"), "dot", 1)


def test_wide_windows(rng):
    host, x = numbers(rng, (64, 70), "f4", 100)
    weights = rng.integers(0, 2, (61, 61)).astype("f4")
    check(ndimage.correlate(x, weights), scipy.ndimage.correlate(host, weights), "sum", 1)
    check(ndimage.median_filter(x, 21), scipy.ndimage.median_filter(host, 21), "median")


def test_one_winding_region():
    host = np.zeros((601, 600), bool)
    host[::2] = host[1::4, 0] = host[3::4, -1] = True
    check(ndimage.label(claret.asarray(host))[0], scipy.ndimage.label(host)[0], "label")


def test_large_solve(rng):
    a = (rng.random((700, 700)) + 700 * np.eye(700)).astype("f4")
    host, _ = numbers(rng, 700, "f4")
    check(claret.linalg.solve(claret.asarray(a), claret.asarray(a @ host)), host, "solve", 1e-3)


def test_small_eigenproblem(rng):
    host, _ = numbers(rng, (64, 32, 32), "f4")
    host += host.mT
    check(claret.linalg.eigvalsh(claret.asarray(host)), np.linalg.eigvalsh(host), "eigh", 1e-2)
