"""The keywords, edge cases and errors of the building, indexing and numerical routines.

Each case is run as a line of the table is, beside NumPy, on a few small arrays.
"""

import builtins
import os
import zlib

import claret
import numpy as np
import pytest
from call_table import Line, compare
from checks import run_python, same
from tool import BUILD

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")

_rng = np.random.default_rng(21)
ARRAYS = {
    "x": _rng.normal(0, 3, 12),
    "f": _rng.normal(0, 3, 12).astype(np.float32),
    "z": _rng.normal(0, 3, 12) + 1j * _rng.normal(0, 3, 12),
    "m": _rng.normal(0, 3, (4, 6)),
    "t": _rng.normal(0, 3, (3, 4, 5)),
    "k": _rng.integers(0, 5, 12),
    "b": _rng.random(12) < 0.5,
}

VALUES = """
np.insert(m, 1, 5), np.insert(m, -1, [1, 2, 3, 4], axis=1), np.insert(m, [1], [[1], [2], [3], [4]], 1)
np.insert(m, 4, m[:2], axis=0), np.insert(x, 3, [1, 2]), np.insert(x, [], []), np.insert(k, 12, 2.7)
np.insert(x, [12, 0, -1, 3, 3, 3], x[:6]), np.insert(x, slice(0, None, 2), 0), np.insert(x, b, 9)
np.insert(t, k[:7], t[:, :1], axis=1), np.insert(x[:0], [0] * 5, x[:5]), np.insert(x, k[0], 1)
np.insert([1, 2, 3], 1, x[0]), np.insert(m.T, [2, 2], [[1], [2]], axis=0)
np.delete(m, 1), np.delete(m, [], 0), np.delete(m, [[1, 1], [-1, 0]], 1), np.delete(x, b)
np.delete(t, slice(None, None, -2), 2), np.delete(m.T, slice(1, 5, 3), 0), np.delete(x, slice(5, 2))
np.delete(x, slice(None)), np.delete(x, [0, 2, 4, 6, 6]), np.delete(m, [True, False] * 3, 1), np.delete(x, k[0])
np.resize(m.T, (5, 7)), np.resize(m, 5), np.resize(x[:0], (2, 2)), np.resize(x, (0, 3)), np.resize(2, 3)
a = np.pad(m, ((1, 2), (0, 3))); np.trim_zeros(a), np.trim_zeros(a, "f"), np.trim_zeros(a, "B", axis=1)
np.trim_zeros(x * 0), np.trim_zeros(x * 0, "b"), np.trim_zeros([0, 1, 0, 2, 0]), np.trim_zeros(x[:0])
np.append(f, 1.5), np.append(k, [[1], [2]]), np.append([], x), np.append(b, True)
np.block([x, 1, [2][0]]), np.block([[1, 2], [x[:2]]]), np.block(m), np.block([[[m]], [[m]]]), np.block(3)
np.r_[f, 1.5], np.r_[1, 2], np.r_[True, b], np.r_[[1, 2], 0.5], np.r_[:3, 5:1:-2], np.r_["-1", m, m]
np.r_["0,2,0", x, x], np.r_["1,3,1", x, x], np.r_["0,3,-2", 0:12, x], np.r_[x[0], 0:1:3j]
np.c_[1, 2], np.c_[m, x[:4]], np.c_[0:3, 3:6], np.c_[m[:1], 0, 0], np.c_[t, t], np.r_[m, m]
np.mgrid[0:1:0.25], np.mgrid[:5], np.mgrid[0:1:1j], np.mgrid[5:0:-2, 1:2], np.mgrid[0:3,]
np.mgrid[x.min() : x.max() : 4j, k.min() : 3], np.ogrid[-1:1:3j, :2, 0.5:2], np.ogrid[1:4]
np.mgrid[np.float32(0) : np.float32(1) : 3j, :2], np.mgrid[:0, :3]
np.indices(()), np.indices((2, 3), np.float32), np.indices((0, 2)), np.indices((3,), float, True)
np.fromfunction(lambda r, c, by: r == c + by, (3, 3), dtype=int, by=1), np.fromfunction(lambda r: r, (2,))
np.ix_([], [True, False, True], range(2)), m[np.ix_([0, 2], [5, 1])]
np.diag(k, -2), np.diag(m, 7), np.diagflat([[1, 2], [3, 4]], 1), np.diagflat(2.0), np.diag(b)
np.tri(3, dtype=bool), np.tri(2, 5, -1, np.int8), np.tri(0), np.diag_indices(2, 3)
a = np.zeros((3, 3, 3)); np.fill_diagonal(a, [1, 2]); c = m.copy(); np.fill_diagonal(c.T, m); a, c
a = np.zeros((9, 3), int); np.fill_diagonal(a, 4.5, True); np.fill_diagonal(a[:4], [1, 2, 3, 4], True); a
np.vander(f, 0), np.vander(f, 1), np.vander(k[:3]), np.vander(b, 3, True), np.vander(z, 3)
np.vander(x / 3, 16), np.vander(x / 3, 17), np.vander(k, 17, True)
[np.rot90(t, turns, (0, -1)) for turns in range(-1, 4)]
[np.rollaxis(t, axis, start) for axis in range(3) for start in range(-3, 4)]
np.split(x, k[:3]), np.array_split(x[:2], 4), np.hsplit(x, 3), np.split(m, 2.0, -1), np.split(x, [])
np.atleast_3d(1, [1, 2]), np.atleast_2d(x[0]), np.atleast_1d(), np.dstack([x, x]), np.dstack([1, 2])
np.array_equiv([1, 2], [[1, 2], [1, 2]]), np.array_equiv(x, m), np.array_equiv(x, x[0])
a = np.require(m.T, np.float32, "F"), np.require(np.broadcast_to(x, (2, 12)), None, ["writeable"]); a, a[0].flags.f_contiguous, a[1].flags.writeable
np.asfortranarray(2), np.asfortranarray(m).strides, np.asanyarray(m.T, order="C").strides
c = np.broadcast(m[:2, :1], [1, 2]); list(c), c.index, c.numiter, np.broadcast(c, 3).shape
np.argwhere(x[0]), np.argwhere(x[0] * 0), np.argwhere(t > 2), np.argwhere(m[:0])
np.compress([0, 1, 1], m, 0), np.compress([1, 0, 2], m), np.compress([1, 0, 0, 0, 0, 0], m, 0), np.extract(k, x)
a = np.zeros((4, 2)); m.compress([1, 0, 1], 1, a); a
np.select([b], [f]), np.select([b, k > 1], [1, 2.5]), np.select([b[:, None], b], [k, f], np.nan), np.select([True], [x])
np.choose(k % 2, [f, 1.5]), np.choose(b, [3, 4]), np.choose(k - 2, [x, k, 7], mode="clip"), np.choose(0 * k, [x])
np.choose(k[:6, None] % 4, m), np.choose(k[0] % 4, m), np.choose([1, 0], [[1, 2], [3, 4]]), (k % 2).choose(x, -x)
np.choose(k * 8, range(33)), np.choose(k * 7, range(32)), np.choose(k * 8, [x + c for c in range(32)] + [0])
a = np.zeros(12, np.float32); np.choose(k, [1, 2], a, "wrap"); a
np.piecewise(x, x > 0, [1]), np.piecewise(k, [b], [lambda y, by: y / by, -1], 2), np.piecewise(x, [x > 99], [np.max])
np.piecewise(2.5, [False, True], [1, lambda y: y * 2]), np.piecewise(m, [m > 0], [lambda y: y - y.mean()])
a = m.copy(); np.place(a.T, m.T > 0, [1, 2, 3]); c = k.copy(); np.place(c, b.reshape(3, 4), 7.5); a, c
a = m.copy(); np.putmask(a.T, m.T > 0, x[:5]); c = x.copy(); np.putmask(c, k, 1); np.putmask(c, ~b, c[::-1]); a, c
np.unravel_index(k.reshape(3, 4), (2, 3), "F"), np.unravel_index([1, 2], 5), np.unravel_index(k[:0], (0, 3))
np.unravel_index(k + 2**32 - 6, (3, 2**32 // 3)), np.unravel_index(k * 2**33, (5, 3, 2**32)), np.unravel_index(k[0] * 0, ())
np.ravel_multi_index((k, 2), (5, 3)), np.ravel_multi_index(np.stack([k, k]), (5, 5)), np.ravel_multi_index((1, 2), (3, 4))
np.ravel_multi_index((k[:, None] - 9, b), (4, 2), "wrap", "F"), np.ravel_multi_index([k[:0]], 3)
np.apply_along_axis(np.diag, 1, t), np.apply_along_axis(lambda y, by: y.max() * by, 0, m, by=2), np.apply_along_axis(len, 0, x)
np.apply_over_axes(lambda y, axis: y.cumsum(axis), m, -1), np.apply_over_axes(np.max, t, (1, 0))
np.vectorize(lambda y, p: (np.polyval(p, y), y > 0), excluded=["p"])(x, p=[1, 2]), np.vectorize(abs, otypes=[int])(x[:0])
np.vectorize(otypes=[float])(lambda y: 1 if y > 0 else np.exp(y))(m), np.vectorize(sum, signature="(n)->()")(m)
np.logspace(0, 2, 3, base=[2, 3]), np.logspace([0, 1], 3, 4, False, [2, 3], axis=-1), np.logspace(0, 3, 4, 1, 2, "f4")
np.geomspace(-1, -1000, 4), np.geomspace(1j, 1000j, 4), np.geomspace([1, 2], 8, 3, axis=1), np.geomspace(3, 9, 1), np.geomspace(3, 9, 0)
np.geomspace(1, 1000, 4, dtype=np.float32), np.geomspace(0.3, 7.1, 9)[::8] == np.array([0.3, 7.1])
[window(count) for window in (np.bartlett, np.blackman, np.hamming, np.hanning) for count in (-1, 0, 1, 5, 6)]
np.kaiser(1, 3), np.kaiser(0, 3), np.kaiser(7, 0), np.kaiser(8, 14)
np.gradient(k), np.gradient(f, 0.1), np.gradient(z, edge_order=2), np.gradient(k.astype(np.uint8), x[0])
np.gradient(m, np.sort(x[:4]), [0, 1, 3, 4, 8, 9], edge_order=2), np.gradient(t, 2, axis=(2, 0)), np.gradient(x[:2], [0, 3])
np.gradient(np.where(k == 1, np.nan, x), np.arange(12) * 2), np.gradient(f, np.arange(12, 0, -1, dtype=np.uint8) ** 2)
np.trapezoid(k), np.trapezoid(m, x[:4], axis=0), np.trapezoid(t, t * t, axis=1), np.trapezoid(f, dx=2), np.trapezoid(x[:1]), np.trapezoid(x, dx=x[1:])
np.ediff1d(k, 9, [1, 2]), np.ediff1d(f, to_end=1.5), np.ediff1d(x[:1], to_begin=m), np.ediff1d([1, 4])
np.unwrap(k * 3, period=4), np.unwrap(k * 3, period=5), np.unwrap(f), np.unwrap(m, 5, 0), np.unwrap(k * 2)
np.average(k), np.average(k, weights=k + 1), np.average(f, weights=k), np.average(m, 0, returned=True, keepdims=True)
np.average(t, (2, 0), abs(t[:, 0].T), True), np.average(x, weights=abs(x), returned=True), np.average(m, -1, abs(m))
np.cov(x), np.cov(f, bias=True), np.cov(m, rowvar=False, ddof=2), np.cov(z, x), np.cov(f, f[::-1], dtype=np.float32)
np.cov(m, aweights=abs(x[:6])), np.cov(m, m[0], fweights=k[:6] + 1), np.cov(m.T, m[:1], False), np.cov(x[:1]), np.cov(m[:0])
np.corrcoef(x), np.corrcoef(z, x), np.corrcoef(m, rowvar=False), np.corrcoef(k, b)
np.cross([1, 2], x[:2]), np.cross(m[:, :2], m[:, 3:], axisc=0), np.cross(m[:3], m[:2], axis=0), np.cross([1, 0, 0], [0, 1, 0])
np.kron(m, x), np.kron(k, 2), np.kron(t[:, :2, :2], m.T), np.kron(b, b), np.inner(2, x), np.inner(t, t[0]), np.inner(z, z)
np.fix(k), np.fix([-1.5, 2.5]), np.isposinf(k), np.isneginf([-np.inf, np.nan]), np.isposinf(np.inf), np.isposinf(b)
a = np.array([np.nan, np.inf, -np.inf, 1], np.float32); np.nan_to_num(a), np.nan_to_num(a[0]), np.nan_to_num(k), np.nan_to_num(a, False, 2, 3, 4), a
np.nan_to_num(np.array([complex(np.nan, np.inf), 1j])), np.nan_to_num(np.nan), np.nan_to_num([1, np.nan])
np.isreal(z * b), np.iscomplex(x[0]), np.iscomplexobj([1, z[0]]), np.isrealobj(2), np.real_if_close(z), np.real_if_close(z, 1e18)
np.emath.sqrt(k - 2), np.emath.sqrt(f), np.emath.sqrt(-4), np.emath.power(k + 1, -2), np.emath.power(x, 0.5), np.emath.logn(k + 2, 8), np.emath.logn(2, 8)
np.polyval([1, 2], f), np.polyval(f[:3], f), np.polyval([2, 1], 3), np.polyval(k[:3], 2), np.polyval(m[:3], x[:6]), np.polyval([], x), np.polyval([x[0], 1], x)
np.polyder([1, 2, 3], 0), np.polyder(k, 3), np.polyder([5], 2), np.polyint([1, 2]), np.polyint(f, 2, 3), np.polyint(k, 0), np.polyint(f, k=f[0])
np.polyadd(1, [1, 2]), np.polysub([1, 2], k), np.polymul([0, 1, 2], [3, 4]), np.polydiv([1, 0, -1], [1, 1]), np.polydiv([1], [1, 2]), np.polydiv(z[:4], 2)
np.poly([]), np.poly([1, 2]), np.poly([1j, -1j, 2]), np.poly(z[:3]), np.poly(f[:3])
np.roots([0, 0, 2, -4, 0]), np.roots([0, 0]), np.roots([3]), np.roots([1, 0, 0]), np.sort(np.roots([1, 0, 1]).imag)
np.polyfit(k, x, 1), np.polyfit(f, f[::-1], 2), np.polyfit(x[:4], m, 1, cov=True), np.polyfit(x, z, 1, w=k + 1, cov="unscaled")
np.polyfit(x[:2], x[2:4], 3, full=True)
p = np.poly1d([0, 2, 0, -8]); p.c, p.order, len(p), p[2], p[7], list(p), np.sort(p.r), p(3), p(m), str(p), repr(p)
p = np.poly1d([1, 2], True, "s"); str(p), (p**2).c, (1 - p).c, (p / 2).c, [r.c for r in p / [1, 1]], p(p).c, (-p + p).c, (x[0] * np.polyder(p).c)
p = np.poly1d(x[:2]); p[4] = 3; p.coeffs *= 2; p.c, p == p, p != p.deriv(), p.integ(2, [1, 2]).c, np.polyval(p, x), np.polymul(p, [1, 1]).c
np.pad(m, ((1, 2), (0, 1)), lambda line, widths, axis, given: line[: widths[0] + 1].fill(given["by"] + widths[1]), by=7)
np.lib.stride_tricks.sliding_window_view(t, (2, 3, 2), (1, -1, 2)), np.lib.stride_tricks.sliding_window_view(x, 0)
np.lib.stride_tricks.as_strided(x[5:], (2, 3), (-16, 8)), np.lib.stride_tricks.as_strided(m, (3, 2)), np.lib.stride_tricks.as_strided(m.T)
"""

