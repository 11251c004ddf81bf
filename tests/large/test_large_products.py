"""Matrix products of small whole numbers, which are exact in any order."""

import claret
import numpy as np
import pytest
from sizes import GIB, check, need_memory, placed

on_cpu = claret.get_queue().device.type == "cpu"


def whole(rng, shape, dtype):
    values = rng.integers(-3, 4, shape, np.int8).astype(dtype)
    return values + 1j * values[..., ::-1] if values.dtype.kind == "c" else values


def check_product(a, b, x, y, note):
    # NumPy's products of integers and of float16 are too slow at these sizes.
    exact = a.dtype if a.dtype.char in "fdFD" else np.float64
    check(x @ y, (a.astype(exact) @ b.astype(exact)).astype(a.dtype), note)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "i4", "f2"])
def test_squares(rng, dtype):
    sides = [16, 17, 63, 65, 256, 511, 512, 1024, 1025]
    for side in sides if on_cpu and dtype != "f4" else [*sides, 2047, 2048]:
        a, b = whole(rng, (2, side + 1, side), dtype), whole(rng, (2, side, side), dtype)
        x, y = claret.asarray(a), claret.asarray(b)
        check_product(a[0, 1:], b[1], x[0, 1:], y[1], f"offset {side}")
        check_product(b[1].T, a[1].T, y[1].T, x[1].T, f"transposed {side}")
        check_product(a[0], b[0], placed(a[0], "offset"), placed(b[0], "strided"), f"rows {side}")


@pytest.mark.parametrize("side", [128, 1024, 2048])
def test_stacks(rng, side):
    count = 32 if side < 1024 or not on_cpu else 3
    a, b = whole(rng, (count, side, side), "f4"), whole(rng, (count, side, side), "f4")
    x, y = claret.asarray(a), claret.asarray(b)
    check_product(a, b, x, y, "whole")
    check_product(a[1:3], b[1:3], x[1:3], y[1:3], "offset")
    check_product(a[:3:2], b[:2].mT, x[:3:2], y[:2].mT, "strided")
    check_product(a[1], b[1:3], x[1], y[1:3], "broadcast")


@pytest.mark.parametrize("count", [65535, 65536, 70001])
@pytest.mark.parametrize("dtype", ["f4", "i4"])
def test_more_products_than_a_grid_has_layers(rng, count, dtype):
    a, b = whole(rng, (count + 1, 17, 3), dtype), whole(rng, (count, 3, 17), dtype)
    check_product(a[1:], b, claret.asarray(a)[1:], claret.asarray(b), count)


@pytest.mark.parametrize("depth", [1023, 1024, 8192, 8193, 300_001])
def test_a_long_inner_axis(rng, depth):
    for rows, batch in [(16, ()), (17, ()), (17, (3,))] + [(1000, (2,))] * (depth < 10_000):
        a, b = whole(rng, (*batch, rows, depth), "f4"), whole(rng, (*batch, rows, depth), "f4")
        x, y = placed(a, "offset"), claret.asarray(b)
        check_product(a, b.mT, x, y.mT, f"by rows {rows}")
        check_product(a, b.mT, x.mT.copy().mT, y.mT.copy(), f"by columns {rows}")


def test_a_long_sum_does_not_stall():
    need_memory(2 * GIB, 4 * GIB)
    x = claret.ones((20_000_000, 17), "f4")
    check(x.T @ x, np.full((17, 17), 2e7, "f4"), "product")
    check(x[:, 0] @ x, np.full(17, 2e7, "f4"), "vector")


@pytest.mark.parametrize("rows", [2_000_001, 20_000_001])
def test_tall_and_wide(rng, rows):
    need_memory(2 * GIB, 8 * GIB)
    a, b = whole(rng, (rows, 17), "f4"), whole(rng, (17, 17), "f4")
    x, y = claret.asarray(a), claret.asarray(b)
    check_product(a[1:], b, x[1:], y, "tall")
    check_product(b, a.T, y, x.T, "wide")


def test_more_results_than_32_bits_count(rng):
    need_memory(10 * GIB, 2 * GIB)
    host = whole(rng, (46400, 17), "f4")
    x = claret.asarray(host)
    product = x @ x.T
    check(product[-40:], host[-40:] @ host.T, "last rows")
    check(product.sum(axis=1, dtype="f8"), host.astype("f8") @ host.sum(axis=0, dtype="f8"), "sums")
    del product
    wide = claret.ones((20, 110_000_000), "f4")
    wide[-1] = 2
    check(wide[:, -40:] @ wide[:, -40:].T, 40 * np.outer(*[[1] * 19 + [2]] * 2).astype("f4"), "far")
