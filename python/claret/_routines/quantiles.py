"""NumPy's quantiles and percentiles: their arguments, and the one method that takes weights."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

from claret import _core
from claret._core import Array, asarray
from claret._operands import as_arrays, available
from claret._routines.nans import deliver, nanmean
from claret._routines.spellings import asnumpy

if TYPE_CHECKING:
    from claret._core import _Axes, _Operand


def _read_fractions(q: Any, whole: int) -> NDArray[Any]:
    fractions = asnumpy(q) if whole == 1 else np.true_divide(asnumpy(q), whole, out=...)
    if fractions.dtype.kind not in "biuf":
        raise TypeError(f"q must hold real numbers, not {fractions.dtype}")
    if fractions.ndim > 2:
        raise ValueError(f"q must be a number or have one or two dimensions, not {fractions.ndim}")
    if not all(0 <= fraction <= 1 for fraction in fractions.ravel().tolist()):
        raise ValueError(f"q must be in the range [0, {whole}]")
    return fractions


def _as_rows(x: Array, axes: tuple[int, ...]) -> Array:
    """With those axes merged into a last one."""
    kept = x.ndim - len(axes)
    x = _core.moveaxis(x, axes, tuple(range(kept, x.ndim)))
    return x.reshape(*x.shape[:kept], math.prod(x.shape[kept:]))


def _weighted(
    x: Array, weights: Array, fractions: NDArray[Any], axis: Any, keepdims: bool, skip_nan: bool
) -> Array:
    """The least elements at which the running total of the weights reaches each fraction."""
    axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
    rows = _as_rows(x, axes)
    if weights.shape == x.shape:
        weights = _as_rows(weights, axes)
    elif axis is None:
        raise TypeError("weights of another shape than a's need an axis")
    elif weights.shape != tuple(x.shape[each] for each in axes):
        raise ValueError(f"weights of shape {weights.shape} do not fit {x.shape} along {axis}")
    else:
        weights = _core.broadcast_to(weights.ravel(), rows.shape)
    if not rows.shape[-1]:
        raise IndexError("an empty axis has no quantiles")

    rows, weights = _core.sort_by_key(rows, weights)
    is_number = rows == rows
    widest = available(np.float64, x.queue)
    totals = (_core.where(is_number, weights, 0) if skip_nan else weights).cumsum(-1, widest)
    shares = totals / totals[..., -1:]
    has_no_total = _core.isnan(shares[..., -1]) & (is_number[..., 0] if skip_nan else True)
    if (weights < 0).any() | has_no_total.any():
        raise ValueError("weights must be finite, not negative, and not all zero")

    dtype = fractions.dtype if fractions.dtype.kind == "f" and fractions.itemsize < 8 else widest
    wanted = asarray(fractions.ravel(), dtype, device=x.queue)
    # Leading weights of zero fall short even of the fraction 0.
    shares = _core.where(shares == 0, -1, shares.astype(dtype, copy=False))
    if rows.ndim == 1:
        places = _core.searchsorted(shares, wanted)
    else:
        places = (shares < wanted.reshape(-1, *[1] * rows.ndim)).sum(-1)
    length = rows.shape[-1]
    if not skip_nan:
        places = _core.where(is_number[..., -1], places, length - 1)
    starts = _core.arange(0, rows.size, length, device=x.queue).reshape(rows.shape[:-1])
    found = _core.take(rows, starts + places, mode="clip")
    return _core.expand_dims(found, tuple(each + 1 for each in axes)) if keepdims else found


def _find(
    a: _Operand,
    q: _Operand,
    whole: int,
    axis: _Axes,
    out: Array | None,
    method: str,
    keepdims: bool,
    weights: _Operand | None,
    skip_nan: bool,
) -> Array:
    x, *others = as_arrays([a, *([] if weights is None else [weights])])
    if x.dtype.kind == "c":
        raise TypeError(f"quantiles are of real numbers, not {x.dtype}")
    fractions = _read_fractions(q, whole)
    if others and method != "inverted_cdf":
        raise ValueError(f"only the method 'inverted_cdf' takes weights, not {method!r}")
    if skip_nan and not x.size:
        return nanmean(x, axis, out=out, keepdims=keepdims)  # As in NumPy, q adds no axis.
    if others:
        found = _weighted(x, others[0], fractions, axis, keepdims, skip_nan)
    else:
        is_whole = fractions.dtype.kind != "f"
        if is_whole and method == "linear":
            method = "lower"  # Both ends are elements, and keep their dtype.
        dtype = None if type(q) in (int, float) else np.float64 if is_whole else fractions.dtype
        listed = fractions.ravel().tolist()
        found = _core._quantile(x, listed, axis, keepdims, skip_nan, method, dtype)
    return deliver(found.reshape(fractions.shape + found.shape[1:]), out)


def quantile(
    a: _Operand,
    q: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: _Operand | None = None,
) -> Array:
    """The values below which the fractions `q` of the elements lie, over some axes or all.

    The axes of `q` come first in the result. `method` is any of NumPy's 13, and only "inverted_cdf"
    takes `weights`. The array is never changed, even with `overwrite_input`.
    """
    return _find(a, q, 1, axis, out, method, keepdims, weights, False)


def percentile(
    a: _Operand,
    q: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: _Operand | None = None,
) -> Array:
    """The values below which `q` percent of the elements lie: `quantile` with `q` up to 100."""
    return _find(a, q, 100, axis, out, method, keepdims, weights, False)


def nanquantile(
    a: _Operand,
    q: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: _Operand | None = None,
) -> Array:
    """The values below which the fractions `q` of the elements that are not NaN lie."""
    return _find(a, q, 1, axis, out, method, keepdims, weights, True)


def nanpercentile(
    a: _Operand,
    q: _Operand,
    axis: _Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: _Operand | None = None,
) -> Array:
    """The values below which `q` percent of the elements that are not NaN lie."""
    return _find(a, q, 100, axis, out, method, keepdims, weights, True)