ERRORS = """
np.insert(x, 13, 0)
np.insert(x, -13, 0)
np.insert(x, k + 9, 0)
np.insert(x, [[1]], 0)
np.insert(x, [1, 2], [1, 2, 3])
np.insert(m, 0, 1, axis=2)
np.delete(x, 12)
np.delete(x, [0, 1, 2, 3, -13])
np.delete(x, b[1:])
np.delete(x, [1.5])
np.resize(x, -1)
np.trim_zeros(x, "c")
np.block([[x], x])
np.block([x, (1, 2)])
np.block([[]])
np.r_[x, "0"]
np.r_["zero", x]
np.indices((-1,))
np.ix_(m)
np.diag(t)
np.diag_indices_from(m)
np.tril_indices_from(t)
np.fill_diagonal(t, 1)
np.vander(m)
np.vander(x, -1)
np.rot90(x)
np.rot90(m, 1, (0, -2))
np.rollaxis(m, 0, 3)
np.fliplr(x)
np.split(x, 5)
np.array_split(x, 0)
np.dsplit(m, 2)
np.asarray_chkfinite(x / 0)
np.require(x, requirements="CF")
np.broadcast(x, m)
np.compress(m > 0, m)
np.compress([0, 0, 0, 0, 1], m, 0)
np.select([k], [x])
np.select([b], [x, x])
np.choose(k, [x, x])
np.choose(k - 9, m)
np.choose(x, [x, x])
np.choose(k, [])
np.piecewise(x, [b], [1, 2, 3])
np.place(x, b[1:], 1)
np.place(x, b, [])
np.putmask(k, b, x)
np.putmask([1], [True], 2)
np.unravel_index(k, (2, 2))
np.unravel_index(k - 9, (9, 9))
np.unravel_index(x, (2, 2))
np.unravel_index(k, (0, 9))
np.ravel_multi_index((k, k), (9, 4))
np.ravel_multi_index((k, k), (9,))
np.ravel_multi_index((k, k), (9, 0), "wrap")
np.ravel_multi_index((k, k), (2**40, 2**40))
np.packbits(x)
np.packbits(b, bitorder="middle")
np.unpackbits(k)
np.unpackbits(k.astype(np.uint8), count=-97)
np.apply_along_axis(np.sum, 1, m[:0])
np.geomspace(0, 1)
np.geomspace(1, k)
np.gradient(x[:2], edge_order=2)
np.gradient(x, edge_order=3)
np.gradient(m, 1, 2, 3)
np.gradient(x, x[1:])
np.ediff1d(k, to_end=0.5)
np.average(m, weights=x[:4])
np.average(m, 1, x[:4])
np.average(x, weights=0 * x)
np.cov(t)
np.cov(x, ddof=0.5)
np.cov(x, fweights=abs(x))
np.cov(x, aweights=x)
np.cov(x, aweights=[1, 2])
np.cross(x, x)
np.inner(m, x)
np.isposinf(z)
np.polyder(x, -1)
np.polyint(x, 3, [1, 2])
np.polyfit(x, x[1:], 1)
np.polyfit(x, x, -1)
np.polyfit(x[:2], x[:2], 1, cov=True)
np.poly(m)
np.roots(m)
np.poly1d(m)
np.poly1d([1, 2]) ** 0.5
np.lib.stride_tricks.sliding_window_view(x, 13)
np.lib.stride_tricks.sliding_window_view(m, 2)
np.lib.stride_tricks.sliding_window_view(x, -1)
np.lib.stride_tricks.as_strided(x, (2, 2), (8,))
"""


