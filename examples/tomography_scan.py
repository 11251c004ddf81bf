"""From a tomography scan in HDF5 or NeXus to slices and a picture, a few detector rows at a time.

Usage: tomography_scan.py [SCAN] [OPTION...]

SCAN has NXtomo's data, image_key and rotation_angle, or Data Exchange's data, data_white, data_dark
and theta. The beams are parallel, and the angles are in degrees, evenly over a half or a whole
turn. Without a scan, one is simulated and the result is checked against its phantom.
"""

import argparse
import math
import sys
import tempfile
from pathlib import Path

import claret as np
from claret.scipy import ndimage
from PIL import Image

PROJECTION, FLAT, DARK = 0, 1, 2  # NXtomo's image keys

# Balls as x, y, z and radius, in half widths of the detector, and the density that each adds.
BALLS = [
    (0.05, -0.03, 0.0, 0.82, 1.0),
    (0.05, -0.03, 0.0, 0.74, -0.5),
    (-0.30, 0.25, 0.02, 0.22, 0.4),
    (0.35, 0.20, -0.03, 0.16, -0.5),
    (0.20, -0.40, 0.0, 0.12, 0.8),
    (-0.30, -0.35, 0.03, 0.08, 0.15),
    (-0.05, -0.15, 0.0, 0.04, 0.8),
]


def flat_field(counts, flat, dark):
    """The share of the beam that came through. A dead pixel gives about zero."""
    return (counts - dark) / np.maximum(flat - dark, 1)


def remove_outliers(transmission, tolerance=0.1):
    """Zingers and bad pixels stand out from their neighbours in the sinogram."""
    usual = ndimage.median_filter(transmission, size=(3, 1, 3), mode="mirror")
    return np.where(np.abs(transmission - usual) > tolerance * usual, usual, transmission)


def remove_rings(sinograms):
    """A pixel whose gain has drifted is off at every angle, which leaves a ring in the slice."""
    profile = sinograms.mean(axis=0)
    detail = profile - ndimage.uniform_filter1d(profile, 15, axis=1, mode="nearest")
    return sinograms - (detail - ndimage.median_filter(detail, size=(1, 5), mode="nearest"))


def reconstruct(sinograms, angles, centre):
    """Filtered back-projection of (angle, row, column), as (row, y, x) with y upwards."""
    _, rows, width = sinograms.shape
    padded = 2 ** math.ceil(math.log2(2 * width))
    lag = np.minimum(np.arange(padded), padded - np.arange(padded)).astype(np.float32)
    ramp = np.where(lag == 0, 0.25, -(lag % 2) / (np.pi * np.maximum(lag, 1)) ** 2)
    filtered = np.fft.irfft(np.fft.rfft(sinograms, padded) * np.fft.rfft(ramp).real, padded)

    x = np.arange(width, dtype=np.float32) - (width - 1) / 2
    y = -x[:, None]
    slices = np.zeros((rows, width, width), np.float32)
    for angle, lines in zip(angles, filtered, strict=True):
        column = np.clip(x * math.cos(angle) + y * math.sin(angle) + centre, 0, width - 1)
        left = column.astype(np.int32)
        low = np.take(lines, left, axis=1, mode="clip")
        high = np.take(lines, left + 1, axis=1, mode="clip")
        slices += low + (column - np.floor(column)) * (high - low)
    return np.where(np.hypot(x, y) < width / 2 - 1, slices * (np.pi / len(angles)), 0)


def attenuation(transmission):
    return -np.log(np.maximum(transmission, 1e-4))


def read_angles(path):
    """In radians, on the host."""
    if is_data_exchange(path):
        degrees = np.load(path, name="exchange/theta")
    else:
        degrees = np.load(path, name="data/rotation_angle")[image_keys(path) == PROJECTION]
    return [math.radians(angle) for angle in degrees.tolist()]


def is_data_exchange(path):
    return "exchange/data" in np.list_arrays(path)


def image_keys(path):
    return np.load(path, name="data/image_key")


def transmissions(path, rows):
    """Each part has every projection of some rows, and so whole sinograms."""
    if is_data_exchange(path):
        name = "exchange/data"
        flats, darks = (np.load(path, name=f"{name}_{kind}") for kind in ("white", "dark"))
        chosen = slice(None)
    else:
        name, keys = "data/data", image_keys(path)
        flats, darks = (
            np.stack(
                [np.load(path, name=name, frames=i) for i in np.flatnonzero(keys == key).tolist()]
            )
            for key in (FLAT, DARK)
        )
        chosen = np.flatnonzero(keys == PROJECTION)
    flat, dark = (np.median(frames.astype(np.float32), axis=0) for frames in (flats, darks))

    parts = np.load_parts(path, name=name, axis=1, length=rows)
    for number, counts in enumerate(parts):
        band = slice(number * parts.length, (number + 1) * parts.length)
        yield flat_field(counts[chosen], flat[band], dark[band])
        if sys.stderr.isatty():
            print(f"\rpart {number + 1} of {len(parts)}", end="\r", file=sys.stderr)


