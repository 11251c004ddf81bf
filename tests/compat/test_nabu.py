"""The tomography package nabu reconstructs the same slices on PyOpenCL and through the layer."""

from pathlib import Path

import numpy as np

TOMOGRAPHY = Path(__file__).parent / "programs/tomography.py"
WIDTH = 128


def test_back_projection(both):
    theirs, ours = both(TOMOGRAPHY, WIDTH)
    paths = sorted(path.name for path in theirs.folder.glob("*.npy"))
    print(ours.output, "paths:", paths)
    assert "buffers.npy" in paths
    assert paths == sorted(path.name for path in ours.folder.glob("*.npy"))
    for name in paths:
        image = np.load(ours.folder / name)
        np.testing.assert_allclose(image, np.load(theirs.folder / name), atol=1e-5)
        # The densities of the large disc, the small one, and what lies outside.
        row = image[WIDTH // 2]
        samples = [row[round(fraction * WIDTH)] for fraction in (0.3, 0.7, 0.05)]
        np.testing.assert_allclose(samples, [1, 2, 0], atol=0.06)
