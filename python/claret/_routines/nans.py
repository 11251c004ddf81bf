"""NumPy's reductions and running totals that leave out NaN. The graph fuses each with its mask."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array, asarray
from claret._routines.spellings import copyto

if TYPE_CHECKING:
    from claret._core import _Axes, _Operand


def deliver(result: Array, out: Array | None) -> Array:
    """Gives a reduction's result as NumPy does: in `out`, or as a scalar if it has no axes."""
    if out is None:
        return result if result.ndim else result[()]
    if out.shape != result.shape:
        raise ValueError(f"out must have the shape of the result, {result.shape}, not {out.shape}")
    copyto(out, result)
    return out


def _filled(a: _Operand, value: float) -> Array:
    x = asarray(a)
    return _core.where(x == x, x, value) if x.dtype.kind in "fc" else x


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def nansum(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: _Operand | None = None,
) -> Array:
    """The sum over some axes, or over all, with NaN counted as 0."""
    options = _given(initial=initial, where=where)
    return _core.sum(_filled(a, 0), axis, dtype, out, keepdims, **options)


def nanprod(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: _Operand | None = None,
) -> Array:
    """The product over some axes, or over all, with NaN counted as 1."""
    options = _given(initial=initial, where=where)
    return _core.prod(_filled(a, 1), axis, dtype, out, keepdims, **options)


def nancumsum(
    a: _Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> Array:
    """Running sums along an axis, or of all elements in C order, with NaN counted as 0."""
    return _core.cumsum(_filled(a, 0), axis, dtype, out)


def nancumprod(
    a: _Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> Array:
    """Running products along an axis, or of all elements in C order, with NaN counted as 1."""
    return _core.cumprod(_filled(a, 1), axis, dtype, out)


def nanmin(
    a: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: _Operand | None = None,
) -> Array:
    """The least element that is not NaN, or NaN where there is none.

    Unlike NumPy, it gives no warning then.
    """
    return _core.fmin.reduce(a, axis, None, out, keepdims, **_given(initial=initial, where=where))


def nanmax(
    a: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: _Operand | None = None,
) -> Array:
    """The greatest element that is not NaN, or NaN where there is none.

    Unlike NumPy, it gives no warning then.
    """
    return _core.fmax.reduce(a, axis, None, out, keepdims, **_given(initial=initial, where=where))


def _find_place(
    find: Any, filler: float, a: _Operand, axis: int | None, out: Array | None, keepdims: bool
) -> Array:
    x = asarray(a)
    # The places are recorded before the check waits, so that one pass serves both.
    places: Array = find(_filled(x, filler), axis, keepdims=keepdims)
    if x.dtype.kind in "fc" and x.size and (x != x).all(axis).any():
        raise ValueError("All-NaN slice encountered")
    return deliver(places, out)


def nanargmin(
    a: _Operand, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
) -> Array:
    """The position of the first least element that is not NaN. Waits to see that one exists."""
    return _find_place(_core.argmin, np.inf, a, axis, out, keepdims)


def nanargmax(
    a: _Operand, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
) -> Array:
    """The position of the first greatest element that is not NaN. Waits to see that one exists."""
    return _find_place(_core.argmax, -np.inf, a, axis, out, keepdims)


def _counted(x: Array, dtype: DTypeLike | None, out: Array | None, where: Any) -> Array:
    """Which of the inexact x take part in an average."""
    for name, given in ("dtype", dtype), ("out", None if out is None else out.dtype):
        if given is not None and np.dtype(given).kind not in "fc":
            raise TypeError(f"{name} must be inexact when a is, not {np.dtype(given)}")
    if where is None:
        return x == x
    return (x == x) & _core.broadcast_to(asarray(where, bool, device=x.queue), x.shape)


def _average(
    terms: Array, counted: Array, axis: _Axes, dtype: Any, keepdims: bool, ddof: float = 0
) -> Array:
    """In at least float32, since float16 cannot even hold the count."""
    dtype = np.promote_types(terms.dtype if dtype is None else dtype, np.float32)
    total = _core.where(counted, terms, 0).sum(axis, dtype, keepdims=keepdims)
    count = counted.sum(axis, keepdims=keepdims).astype(np.finfo(dtype).dtype)
    return _core.where(count > ddof, total / (count - ddof), np.nan) if ddof else total / count


def nanmean(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: _Operand | None = None,
) -> Array:
    """The mean of the elements that are not NaN, or NaN where there are none.

    Unlike NumPy, it gives no warning then.
    """
    x = asarray(a)
    if x.dtype.kind not in "fc":
        return _core.mean(x, axis, dtype, out, keepdims, **_given(where=where))
    mean = _average(x, _counted(x, dtype, out, where), axis, dtype, keepdims)
    return deliver(mean.astype(x.dtype if dtype is None else dtype, copy=False), out)


def nanvar(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: _Operand | None = None,
    mean: _Operand | None = None,
    correction: float | None = None,
) -> Array:
    """The variance of the elements that are not NaN, or NaN where there are only ddof or fewer."""
    if correction is not None and ddof:
        raise ValueError("ddof and correction are the same; give one")
    x, ddof = asarray(a), correction or ddof
    if x.dtype.kind not in "fc":
        return _core.var(x, axis, dtype, out, ddof, keepdims, **_given(where=where, mean=mean))
    counted = _counted(x, dtype, out, where)
    apart = x - (_average(x, counted, axis, dtype, True) if mean is None else mean)
    squares = apart.real**2 + apart.imag**2 if apart.dtype.kind == "c" else apart * apart
    variance = _average(squares, counted, axis, dtype, keepdims, ddof)
    dtype = np.finfo(x.dtype).dtype if dtype is None else dtype
    return deliver(variance.astype(dtype, copy=False), out)


def nanstd(
    a: _Operand,
    axis: _Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: _Operand | None = None,
    mean: _Operand | None = None,
    correction: float | None = None,
) -> Array:
    """The standard deviation of the elements that are not NaN: the square root of `nanvar`."""
    options: dict[str, Any] = {"where": where, "mean": mean, "correction": correction}
    return _core.sqrt(nanvar(a, axis, dtype, out, ddof, keepdims, **options), out)
