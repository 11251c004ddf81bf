"""The methods of ufuncs beside NumPy's: reduce, accumulate, reduceat, outer and at."""

import claret
import numpy as np
import pytest
from checks import DTYPES, kernels_launched, random_view, same, sample
from reference import SCALE, failed, outcome

BINARY = sorted(
    {f.__name__ for f in vars(np).values() if isinstance(f, np.ufunc) and f.nin == 2}
    - {"matmul", "matvec", "vecmat", "vecdot", "divmod", "ldexp"}
)
# One of each kind: a graph's reduction, another that may be reordered, and one that may not.
QUICK = "maximum|bitwise_xor|subtract"


def check(run, *hosts, rtol=0.0):
    """`run` gives the same with either library, or raises the same."""
    want = outcome(run, np, *(np.copy(x) for x in hosts))
    got = outcome(run, claret, *map(claret.asarray, hosts))
    if failed(want) or failed(got):
        assert got is want
    else:
        same(got, want, rtol)


def tolerance(dtype):
    return 0.02 if dtype.itemsize == 1 or dtype == np.float16 else 1e-4


def at(xp, name, a, key, *b):
    getattr(xp, name).at(a, key, *b)
    return a


@pytest.mark.full
@pytest.mark.parametrize("name", BINARY)
def test_result_dtypes_and_refusals(name):
    """Empty arrays need no kernel, so every dtype is tried."""
    for dtype in DTYPES:
        x, none = np.zeros((2, 0), dtype), np.zeros(0, int)
        check(lambda xp, x: getattr(xp, name).reduce(x), x)
        check(lambda xp, x: getattr(xp, name).accumulate(x), x)
        check(lambda xp, x, i: getattr(xp, name).reduceat(x, i), x, none)
        check(lambda xp, x: getattr(xp, name).outer(x, x), x)
        check(lambda xp, x, i: at(xp, name, x, i, x[:0]), x, none)
        for wanted in ("?", "i2", "f4"):
            check(lambda xp, x, t=wanted: getattr(xp, name).reduce(x, dtype=t), x)


@pytest.mark.shapes
@pytest.mark.full(but=QUICK)
@pytest.mark.parametrize("name", BINARY)
def test_values(name, rng):
    takes = [t for t in DTYPES if not failed(outcome(getattr(np, name).reduce, np.ones(2, t)))]
    usual = [t for t in takes if t in (np.int32, np.float64)] or takes
    for dtype in takes if SCALE > 5 else usual[-1:]:
        x = sample(rng, (5, 3), dtype)
        if "power" in name or name == "lcm":
            x = (abs(x) % 2 + 1).astype(dtype)
        i, rtol = np.array([0, 3, 1, 3, 3]), tolerance(dtype)
        check(lambda xp, x: getattr(xp, name).accumulate(x), x, rtol=rtol)
        check(lambda xp, x: getattr(xp, name).reduce(x), x, rtol=rtol)
        if SCALE > 1 or name in (*QUICK.split("|"), "hypot", "power"):
            check(lambda xp, x, i: getattr(xp, name).reduceat(x, i), x, i, rtol=rtol)
            check(lambda xp, x, i: at(xp, name, x, i, x[::-1].copy()), x, i, rtol=rtol)


@pytest.mark.parametrize("name", [*BINARY, "sin", "divmod", "matmul"])
def test_identity(name):
    assert repr(getattr(claret, name).identity) == repr(getattr(np, name).identity)


@pytest.mark.shapes
@pytest.mark.parametrize("shape", [(1, 5), (4, 7), (4, 8), (3, 513), (300, 2), (2, 3, 9)], ids=str)
def test_folds_go_from_left_to_right(shape, rng):
    """The bits of a difference depend on its order. A CPU takes eight or more lines at once."""
    x, mask = rng.normal(size=shape), rng.random(shape[-1]) < 0.5
    for axis in range(x.ndim):
        check(lambda xp, x, k=axis: xp.subtract.reduce(x, k, keepdims=True), x)
        check(lambda xp, x, k=axis: xp.subtract.accumulate(x, k), x)
        check(lambda xp, x, b, k=axis: xp.subtract.reduce(x, k, initial=2, where=b), x, mask)


@pytest.mark.full
@pytest.mark.parametrize("name", ["add", "fmin", "bitwise_and", "gcd", "subtract"])
def test_reduce_with_keywords(name, rng):
    host, x = random_view(rng, (4, 6), np.int32)
    mask = rng.random(6) < 0.5
    for keywords in [
        {"axis": None},
        {"axis": ()},
        {"axis": (), "initial": 3},
        {"axis": 1, "where": mask},
        {"axis": 1, "where": mask, "initial": -4},
        {"axis": 2},
        {"where": np.ones((2, 4, 6), bool), "initial": 0},
        {"initial": 2**40, "dtype": "i4"},
    ]:
        want = outcome(getattr(np, name).reduce, host, **keywords)
        got = outcome(getattr(claret, name).reduce, x, **keywords)
        assert got is want if failed(want) else same(got, want) is None
    for initial in ({}, {"initial": 5}):
        check(lambda xp, x, k=initial: getattr(xp, name).reduce(x, **k), np.zeros((0, 3), "i4"))
    check(lambda xp, x: getattr(xp, name).reduce(x), np.int32(-3))
    check(lambda xp, x: getattr(xp, name).reduce(x, out=(xp.zeros(6, "i8"),)), host)


@pytest.mark.full
@pytest.mark.shapes
@pytest.mark.parametrize("name", ["maximum", "fmin", "logaddexp"])
def test_long_lines_with_nan(name, rng):
    x = rng.normal(size=70001)
    x[[0, 60000] if name == "fmin" else 60000] = np.nan
    check(lambda xp, x: getattr(xp, name).accumulate(x), x, rtol=1e-10)
    check(lambda xp, x: getattr(xp, name).reduce(x[:60000]), x, rtol=1e-10)


