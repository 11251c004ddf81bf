"""Differences and integrals of samples: gradient, trapezoid, ediff1d and unwrap."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from claret import _core
from claret._core import Array, asarray
from claret._operands import as_arrays, as_inexact, as_operands, is_number, part, promoted, queue_of
from claret._routines.joining import joinable

if TYPE_CHECKING:
    from claret._core import _Operand


def _read_spacing(given: Any, f: Array, axis: int) -> Any:
    """One step, or a vector of the steps between coordinates."""
    if is_number(given) or (isinstance(given, np.ndarray) and not given.ndim):
        return np.asarray(given).item()
    places = as_inexact(asarray(given, device=f.queue))
    if not places.ndim:
        return places
    if places.shape != (f.shape[axis],):
        raise ValueError(
            f"coordinates of shape {places.shape} do not fit an axis of length {f.shape[axis]}"
        )
    return _core.diff(places)


def _end_slope(f: Array, near: Any, far: Any, order: int) -> Any:
    """The slope at f[..., 0], whose next two samples are `near` and then `far` further on."""
    if order == 1:
        rise = f[..., 1:2] - f[..., :1]
        return rise * near if is_number(near) else rise / near  # A number is 1 or -1.
    both = near + far
    return (
        -(near + both) / (near * both) * f[..., :1]
        + both / (near * far) * f[..., 1:2]
        - near / (far * both) * f[..., 2:3]
    )


def _derivative(samples: Array, axis: int, steps: Any, order: int) -> Array:
    if samples.shape[axis] <= order:
        raise ValueError(f"a gradient with edge_order={order} needs {order + 1} elements or more")
    whole = _core.zeros_like(samples)  # It is deferred, and all of it is overwritten.
    f, out = _core.moveaxis(samples, axis, -1), _core.moveaxis(whole, axis, -1)
    has_one_step = is_number(steps) or not steps.ndim
    if has_one_step:
        # The division comes last, so that the ends are cheap enough to share the middle's kernel.
        out[..., 1:-1] = (f[..., 2:] - f[..., :-2]) * 0.5
        first = second = last = second_last = 1.0
    else:
        before, after = steps[:-1], steps[1:]
        both = before + after
        # Even steps do not read the middle sample, so a NaN there must not spread.
        is_even = (steps == steps[:1]).all()
        middle = _core.where(is_even, 0, (after - before) / (before * after) * f[..., 1:-1])
        out[..., 1:-1] = (
            -after / (before * both) * f[..., :-2] + middle + before / (after * both) * f[..., 2:]
        )
        first, second, second_last, last = steps[:1], steps[1:2], steps[-2:-1], steps[-1:]
    out[..., :1] = _end_slope(f, first, second, order)
    out[..., -1:] = _end_slope(f[..., ::-1], -last, -second_last, order)
    if not has_one_step or (is_number(steps) and steps == 1):
        return whole
    return _core.divide(whole, steps).astype(whole.dtype, copy=False)


def gradient(f: "_Operand", *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    """The slope along each axis by central differences, and by one-sided ones at the ends.

    There may be one step for all axes, or for each axis a step or a vector of coordinates. The
    result is a tuple, unless there is one axis.
    """
    given = f if isinstance(f, Array) else asarray(f, device=queue_of(varargs))
    if given.dtype == bool:
        raise TypeError("bools cannot be subtracted, so they have no gradient")
    samples = as_inexact(given)
    axes = normalize_axis_tuple(range(samples.ndim) if axis is None else axis, samples.ndim)
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and not np.ndim(spacings[0]):
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient has {len(spacings)} spacings for {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"edge_order must be 1 or 2, not {edge_order}")
    slopes = tuple(
        _derivative(samples, each, _read_spacing(spacing, samples, each), edge_order)
        for each, spacing in zip(axes, spacings, strict=True)
    )
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(
    y: "_Operand", x: "_Operand | None" = None, dx: "_Operand" = 1.0, axis: int = -1
) -> Array:
    """The integral along an axis by the trapezoidal rule, over coordinates `x` or steps of `dx`."""
    heights, *places = as_arrays([y] if x is None else [y, x])
    own = normalize_axis_index(axis, heights.ndim)
    if not places:
        (widths,) = as_operands([dx], heights.queue)
    elif places[0].ndim == 1:
        widths = _core.diff(places[0])[(...,) + (None,) * (heights.ndim - 1 - own)]
    else:
        widths = _core.diff(places[0], axis=axis)
    sides = part(heights, own, 1, None) + part(heights, own, 0, -1)
    if isinstance(widths, Array):
        widths, sides = promoted([widths, sides], 0.5)
    return (widths * as_inexact(sides) * 0.5).sum(axis)  # type: ignore[no-any-return]


def ediff1d(
    ary: "_Operand", to_end: "_Operand | None" = None, to_begin: "_Operand | None" = None
) -> Array:
    """The differences of consecutive elements in C order, between optional first and last ones."""
    x, *ends = joinable([ary, *(end for end in (to_begin, to_end) if end is not None)])
    flat = x.reshape(-1)
    if not ends:
        return flat[1:] - flat[:-1]
    ends.insert(to_begin is not None, flat[1:] - flat[:-1])
    return _core.concatenate(ends, None, dtype=x.dtype)


def unwrap(
    p: "_Operand", discont: float | None = None, axis: int = -1, *, period: float = 2 * np.pi
) -> Array:
    """Removes the jumps from phases, by adding whole periods to them.

    No step along the axis is then more than `discont`, or than half a period.
    """
    (phases,) = as_arrays([p])
    axis = normalize_axis_index(axis, phases.ndim)
    totals = _corrections(_core.diff(phases, axis=axis), discont, period).cumsum(axis)
    out = promoted([phases], period)[0].copy("K")
    rest = part(out, axis, 1, None)
    rest[...] = rest + totals
    return out


def _corrections(steps: Array, discont: float | None, period: float) -> Array:
    """What brings each step within half a period of zero."""
    (steps,) = promoted([steps], period)
    is_whole = steps.dtype.kind in "iu"
    limit = period / 2 if discont is None else discont
    half = period // 2 if is_whole else period / 2
    wrapped = (steps + half) % period - half
    if not is_whole or period % 2 == 0:  # A step of just half a period keeps its sign.
        wrapped = _core.where((wrapped == -half) & (steps > 0), half, wrapped)
    return _core.where(abs(steps) < (math.ceil(limit) if is_whole else limit), 0, wrapped - steps)
