"""Arrays past 2**30, 2**31 and 2**32 elements, where indices and counts need more bits.

The inputs repeat a short row, so the right results are known a piece at a time.
"""

import claret
import numpy as np
import pytest
from sizes import GIB, check, need_memory

PERIOD = 4099
ROW = (np.arange(PERIOD) % 251).astype("u1")
PIECE = PERIOD * 2**14


def repeated(size):
    """A view, at an odd offset, of ROW over and over."""
    return claret.tile(np.roll(ROW, 1), size // PERIOD + 2)[1 : size + 1]


def check_periodic(actual, size, row, note):
    assert actual.shape == (size,), note
    piece = np.tile(row, PIECE // len(row))
    for start in range(0, size, len(piece)):
        check(actual[start : start + len(piece)], piece[: size - start], f"{note} from {start}")


def counts_in(size):
    return np.bincount(ROW) * (size // PERIOD) + np.bincount(ROW[: size % PERIOD], minlength=251)


@pytest.mark.parametrize("size", [2**31 - 2**24 - 1, 2**31 - 1, 2**31 + 9, 2**32 + 9])
def test_patterns(size):
    need_memory(size + GIB // 8, 3 * size)
    x, counts = repeated(size), counts_in(size)
    check_periodic(x + 1, size, ROW + 1, "add")
    check_periodic(x[::-1] * 2, size, np.roll(ROW[::-1], size % PERIOD) * 2, "reversed")
    check(x.sum(), np.uint64(counts @ np.arange(251)), "sum")
    check(claret.bincount(x), counts, "bincount")
    check_periodic(x.cumsum(dtype="u1"), size, np.tile(ROW, 256).cumsum(dtype="u1"), "cumsum")
    check_periodic(x[x > 0], int(counts[1:].sum()), ROW[ROW > 0], "select")
    rows = x[: size // PERIOD * PERIOD].reshape(-1, PERIOD)
    check(rows.sum(0), ROW.astype("u8") * len(rows), "columns")
    check(rows.T.copy().min(1), ROW, "transposed")
    places = np.array([0, size // 2, size - 1])
    check(x[places], ROW[places % PERIOD], "gather")
    x[places[1:]] = np.array([254, 255], "u1")
    check(x.argmax(), np.int64(size - 1), "argmax")
    check(claret.flatnonzero(x > 253), places[1:], "positions")


@pytest.mark.parametrize("size", [2**30 - 2**16, 2**30 + 9, 2**32 + 9])
def test_sort(size):
    need_memory(size + GIB // 8, 4 * size)
    keys, ends = claret.sort(repeated(size)), np.cumsum(counts_in(size))
    for value, (start, end) in enumerate(zip([0, *ends[:-1]], ends, strict=True)):
        check(keys[start:end], np.full(end - start, value, "u1"), value)


@pytest.mark.parametrize("rows", [2**25 - 1, 2**25 + 1])
def test_transforms(rng, rows):
    """From 16 GiB on, VkFFT counts in 64 bits."""
    need_memory(17 * GIB, 60 * GIB)
    host = (rng.normal(size=(101, 64)) + 0j).astype("c8")
    result = claret.fft.fft(claret.tile(host, (rows // 101 + 1, 1))[:rows])
    expected = claret.tile(np.fft.fft(host), (2**14, 1))
    for start in range(0, rows, len(expected)):
        piece = result[start : start + len(expected)]
        assert abs(piece - expected[: len(piece)]).max() < 1e-4, start