@pytest.mark.shapes
@pytest.mark.full(but="1025")
@pytest.mark.parametrize("length", [1024, 1025, 64 * 1025 - 1, 64 * 1025, 300001])
def test_reduceat_of_short_and_long_segments(length, rng):
    x = sample(rng, (2, length, 3), np.int64)
    starts = np.concatenate([[0, length - 1, 0, 129, 258], rng.integers(0, length, 40), [5]])
    check(lambda xp, x, i: xp.add.reduceat(x, i, 1), x, starts)
    check(lambda xp, x, i: xp.add.reduceat(x[1, :, 0], i), x, np.sort(starts))


@pytest.mark.full
def test_reduceat_sums_as_accurately_as_numpy():
    x = np.full(1 << 20, 0.1, np.float32)
    check(lambda xp, x: xp.add.reduceat(x, [0, 7]), x, rtol=1e-5)


@pytest.mark.parametrize("indices", [[0, 4], [-1], [[0]], [0.5]], ids=str)
def test_reduceat_refuses_bad_indices(indices):
    check(lambda xp, x, i: xp.add.reduceat(x, i), np.arange(4), np.array(indices))


@pytest.mark.shapes
@pytest.mark.full(but="(minimum|subtract)-float64")
@pytest.mark.parametrize("dtype", ["float64", "int16"])
@pytest.mark.parametrize("name", ["minimum", "subtract", "multiply", "floor_divide"])
def test_at_with_many_repeats(name, dtype, rng):
    a, values = (rng.uniform(1, 9, n).astype(dtype) for n in (50, 5001))
    indices = np.concatenate([rng.integers(-50, 50, 4000), np.full(1001, 7)])
    check(lambda xp, a, i, b: at(xp, name, a, i, b), a, indices, values)


@pytest.mark.full
@pytest.mark.shapes
def test_at_with_every_kind_of_key(rng):
    a, i, j = rng.normal(size=(4, 5)), rng.integers(0, 4, 9), rng.integers(0, 5, 9)
    check(lambda xp, a, i, j: at(xp, "subtract", a, (i, j), 0.1), a, i, j)
    check(lambda xp, a, j: at(xp, "subtract", a[::-2], (slice(None), j), a[:2, :1]), a, j)
    check(lambda xp, a, i: at(xp, "maximum", a[::-1, 2], i, a[i, 0]), a, i)
    check(lambda xp, a: at(xp, "subtract", a, a > 0, 1), a)
    check(lambda xp, a: at(xp, "subtract", a, 1, a[2]), a)
    check(lambda xp, a, i: at(xp, "negative", a, i), a, i)
    check(lambda xp, a: at(xp, "subtract", a[0], [1, 2, 3, 4, 0], a[0]), a)


@pytest.mark.full
def test_at_casts_each_result():
    i = np.array([0, 0, 0, 1])
    check(lambda xp, a, i: at(xp, "multiply", a, i, 1.5), np.array([3, 5]), i)
    check(lambda xp, a, i: at(xp, "add", a, i, -1), np.array([1, 5], np.uint8), i)
    check(lambda xp, a, i: at(xp, "add", a, i, 0.75), np.array([-1, 5]), i)


def test_at_writes_nothing_after_a_mistake():
    a = claret.arange(4)
    for error, arguments in [(IndexError, ([0, 4], 9)), (ValueError, ([0, 1], [1, 2, 3]))]:
        with pytest.raises(error):
            claret.maximum.at(a, *arguments)
    with pytest.raises(ValueError, match="second operand"):
        claret.maximum.at(a, [0])
    with pytest.raises(ValueError, match="read-only"):
        claret.maximum.at(claret.broadcast_to(a, 4), [0], 9)
    same(a, np.arange(4))


@pytest.mark.full
def test_negative_powers_of_integers_are_refused():
    for x in ([-2, 3, 2], [2, -1, 2]):
        check(lambda xp, x: xp.power.reduce(x), np.array(x))
        check(lambda xp, x: xp.power.reduceat(x, [0, 2]), np.array(x))
        check(lambda xp, x: at(xp, "power", x, [0], x[1:2]), np.array(x))


@pytest.mark.parametrize("name", ["sin", "divmod", "frexp", "matmul"])
def test_ufuncs_without_these_methods(name):
    def error_of(xp, method, *arguments):
        with pytest.raises((TypeError, ValueError, RuntimeError)) as caught:
            getattr(getattr(xp, name), method)(xp.ones(2), *arguments)
        return caught.type

    for call in [("reduce",), ("accumulate",), ("reduceat", [0])]:
        assert error_of(claret, *call) is error_of(np, *call)


def test_outer(rng):
    a, b = sample(rng, (2, 3), np.int32), sample(rng, 4, np.int32)
    check(lambda xp, a, b: xp.subtract.outer(a, b), a, b)
    check(lambda xp, a: xp.add.outer(a, 2), a)
    check(lambda xp, a, b: xp.add.outer(a, b, dtype="f4"), a, b)


def test_a_reduce_fuses_with_its_operand():
    def kernels_for(operand):
        claret.get_queue().finish()
        before = kernels_launched()
        same(claret.bitwise_xor.reduce(operand()), np.bitwise_xor.reduce(np.arange(1000) * 3 + 1))
        return kernels_launched() - before

    x, stored = claret.asarray(np.arange(1000)), claret.asarray(np.arange(1000) * 3 + 1)
    kernels_for(lambda: x * 3 + 1)  # New small work may be fused only when it recurs.
    assert kernels_for(lambda: x * 3 + 1) == kernels_for(lambda: stored)
