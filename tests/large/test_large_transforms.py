"""Fourier transforms, on both sides of each length at which VkFFT changes its method."""

import claret
import numpy as np
import pytest
from sizes import check, placed


def check_transform(name, host, view, **options):
    wide = host.astype(np.result_type(host, np.float64))
    expected = getattr(np.fft, name)(wide, **options)
    actual = getattr(claret.fft, name)(placed(host, view), **options)
    error = 100 * np.finfo(host.dtype).eps * np.sqrt(np.mean(abs(expected) ** 2))
    check(actual, expected.astype(actual.dtype), f"{name} {host.shape} {view}", error)


def noise(rng, shape, dtype):
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)).astype(dtype)


# One, two and three passes over memory; with small factors, and with a prime above 13.
@pytest.mark.parametrize(
    "length",
    [2048, 4096, 8192, 2**18, 2**22, 2**24, 13 * 315, 13 * 630, 3**13, 17, 2039, 2053, 1000003],
)
@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_lines(rng, length, dtype):
    host = noise(rng, (3 if length < 2**22 else 1, length), dtype)
    check_transform("fft", host, "dense")
    check_transform("ifft", host, "offset")


@pytest.mark.parametrize(
    "length", [4096, 8192, 16384, 2**22, 2 * 2039, 2 * 4099, 2 * 1000003, 8193]
)
def test_real_lines(rng, length):
    check_transform("rfft", noise(rng, (3, length), "c8").real.copy(), "strided")
    check_transform("irfft", noise(rng, (3, length // 2 + 1), "c8"), "offset", n=length)


@pytest.mark.parametrize(
    "shape",
    [(256, 33), (512, 33), (1024, 33), (2**19, 5), (257, 70001), (8, 2**21 + 1), (70001, 8, 3)],
)
def test_columns_and_many_lines(rng, shape):
    host = noise(rng, shape, "c8")
    check_transform("fft", host, "dense", axis=-2)
    if shape[-1] < 100:
        check_transform("fft", host, "reversed")
