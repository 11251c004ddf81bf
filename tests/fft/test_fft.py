"""Fourier transforms against numpy.fft. Each length and layout is a program, so there are few."""

import ctypes as c

import binding
import numpy as np
import pytest
from binding import Array, Axes, Shape, Status, as_axes, listed, sized, struct, upload
from reference import raises, type_of

KINDS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
NORMS = ["backward", "ortho", "forward"]
Options = struct("FftOptions", size=c.c_size_t, axes=Axes, lengths=Shape, norm=c.c_int)


def transform(kind, array, s=None, axes=None, norm="backward"):
    lengths = Shape() if s is None else listed(Shape, s)
    options = sized(Options, axes=as_axes(axes), lengths=lengths, norm=NORMS.index(norm))
    return Array.made_by("fft", None, KINDS.index(kind), array, c.byref(options))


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
        device = upload(x)
        got = transform(kind, device, [n], [-1], norm)
        assert_close(got, getattr(np.fft, kind)(x, n, norm=norm))
        assert np.array_equal(device.get(), x)


def test_several_axes_of_a_view(rng):
    x = noise(rng, np.int32, (8, 2, 12))
    view, device = x[::-1, :, ::2], upload(x)[::-1, :, ::2]
    half = transform("rfft", device, axes=[2, 0])
    assert_close(half, np.fft.rfftn(view, axes=[2, 0]))
    assert_close(transform("irfft", half, axes=[2, 0]), view.astype(float))


def test_default_axes(rng):
    x = noise(rng, np.complex64, (3, 12))
    assert_close(transform("ifft", upload(x)), np.fft.ifftn(x))
    assert_close(transform("ifft", upload(x), s=[-1]), np.fft.ifft(x))
    assert_close(transform("ifft", upload(x), axes=[]), x)


@pytest.mark.parametrize("n", [100, 101, 2**15], ids=["two stages", "a prime", "several passes"])
def test_long_and_prime_lengths(rng, n):
    x = noise(rng, np.complex64, n)
    assert_close(transform("fft", upload(x)), np.fft.fft(x))


def test_rows_do_not_mix(rng):
    x = noise(rng, np.float32, (3, 12))
    x[0, 0] = np.nan
    assert_close(transform("rfft", upload(x), axes=[1])[1:], np.fft.rfft(x[1:]))


def test_nothing_to_transform(rng):
    x = noise(rng, np.complex64, (4, 1))
    assert_close(transform("fft", upload(x), axes=[1]), x)
    assert_close(transform("irfft", upload(x), [1], [1]), np.fft.irfft(x, 1))
    for kind in KINDS:
        empty = np.zeros((0, 6), np.float32)
        assert_close(transform(kind, upload(empty), axes=[1]), getattr(np.fft, kind)(empty))


def test_a_plan_is_kept(rng):
    x = upload(noise(rng, np.complex64, (3, 12)))
    transform("fft", x, axes=[1])
    programs, kernels = binding.programs_built(), binding.kernels_launched()
    transform("fft", x, axes=[1])
    assert (binding.programs_built(), binding.kernels_launched()) == (programs, kernels + 1)


def test_refusals():
    x = binding.empty((4, 1), np.complex64)
    with raises(Status.TYPE, "takes real numbers, not complex64"):
        transform("rfft", x)
    with raises(Status.VALUE, "along axis 1 it is 0"):
        transform("irfft", x)
    with raises(Status.VALUE, "along axis 0 it is -2"):
        transform("fft", x, [-2], [0])
    with raises(Status.VALUE, "3 lengths were given for 2 axes"):
        transform("fft", x, [1, 1, 1])
    with raises(Status.VALUE):
        transform("fft", x, axes=[0, -2])
    with raises(Status.INDEX):
        transform("fft", x, axes=[2])
    with raises(Status.INDEX, "needs an axis"):
        transform("irfft", x, axes=[])
