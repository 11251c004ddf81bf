"""gputools filters and transforms a volume of blobs, through buffers and images."""

import gputools
import numpy as np
from scipy import ndimage

rng = np.random.default_rng(0)
volume = ndimage.gaussian_filter(rng.random((16, 32, 64), np.float32), 2)
volume = (volume - volume.mean()) / volume.std()
image, window = volume[8].copy(), rng.random((3, 5), np.float32)

on_device = gputools.OCLArray.from_array(volume)
results = {
    "convolve": gputools.convolve(image, window),
    "gaussian": gputools.gaussian_filter(volume, 1.5),
    "maximum": gputools.max_filter(volume, 3),
    "uniform": gputools.uniform_filter(image, 3),
    "fft": gputools.fft(image.astype(np.complex64)),
    "nlm": gputools.denoise.nlm2(image, 0.5),
    "rotate": gputools.rotate(volume, (1, 0, 0), 0.3, interpolation="linear"),
    "scale": gputools.scale(volume, (1, 2, 0.5)),
    "arithmetic": (2 * on_device + on_device * on_device).get(),
    "image": gputools.OCLImage.from_array(volume).get(),
}
np.testing.assert_array_equal(results["maximum"][1:-1], ndimage.maximum_filter(volume, 3)[1:-1])
for name, result in results.items():
    np.save(f"{name}.npy", result)
