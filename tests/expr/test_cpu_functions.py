"""Functions that a CPU computes by Claret's own formulas, on both sides of their limits."""

import claret
import numpy as np
import pytest
from reference import assert_same, edge_values, make_complex, quiet

pytestmark = pytest.mark.skipif(
    claret.Device().type != "cpu" or np.finfo(np.longdouble).nmant < 63,
    reason="a GPU has its driver's functions, and the reference needs long doubles",
)


def any_floats(rng, dtype, count):
    return rng.integers(0, 256, count * np.dtype(dtype).itemsize, "u1").view(dtype)


def all_pairs(rng, values, *more):
    """Every pair of the values among the other pairs, in an order that mixes the lanes."""
    pairs = [np.meshgrid(values, values), *more]
    x, y = (np.concatenate([p[k].ravel() for p in pairs]).astype(values.dtype) for k in (0, 1))
    order = rng.permutation(len(x))
    return x[order], y[order]


def check(name, *inputs, **tolerance):
    got = getattr(claret, name)(*map(claret.asarray, inputs)).get()
    wide = np.clongdouble if inputs[0].dtype.kind == "c" else np.longdouble
    want = getattr(np, name)(*(x.astype(wide) for x in inputs)).astype(got.dtype)
    assert_same(got, want, name, inputs=inputs, **tolerance)


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_float32_sines(rng, name):
    near_zeros = (rng.integers(0, 5_400_000, 200_000) * np.pi / 2).astype("f4")
    limit = np.nextafter(np.float32(2**23), np.array([0, 2**23, np.inf], "f4"))
    x = np.r_[near_zeros, limit, -limit, any_floats(rng, "f4", 50_000), edge_values(np.dtype("f4"))]
    with quiet():
        check(name, rng.permutation(x), ulps=1)


def test_float32_powers(rng):
    values = np.r_[edge_values(np.dtype("f4")), -3, 2.5, 2**23 + 1, 1 - 2**24, 2**24, -1].astype(
        "f4"
    )
    with quiet():
        base = abs(any_floats(rng, "f4", 50_000))
        whole = rng.integers(-40, 40, (2, 5000))
        x, y = all_pairs(
            rng, values, (base, rng.uniform(-160, 140, base.size) / np.log2(base)), whole
        )
        check("power", x, y, ulps=1)
    base, exponent = np.mgrid[-15:16, 0:7].astype("f4")
    assert_same(
        claret.asarray(base) ** claret.asarray(exponent),
        (base.astype(int) ** exponent.astype(int)).astype("f4"),
    )


@pytest.mark.full(but="f8")
@pytest.mark.parametrize("part", ["f4", "f8"])
def test_complex_sizes_angles_and_exponentials(rng, part):
    with quiet():
        anywhere = any_floats(rng, part, 20_000)
        alike = anywhere, anywhere * rng.normal(size=anywhere.size)
        usual = rng.uniform(-800, 800, 5000), 2 ** rng.uniform(-5, 25, 5000)
        z = make_complex(*all_pairs(rng, edge_values(np.dtype(part)), alike, usual))
        z = z[np.isfinite(z) | ~(np.isnan(z.real) | np.isnan(z.imag))]
        check("abs", z, ulps=1)
        check("angle", z, ulps=6)
        check("exp", z, ulps=8, signed_zeros=np.isfinite(z))
    assert abs(
        claret.asarray(make_complex(*np.array([[3, np.inf], [4, np.nan]], part)))
    ).tolist() == [5, np.inf]


@pytest.mark.full(but="int16")
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
def test_short_integers_are_divided_exactly(rng, dtype):
    info = np.iinfo(dtype)
    every = np.arange(info.min, info.max + 1).astype(dtype)
    divisors = np.r_[np.arange(-9, 10), info.min, info.max, rng.choice(every, 20)].astype(dtype)[
        :, None
    ]
    a, b = claret.asarray(every), claret.asarray(divisors)
    names = "floor_divide", "remainder", "fmod"
    with quiet():
        for name, got in [(name, getattr(claret, name)(a, b)) for name in names]:
            assert_same(got, getattr(np, name)(every, divisors), name)
