"""Medians, quantiles, partitions and the functions that leave out NaN, against NumPy's."""

import claret
import numpy as np
import pytest
from reference import Mirrored, agree, assert_same, cases, edge_values, random_values

METHODS = ["linear", "lower", "higher", "nearest", "inverted_cdf", "closest_observation"]
METHODS += ["midpoint", "averaged_inverted_cdf", "interpolated_inverted_cdf", "hazen", "weibull"]
METHODS += ["median_unbiased", "normal_unbiased"]
REALS = ["float64", "float32", "uint16", "int64", "float16", "int8", "bool", "uint64", "int32"]
# Longer than either shape gives to one group.
LONG = 2**17 + 1

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def same(name, host, *arguments, **keywords):
    """The zeros are equal in order, so either may be selected."""
    got = getattr(claret, name)(claret.asarray(host), *arguments, **keywords)
    want = getattr(np, name)(host, *arguments, **keywords)
    assert_same(got, want, f"{name} {host.shape} {arguments} {keywords}", signed_zeros=False)


def with_nans(rng, values, share=0.2):
    """Of both signs."""
    nans = rng.choice([np.nan, -np.nan], values.shape).astype(values.dtype)
    return np.where(rng.random(values.shape) < share, nans, values)


def awkward_rows(rng, length):
    """Rows whose searches end in different ways and after different numbers of passes."""
    noise, halves = rng.normal(size=length), np.arange(length) >= length // 2
    steps = rng.integers(0, 3, length)
    return [
        noise,
        np.sort(noise)[::-1],
        np.full(length, 2.5),
        steps,
        halves * 1e300,
        np.where(halves, 5 + rng.random(length), 0),
        np.where(halves, 5, rng.random(length)),
        np.r_[-np.inf, 1 + steps[2:] * 2.0**-52, np.inf],
        np.r_[-1e300, 1 + np.floor(noise[2:] * 99) * 2.0**-52 + 2.0**-30, 1e300],
        np.r_[-1e300, 1 + halves[1:-1] * 2.0**-52, 1e300],
        np.exp(noise * 100) * np.sign(noise),
        rng.choice([-0.0, 0.0, 5e-324], length),
        with_nans(rng, noise),
        np.r_[noise[1:], np.nan],
        np.full(length, np.nan),
    ]


@pytest.mark.shapes
@pytest.mark.full(but="300|131074")
@pytest.mark.parametrize("length", [2, 3, 128, 256, 257, 300, 2**15, 2**15 + 1, 2**17, LONG + 1])
def test_awkward_rows(rng, length):
    rows = np.array(awkward_rows(rng, length))
    for row in rows:
        same("median", row)
        same("nanmedian", row)
    same("nanquantile", rows[:-1], [1, 0, 0.37], axis=1)
    same("quantile", rows[-3::-4], [0.75, 0.25], axis=1)


