"""Weighted means, covariances and correlation coefficients."""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array, asarray
from claret._operands import as_arrays, as_inexact, available, promoted, queue_of, with_axes

if TYPE_CHECKING:
    from claret._core import _Operand


def _aligned_weights(weights: Array, x: Array, axes: tuple[int, ...] | None) -> Array:
    if weights.shape == x.shape:
        return weights
    if axes is None:
        raise TypeError(f"weights of shape {weights.shape} need an axis of shape {x.shape}")
    if weights.shape != tuple(x.shape[axis] for axis in axes):
        raise ValueError(f"weights of shape {weights.shape} do not fit axes {axes} of {x.shape}")
    return _core.moveaxis(weights[(...,) + (None,) * (x.ndim - len(axes))], range(len(axes)), axes)


def _weighted_mean(x: Array, weights: Array, axes: Any, keepdims: bool) -> tuple[Array, Array]:
    x, weights = promoted([as_inexact(x), weights])
    total = weights.sum(axes, keepdims=keepdims)
    return (x * weights).sum(axes, keepdims=keepdims) / total, total


def average(
    a: _Operand,
    axis: Any = None,
    weights: _Operand | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean, and if `returned` the sum of the weights too.

    With weights it waits, to raise ZeroDivisionError if they add up to zero.
    """
    x, *given = as_arrays([a] if weights is None else [a, weights])
    axes = None if axis is None else normalize_axis_tuple(axis, x.ndim, "axis")
    total: Any
    if given:
        mean, total = _weighted_mean(x, _aligned_weights(given[0], x, axes), axes, keepdims)
        if not total.all():
            raise ZeroDivisionError("the weights add up to zero, so they cannot be normalized")
    else:
        mean = as_inexact(x).mean(axes, keepdims=keepdims)
        total = mean.dtype.type(x.size / mean.size)
    if not returned:
        return mean
    return mean, _core.full(mean.shape, total, mean.dtype, device=x.queue)[()]


def _variables(x: Array, rowvar: bool, name: str) -> Array:
    """With a row for each variable."""
    if x.ndim > 2:
        raise ValueError(f"{name} has more than 2 dimensions")
    return x.T if x.ndim == 2 and not rowvar else with_axes(x, 2)


def _read_weights(given: _Operand, data: Array, name: str) -> Array:
    weights = asarray(given, available(float, data.queue), device=data.queue)
    if name == "fweights" and (weights != weights.round()).any():
        raise TypeError("fweights must be whole numbers")
    if weights.shape != data.shape[1:]:
        raise RuntimeError(f"{name} of shape {weights.shape} do not fit {data.shape[1]} samples")
    if (weights < 0).any():
        raise ValueError(f"{name} cannot be negative")
    return weights


def cov(
    m: _Operand,
    y: _Operand | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: _Operand | None = None,
    aweights: _Operand | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """The covariance of each pair of variables, which are the rows of m and then those of y.

    fweights count how often each sample occurred, and aweights say how much it matters.
    """
    if ddof is not None and ddof != int(ddof):
        raise ValueError(f"ddof must be a whole number, not {ddof}")
    given = as_arrays([m] if y is None else [m, y])
    queue = queue_of(given)
    if dtype is None:
        dtype = available(np.result_type(float, *(x.dtype for x in given)), queue)
    rows = [_variables(given[0], rowvar, "m")]
    if not len(rows[0]):
        return _core.empty((0, 0), device=queue)
    # As in NumPy, a y of one row is one variable, whatever rowvar says.
    rows += [_variables(x, rowvar or x.shape[:1] == (1,), "y") for x in given[1:]]
    rows = [x.astype(dtype, copy=False) for x in rows]
    data = rows[0] if y is None else _core.concatenate(rows)
    lost = int(not bias) if ddof is None else ddof
    counts = None if fweights is None else _read_weights(fweights, data, "fweights")
    shares = None if aweights is None else _read_weights(aweights, data, "aweights")
    weights = shares if counts is None else counts if shares is None else counts * shares
    scale: Any
    if weights is None:
        centred = weighted = data - data.mean(1, keepdims=True)
        freedom = data.shape[1] - lost
        if freedom <= 0:
            warnings.warn("Degrees of freedom <= 0 for slice", RuntimeWarning, 2)
        scale = 1 / freedom if freedom > 0 else math.inf
    else:
        centred = (data - average(data, 1, weights, keepdims=True)).astype(dtype, copy=False)
        weighted, total = centred * weights, weights.sum()
        each = 1 if shares is None else (weights * shares).sum() / total
        scale = 1 / _core.maximum(total - lost * each, 0)
    adjoint = weighted.T.conj() if weighted.dtype.kind == "c" else weighted.T
    product: Array = centred @ adjoint * scale
    return product.squeeze()


def corrcoef(
    x: _Operand,
    y: _Operand | None = None,
    rowvar: bool = True,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """Pearson's correlation coefficient for each pair of variables, given as to `cov`."""
    covariance = cov(x, y, rowvar, dtype=dtype)
    if not covariance.ndim:
        return covariance / covariance
    deviations = _core.sqrt(covariance.diagonal().real)
    out = covariance / deviations[:, None] / deviations
    if out.dtype.kind != "c":
        return out.clip(-1, 1)
    for component in out.real, out.imag:
        component[...] = component.clip(-1, 1)
    return out
