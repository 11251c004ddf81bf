"""Sorts of keys that are spread unevenly, which a CPU deals into buckets by their actual range."""

import claret
import numpy as np
import pytest

# On both sides of: the shortest rows, a block, and a row of several tiles.
SHAPES = [(5, 32), (5, 33), (3, 1024), (3, 1025), (2, 9001), (1, 65535), (1, 65536), (2, 70_001)]


def float_spreads(rng, shape, dtype):
    info, size = np.finfo(dtype), shape[0] * shape[1]
    normal, rare = rng.normal(size=shape), rng.random(shape) < 0.001
    tiny = info.smallest_subnormal
    yield "normal", normal
    yield "sorted", np.sort(normal)
    for place in 1, 16, 17, shape[1] - 1:
        nearly = np.sort(normal)
        nearly[:, [place - 1, place]] = nearly[:, [place, place - 1]]
        yield f"sorted but at {place}", nearly
    yield "some NaN", np.where(normal > 1, np.nan, normal)
    yield "zeros and NaN", rng.choice([0.0, -0.0, np.nan], shape)
    yield "up to zero, and NaN", np.where(normal > 1, np.nan, np.minimum(normal, 0))
    yield "down to zero, and NaN", np.where(normal < -1, np.nan, np.maximum(normal, 0))
    yield "all NaN but a few", np.where(rare, normal, np.nan)
    yield "rare outliers", np.where(rare, normal * 1000, 1 + normal * 1e-3)
    yield "rare tiny ones", np.where(rare, normal * tiny * 9, np.sign(normal) + normal)
    yield "edges", rng.choice([-np.inf, -info.max, -tiny, 0, tiny, info.max, np.inf], shape)
    yield "near ties", np.round(normal, 2) * (1 + info.eps * rng.integers(0, 9, shape))
    yield "any bits", rng.integers(0, 256, size * info.bits // 8, "u1").view(dtype).reshape(shape)


def integer_spreads(rng, shape, dtype):
    info, size = np.iinfo(dtype), shape[0] * shape[1]
    bits = rng.integers(info.min, info.max, shape, dtype, endpoint=True)
    few, rare = rng.integers(0, 100, shape, dtype), rng.random(shape) < 0.001
    yield "any bits", bits
    yield "equal", np.full(shape, 7)
    yield "few", few
    yield "few, and the greatest", np.where(few < 9, info.max, few)
    yield "few, and the least", np.where(few < 9, info.min, few)
    yield "only the ends", np.where(few < 9, info.min, np.full(shape, info.max, dtype))
    yield "equal but a few", np.where(rare, bits, 7)
    yield "11 bits", rng.integers(0, 2048, shape)
    yield "12 bits", rng.integers(0, 2049, shape)
    yield "every size", bits >> rng.integers(0, info.bits, shape, dtype)
    yield "clusters", bits >> (info.bits - 2) << (info.bits - 2) | few
    yield "falling", np.arange(size, 0, -1).reshape(shape)
    yield "buckets of one size", np.arange(size).reshape(shape) % 64


def bits_of(keys):
    return keys.view(f"u{keys.itemsize}")


@pytest.mark.full(but="float64")
@pytest.mark.parametrize(
    "dtype", ["float64", "int64", "float32", "float16", "uint32", "int16", "uint8"]
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_spread_is_sorted_stably(dtype):
    rng = np.random.default_rng(3)
    spreads = float_spreads if "float" in dtype else integer_spreads
    for shape in SHAPES:
        for name, values in spreads(rng, shape, dtype):
            host = values.astype(dtype)
            keys = claret.asarray(host)
            for descending in False, True:
                reverse = -host if "float" in dtype else ~host
                order = np.argsort(reverse if descending else host, stable=True)
                found = claret.argsort(keys, descending=descending).get()
                assert np.array_equal(found, order), (name, shape, descending)
                # A copy's memory serves as the scratch.
                operand = keys[:, ::-1].copy()[:, ::-1] if descending else keys
                result = claret.sort(operand, descending=descending).get()
                expected = np.take_along_axis(host, order, 1)
                assert np.array_equal(bits_of(result), bits_of(expected)), (name, shape, descending)
            assert np.array_equal(bits_of(keys.get()), bits_of(host))


def test_buckets_that_share_lines_of_the_cache():
    host = np.random.default_rng(4).permutation(1 << 19)
    host[1000:2000].sort()  # whole chunks of one digit, among those that are collected
    host[5000:6000] = host[4999]
    assert np.array_equal(claret.argsort(claret.asarray(host)).get(), np.argsort(host, stable=True))