@pytest.mark.shapes
@pytest.mark.full(but="5")
@pytest.mark.parametrize("frames", [1, 4, 5, 16, 17, 100, 128, 129])
def test_a_stack_of_frames(rng, frames):
    stack = rng.normal(size=(frames, 9, 37))
    same("median", stack, axis=0)
    same("median", np.ascontiguousarray(stack.T), axis=2)
    same("median", np.ascontiguousarray(stack.swapaxes(0, 1)), axis=1)
    same("percentile", stack, np.arange(101), axis=0)
    stack = with_nans(rng, stack, 0.4 if frames < 9 else 0.01)
    same("median", stack, axis=0)
    same("nanmedian", stack, axis=0)
    same("nanpercentile", stack, [10, 50], axis=0, keepdims=True)


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize("shape", [(255, 7), (256, 7), (256, 4096), (256, 4097), (3, LONG)])
def test_many_rows(rng, shape):
    same("median", rng.normal(size=shape), axis=1)


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize("dtype", REALS[1 : 1 + len(cases(4))])
def test_dtypes(rng, dtype):
    for shape in (300, 6), (2, 1000), (1, LONG):
        same("median", random_values(rng, dtype, shape), axis=1)
        # On short rows, NumPy's nanmedian overflows where its median does not.
        same("nanmedian" if shape[1] > 6 else "median", rng.choice(edge_values(dtype), shape), 1)
    values = random_values(rng, dtype, (300, 6))
    if dtype != "bool":
        # NumPy's difference of signed integers can overflow.
        same("quantile", values // 2 if values.dtype.kind == "i" else values, 0.3, axis=1)


@pytest.mark.shapes
@pytest.mark.parametrize("method", METHODS)
def test_methods(rng, method):
    fractions = np.r_[np.arange(41) / 40, 1 / 3, rng.random(5)]
    for length in 1, 2, 5, 10, 11, 400, 401:
        values = rng.normal(size=length)
        same("quantile", values, fractions, method=method)
        same("quantile", values, fractions.astype(np.float32), method=method)
        same("percentile", values, 30, method=method)
        same("quantile", values, 1, method=method)
    values = with_nans(rng, rng.normal(size=(3, 400)))
    same("nanquantile", values, fractions, 1, method=method)
    same("quantile", values, fractions, 1, method=method)


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize("picks", [0, 1, 6, 7, 16, 17])
def test_numbers_of_quantiles(rng, picks):
    for length in 1000, LONG:
        fractions, values = rng.random(picks), rng.normal(size=length)
        got = claret.quantile(values, fractions)
        assert_same(got, np.quantile(values, fractions) if picks else fractions)


@pytest.mark.full
def test_the_dtype_of_q_takes_part(rng):
    single, whole = rng.normal(size=9).astype(np.float32), rng.integers(0, 99, 9, np.int16)
    for q in 0.3, [0.3], np.float64(0.3), np.float32(0.3), 1, [0, 1], [[0.1, 0.2]]:
        same("quantile", single, q)
        same("quantile", whole, q)
    same("percentile", single, 100)
    assert claret.quantile(np.int8([-100, 100]), 0.25) == -50


@pytest.mark.full
def test_axes_and_layouts(rng):
    for _ in cases(25):
        shape = tuple(rng.choice([1, 2, 3, 7], rng.integers(5)).tolist())
        x = Mirrored(rng, rng.normal(size=shape))
        axis = tuple(rng.permutation(len(shape))[: rng.integers(len(shape) + 1)].tolist()) or None
        agree("median", x, axis=axis, keepdims=bool(rng.integers(2)))
        agree("quantile", x, [[0.2], [0.9]], axis=axis, keepdims=bool(rng.integers(2)))
        x.assert_equal()
    same("median", rng.normal(size=(3, 2)), axis=())
    assert claret.median(claret.broadcast_to(claret.asarray(2.0), (999,))) == 2


@pytest.mark.full
def test_complex_medians(rng):
    values = rng.integers(0, 4, (7, 6)) + 1j * rng.normal(size=(7, 6))
    values[0, 0] = values[1] = values[2, :3] = np.nan
    same("median", values, axis=1)
    assert np.allclose(claret.nanmedian(values, 1).get(), np.nanmedian(values, 1), equal_nan=True)


def test_out_and_scalars(rng):
    values, out = rng.normal(size=(4, 3)), claret.empty((2, 3))
    assert claret.quantile(values, [0.1, 0.6], 0, out) is out
    assert_same(out, np.quantile(values, [0.1, 0.6], 0))
    row = out[0]
    assert claret.median(values, 0, row) is row
    assert_same(row, np.median(values, 0))
    assert type(claret.median([1.0, 2.0])) is type(claret.quantile([1.0], 0.5)) is type(out[0, 0])
    for function in claret.median, claret.nanmean:
        with pytest.raises(ValueError, match="shape of the result"):
            function(values, 0, out=out)


@pytest.mark.parametrize(
    ("name", "arguments", "keywords"),
    [
        ("median", [np.zeros((0, 3))], {"axis": 0}),
        ("median", [np.zeros((0, 3))], {"axis": 1}),
        ("median", [np.zeros(3)], {"axis": 1}),
        ("median", [np.zeros((3, 3))], {"axis": (0, 0)}),
        ("quantile", [np.zeros(0), 0.5], {}),
        ("nanquantile", [np.zeros((0, 2)), [0.5]], {"axis": 0}),
        ("quantile", [np.zeros(3), 1.1], {}),
        ("quantile", [np.zeros(3), np.nan], {}),
        ("percentile", [np.zeros(3), [5, -1]], {}),
        ("quantile", [np.zeros(3), 0.5], {"method": "best"}),
        ("quantile", [np.zeros(3, complex), 0.5], {}),
        ("quantile", [np.zeros(3, bool), 0.5], {}),
        ("quantile", [np.zeros(3), 0.5], {"weights": [1, 1, 1]}),
        ("partition", [np.zeros(3), 3], {}),
        ("partition", [np.zeros(3), 1.0], {}),
        ("argpartition", [np.zeros(3), [0, -4]], {}),
        ("partition", [np.zeros(3), 1], {"kind": "quick"}),
        ("nanmean", [np.zeros(3)], {"dtype": int}),
        ("nanvar", [np.zeros(3)], {"ddof": 1, "correction": 1}),
        ("nanargmin", [np.array([[1, 2], [np.nan, np.nan]])], {"axis": 1}),
    ],
)
def test_empty_and_bad_input(name, arguments, keywords):
    agree(name, *arguments, **keywords)


@pytest.mark.full
def test_weights(rng):
    values, weights = rng.normal(size=(4, 5, 6)), rng.integers(0, 4, (4, 5, 6))
    weights[0] = 1
    options = {"method": "inverted_cdf", "weights": weights}
    same("quantile", values, [0, 0.25, 0.5, 1], **options)
    same("percentile", values, 40, axis=(2, 0), keepdims=True, **options)
    values[1, 2, 3] = values[:, 0, 0] = np.nan
    same("quantile", values, 0.5, axis=0, **options)
    same("nanquantile", values, [0.5, 1], axis=0, **options)
    same("quantile", values, 0.5, axis=0, method="inverted_cdf", weights=[0, 1, 2, 1])
    for bad in [1, -1, 1], [0, 0, 0], [1, np.nan, 1], [1, 1]:
        agree("quantile", np.arange(3.0), 0.5, method="inverted_cdf", weights=bad)


def assert_partitioned(host, kth, axis):
    x = claret.asarray(host)
    host, along = (host.ravel(), 0) if axis is None else (host, axis)
    places = claret.argpartition(x, kth, axis).get()
    assert (np.sort(places, along) == np.sort(np.argsort(host, along), along)).all()
    want = np.moveaxis(np.sort(host, along), along, -1)
    for got in claret.partition(x, kth, axis).get(), np.take_along_axis(host, places, along):
        # Sorting what lies between the kth places must finish the job.
        cuts = np.unique(np.ravel(kth) % want.shape[-1])
        parts = np.split(np.moveaxis(got, along, -1), np.sort(np.r_[cuts, cuts + 1]), -1)
        assert_same(np.concatenate([np.sort(x) for x in parts], -1), want, signed_zeros=False)


@pytest.mark.shapes
@pytest.mark.full
def test_partitions(rng):
    for length in 1024, 1025, 2048, 2049:
        for row in awkward_rows(rng, length):
            assert_partitioned(row, length // 2, -1)
            assert_partitioned(row, [-1, 0, 77], -1)
    assert_partitioned(rng.normal(size=LONG), 1000, 0)
    assert_partitioned(rng.normal(size=(2100, 3)), 9, 0)
    assert_partitioned(rng.normal(size=(2100, 3)), 4000, None)
    for count in 6, 7:
        assert_partitioned(rng.normal(size=2100), np.arange(count) * 300, 0)


def test_partition_in_place():
    x = claret.asarray([[3.0, 1.0, 2.0], [9.0, 7.0, 8.0]])
    assert x[1].partition(1) is None
    assert x.tolist() == [[3, 1, 2], [7, 8, 9]]


@pytest.mark.full(but="nanstd-float64")
@pytest.mark.parametrize("dtype", ["float64", "complex64", "int16"][: len(cases(2))])
@pytest.mark.parametrize("name", ["nansum", "nanmean", "nanstd", "nanmax", "nancumprod"])
def test_reductions_that_leave_out_nan(rng, name, dtype):
    values = rng.integers(1, 4, (6, 5)).astype(dtype)
    if values.dtype.kind != "i":
        values[rng.random(values.shape) < 0.3] = np.nan
        values[2] *= np.nan
    agree(name, values, axis=1, ulps=4)
    if name != "nancumprod":
        more = {"nansum": {"initial": 2}, "nanmax": {"initial": 2}, "nanstd": {"ddof": 2}}
        mask = np.arange(5) != 1
        agree(name, values, axis=1, keepdims=True, where=mask, **more.get(name, {}), ulps=4)


@pytest.mark.full
def test_nanmean_counts_past_the_range_of_float16():
    assert claret.nanmean(claret.ones(100_000, np.float16)) == 1
