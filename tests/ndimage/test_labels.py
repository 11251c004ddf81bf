"""Labels and statistics by label, against scipy.ndimage."""

import claret
import numpy as np
import pytest
import scipy.ndimage
from claret.scipy import ndimage
from images import assert_alike, assert_same_error, noise
from reference import cases

STATISTICS = ["sum_labels", "mean", "variance", "standard_deviation", "minimum", "maximum"]


def check_labels(image, structure=None):
    labels, count = ndimage.label(image, structure)
    want, wanted_count = scipy.ndimage.label(image, structure)
    assert_alike(labels, want, (image.shape, structure))
    assert (type(count), count) == (int, wanted_count)


@pytest.mark.shapes
def test_random_regions(rng):
    for _ in cases(40):
        ndim = rng.integers(1, 4)
        image = rng.random(rng.integers(1, [0, 40000, 300, 40][ndim], ndim)) < rng.random()
        structure = rng.random((3,) * ndim) < 0.3
        check_labels(image)
        check_labels(image, np.ones((3,) * ndim))
        check_labels(image, structure | np.flip(structure))


@pytest.mark.shapes
def test_one_long_winding_region():
    image = np.zeros((201, 201), bool)
    image[::2] = image[1::4, -1] = image[3::4, 0] = True
    for turned in image, image.T.copy(), np.ones_like(image), np.zeros_like(image):
        check_labels(turned)


@pytest.mark.full
def test_other_images_and_outputs(rng):
    image = noise(rng, float, (3, 4, 2, 5, 3)).round()
    for each in image, image[0, :, 0].T, np.array(2.0), np.empty((0, 3)):
        check_labels(each)
    output = claret.empty(image.shape, "uint8")
    want, count = scipy.ndimage.label(image, output="uint8")
    assert ndimage.label(image, output=output) == count
    assert_alike(output, want)
    with pytest.raises(RuntimeError, match="256 labels"):
        ndimage.label(np.arange(512) % 2, output=np.uint8)
    with pytest.raises(ValueError, match="symmetric"):
        ndimage.label(image[0, 0, 0, 0], [1, 1, 0])


@pytest.mark.shapes
@pytest.mark.full(but="sum_labels")
@pytest.mark.parametrize("name", STATISTICS)
def test_statistics(rng, name):
    image, labels = noise(rng, float, (150, 130)), rng.integers(0, 900, (150, 130))
    for marks, index in [
        (labels, np.arange(1, 900)),
        (labels, [5, 1000, 5]),
        (labels, rng.integers(-9, 1000, 500)),
        (labels / 2, np.arange(500) / 4),
        (labels << 40, np.arange(880).reshape(-1, 2) << 39),
    ]:
        got = getattr(ndimage, name)(claret.asarray(image), marks, claret.asarray(index))
        assert_alike(got, getattr(scipy.ndimage, name)(image, marks, np.array(index)), ulps=64)


@pytest.mark.full
@pytest.mark.parametrize("name", ["sum", "mean", "variance", "maximum"])
def test_one_region(rng, name):
    image, labels = noise(rng, "int16", (9, 14)), rng.integers(0, 4, 14)
    for arguments in (), (labels,), (labels, 2), (labels / 2, [0.5, -0.0, 7]), (labels, []):
        got = getattr(ndimage, name)(image, *arguments)
        assert_alike(got, getattr(scipy.ndimage, name)(image, *arguments), arguments)


@pytest.mark.shapes
@pytest.mark.full
def test_centres_and_boxes(rng):
    image, labels = rng.random((8, 30, 20)), rng.integers(0, 3000, (8, 30, 20))
    for arguments in (), (labels, labels[1, 2, 3]), (labels, [7, 3]), (labels, range(2000)):
        got = ndimage.center_of_mass(image, *arguments)
        want = scipy.ndimage.center_of_mass(image, *arguments)
        assert (type(got), type(got[0])) == (type(want), type(want[0]))
        assert_alike(np.array(got), np.array(want), ulps=64)
    assert ndimage.find_objects(labels) == scipy.ndimage.find_objects(labels)
    assert ndimage.find_objects(0 * labels) == []
    assert ndimage.find_objects(labels, 4) == scipy.ndimage.find_objects(labels, 4)
    long = np.sort(rng.integers(0, 50, 70_000))  # Five runs on a CPU, the last of them partial.
    assert ndimage.find_objects(long) == scipy.ndimage.find_objects(long)


@pytest.mark.parametrize(
    "call",
    [
        "label(z)",
        "label(x, [1, 1, 1])",
        "label(x, [[1]])",
        "label(x, output=x[1:])",
        "sum_labels(z, [1, 1, 2, 2], [1])",
        "mean(x, [1, 2], [1])",
    ],
)
def test_errors_are_scipys(call):
    assert_same_error(call)
