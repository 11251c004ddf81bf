"""Reading and writing elements by conditions and by numbered choices."""

import functools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from claret import _core
from claret._core import Array, asarray
from claret._methods import array_method
from claret._operands import as_arrays, as_operands, available, is_number, queue_of, with_axes
from claret._routines.spellings import asnumpy, copyto
from claret._standard import broadcast_arrays, result_type

if TYPE_CHECKING:
    from claret._core import _Operand, _Shape


_Mode = Literal["raise", "wrap", "clip"]

# Up to so many choices are all read, which fuses. More are stacked, and only the chosen ones read.
_MOST_FUSED_CHOICES = 32


def _delivered(result: Array, out: Array | None) -> Array:
    if out is None:
        return result
    if out.shape != result.shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {result.shape}")
    copyto(out, result, "unsafe")
    return out


def _as_choice(x: Any, dtype: np.dtype[Any]) -> Any:
    return np.asarray(x).astype(dtype)[()] if is_number(x) else x.astype(dtype, copy=False)


def argwhere(a: "_Operand") -> Array:
    """The indices of the elements that are not zero, with a row for each element.

    It waits for their count.
    """
    (x,) = as_arrays([a])
    if x.ndim < 2:
        return _core.flatnonzero(x)[:, None][:, : x.ndim]
    return _core.stack(x.nonzero()).T


def ravel_multi_index(
    multi_index: Iterable["_Operand"],
    dims: "_Shape",
    mode: _Mode | Sequence[_Mode] = "raise",
    order: Literal["C", "F"] = "C",
) -> Any:
    """The places that the indexed elements have when an array of shape `dims` is flattened."""
    indices: list[Any] = list(multi_index)
    if all(map(is_number, indices)):
        return np.ravel_multi_index(indices, dims, mode, order)  # type: ignore[arg-type]
    modes = [mode] * len(indices) if isinstance(mode, str) else mode
    return _core._ravel_multi_index(indices, dims, modes, order)


def unravel_index(
    indices: "_Operand", shape: "_Shape", order: Literal["C", "F"] = "C"
) -> tuple[Any, ...]:
    """For places in a flattened array of this shape, the indices along each axis."""
    if is_number(indices):
        return np.unravel_index(indices, shape, order)  # type: ignore[arg-type]
    return _core._unravel_index(indices, shape, order)


@array_method("choose")
def _choose_method(
    self: Array, *choices: Any, out: Array | None = None, mode: _Mode = "raise"
) -> Array:
    """At each place, the element of the choice that this array numbers.

    The choices are one sequence, or separate arguments.
    """
    return choose(self, choices[0] if len(choices) == 1 else choices, out, mode)


def choose(a: "_Operand", choices: Any, out: Array | None = None, mode: _Mode = "raise") -> Array:
    """At each place, the element of the choice that `a` numbers.

    `mode` is "raise", "wrap" or "clip", for numbers out of range. Only "raise" may wait.
    """
    is_stacked = isinstance(choices, Array | np.ndarray)
    numbers, *options = as_operands([a, choices] if is_stacked else [a, *choices])
    queue = queue_of([numbers, *options])
    count = len(choices) if is_stacked else len(options)
    if not count:
        raise ValueError("choose needs at least one choice")
    numbers = asarray(numbers, device=queue)
    dtype = available(result_type(*options), queue)
    chosen = _core._ravel_multi_index([numbers], [count], [mode], "C")
    if not is_stacked and count <= _MOST_FUSED_CHOICES:
        result = _as_choice(options[0], dtype)
        for number in range(count > 1, count):
            result = _core.where(chosen == number, _as_choice(options[number], dtype), result)
        return _delivered(result if result.ndim else result[()], out)
    if is_stacked:
        table = options[0]
    elif all(map(is_number, options)):
        table = asarray(options, dtype, device=queue)
    else:
        table = _core.stack(broadcast_arrays(*(asarray(x, dtype, device=queue) for x in options)))
    ndim = max(table.ndim - 1, chosen.ndim)
    np.broadcast_shapes(table.shape[1:], chosen.shape)
    table = table[(slice(None),) + (None,) * (ndim + 1 - table.ndim)]
    return _delivered(_core.take_along_axis(table, with_axes(chosen, ndim + 1), 0)[0], out)


def select(
    condlist: Sequence["_Operand"], choicelist: Sequence["_Operand"], default: "_Operand" = 0
) -> Array:
    """At each place, the choice of the first condition that holds, or else the default.

    Every choice is computed everywhere, in one fused kernel, and nothing waits.
    """
    count = len(condlist)
    if count != len(choicelist):
        raise ValueError(f"there are {count} conditions, but {len(choicelist)} choices")
    if not count:
        raise ValueError("select needs at least one condition")
    operands = as_operands([*condlist, *choicelist, default])
    queue = queue_of(operands)
    dtype = available(result_type(*operands[count:]), queue)
    result: Array = _as_choice(operands[-1], dtype)
    for number in reversed(range(count)):
        condition = asarray(operands[number], device=queue)
        if condition.dtype != bool:
            raise TypeError(f"condition {number} must be an array of bools, not {condition.dtype}")
        result = _core.where(condition, _as_choice(operands[count + number], dtype), result)
    return result


