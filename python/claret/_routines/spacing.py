"""Samples on a logarithmic scale, and the windows of signal processing."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

import claret
from claret import _core
from claret._core import Array
from claret._operands import as_operands, available, is_number, promoted, queue_of, with_axes
from claret._standard import result_type

if TYPE_CHECKING:
    from claret._core import _DeviceLike, _Operand


def logspace(
    start: _Operand,
    stop: _Operand,
    num: int = 50,
    endpoint: bool = True,
    base: _Operand = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: _DeviceLike = None,
) -> Array:
    """Numbers that are evenly spaced on a logarithmic scale: `base ** linspace(start, stop)`."""
    queue = queue_of([start, stop, base]) if device is None else _core.get_queue(device)
    first, last, radix = as_operands([start, stop, base], queue)
    if not is_number(radix) and radix.ndim:
        arrays = promoted([_core.asarray(x, device=queue) for x in (first, last, radix)], 1.0)
        first, last, radix = (with_axes(x, max(y.ndim for y in arrays)) for x in arrays)
        radix = _core.expand_dims(radix, axis)
    powers = _core.power(radix, _core.linspace(first, last, num, endpoint, axis=axis, device=queue))
    return powers if dtype is None else powers.astype(dtype, copy=False)


def geomspace(
    start: _Operand,
    stop: _Operand,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: _DeviceLike = None,
) -> Array:
    """Numbers from start to stop, each a fixed multiple of the one before."""
    queue = queue_of([start, stop]) if device is None else _core.get_queue(device)
    ends = [np.asarray(x)[()] if is_number(x) else x for x in as_operands([start, stop], queue)]
    if ((ends[0] == 0) | (ends[1] == 0)).any():
        raise ValueError("a geometric sequence cannot include zero")
    exact = available(result_type(*ends, 1.0, np.dtype(dtype)), queue)
    first, last = (x.astype(exact) for x in ends)
    sign = first / abs(first)
    first, last = first / sign, last / sign
    out = logspace(_core.log10(first), _core.log10(last), num, endpoint, dtype=exact, device=queue)
    out[:1] = first
    if endpoint and num > 1:
        out[-1] = last
    return _core.moveaxis(out * sign, 0, axis).astype(exact if dtype is None else dtype, copy=False)


def _window(M: float, device: _DeviceLike, shape: Callable[[Array], Array]) -> Array:
    """The shape is a function of the place, from -1 at the first point to 1 at the last."""
    if M <= 1:
        return _core.ones(int(M == 1), device=device)
    length = float(M)
    return shape(_core.arange(1 - length, length, 2, device=device) / (length - 1))


def bartlett(M: int, *, device: _DeviceLike = None) -> Array:
    """Bartlett's window of `M` points, a triangle with zeros at its ends."""
    return _window(M, device, lambda x: 1 - abs(x))


def blackman(M: int, *, device: _DeviceLike = None) -> Array:
    """Blackman's window of `M` points, a taper of two cosines with low side lobes."""

    def shape(x: Array) -> Array:
        cosine = _core.cos(np.pi * x)
        return 0.42 + 0.5 * cosine + 0.08 * (2 * cosine * cosine - 1)

    return _window(M, device, shape)


def hamming(M: int, *, device: _DeviceLike = None) -> Array:
    """Hamming's window of `M` points, a raised cosine that ends at 0.08."""
    return _window(M, device, lambda x: 0.54 + 0.46 * _core.cos(np.pi * x))


def hanning(M: int, *, device: _DeviceLike = None) -> Array:
    """Hann's window of `M` points, a raised cosine that ends at zero."""
    return _window(M, device, lambda x: 0.5 + 0.5 * _core.cos(np.pi * x))


def _bessel_i0(x: float) -> float:
    """By its series. For one number NumPy's function takes longer than the whole window."""
    total, term, k = 1.0, 1.0, 0
    while term > 1e-17 * total:
        k += 1
        term *= x * x / (4 * k * k)
        total += term
    return total


def kaiser(M: int, beta: float, *, device: _DeviceLike = None) -> Array:
    """Kaiser's window of M points, which is the narrower the larger beta is."""
    beta = float(beta)
    peak = _bessel_i0(beta)
    return _window(M, device, lambda x: claret.i0(beta * _core.sqrt(1 - x * x)) / peak)
