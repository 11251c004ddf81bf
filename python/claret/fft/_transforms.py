"""Discrete Fourier transforms, their frequencies and their shifts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol, SupportsIndex, TypeAlias

from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array

if TYPE_CHECKING:
    from claret._core import _DeviceLike, _Operand


Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = Sequence[int] | None


class _AlongOne(Protocol):
    def __call__(
        self,
        a: _Operand,
        n: int | None = ...,
        axis: int = ...,
        norm: Norm = ...,
        out: Array | None = ...,
    ) -> Array: ...


class _AlongMany(Protocol):
    def __call__(
        self,
        a: _Operand,
        s: Integers = ...,
        axes: Integers = ...,
        norm: Norm = ...,
        out: Array | None = ...,
    ) -> Array: ...


def _into(out: Array | None, result: Array) -> Array:
    if out is not None and out.shape != result.shape:
        raise ValueError(f"out must have the result's shape {result.shape}, not {out.shape}")
    return result if out is None else _core.positive(result, out)


def _along_one(kind: str, doc: str) -> _AlongOne:
    def transform(
        a: _Operand,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = "backward",
        out: Array | None = None,
    ) -> Array:
        if n is not None and n < 1:
            raise ValueError(f"a transform needs at least one point, not {n}")
        return _into(out, _core._fft(kind, a, n, axis, norm))

    transform.__name__ = transform.__qualname__ = kind
    transform.__doc__ = f"{doc}\n\nThe input is cut, or padded with zeros, to suit `n`."
    return transform


def _along_many(name: str, doc: str) -> _AlongMany:
    kind, default = name[:-1], (-2, -1) if name.endswith("2") else None

    def transform(
        a: _Operand,
        s: Integers = None,
        axes: Integers = default,
        norm: Norm = "backward",
        out: Array | None = None,
    ) -> Array:
        return _into(out, _core._fft(kind, a, s, axes, norm))

    transform.__name__ = transform.__qualname__ = name
    transform.__doc__ = f"{doc}\n\nThe input is cut, or padded with zeros, to suit `s`."
    return transform


fft = _along_one("fft", "The discrete Fourier transform along one axis, as complex numbers.")
ifft = _along_one("ifft", "The inverse discrete Fourier transform along one axis.")
rfft = _along_one("rfft", "The transform of real numbers: its `n // 2 + 1` first frequencies.")
irfft = _along_one("irfft", "The `n` real numbers whose `rfft` is given; by default an even count.")
hfft = _along_one("hfft", "The real spectrum of a Hermitian signal, of which half is given.")
ihfft = _along_one("ihfft", "Half of the Hermitian signal whose real spectrum is given.")
fftn = _along_many("fftn", "The discrete Fourier transform along several axes, by default all.")
ifftn = _along_many("ifftn", "The inverse transform along several axes, by default all.")
rfftn = _along_many(
    "rfftn", "The transform of real numbers along several axes; the last is halved."
)
irfftn = _along_many("irfftn", "The real array whose `rfftn` is given, with the lengths `s`.")
fft2 = _along_many("fft2", "The discrete Fourier transform along two axes, by default the last.")
ifft2 = _along_many("ifft2", "The inverse transform along two axes, by default the last.")
rfft2 = _along_many("rfft2", "The transform of real numbers along two axes; the last is halved.")
irfft2 = _along_many("irfft2", "The real array whose `rfft2` is given, with the lengths `s`.")


def _frequencies(counts: Array, n: int, d: float, dtype: DTypeLike | None) -> Array:
    if not isinstance(n, SupportsIndex):
        raise ValueError(f"n must be an integer, not {n!r}")
    real = _core.empty(0, dtype, device=counts.queue).dtype
    if real.kind != "f":
        raise ValueError(f"frequencies are real floats, not {real}")
    return counts.astype(real) * (1 / (n * d))


def fftfreq(
    n: int, d: float = 1.0, device: _DeviceLike = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequency of each result of `fft`, for `n` samples that are `d` apart."""
    return _frequencies(ifftshift(_core.arange(-(n // 2), n - n // 2, device=device)), n, d, dtype)


def rfftfreq(
    n: int, d: float = 1.0, device: _DeviceLike = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequency of each result of `rfft`, for `n` samples that are `d` apart."""
    return _frequencies(_core.arange(n // 2 + 1, device=device), n, d, dtype)


def _shift(x: Array, axes: int | Integers, sign: int) -> Array:
    axes = range(x.ndim) if axes is None else axes if isinstance(axes, Sequence) else [axes]
    return _core.roll(x, [sign * (x.shape[axis] // 2) for axis in axes], axes)


def fftshift(x: _Operand, axes: int | Integers = None) -> Array:
    """Rolls a spectrum along some axes, or all, so that the zero frequency is in the middle."""
    return _shift(_core.asarray(x), axes, 1)


def ifftshift(x: _Operand, axes: int | Integers = None) -> Array:
    """Rolls a spectrum so that the zero frequency is first again, which undoes `fftshift`."""
    return _shift(_core.asarray(x), axes, -1)