def run(text, library):
    arrays = {name: library.array(values) for name, values in ARRAYS.items()}
    return Line("", text, {}).run({"np": library, **arrays})


def value_cases():
    """Compiling is the cost, so the scale says how many run: all of them from 2 on."""
    share = float(os.environ["CLARET_TEST_SCALE"]) / 2
    lines = VALUES.strip().splitlines()
    return [text for text in lines if zlib.crc32(text.encode()) % 100 < 100 * share]


@pytest.mark.parametrize("text", value_cases(), ids=lambda text: text[:60])
def test_values(text):
    compare(Line("", text, {"tol": "1e-10"}), "float64", run(text, claret), run(text, np))


@pytest.mark.full
@pytest.mark.parametrize("text", ERRORS.strip().splitlines())
def test_errors(text):
    with pytest.raises(Exception) as expected:  # noqa: B017 - NumPy chooses the class.
        run(text, np)
    with pytest.raises(next(c for c in expected.type.__mro__ if hasattr(builtins, c.__name__))):
        run(text, claret)


def test_an_index_out_of_range_is_named():
    rows = claret.asarray([0, 1, 2])
    with pytest.raises(ValueError, match="index 2 is out of range for a length of 2"):
        claret.ravel_multi_index((rows, rows), (3, 2))
    with pytest.raises(ValueError, match="index -1 is out of range for a length of 6"):
        claret.unravel_index(rows - 1, (3, 2))


