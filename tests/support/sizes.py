"""Sizes on both sides of every threshold, and views with offsets and strides.

docs/reference/thresholds.md lists the thresholds. Most depend on the device and its tuning, so the
sizes form a ladder with a rung at each power of two, one on each side of it, and one between.
"""

import claret
import numpy as np
import pytest

GIB = 1 << 30
VIEWS = {"dense": (0, 1), "offset": (3, 1), "strided": (1, 2), "reversed": (2, -1)}


def ladder(top):
    rungs = {2**k + step for k in range(top + 1) for step in (-1, 0, 1, 2**k // 2 + 3)}
    return sorted(size for size in rungs if 0 < size <= 2**top + 1)


def matrices(top):
    """Shapes of about 2**top elements, from tall to wide, with each short side near a threshold."""
    sides = [2, 11, 12, 15, 16, 17, 31, 33, 63, 64, 65, 255, 256, 257, 2047, 2048, 2049]
    tall = [(2**top // side + 1, side) for side in sides]
    return [*tall, *(shape[::-1] for shape in tall), *((5, side) for side in sides)]


def placed(host, view):
    """These values on the device, with that view's offset and step along the last axis."""
    start, step = VIEWS[view]
    length = host.shape[-1] * abs(step)
    base = claret.full((*host.shape[:-1], start + length), 77, host.dtype)
    part = base[..., start:][..., ::step]
    part[...] = host
    return part


def check(actual, expected, note, tolerance=0):
    """Every element is NumPy's, or within the tolerance of it."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), note
    wrong = ~(abs(actual - expected) <= tolerance) if tolerance else actual != expected
    assert not wrong.any(), f"{note}: {wrong.sum()} wrong, the first at {wrong.argmax()}"


def need_memory(largest, total):
    device = claret.get_queue().device
    if device.max_allocation < largest or device.global_memory < total:
        pytest.skip("the device has too little memory")


each_view = pytest.mark.parametrize("view", VIEWS)
