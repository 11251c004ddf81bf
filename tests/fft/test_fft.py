"""Fourier transforms against numpy.fft. Each length and layout is a program, so there are few."""

import claret
import numpy as np
import pytest
from checks import kernels_launched, programs_built
from claret import fft
from reference import type_of

KINDS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
NORMS = ["backward", "ortho", "forward"]


def noise(rng, dtype, shape):
    values = rng.normal(size=shape) * 100
    if np.dtype(dtype).kind == "c":
        values = values + 100j * rng.normal(size=shape)
    return values.astype(dtype)


def assert_close(got, want):
    got = got.get()
    assert type_of(got) == type_of(want)
    assert np.linalg.norm(got - want) <= 10 * np.finfo(want.dtype).eps * np.linalg.norm(want)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [12, 9])
def test_every_kind_and_norm(rng, n, kind, norm):
    for length in 5, n, 30:
        x = noise(rng, np.float32 if kind in ("rfft", "ihfft") else np.complex64, (3, length))
        device = claret.asarray(x)
        got = getattr(fft, kind)(device, n, norm=norm)
        assert_close(got, getattr(np.fft, kind)(x, n, norm=norm))
        assert np.array_equal(device.get(), x)


def test_several_axes_of_a_view(rng):
    x = noise(rng, np.int32, (8, 2, 12))
    view, device = x[::-1, :, ::2], claret.asarray(x)[::-1, :, ::2]
    half = fft.rfftn(device, axes=[2, 0])
    assert_close(half, np.fft.rfftn(view, axes=[2, 0]))
    assert_close(fft.irfftn(half, axes=[2, 0]), view.astype(float))


def test_default_axes(rng):
    x = noise(rng, np.complex64, (3, 12))
    assert_close(fft.ifftn(claret.asarray(x)), np.fft.ifftn(x))
    assert_close(fft.ifftn(claret.asarray(x), s=[-1]), np.fft.ifft(x))
    assert_close(fft.ifftn(claret.asarray(x), axes=[]), x)


@pytest.mark.parametrize("n", [100, 101, 2**15], ids=["two stages", "a prime", "several passes"])
def test_long_and_prime_lengths(rng, n):
    x = noise(rng, np.complex64, n)
    assert_close(fft.fftn(claret.asarray(x)), np.fft.fft(x))


def test_rows_do_not_mix(rng):
    x = noise(rng, np.float32, (3, 12))
    x[0, 0] = np.nan
    assert_close(fft.rfftn(claret.asarray(x), axes=[1])[1:], np.fft.rfft(x[1:]))


def test_nothing_to_transform(rng):
    x = noise(rng, np.complex64, (4, 1))
    assert_close(fft.fftn(claret.asarray(x), axes=[1]), x)
    assert_close(fft.irfftn(claret.asarray(x), [1], [1]), np.fft.irfft(x, 1))
    for kind in KINDS:
        empty = np.zeros((0, 6), np.float32)
        assert_close(getattr(fft, kind)(claret.asarray(empty)), getattr(np.fft, kind)(empty))


def test_a_plan_is_kept(rng):
    x = claret.asarray(noise(rng, np.complex64, (3, 12)))
    fft.fftn(x, axes=[1])
    programs, kernels = programs_built(), kernels_launched()
    fft.fftn(x, axes=[1])
    assert (programs_built(), kernels_launched()) == (programs, kernels + 1)


def test_refusals():
    x = claret.empty((4, 1), np.complex64)
    with pytest.raises(TypeError, match="takes real numbers, not complex64"):
        fft.rfftn(x)
    with pytest.raises(ValueError, match="along axis 1 it is 0"):
        fft.irfftn(x)
    with pytest.raises(ValueError, match="along axis 0 it is -2"):
        fft.fftn(x, [-2], [0])
    with pytest.raises(ValueError, match="3 lengths were given for 2 axes"):
        fft.fftn(x, [1, 1, 1])
    with pytest.raises(ValueError):
        fft.fftn(x, axes=[0, -2])
    with pytest.raises(IndexError):
        fft.fftn(x, axes=[2])
    with pytest.raises(IndexError, match="needs an axis"):
        fft.irfftn(x, axes=[])