@pytest.mark.full
def test_triangles_of_every_shape():
    for rows, columns in [(0, 3), (3, 0), (1, 1), (5, 5), (3, 8), (9, 4)]:
        for k in range(-10, 10):
            for name in "tril_indices", "triu_indices":
                actual = getattr(claret, name)(rows, k, columns)
                for pair in zip(actual, getattr(np, name)(rows, k, columns), strict=True):
                    same(*pair)


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize(("rows", "k", "columns"), [(6000, 0, 6000), (3, 2**23, 2**23 + 9)])
def test_a_large_triangle_has_more_places_than_float32_can_count(rows, k, columns):
    for pair in zip(
        claret.tril_indices(rows, k, columns), np.tril_indices(rows, k, columns), strict=True
    ):
        assert np.array_equal(pair[0].get(), pair[1])


@pytest.mark.full
def test_a_triangle_that_needs_64_bits_is_only_computed_where_it_is_read():
    side = 33000
    if claret.Device().max_allocation < 4 * side * (side + 1):
        pytest.skip("the device could never hold the indices")
    rows, columns = claret.tril_indices(side)
    ends = rows[-side - 1 :][:2].copy(), columns[-side - 1 :][:2].copy()
    del rows, columns
    assert [x.tolist() for x in ends] == [[side - 2, side - 1], [side - 2, 0]]


