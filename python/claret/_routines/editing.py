"""Copies with places put in or taken out: insert, delete, resize and trim_zeros."""

import operator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from claret import _core
from claret._core import Array, asarray
from claret._operands import as_arrays, is_number, part, queue_of, with_axes
from claret._routines.picking import compress
from claret._routines.reshaping import isfortran

if TYPE_CHECKING:
    from claret._core import _Axes, _Operand, _Shape


# Up to so many indices on the host, the result is a join of slices.
_FEW = 4


def _along(arr: "_Operand", axis: int | None, *others: Any) -> tuple[Array, int]:
    x = arr if isinstance(arr, Array) else asarray(arr, device=queue_of(others))
    if axis is None:
        return (x if x.ndim == 1 else x.ravel()), 0
    return x, normalize_axis_index(axis, x.ndim)


def _with_length(x: Array, axis: int, length: int) -> tuple[int, ...]:
    return (*x.shape[:axis], length, *x.shape[axis + 1 :])


def _new_along(x: Array, axis: int, length: int) -> Array:
    order: Any = "F" if isfortran(x) else "C"
    return _core._empty_deferred(_with_length(x, axis, length), x.dtype, order, device=x.queue)


def _read_places(obj: Any) -> Any:
    """Indices or a mask, as an Array or as NumPy's array."""
    places = obj if isinstance(obj, Array) else np.asarray(obj)
    if not places.size and not isinstance(obj, Array | np.ndarray):
        return places.astype(np.int64)
    if places.dtype.kind not in "biu":
        raise IndexError(f"indices must be integers or bools, not {places.dtype}")
    return places


def _check_index(index: int, axis: int, length: int, end: int) -> None:
    if not -length <= index < end:
        raise IndexError(f"index {index} is out of range for axis {axis}, of length {length}")


def _few_from_start(places: Any, axis: int, length: int, end: int) -> list[int]:
    indices: list[int] = places.ravel().tolist()
    for index in indices:
        _check_index(index, axis, length, end)
    return [index + length if index < 0 else index for index in indices]


def _are_few(places: Any) -> bool:
    return bool(places.dtype != bool and places.size <= (1 if isinstance(places, Array) else _FEW))


