"""Discrete Fourier transforms, as numpy.fft's."""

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
        a: "_Operand",
        n: int | None = ...,
        axis: int = ...,
        norm: Norm = ...,
        out: Array | None = ...,
    ) -> Array: ...


class _AlongMany(Protocol):
    def __call__(
        self,
        a: "_Operand",
        s: Integers = ...,
        axes: Integers = ...,
        norm: Norm = ...,
        out: Array | None = ...,
    ) -> Array: ...


def _into(out: Array | None, result: Array) -> Array:
    if out is not None and out.shape != result.shape:
        raise ValueError(f"out must have the result's shape {result.shape}, not {out.shape}")
    return result if out is None else _core.positive(result, out)


def _along_one(kind: str) -> _AlongOne:
    def transform(
        a: "_Operand",
        n: int | None = None,
        axis: int = -1,
        norm: Norm = "backward",
        out: Array | None = None,
    ) -> Array:
        """The transform along one axis, of the input cut or padded with zeros to suit n."""
        if n is not None and n < 1:
            raise ValueError(f"a transform needs at least one point, not {n}")
        return _into(out, _core._fft(kind, a, n, axis, norm))

    transform.__name__ = transform.__qualname__ = kind
    return transform


def _along_many(kind: str, suffix: str, default: Integers) -> _AlongMany:
    def transform(
        a: "_Operand",
        s: Integers = None,
        axes: Integers = default,
        norm: Norm = "backward",
        out: Array | None = None,
    ) -> Array:
        """The transform along several axes, of the input cut or padded with zeros to suit s."""
        return _into(out, _core._fft(kind, a, s, axes, norm))

    transform.__name__ = transform.__qualname__ = kind + suffix
    return transform


fft, ifft, rfft, irfft = map(_along_one, ("fft", "ifft", "rfft", "irfft"))
hfft, ihfft = map(_along_one, ("hfft", "ihfft"))
fftn, ifftn, rfftn, irfftn = (_along_many(k, "n", None) for k in ("fft", "ifft", "rfft", "irfft"))
fft2, ifft2, rfft2, irfft2 = (
    _along_many(k, "2", (-2, -1)) for k in ("fft", "ifft", "rfft", "irfft")
)


def _frequencies(counts: Array, n: int, d: float, dtype: DTypeLike | None) -> Array:
    if not isinstance(n, SupportsIndex):
        raise ValueError(f"n must be an integer, not {n!r}")
    real = _core.empty(0, dtype, device=counts.queue).dtype
    if real.kind != "f":
        raise ValueError(f"frequencies are real floats, not {real}")
    return counts.astype(real) * (1 / (n * d))


def fftfreq(
    n: int, d: float = 1.0, device: "_DeviceLike" = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequency of each result of fft, for samples d apart."""
    return _frequencies(ifftshift(_core.arange(-(n // 2), n - n // 2, device=device)), n, d, dtype)


def rfftfreq(
    n: int, d: float = 1.0, device: "_DeviceLike" = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequency of each result of rfft, for samples d apart."""
    return _frequencies(_core.arange(n // 2 + 1, device=device), n, d, dtype)


def _shift(x: Array, axes: int | Integers, sign: int) -> Array:
    axes = range(x.ndim) if axes is None else axes if isinstance(axes, Sequence) else [axes]
    return _core.roll(x, [sign * (x.shape[axis] // 2) for axis in axes], axes)


def fftshift(x: "_Operand", axes: int | Integers = None) -> Array:
    """Moves the zero frequency to the middle."""
    return _shift(_core.asarray(x), axes, 1)


def ifftshift(x: "_Operand", axes: int | Integers = None) -> Array:
    """Undoes fftshift."""
    return _shift(_core.asarray(x), axes, -1)
