"""Random fills, against Philox written in NumPy and the formulas of the manual."""

import math
import zlib

import numpy as np
import pytest
from claret import BitGenerator, broadcast_to, empty, zeros

LOW = 2**32 - 1
FLOATS = [np.float16, np.float32, np.float64]


def philox(blocks, seed, stream=0, counter=0):
    """The stream's bytes, by the paper of Salmon, Moraes, Dror and Shaw."""
    counters = np.arange(blocks, dtype=np.uint64) + np.uint64(counter)
    a, b = counters & LOW, counters >> 32
    c, d = np.full_like(a, stream & LOW), np.full_like(a, stream >> 32)
    for turn in range(10):
        keys = (seed + turn * 0x9E3779B9) & LOW, ((seed >> 32) + turn * 0xBB67AE85) & LOW
        left, right = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = right >> 32 ^ b ^ keys[0], right & LOW, left >> 32 ^ d ^ keys[1], left & LOW
    return np.stack([a, b, c, d], axis=1).astype("<u4").view(np.uint8).ravel()


def words(count, size, *state):
    return philox(count * size // 16 + 1, *state).view(f"<u{size}")[:count]


def word_size(dtype):
    return max(np.dtype(dtype).itemsize, 4)


@pytest.mark.shapes
@pytest.mark.parametrize("dtype", [np.int8, np.uint32, np.int64])
def test_bits_are_the_stream_and_the_counter_moves_past_them(dtype):
    size, state = np.dtype(dtype).itemsize, (0xFEDCBA9876543210, 2**40 + 5)
    for start in (0, 2**32 - 3, 2**64 - 3):
        for count in (0, 1, 3, 17, 31, 32, 33, 1023, 70001):
            generator = BitGenerator(*state, start)
            got = generator.fill_bits(empty((count,), dtype)).get()
            np.testing.assert_array_equal(got, words(count, size, *state, start).view(dtype))
            assert generator.state[2] == (start + math.ceil(count * size / 16)) % 2**64


@pytest.mark.shapes
@pytest.mark.parametrize("key", [np.s_[1:], np.s_[-2:0:-1, 3::2]])
def test_a_view_gets_the_numbers_in_c_order_and_nothing_else_changes(key):
    whole, wanted = zeros((37, 45), np.uint32), np.zeros((37, 45), np.uint32)
    BitGenerator(3).fill_bits(whole[key])
    wanted[key] = words(wanted[key].size, 4, 3).reshape(wanted[key].shape)
    np.testing.assert_array_equal(whole.get(), wanted)


@pytest.mark.shapes
def test_a_reversed_target_gets_the_same_normals_and_integers():
    for dtype, method, *bounds in [(np.float32, "normal"), (np.uint32, "integers", 0, 2**31 + 1)]:
        dense, backward = empty((1665,), dtype), empty((1665,), dtype)[::-1]
        for target in (dense, backward):
            getattr(BitGenerator(8), f"fill_{method}")(target, *bounds)
        np.testing.assert_array_equal(backward.get(), dense.get())


@pytest.mark.shapes
@pytest.mark.parametrize("dtype", FLOATS)
def test_uniform_is_the_high_bits_of_each_word(dtype):
    size = word_size(dtype)
    digits = 24 if size == 4 else 53
    exact = (words(50001, size, 5) >> (8 * size - digits)) / 2.0**digits
    wanted = exact.astype(dtype)
    wanted = np.where(wanted > exact, np.nextafter(wanted, dtype(0)), wanted)
    np.testing.assert_array_equal(
        BitGenerator(5).fill_uniform(empty((50001,), dtype)).get(), wanted
    )


def test_uniform_never_gives_one():
    # A conversion that rounded would turn one of this seed's words into 1.
    firsts = words(2**22, 4, 11)
    assert firsts.max() >= 2**32 - 2**7
    for dtype in FLOATS[:2]:
        got = BitGenerator(11).fill_uniform(empty(firsts.shape, dtype)).get()
        assert got.min() >= 0
        assert got.max() == np.nextafter(dtype(1), dtype(0))


@pytest.mark.parametrize("dtype", FLOATS)
def test_uniform_keeps_within_any_range(dtype):
    gap, most = float(np.finfo(dtype).eps), float(np.finfo(dtype).max)
    for low, high in [(0.1, 0.3), (-3, -1), (-1, 0), (1, 1 + gap), (1, 1 + 4 * gap), (0, most)]:
        got = BitGenerator(1).fill_uniform(empty((20000,), dtype), low, high).get()
        for values in (got, got.astype(float)):
            assert (values >= low).all()
            assert (values < high).all()
        if high - low > 0.1:
            assert np.mean((got.astype(float) - low) / (high - low)) == pytest.approx(0.5, abs=0.01)


@pytest.mark.shapes
@pytest.mark.parametrize("dtype", FLOATS)
def test_normal_is_the_box_muller_transform(dtype):
    size = word_size(dtype)
    pairs, whole = words(200000, size, 9).reshape(-1, 2), np.longdouble(2) ** (8 * size)
    fraction = pairs[:, 0].astype(f"f{size}") + 0.5
    radius = np.sqrt(-2 * np.log(fraction / whole))
    angle = pairs[:, 1] / whole * 8 * np.arctan(np.longdouble(1))
    wanted = (radius * [np.cos(angle), np.sin(angle)]).T.ravel()[:-1]
    got = BitGenerator(9).fill_normal(empty(wanted.shape, dtype)).get()
    assert (abs(got - wanted) <= 3 * np.finfo(dtype).eps * radius.repeat(2)[:-1]).all()
    scaled = BitGenerator(9).fill_normal(empty(wanted.shape, dtype), 3, 0.5).get()
    np.testing.assert_allclose(scaled, 3 + 0.5 * wanted, atol=8 * np.finfo(dtype).eps)


@pytest.mark.shapes
def test_normals_have_the_same_bits_on_every_device():
    # The test above checks the values. These are their checksums, as PoCL gave them on x86-64.
    draws = (BitGenerator(9).fill_normal(empty((199999,), dtype), 3, 0.7).get() for dtype in FLOATS)
    assert [zlib.crc32(values) for values in draws] == [1790639434, 804040709, 51491993]


@pytest.mark.shapes
@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.uint32, np.int64, np.uint64])
def test_integers_are_scaled_words_unless_those_are_rejected(dtype):
    info, bits = np.iinfo(dtype), 8 * word_size(dtype)
    drawn = words(3001, bits // 8, 4).astype(object)
    middle = (info.min + info.max) // 2
    for low, high in [(info.min, info.max), (info.min, middle + 1), (5, 11), (7, 7)]:
        count = high - low + 1
        got = BitGenerator(4).fill_integers(empty((3001,), dtype), low, high, endpoint=True).get()
        kept = drawn * count % 2**bits >= 2**bits % count
        assert got[kept].tolist() == (low + (drawn * count >> bits))[kept].tolist()
        assert low <= got.min() <= got.max() <= high


@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
def test_integers_are_unbiased_where_scaling_alone_is_not(dtype):
    # Scaled to three quarters of their range, half of all words would give a multiple of 3.
    count = 3 * (np.iinfo(dtype).max + 1) // 4
    got = BitGenerator(2).fill_integers(empty((300000,), dtype), 0, count).get()
    for classes in (got % 3, got // (count // 3)):
        np.testing.assert_allclose(np.bincount(classes.astype(int)), 100000, atol=1200)
    assert len(np.unique(got)) > 299950


def test_integers_leave_out_the_upper_bound():
    for dtype, low, high in [(np.bool_, 0, 2), (np.int8, -128, 128), (np.int64, -2, 3)]:
        got = BitGenerator(1).fill_integers(empty((9999,), dtype), low, high).get()
        assert np.unique(got).tolist() == list(range(low, high))


@pytest.mark.parametrize("algorithm", ["philox", "threefry"])
def test_seeds_and_streams_are_uncorrelated(algorithm):
    states = [(0, 0), (1, 0), (0, 1), (2**32, 0), (0, 2**32), (1, 1)]
    generators = [BitGenerator(*state, algorithm=algorithm) for state in states]
    draws = [generator.fill_uniform(empty((40000,), np.float32)).get() for generator in generators]
    np.testing.assert_allclose(np.corrcoef(draws), np.eye(len(states)), atol=0.02)


@pytest.mark.parametrize(
    ("method", "dtype", "arguments", "error", "phrase"),
    [
        ("bits", "f4", (), TypeError, "integer dtype, not float32"),
        ("uniform", "i4", (), TypeError, "float dtype, not int32"),
        ("normal", "c8", (), TypeError, "not complex64"),
        ("uniform", "f4", (2, 1), ValueError, "no float32 lies"),
        ("uniform", "f4", (1, 1 + 1e-9), ValueError, "no float32 lies"),
        ("uniform", "f8", (0, np.nan), ValueError, "no float64 lies"),
        ("uniform", "f8", (-1e308, 1e308), OverflowError, "too wide"),
        ("uniform", "f2", (0, 1e5), OverflowError, "too wide"),
        ("uniform", "f2", (-1e5, 0), OverflowError, "too wide"),
        ("uniform", "f4", (-np.inf, 0), OverflowError, "too wide"),
        ("normal", "f4", (0, -1), ValueError, "deviation"),
        ("integers", "i4", (3, 3), ValueError, "less than high"),
        ("integers", "u1", (-1, 3), ValueError, "low is out of bounds for uint8"),
        ("integers", "i1", (0, 129), ValueError, "high is out of bounds for int8"),
        ("integers", "?", (0, 3), ValueError, "high is out of bounds for bool"),
        ("integers", "i4", (0, 2.5), TypeError, "integer number"),
    ],
)
def test_a_refused_fill_leaves_the_counter(method, dtype, arguments, error, phrase):
    generator = BitGenerator(1)
    with pytest.raises(error, match=phrase):
        getattr(generator, f"fill_{method}")(empty((5,), dtype), *arguments)
    assert generator.state[2] == 0


def test_a_broadcast_cannot_be_filled():
    with pytest.raises(ValueError, match="read-only"):
        BitGenerator(1).fill_uniform(broadcast_to(empty((3,), np.float32), (2, 3)))
