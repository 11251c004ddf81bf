"""Filters and morphology against scipy.ndimage. Each dtype is a kernel, and shapes are not."""

import os

import claret
import numpy as np
import pytest
import scipy.ndimage
from checks import run_python
from claret.scipy import ndimage
from images import FILTER_MODES, MODES, assert_alike, assert_same_error, check, noise
from numpy.lib.stride_tricks import sliding_window_view
from reference import cases
from tool import BUILD

PADS = dict(zip(FILTER_MODES, ["symmetric", "constant", "edge", "reflect", "wrap"], strict=True))


def random_case(rng, dtype, ndim=None, widest=5):
    """An image, a window's shape that may exceed it, and keywords."""
    ndim = ndim or rng.integers(1, 4)
    shape = rng.integers(1, [0, 5000, 150, 40][ndim] if rng.random() < 0.5 else 6, ndim)
    window = rng.integers(1, widest + 1, ndim)
    origin = [int(rng.integers(-(w // 2), (w + 1) // 2)) for w in window]
    keywords = {"mode": str(rng.choice(FILTER_MODES)), "cval": 1.0, "origin": origin}
    return noise(rng, dtype, shape), tuple(map(int, window)), keywords


def windows_of(image, window, mode="reflect"):
    """Each element's window along a last axis, by NumPy alone."""
    padded = np.pad(image, [(w // 2, (w - 1) // 2) for w in window], PADS[mode])
    return sliding_window_view(padded, window).reshape(*image.shape, -1)


@pytest.mark.shapes
@pytest.mark.full(but="float64")
@pytest.mark.parametrize("dtype", ["float64", "float32", "uint8", "complex128"])
def test_correlations(rng, dtype):
    for _ in cases(40):
        image, window, keywords = random_case(rng, dtype)
        weights = rng.random(window) * (rng.random(window) < 0.8)
        for name in "correlate", "convolve":
            check(name, image, weights, **keywords)
        check("uniform_filter", image, window, **keywords, ulps=256)
        line, axis = rng.random(window[0]), int(rng.integers(image.ndim))
        keywords["origin"] = keywords["origin"][0]
        for name in "correlate1d", "convolve1d":
            check(name, image, line, axis, **keywords)


@pytest.mark.parametrize("mode", MODES)
def test_a_window_many_times_the_image(rng, mode):
    for length in 1, 2, 3:
        check("correlate1d", noise(rng, float, (length, 20)), rng.random(23), 0, mode=mode, cval=2)
        check("correlate1d", noise(rng, float, (20, length)), rng.random(23), 1, mode=mode, cval=2)


@pytest.mark.shapes
@pytest.mark.full(but="float64")
@pytest.mark.parametrize("dtype", ["float64", "uint8"])
def test_weights_on_the_device(rng, dtype):
    image, weights = noise(rng, dtype, (30, 41)), rng.random((3, 8))
    weights[1, 2] = 0
    if dtype == "float64":
        image[9, 9] = np.nan
    for name, given in ("convolve", np.s_[:, ::2]), ("correlate", ...), ("convolve1d", 1):
        got = getattr(ndimage, name)(image, claret.asarray(weights)[given], origin=-1)
        assert_alike(got, getattr(scipy.ndimage, name)(image, weights[given], origin=-1))


@pytest.mark.full
def test_complex_weights(rng):
    for dtype, cval in ("complex128", 1 - 2j), ("float64", 3):
        image, weights = noise(rng, dtype, (9, 12)), noise(rng, complex, (2, 3))
        for name in "correlate", "convolve":
            check(name, image, weights, mode="constant", cval=cval)
            check(name + "1d", image, weights[0], mode="constant", cval=cval)


@pytest.mark.full(but="float64")
@pytest.mark.parametrize("dtype", ["float64", "float32", "uint8", "int32"])
def test_named_linear_filters(rng, dtype):
    image = noise(rng, dtype, (9, 21, 18))
    check("gaussian_filter", image, (1, 0, 2.5), mode=["wrap", "mirror", "constant"], cval=7)
    check("gaussian_filter", image, 1.5, order=(3, 1), axes=(2, 0), radius=(None, 2))
    check("gaussian_filter", image, 0)
    check("gaussian_filter1d", image, 2, 1, order=2, truncate=2.5)
    check("gaussian_laplace", image, 1.2, axes=(1, 2))
    if dtype != "uint8":
        check("gaussian_gradient_magnitude", image, 1.2, truncate=3)
    for mode in "reflect", ["nearest", "wrap", "constant"]:
        check("sobel", image, 1, mode=mode, cval=2)
        check("prewitt", image, mode=mode)
        check("laplace", image, mode=mode, cval=2)
    check("laplace", image, axes=1)


@pytest.mark.full
def test_flat_integers_are_cut_as_scipy_cuts_them():
    levels = np.arange(256, dtype=np.uint8).repeat(8).reshape(256, 8)
    for sigma in np.linspace(0.5, 6, 23):
        check("gaussian_filter1d", levels, sigma)
    for size in range(2, 50):
        check("uniform_filter1d", levels, size)


@pytest.mark.full
def test_float32_keeps_the_digits_of_a_difference(rng):
    image = (1e4 + noise(rng, float, (20, 20))).astype("float32")
    check("laplace", image)
    check("sobel", image)


@pytest.mark.shapes
@pytest.mark.full(but="float32")
@pytest.mark.parametrize("dtype", ["float32", "float64", "uint16", "int64"])
def test_extremes(rng, dtype):
    for _ in cases(30):
        image, window, keywords = random_case(rng, dtype, ndim=2)
        footprint = rng.random(window) < 0.6
        footprint.flat[0] = True
        for name in "minimum_filter", "maximum_filter", "grey_dilation", "grey_opening":
            check(name, image, window, **keywords)
            check(name, image, footprint=footprint, **keywords)


@pytest.mark.full
@pytest.mark.parametrize("dtype", ["float64", "int32"])
def test_heights(rng, dtype):
    image, heights = noise(rng, dtype, (17, 23)), rng.normal(size=(2, 3)) * 9
    for name in "grey_erosion", "grey_dilation", "grey_closing":
        check(name, image, structure=heights, origin=(-1, 1))
        check(name, image, structure=heights, footprint=[[0, 1, 1], [1, 0, 1]], mode="constant")


@pytest.mark.shapes
@pytest.mark.full(but="24")
@pytest.mark.parametrize("size", [23, 24, 25, 101, 700])
def test_long_boxes(rng, size):
    image = noise(rng, float, (70, 90))
    for axis in 0, 1:
        check("uniform_filter1d", image, size, axis, origin=3)
        check("maximum_filter1d", image.astype("float32"), size, axis, mode="wrap", origin=-5)


@pytest.mark.shapes
@pytest.mark.full
def test_a_window_larger_than_local_memory(rng):
    check("correlate", noise(rng, float, (24, 150)), rng.random((230, 231)), mode="wrap", ulps=256)
    check("uniform_filter1d", noise(rng, float, 40000), 50001, ulps=256)


@pytest.mark.shapes
@pytest.mark.full(but="float32-window0")
@pytest.mark.parametrize(
    ("dtype", "window"),
    [
        ("float32", (3, 3)),
        ("float64", (5, 5)),
        ("uint8", (8, 8)),
        ("uint8", (5, 13)),
        ("float64", (11, 11)),
        ("float64", (1, 201)),
        ("uint64", (67, 1)),
    ],
)
def test_medians(rng, dtype, window):
    for mode in FILTER_MODES:
        image = noise(rng, dtype, rng.integers(1, 100, 2))
        if dtype == "uint64":
            image <<= 57
        if dtype.startswith("float"):
            image.flat[rng.integers(image.size, size=60)] = [np.nan, -np.nan, np.inf, -np.inf] * 15
        want = np.sort(windows_of(image, window, mode))[..., np.prod(window) // 2]
        assert_alike(ndimage.median_filter(image, window, mode=mode), want, mode, ulps=0)


@pytest.mark.full
@pytest.mark.parametrize("dtype", ["float64", "uint8"])
def test_ranks_along_a_long_line(rng, dtype):
    ramp = np.arange(3000).astype(dtype)
    for line in noise(rng, dtype, 40000), ramp, ramp[::-1], ramp[:7]:
        for size in 40, 65, 128, 1000:
            for rank in 0, size // 3, size - 1:
                want = np.sort(windows_of(line[:3000], (size,)))[:2000, rank]
                assert_alike(ndimage.rank_filter(line, rank, size)[:2000], want, size, ulps=0)
    check("median_filter", noise(rng, dtype, 90000), 50001, ulps=0)
    check("median_filter", noise(rng, dtype, (3, 70, 21)), (1, 45, 1), origin=(0, 4, 0), ulps=0)


@pytest.mark.shapes
@pytest.mark.full
def test_ranks(rng):
    image, footprint = noise(rng, float, (6, 25, 30)), rng.random((9, 12)) < 0.8
    for rank in 0, 1, 30, -2, -1:
        check("rank_filter", image, rank, footprint=footprint, axes=(2, 1), origin=(2, -1), ulps=0)
    for percentile in 0, 12.5, -30, 100:
        check("percentile_filter", image, percentile, (3, 5, 5), mode="constant", cval=0.5, ulps=0)
    check("rank_filter", image[0, 0], 1, 6, origin=-3, ulps=0)


def test_nan_is_both_extremes(rng):
    image = noise(rng, "float32", (12, 12))
    image[3, 4], image[9, 9] = np.nan, -np.nan
    assert_alike(ndimage.minimum_filter(image, 3), windows_of(image, (3, 3)).min(-1), ulps=0)
    assert_alike(ndimage.maximum_filter(image, 3), windows_of(image, (3, 3)).max(-1), ulps=0)


@pytest.mark.shapes
def test_binary(rng):
    for _ in cases(30):
        image, window, keywords = random_case(rng, bool, ndim=2, widest=3)
        structure = rng.random(window) < 0.6
        more = {"origin": keywords["origin"], "border_value": int(rng.integers(2))}
        for name in "binary_erosion", "binary_dilation", "binary_opening", "binary_closing":
            check(name, image)
            check(name, image, structure, **more)


@pytest.mark.full
def test_binary_iterations(rng):
    image, mask = noise(rng, "uint8", (40, 50)) // 118, noise(rng, bool, (40, 50))
    for iterations in 2, 3, 0, 10**9:
        check("binary_dilation", image, None, iterations, mask)
        check("binary_erosion", 1 - image, np.ones(3), iterations, axes=1)
    check("binary_fill_holes", mask)
    check("binary_fill_holes", mask, np.ones((3, 3)))


def test_structures():
    for rank in range(4):
        for connectivity in range(4):
            want = scipy.ndimage.generate_binary_structure(rank, connectivity)
            assert_alike(ndimage.generate_binary_structure(rank, connectivity), want)


@pytest.mark.shapes
def test_views_and_outputs(rng):
    image = noise(rng, float, (40, 3, 50))
    want = scipy.ndimage.gaussian_filter(image[::-2, 1].T, 1)
    device, wide = claret.asarray(image), claret.zeros((50, 60))
    assert_alike(ndimage.gaussian_filter(device[::-2, 1].T, 1), want)
    output = wide[:, ::-3]
    assert ndimage.gaussian_filter(device[::-2, 1].T, 1, output=output) is output
    assert_alike(wide.get()[:, ::-3], want)
    assert not wide.get()[:, 1::3].any()
    on_host = np.empty_like(want)
    assert ndimage.gaussian_filter(image[::-2, 1].T, 1, output=on_host) is on_host
    assert_alike(on_host, want)
    ndimage.correlate1d(device, [1, 2, 4], output=device)
    assert_alike(device, scipy.ndimage.correlate1d(image, [1, 2, 4]))


@pytest.mark.full
def test_other_dtypes_and_shapes(rng):
    image = noise(rng, "int16", (3, 4, 5, 6, 3))
    check("uniform_filter", image, 2, output=np.float32)
    check("correlate", image, rng.random((2, 1, 3, 2, 2)), output="float32")
    check("minimum_filter", image[0, 0], 3, output=float, mode="constant", cval=-0.5)
    check("minimum_filter", image[0, 0], 3, mode="constant", cval=np.inf)
    half = noise(rng, "float16", 30)
    want = scipy.ndimage.uniform_filter(half.astype(float)).astype("float16")
    assert_alike(ndimage.uniform_filter(half), want, ulps=1)
    check("gaussian_filter", np.array(2.0), 1)
    check("median_filter", np.empty((0, 4)), 3)


@pytest.mark.parametrize(
    "call",
    [
        "correlate(x, [1, 2])",
        "correlate(x, [[1, 2]], origin=1)",
        "correlate(x, [[1, 2]], mode=['wrap', 'wrap'])",
        "correlate1d(x, [])",
        "correlate1d(x, [1], axis=2)",
        "correlate1d(x, [1], mode='edge')",
        "correlate1d(x, [1], output=x[1:])",
        "correlate1d(x, [1j], output=x)",
        "correlate1d(x, [1j], cval=1j)",
        "gaussian_filter(x, [1, 2, 3])",
        "gaussian_filter(x, 1, order=-1)",
        "gaussian_filter(x, 1, radius=-1)",
        "gaussian_filter(x, 1, axes=(0, 0))",
        "uniform_filter1d(x, 0)",
        "uniform_filter(x, 3, origin=2)",
        "minimum_filter(x)",
        "minimum_filter(x, footprint=[[0, 0]])",
        "median_filter(z, 3)",
        "rank_filter(x, 9, 3)",
        "percentile_filter(x, 101, 3)",
        "grey_erosion(x)",
        "binary_erosion(x, iterations=1.5)",
        "binary_erosion(x, mask=x[1:])",
        "sobel(x, 2)",
    ],
)
def test_errors_are_scipys(call):
    assert_same_error(call)


@pytest.mark.full
def test_a_small_card_without_float64():
    card = BUILD / "tests/libsmall_device.so"
    if not card.exists():
        pytest.skip("the build has no C tests")
    limits = "group=64 local=16384 no-fp64 no-atomics64"
    program = """
        import claret, numpy as np, scipy.ndimage
        from claret.scipy import ndimage
        x = np.random.default_rng(1).integers(0, 99, (50, 60), "int16")
        for call in (
            "nd.gaussian_filter(x, 9, output='f4')",
            "nd.median_filter(x, 9)",
            "nd.rotate(x, 20, output='f4', mode='nearest')",
            "nd.label(x > 50)[0]",
            "nd.mean(x, x // 10, [1, 2, 3])",
            "nd.variance(x, x // 10, 4)",
            "np.convolve(x[0] * np.complex64(1j), x[1].astype('f4'))",
        ):
            got = eval(call, {"nd": ndimage, "np": claret, "x": claret.asarray(x)}).get()
            want = eval(call, {"nd": scipy.ndimage, "np": np, "x": x})
            np.testing.assert_allclose(got, want, 1e-5, 1e-2, err_msg=call)
    """
    preload = f"{os.environ.get('LD_PRELOAD', '')} {card}"
    run_python(program, env=os.environ | {"LD_PRELOAD": preload, "CLARET_SMALL_DEVICE": limits})