def _delete_range(x: Array, axis: int, dropped: range) -> Array:
    if dropped.step < 0:
        dropped = dropped[::-1]
    if len(dropped) < 2 or dropped.step == 1:
        start = dropped[0] if dropped else 0
        rest = part(x, axis, start + len(dropped), None)
        return _core.concatenate([part(x, axis, 0, start), rest], axis)
    first, last, gaps = dropped[0], dropped[-1], len(dropped) - 1
    out = _new_along(x, axis, x.shape[axis] - len(dropped))

    def in_rows(y: Array, stop: int) -> Array:
        shape = (*x.shape[:axis], gaps, (stop - first) // gaps, *x.shape[axis + 1 :])
        return part(y, axis, first, stop).reshape(shape, copy=False)

    part(out, axis, 0, first)[...] = part(x, axis, 0, first)
    in_rows(out, last - gaps)[...] = part(in_rows(x, last), axis + 1, 1, None)
    part(out, axis, last - gaps, None)[...] = part(x, axis, last + 1, None)
    return out


def delete(arr: "_Operand", obj: Any, axis: int | None = None) -> Array:
    """A copy without the places that an index, a slice, indices or a mask name along an axis.

    It waits for indices that are on the device, for a mask, and for more than four indices.
    """
    x, axis = _along(arr, axis, obj)
    length = x.shape[axis]
    if isinstance(obj, slice):
        return _delete_range(x, axis, range(length)[obj])
    places = _read_places(obj)
    if _are_few(places):
        cuts = [-1, *sorted(set(_few_from_start(places, axis, length, length))), length]
        return _core.concatenate([part(x, axis, a + 1, b) for a, b in pairwise(cuts)], axis)
    if places.dtype == bool:
        if places.shape != (length,):
            raise ValueError(f"a mask of shape {places.shape} does not fit a length of {length}")
        return compress(~asarray(places, device=x.queue), x, axis)
    kept = _core.ones(length, bool, device=x.queue)
    kept[places] = False
    return compress(kept, x, axis)


def _insert_few(x: Array, axis: int, indices: list[int], values: list[Array]) -> Array:
    parts, start = [], 0
    for index, value in sorted(zip(indices, values, strict=True), key=operator.itemgetter(0)):
        parts += [part(x, axis, start, index), value]
        start = index
    return _core.concatenate([*parts, part(x, axis, start, None)], axis)


def _insert_many(x: Array, axis: int, places: Any, values: Array) -> Array:
    length, count = x.shape[axis], places.size
    stack: Any = _core.stack if isinstance(places, Array) else np.stack
    _few_from_start(stack([places.min(), places.max()]), axis, length, length + 1)
    indices = asarray(places, np.int64, device=x.queue)
    indices = _core.where(indices < 0, indices + length, indices)
    if not length:
        return values.copy()
    total = length + count
    counter = np.int32 if total < 2**31 else np.int64
    ranks = _core.arange(count, dtype=counter, device=x.queue)
    targets, order = _core.sort_by_key(indices.astype(counter), ranks, key_bits=length.bit_length())
    targets = (targets + ranks).clip(0, total - 1)
    is_new = _core.zeros(total, bool, device=x.queue)
    is_new[targets] = True
    # Each place is filled from the values or from x, by the number of new places up to it.
    inserted = is_new.cumsum(dtype=counter)
    old = x.take(_core.arange(total, dtype=counter, device=x.queue) - inserted, axis, mode="clip")
    new = values.take(order, axis, mode="clip").take(inserted - 1, axis, mode="clip")
    return _core.where(is_new[(...,) + (None,) * (x.ndim - 1 - axis)], new, old)


def _spread(values: Array, shape: tuple[int, ...]) -> Array:
    """Broadcasts as an assignment does, which also drops leading axes of length 1."""
    extra = max(values.ndim - len(shape), 0)
    return _core.broadcast_to(values.squeeze(tuple(range(extra))), shape)


def insert(arr: "_Operand", obj: Any, values: "_Operand", axis: int | None = None) -> Array:
    """A copy with values put in before the places that an index, a slice or indices name.

    It waits for indices that are on the device.
    """
    x, axis = _along(arr, axis, obj, values)
    length = x.shape[axis]
    places = np.arange(*obj.indices(length)) if isinstance(obj, slice) else _read_places(obj)
    if places.ndim > 1 or (places.dtype == bool and not places.ndim):
        raise ValueError(f"insert needs one index or a vector of them, not shape {places.shape}")
    if places.dtype == bool:
        (places,) = places.nonzero()
    if is_number(values):
        new = _core.full((), values, x.dtype, device=x.queue)
    else:
        new = asarray(values, x.dtype, device=x.queue)
    if places.size == 1:
        new = with_axes(new, x.ndim)
        if not places.ndim:
            new = _core.moveaxis(new, 0, axis)
        pieces = [_spread(new, _with_length(x, axis, new.shape[axis]))]
    else:
        new = _spread(new, _with_length(x, axis, places.size))
        if not _are_few(places):
            return _insert_many(x, axis, places, new)
        pieces = [part(new, axis, k, k + 1) for k in range(places.size)]
    return _insert_few(x, axis, _few_from_start(places, axis, length, length + 1), pieces)


def _true_range(x: Array, axis: int) -> list[Array]:
    """The first place along the axis that has an element which is not zero, and the last."""
    others = tuple(other for other in range(x.ndim) if other != axis)
    is_used = (x != 0).any(others) if others else x != 0
    places = _core.arange(x.shape[axis], device=x.queue)
    return [
        _core.where(is_used, places, x.shape[axis]).min(),
        _core.where(is_used, places, -1).max(),
    ]


def trim_zeros(filt: Any, trim: str = "fb", axis: "_Axes" = None) -> Any:
    """A view without the zeros at the front, "f", and at the back, "b". A list gives a list.

    It waits to learn how many there are.
    """
    trim = trim.lower()
    if trim not in ("fb", "bf", "f", "b"):
        raise ValueError(f"trim must be 'f', 'b' or 'fb', not {trim!r}")
    if isinstance(filt, list | tuple) and all(map(is_number, filt)):
        return np.trim_zeros(filt, trim)  # type: ignore[arg-type]
    (x,) = as_arrays([filt])
    axes = normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim, "axis")  # type: ignore[arg-type]
    ends = [0, -1] * len(axes)
    if x.size and axes:
        ends = _core.stack([end for each in axes for end in _true_range(x, each)]).tolist()
    for each, first, last in zip(axes, ends[::2], ends[1::2], strict=True):
        stop = last + 1 if "b" in trim or last < 0 else None
        x = part(x, each, first if "f" in trim else 0, stop)
    return x


def resize(a: "_Operand", new_shape: "_Shape") -> Array:
    """A new array of this shape, filled with a's elements in C order, again and again."""
    (x,) = as_arrays([a])
    if not x.size:
        return _core.zeros(new_shape, x.dtype, device=x.queue)
    out = _core._empty_deferred(new_shape, x.dtype, device=x.queue)
    rounds, rest = divmod(out.size, x.size)
    flat = out.reshape(-1)
    flat[: rounds * x.size].reshape(rounds, *x.shape)[...] = x
    flat[rounds * x.size :] = x.reshape(-1)[:rest]
    return out