@pytest.mark.shapes
@pytest.mark.full(but="big-bool")
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16"])
@pytest.mark.parametrize("bitorder", ["big", "little"])
def test_bits_as_words_and_one_by_one(rng, bitorder, dtype):
    host = (rng.choice([0, 0, 1, 2, 128, 255], (9, 48)) * (256 if dtype == "int16" else 1)).astype(
        dtype
    )
    flags = claret.asarray(host)
    for key, axis in [(np.s_[:], None), (np.s_[:, :43], 1), (np.s_[:, 1:], 1), (np.s_[::-1], 0)]:
        packed = np.packbits(host[key], axis, bitorder)
        same(claret.packbits(flags[key], axis, bitorder), packed)
        for count in [None, 3, -3, 999] if dtype == "uint8" else [None]:
            expected = np.unpackbits(packed, axis, count, bitorder)
            same(claret.unpackbits(packed, axis, count, bitorder), expected)


@pytest.mark.filterwarnings("default")
def test_warnings():
    with pytest.warns(np.exceptions.RankWarning):
        claret.polyfit([1, 1, 1], [1, 2, 3], 2)
    with pytest.warns(RuntimeWarning, match="Degrees of freedom"):
        claret.cov([1.0])


def test_numpys_arrays_are_written_in_place():
    host, mask = np.zeros((2, 2)), claret.asarray([[False, True], [True, False]])
    claret.fill_diagonal(host, claret.asarray([1.0, 2.0]))
    claret.putmask(host, mask, 3)
    claret.place(host[0], mask[0], claret.asarray([4.0]))
    assert host.tolist() == [[1, 4], [3, 2]]


@pytest.mark.full
def test_a_device_without_float64_gets_float32():
    card = BUILD / "tests/libsmall_device.so"
    if not card.exists():
        pytest.skip("the simulated card needs the tests' build")
    program = """
        import claret as np
        x = np.linspace(0, 1, 5)
        results = [
            np.mgrid[0:1:3j, :2], np.r_[x, 1, 0.5], np.append(x, 1), np.tri(3), np.vander(x),
            np.geomspace(1, 8, 4), np.hanning(4), np.gradient([1, 2, 4]), np.trapezoid([1, 2]),
            np.average([1, 2]), np.cov(x), np.polyval([1, 2], x), np.polyint([1, 2]),
            np.polyder(x), np.select([x > 0], [1.5]), np.cross([1, 0, 0], x[:3]),
        ]
        print({str(result.dtype) for result in results})
    """
    small = {**os.environ, "LD_PRELOAD": str(card), "CLARET_SMALL_DEVICE": "no-fp64"}
    assert run_python(program, env=small) == "{'float32'}\n"