def process(path, output, rows, centre):
    """Writes the slices. Gives the first row's sinogram, and its slice without the corrections."""
    angles, shown = read_angles(path), []

    def slices():
        for transmission in transmissions(path, rows):
            axis = (transmission.shape[2] - 1) / 2 if centre is None else centre
            if not shown:
                raw = attenuation(transmission[:, :1])
                shown.extend([raw[:, 0], reconstruct(raw, angles, axis)[0]])
            sinograms = remove_rings(attenuation(remove_outliers(transmission)))
            yield reconstruct(sinograms, angles, axis)

    np.save_parts(output, slices())
    return shown


def draw(path, sinogram, before, after):
    def grey(values, scale, white=99.8):
        low, high = np.percentile(scale, [1, white]).tolist()
        levels = np.clip((values - low) / (high - low) * 255, 0, 255).astype(np.uint8)
        return Image.fromarray(levels.get()).resize(after.shape)

    width = len(after)
    picture = Image.new("L", (3 * width, width))
    for i, panel in enumerate([(sinogram, sinogram, 97), (before, after), (after, after)]):
        picture.paste(grey(*panel), (i * width, 0))
    picture.save(path)


def detector_grid(size, rows):
    """The heights of the rows and the places of the columns, in half widths of the detector."""
    return [(np.arange(n, dtype=np.float32) - (n - 1) / 2) * (2 / size) for n in (rows, size)]


def simulate(path, size, rows):
    """Darks, flats and projections with photon noise, zingers, bad pixels and drifting gains."""
    rng = np.random.default_rng(1)
    z, t = detector_grid(size, rows)
    beam = 30000 * np.exp(-0.4 * t**2) * rng.uniform(0.9, 1.1, (rows, size))
    fault = rng.random((rows, size))
    drift = np.where(fault > 0.94, rng.uniform(0.96, 1.04, (rows, size)), 1)

    def exposures(photons, key, degrees):
        counts = rng.poisson(photons) + rng.normal(100, 3, photons.shape)
        counts += 20000 * (rng.random(photons.shape) < 3e-4)
        counts = np.where(fault < 0.003, 0, np.where(fault < 0.006, 65535, counts))
        return {
            "data": np.clip(counts, 0, 65535).astype(np.uint16),
            "image_key": np.full(len(degrees), key, np.int32),
            "rotation_angle": degrees,
        }

    def scan(count=3 * size // 2):
        still = np.zeros(9, np.float32)
        yield exposures(np.zeros((9, rows, size)), DARK, still)
        yield exposures(beam * np.ones((9, 1, 1)), FLAT, still)
        for first in range(0, count, 96):
            degrees = np.arange(first, min(first + 96, count), dtype=np.float32) * (180 / count)
            angle, depth = np.radians(degrees)[:, None, None], 0
            for x0, y0, z0, radius, density in BALLS:
                across = t - x0 * np.cos(angle) - y0 * np.sin(angle)
                chord = 2 * np.sqrt(np.maximum(radius**2 - across**2 - (z[:, None] - z0) ** 2, 0))
                depth = depth + density * chord
            yield exposures(beam * drift * np.exp(-depth), PROJECTION, degrees)

    np.save_parts(path, scan())


def phantom(size, rows):
    z, x = detector_grid(size, rows)
    z, y = z[:, None, None], -x[:, None]
    return sum(
        density * ((x - x0) ** 2 + (y - y0) ** 2 + (z - z0) ** 2 < radius**2)
        for x0, y0, z0, radius, density in BALLS
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scan", nargs="?", help="default: a simulated one")
    parser.add_argument(
        "--slices", default="slices.h5", help=".h5, .nxs or .tif; default: %(default)s"
    )
    parser.add_argument("--picture", default="scan.png", help="default: %(default)s")
    parser.add_argument("--centre", type=float, help="the axis's column; default: the middle")
    parser.add_argument("--rows", type=int, default=4, help="in one part; default: %(default)s")
    parser.add_argument(
        "--size", type=int, default=320, help="of the simulation; default: %(default)s"
    )
    options = parser.parse_args()
    size, height = options.size, 12

    with tempfile.TemporaryDirectory() as folder:
        scan = options.scan or Path(folder, "scan.nxs")
        if not options.scan:
            simulate(scan, size, height)
        sinogram, before = process(scan, options.slices, options.rows, options.centre)
    draw(options.picture, sinogram, before, np.load(options.slices, frames=0))
    if options.scan:
        return 0

    def error(found, wanted):
        """The slices are in attenuation per pixel."""
        return float(np.sqrt(np.mean((found * (size / 2) - wanted) ** 2)))

    truth = phantom(size, height)
    cleaned = error(np.load(options.slices), truth)
    print(f"RMS error {cleaned:.4f}, and {error(before, truth[0]):.4f} by the flat field alone")
    # Smaller pixels have more noise, and larger ones blur the edges more.
    return int(cleaned > 0.043 * math.sqrt(size / 320 + 320 / size))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError, KeyError, np.Error) as error:
        sys.exit(f"tomography_scan.py: {error}")
