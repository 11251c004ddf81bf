"""Interpolation against scipy.ndimage. Each order and number of axes is a kernel."""

import claret
import numpy as np
import pytest
import scipy.ndimage
from claret.scipy import ndimage
from images import MODES, assert_alike, assert_same_error, check, noise

# SciPy's own coefficients are inexact along shorter axes, in the mode reflect.
SHAPE = (24, 27)


@pytest.mark.shapes
@pytest.mark.full(but="3")
@pytest.mark.parametrize("order", range(6))
def test_points_in_every_mode(rng, order):
    image = noise(rng, float, SHAPE)
    halves = np.arange(-120, 120) / 2
    points = np.hstack([rng.uniform(-70, 90, (2, 400)), rng.uniform(-2, 28, (2, 400))])
    points = np.hstack([points, [halves, halves * 0 + 3], [halves * 0, halves]])
    for mode in MODES if order < 2 else [m for m in MODES if m != "grid-constant" or order == 3]:
        check("map_coordinates", image, points, order=order, mode=mode, cval=2.5, ulps=256)
    check("map_coordinates", image, points, order=order, mode="nearest", prefilter=False, ulps=256)


@pytest.mark.full
@pytest.mark.parametrize("order", [0, 1, 3])
def test_axes_of_one_and_two_elements(rng, order):
    points = rng.uniform(-5, 6, (2, 200))
    for mode in "mirror", "nearest", "wrap", "grid-wrap", "constant", "reflect":
        if mode != "reflect" or order < 2:
            check("map_coordinates", noise(rng, float, (1, 2)), points, None, order, mode, ulps=256)


@pytest.mark.shapes
@pytest.mark.full(but="1-float32")
@pytest.mark.parametrize(
    ("order", "dtype"),
    [(0, "float64"), (1, "float32"), (1, "uint8"), (3, "float32"), (3, "int16"), (3, "complex128")],
)
def test_affine_maps(rng, order, dtype):
    image, matrix = noise(rng, dtype, SHAPE), np.eye(2) + rng.normal(size=(2, 2)) / 4
    keywords = {"order": order, "ulps": 8 if dtype == "float32" else 512}
    check("affine_transform", image, matrix, (1.5, -2), (40, 19), cval=3, **keywords)
    check("affine_transform", image, [0.3, 1.1], (0.6, -2.2), **keywords)
    check("affine_transform", image, [[1, 0.2, 3.01], [0.1, 0.9, -4], [0, 0, 1]], **keywords)
    check("shift", image, (2.31, -0.5), mode="nearest", **keywords)
    check("shift", image, 3, **keywords)
    for factor in 1, 2, (0.5, 3.3), 0.04:
        check("zoom", image, factor, **keywords)
        if dtype != "complex128":  # where SciPy forgets grid_mode
            check("zoom", image, factor, mode="reflect", grid_mode=True, **keywords)
    for angle in 17, 90, -180, 270, 301.5:
        check("rotate", image, angle, **keywords)
        check("rotate", image, angle, reshape=False, mode="mirror", **keywords)


@pytest.mark.shapes
@pytest.mark.full
def test_many_results_of_low_order(rng):
    image = noise(rng, float, (1030, 257))
    check("rotate", image, 11, reshape=False, order=1, cval=2, ulps=4096)
    check("shift", image, (0.3, -40.7), order=0, mode="grid-constant", cval=2)
    check("map_coordinates", image, rng.uniform(-9, 300, (2, 2**18 + 1)), order=1, mode="reflect")


@pytest.mark.shapes
@pytest.mark.full
def test_other_numbers_of_axes(rng):
    volume = noise(rng, float, (5, 7, 3, 6))
    check("rotate", volume, 25, (3, 1), ulps=256)
    check("zoom", volume, (1.5, 1, 2, 0.7), ulps=256)
    check("zoom", volume[0], 1.6, order=1)
    check("affine_transform", volume[0], rng.random((3, 2)), output_shape=(6, 5), order=1)
    check("shift", volume.ravel(), -7.25, ulps=256)


@pytest.mark.full(but="3")
@pytest.mark.parametrize("order", range(2, 6))
def test_spline_filters(rng, order):
    image = noise(rng, float, SHAPE)
    for mode in MODES:
        check("spline_filter", image, order, mode=mode, ulps=64)
        check("spline_filter1d", image, order, 0, mode=mode, ulps=64)


def test_a_spline_passes_through_a_short_line(rng):
    image = noise(rng, float, (2, 3))
    points = np.indices(image.shape, float)
    assert_alike(ndimage.map_coordinates(image, points, mode="reflect"), image)


@pytest.mark.shapes
def test_wild_points_stay_within_the_image(rng):
    image = 1 + rng.random((4, 5))
    points = [[np.nan, np.inf, -np.inf, 1e300, -1e19, 3e9], [1.0] * 6]
    for mode in "nearest", "reflect", "mirror", "wrap", "grid-wrap":
        got = ndimage.map_coordinates(image, points, mode=mode, cval=-7, prefilter=False).get()
        assert np.array_equal(got[:3], [-7] * 3)
        assert ((got[3:] >= 1) & (got[3:] <= 2)).all()


@pytest.mark.full
def test_views_and_outputs(rng):
    image, points = noise(rng, float, (30, 40)), rng.uniform(0, 14, (9, 8, 2))
    want = scipy.ndimage.map_coordinates(image[::-2].T, points.T, order=1)
    device, given = claret.asarray(image)[::-2].T, claret.asarray(points).T
    assert_alike(ndimage.map_coordinates(device, list(given), order=1), want)
    assert_alike(ndimage.map_coordinates(device, given, given[0, ::-1], 1), want)
    check("zoom", np.array([[0, 255, 255, 0, 0]], np.uint8), (1, 3))
    assert ndimage.zoom(np.empty((0, 3)), 2).shape == (0, 6)
    with pytest.raises(ValueError, match="empty image"):
        ndimage.map_coordinates(np.empty(0), [[1.0]])


@pytest.mark.parametrize(
    "call",
    [
        "shift(x, 1, order=6)",
        "shift(x, [1, 2, 3])",
        "spline_filter(x, 1)",
        "map_coordinates(x, x)",
        "map_coordinates(x, [1, 2])",
        "map_coordinates(x[0], z[None])",
        "affine_transform(x, [1, 2, 3], order=1)",
        "affine_transform(x, [[1, 0, 0]] * 3, order=1)",
        "zoom(x, 2, output=x)",
        "zoom(x, -1)",
        "rotate(z, 10)",
        "rotate(x, 10, (0, 2))",
    ],
)
def test_errors_are_scipys(call):
    assert_same_error(call)