def piecewise(
    x: "_Operand", condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any
) -> Array:
    """Each function, or number, applied where its condition holds; a later one wins.

    One more function than conditions is for the remaining places, which are otherwise zero. A
    function is given only its own elements, so the call waits for their count.
    """
    is_one = is_number(condlist) or (isinstance(condlist, Array) and not condlist.ndim)
    (points,) = as_arrays([x])
    if not is_one and points.ndim:
        is_one = isinstance(condlist, Array | np.ndarray) and condlist.ndim == 1
        is_one = is_one or is_number(condlist[0])
    conditions = [
        asarray(c, bool, device=points.queue) for c in ([condlist] if is_one else condlist)
    ]
    if len(funclist) == len(conditions) + 1:
        conditions.append(~functools.reduce(operator.or_, conditions))
    elif len(funclist) != len(conditions):
        count = len(conditions)
        raise ValueError(f"{count} conditions need {count} or {count + 1} functions")
    out = _core.zeros_like(points)
    for condition, piece in zip(conditions, funclist, strict=True):
        if not callable(piece):
            out[condition] = piece
        elif (own := points[condition]).size:
            out[condition] = piece(own, *args, **kw)
    return out


def compress(
    condition: "_Operand", a: "_Operand", axis: int | None = None, out: Array | None = None
) -> Array:
    """The slices along an axis, or the elements in C order, for which a vector is true.

    It waits for their count.
    """
    x, flags = as_arrays([a, condition])
    if flags.ndim != 1:
        raise ValueError(f"the condition must have one dimension, not {flags.ndim}")
    if axis is None or not x.ndim:
        x = x.reshape(-1)
    axis = normalize_axis_index(axis or 0, x.ndim)
    length = x.shape[axis]
    if flags.size > length:
        if flags[length:].any():
            raise IndexError(f"the condition is true beyond axis {axis}, of length {length}")
        flags = flags[:length]
    if x.ndim == 1:
        return _delivered(x[: flags.size][flags.astype(bool, copy=False)], out)
    return _delivered(x.take(_core.flatnonzero(flags), axis, mode="clip"), out)


@array_method("compress")
def _compress_method(
    self: Array, condition: "_Operand", axis: int | None = None, out: Array | None = None
) -> Array:
    """The slices along an axis, or the elements in C order, for which a vector is true."""
    return compress(condition, self, axis, out)


def extract(condition: "_Operand", arr: "_Operand") -> Array:
    """The elements, in C order, at whose places the condition is true.

    It waits for their count.
    """
    x, flags = as_arrays([arr, condition])
    return compress(flags.reshape(-1), x)


def _mask_and_values(
    target: Array, mask: "_Operand", values: "_Operand", call: str
) -> tuple[Array, Array]:
    if not isinstance(target, Array):
        raise TypeError(f"{call} needs an array to write to, not {type(target).__name__}")
    flags = asarray(mask, bool, device=target.queue)
    if flags.size != target.size:
        raise ValueError(f"{call}: the mask has {flags.size} elements, and the array {target.size}")
    if isinstance(values, Array | np.ndarray) and not np.can_cast(values.dtype, target.dtype):
        raise TypeError(f"{call} cannot safely cast {values.dtype} to {target.dtype}")
    if is_number(values):
        new = _core.full(1, values, target.dtype, device=target.queue)
    else:
        new = asarray(values, target.dtype, device=target.queue).reshape(-1)
    return flags.reshape(target.shape), new


def place(arr: Any, mask: "_Operand", vals: "_Operand") -> None:
    """Writes the values, one after another and again if need be, where the mask is true."""
    if isinstance(arr, np.ndarray):
        np.place(arr, asnumpy(mask), vals.get() if isinstance(vals, Array) else vals)
        return
    flags, new = _mask_and_values(arr, mask, vals, "place")
    if not new.size:
        if flags.any():
            raise ValueError("place cannot take its values from an empty array")
        return
    if new.size == 1:
        arr[flags] = new[0]
        return
    ranks = flags.cumsum(dtype=np.int32 if arr.size < 2**31 else np.int64).reshape(arr.shape)
    arr[...] = _core.where(flags, new.take(ranks - 1, mode="wrap"), arr)


def putmask(a: Any, /, mask: "_Operand", values: "_Operand") -> None:
    """Where the mask is true, writes the value of the same place; too few values are repeated."""
    if isinstance(a, np.ndarray):
        np.putmask(a, asnumpy(mask), values.get() if isinstance(values, Array) else values)
        return
    flags, new = _mask_and_values(a, mask, values, "putmask")
    if new.size:
        a[...] = _core.where(flags, cycled(new, a.shape), a)


def cycled(values: Array, shape: tuple[int, ...]) -> Array:
    """A vector's elements, repeated as often as needed, in a form that broadcasts to the shape."""
    count = math.prod(shape)
    if values.size == 1:
        return values.reshape(())
    if values.size >= count:
        return values[:count].reshape(shape)
    counter = np.uint32 if count < 2**32 else np.uint64
    places = _core.arange(count, dtype=counter, device=values.queue) % values.size
    return values.take(places.reshape(shape))
