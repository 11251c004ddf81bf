"""Checks that the tests of TIFF and of HDF5 share."""

import contextlib
import os

import claret
from checks import same

NUMBERS = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


def random_index(rng, length):
    if rng.random() < 0.2:
        return int(rng.integers(-length, length))
    start, stop = (int(rng.integers(-2, length + 2)) for _ in range(2))
    start, stop = (None if rng.random() < 0.3 else end for end in sorted([start, stop]))
    return slice(start, stop, int(rng.choice([1, 1, 1, 2, 3, 17])))


def check_frames(path, host, rng, **options):
    """The whole array, and random hyperslabs of it, are NumPy's."""
    same(claret.load(path, **options), host)
    same(claret.load(path, frames=(..., 1), **options), host[..., 1])
    for _ in range(30):
        axes = host.shape[: rng.integers(1, host.ndim + 1)]
        frames = tuple(random_index(rng, length) for length in axes)
        same(claret.load(path, frames=frames, **options), host[(*frames, ...)])


def survives_damage(path, rng):
    """With a byte changed anywhere, a load gives arrays or an error."""
    whole = path.read_bytes()
    for _ in range(int(500 * float(os.environ["CLARET_TEST_SCALE"]))):
        damaged = bytearray(whole)
        damaged[rng.integers(len(whole))] = rng.choice([0, 1, 255, rng.integers(256)])
        path.unlink()
        path.write_bytes(damaged)
        with contextlib.suppress(ValueError, OSError, claret.UnsupportedError):
            claret.load_all(path, limit=1 << 20)
