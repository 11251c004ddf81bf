"""Arrays on a device, and the functions on them."""

import builtins
import math
import warnings
from collections.abc import Sequence
from typing import Any

import claret
import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import cltypes
from ._array.array import SAME_QUEUE, adopt, as_mask
from ._array.array import Array as Array
from ._array.layout import ArrayHasOffsetError as ArrayHasOffsetError
from ._array.layout import Base, as_shape
from ._array.layout import InconsistentOpenCLQueueWarning as InconsistentOpenCLQueueWarning
from ._array.placement import placement_of
from ._array.reductions import all as all
from ._array.reductions import any as any
from ._array.reductions import cumsum as cumsum
from ._array.reductions import dot as dot
from ._array.reductions import max as max
from ._array.reductions import min as min
from ._array.reductions import subset_dot as subset_dot
from ._array.reductions import subset_max as subset_max
from ._array.reductions import subset_min as subset_min
from ._array.reductions import sum as sum
from ._array.reductions import vdot as vdot
from ._array.stored_dtypes import stored
from ._errors import as_routine
from ._patterns.item_loop import launch_sizes
from ._runtime.events import WaitList
from .characterize import has_double_support
from .compyte.array import get_common_dtype
from .typing import Allocator as Allocator

empty = Array
_copy_queue = _same_as_transfer = SAME_QUEUE  # the defaults that subclasses and wrappers repeat


class DoubleDowncastWarning(UserWarning):
    """Never raised: types are promoted as in NumPy."""


class VecLookupWarner:
    """Gives the names of `cltypes` under their old prefix `array.vec`, with a warning."""

    def __getattr__(self, name: str) -> Any:
        warnings.warn("array.vec is the old name of cltypes", DeprecationWarning, stacklevel=2)
        return getattr(cltypes, "vec_types" if name == "types" else name)


vec = VecLookupWarner()


def _get_common_dtype(obj1: Any, obj2: Any, queue: Any) -> np.dtype[Any]:
    if queue is None:
        raise ValueError("the array has no queue; give it one with with_queue()")
    return get_common_dtype(obj1, obj2, has_double_support(queue.device))


def _splay(
    device: Any, n: int, kernel_specific_max_wg_size: int | None = None
) -> tuple[tuple[int], tuple[int]]:
    """The global and local sizes for a kernel that loops over n elements."""
    most = kernel_specific_max_wg_size or device.max_work_group_size
    items, group = launch_sizes(
        builtins.max(n, 1), builtins.min(most, device.max_work_group_size), device.max_compute_units
    )
    return (items,), (group,)


# Making arrays


def to_device(
    queue: Any,
    ary: NDArray[Any],
    allocator: Allocator | None = None,
    async_: bool = False,
    array_queue: Any = SAME_QUEUE,
) -> Array:
    """A new Array with a copy of the NumPy array `ary`. With `async_` it does not wait."""
    host = np.asarray(ary)
    is_fortran = host.flags.f_contiguous and not host.flags.c_contiguous
    result = Array(queue, host.shape, host.dtype, "F" if is_fortran else "C", allocator)
    result.set(host, async_=async_)
    return result if array_queue is SAME_QUEUE else result.with_queue(array_queue)


@as_routine("clEnqueueFillBuffer")
def _cleared(array: Array) -> Array:
    """The driver's own fill spares a program's first run the building of a kernel."""
    if nbytes := array.nbytes:
        pattern, queue = bytes(math.gcd(nbytes, 4)), array._heritage.claret_queue
        claret.Buffer.fill(array.buffer, pattern, array.offset, nbytes, queue=queue)
    return array


def zeros(
    queue: Any,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: str = "C",
    allocator: Allocator | None = None,
) -> Array:
    """A new Array that is filled with zeros."""
    placement = placement_of(queue, allocator)
    made = placement.create(claret.empty, as_shape(shape), stored(dtype), order)
    return _cleared(adopt(made, placement))


def empty_like(ary: Array, queue: Any = SAME_QUEUE, allocator: Allocator | None = None) -> Array:
    """A new Array of the same shape and dtype, with undefined contents."""
    like = ary if queue is SAME_QUEUE else ary.with_queue(queue)
    if allocator is not None:
        like = like._at(placement_of(like.queue or like.context, allocator))
    return Array._new_like_me(like)


def zeros_like(ary: Array) -> Array:
    """A new Array of zeros, with the same shape and dtype."""
    return _cleared(Array._new_like_me(ary))


def arange(queue: Any, *args: Any, **kwargs: Any) -> Array:
    """A new Array of evenly spaced numbers: `arange(queue, [start,] stop[, step], dtype=...)`.

    It also takes `allocator` and `wait_for`.
    """
    bounds = list(args)
    if bounds and isinstance(bounds[-1], np.dtype | type):
        kwargs = dict(dtype=bounds.pop(), **kwargs)
    if len(bounds) > 3:
        raise ValueError("arange takes at most a start, a stop and a step")
    names = ("stop",) if len(bounds) == 1 else ("start", "stop", "step")
    return _arange(queue, **dict(zip(names, bounds, strict=False)), **kwargs)


def _arange(
    queue: Any,
    stop: Any,
    start: Any = 0,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    allocator: Allocator | None = None,
    wait_for: WaitList = None,
) -> Array:
    if dtype is None:
        raise TypeError("arange needs a dtype")
    placement = placement_of(queue, allocator)
    placement.wait_for(wait_for)
    result: Array = adopt(placement.create(claret.arange, start, stop, step, dtype), placement)
    return result


# Views and joins


def as_strided(
    ary: Array, shape: Sequence[int] | None = None, strides: Sequence[int] | None = None
) -> Array:
    """A view of the same memory, with this shape and these strides in bytes."""
    return Array(
        ary.queue or ary.context,
        ary.shape if shape is None else shape,
        ary.dtype,
        allocator=ary.allocator,
        data=ary.base_data,
        offset=ary.offset,
        strides=ary.strides if strides is None else strides,
    )


def transpose(a: Array, axes: Sequence[int] | None = None) -> Array:
    """A view with the axes in this order, or reversed."""
    return a.transpose(axes)


def reshape(a: Array, shape: int | Sequence[int]) -> Array:
    """The same elements in another shape, as a view if the strides allow."""
    return a.reshape(shape)


def _led(arrays: Sequence[Array], queue: Any, allocator: Allocator | None = None) -> list[Array]:
    """The first array decides where the result is made."""
    if not (arrays := list(arrays)):
        raise ValueError("there must be at least one array")
    first = arrays[0]._on(queue)
    if allocator is not None:
        first = first._at(placement_of(first.queue or first.context, allocator))
    return [first, *arrays[1:]]


def concatenate(
    arrays: Sequence[Array], axis: int = 0, queue: Any = None, allocator: Allocator | None = None
) -> Any:
    """Joins arrays along an axis that they have."""
    return claret.concatenate(_led(arrays, queue, allocator), axis)


def hstack(arrays: Sequence[Array], queue: Any = None) -> Any:
    """Joins arrays along their second axis, or along a vector's only one."""
    arrays = _led(arrays, queue)
    return claret.concatenate(arrays, 0 if arrays[0].ndim == 1 else 1)


def stack(arrays: Sequence[Array], axis: int = 0, queue: Any = None) -> Any:
    """Joins arrays of one shape along a new axis."""
    return claret.stack(_led(arrays, queue), axis)


def diff(array: Array, queue: Any = None, allocator: Allocator | None = None) -> Any:
    """The differences of neighbours along the last axis."""
    return claret.diff(_led([array], queue, allocator)[0])


# Gathering and scattering


def take(
    a: Array, indices: Array, out: Array | None = None, queue: Any = None, wait_for: WaitList = None
) -> Any:
    """The elements of `a` at these places in C order."""
    return claret.take(a._on(queue, wait_for), indices, out=out)


def _targets(
    arrays: Sequence[Array], out: Sequence[Array] | None, shape: Any, queue: Any
) -> list[Array]:
    if out is None:
        return [Array(queue or a.queue, shape, a.dtype, allocator=a.allocator) for a in arrays]
    if len(out) != len(arrays):
        raise ValueError(f"out has {len(out)} arrays, not {len(arrays)}")
    return list(out)


def multi_take(
    arrays: Sequence[Array], indices: Array, out: Sequence[Array] | None = None, queue: Any = None
) -> list[Array]:
    """A list with what `take` gives for each array, at the same indices."""
    targets = _targets(arrays, out, indices.shape, queue)
    return [take(a, indices, target, queue) for a, target in zip(arrays, targets, strict=True)]


def multi_put(
    arrays: Sequence[Array],
    dest_indices: Array,
    dest_shape: Any = None,
    out: Sequence[Array] | None = None,
    queue: Any = None,
    wait_for: WaitList = None,
) -> list[Array]:
    """Writes each array's values at `dest_indices` of its own target, and gives the targets."""
    targets = _targets(arrays, out, dest_shape, queue)
    for values, target in zip(arrays, targets, strict=True):
        claret.put(target._on(queue, wait_for), dest_indices, values)
    return targets


def multi_take_put(
    arrays: Sequence[Array],
    dest_indices: Array,
    src_indices: Array,
    dest_shape: Any = None,
    out: Sequence[Array] | None = None,
    queue: Any = None,
    src_offsets: Sequence[int] | None = None,
) -> list[Array]:
    """Copies each array's elements at `src_indices` to `dest_indices` of its own target."""
    offsets = [0] * len(arrays) if src_offsets is None else src_offsets
    taken = [
        take(a, src_indices + offset if offset else src_indices, queue=queue)
        for a, offset in zip(arrays, offsets, strict=True)
    ]
    return multi_put(taken, dest_indices, dest_shape, out, queue)


# Choices and truth values


def _elementwise(name: str, operands: Sequence[Any], out: Array | None, queue: Any) -> Any:
    if out is None and not builtins.any(isinstance(x, Base) for x in operands):
        return getattr(np, name)(*operands)
    return getattr(claret, name)(*_moved(operands, queue), out=out)


def _moved(operands: Sequence[Any], queue: Any) -> list[Any]:
    return [x._on(queue) if isinstance(x, Array) else x for x in operands]


def maximum(a: Any, b: Any, out: Array | None = None, queue: Any = None) -> Any:
    """The greater of each pair of elements."""
    return _elementwise("maximum", (a, b), out, queue)


def minimum(a: Any, b: Any, out: Array | None = None, queue: Any = None) -> Any:
    """The lesser of each pair of elements."""
    return _elementwise("minimum", (a, b), out, queue)


def _truth(name: str, operands: Sequence[Any], out: Array | None, queue: Any) -> Any:
    result = _elementwise(name, operands, out, queue)
    if out is not None:
        return out
    return as_mask(result) if isinstance(result, Base) else np.int8(result)


def logical_and(x1: Any, x2: Any, /, out: Array | None = None, queue: Any = None) -> Any:
    """Whether both elements of each pair are not zero, as int8."""
    return _truth("logical_and", (x1, x2), out, queue)


def logical_or(x1: Any, x2: Any, /, out: Array | None = None, queue: Any = None) -> Any:
    """Whether either element of each pair is not zero, as int8."""
    return _truth("logical_or", (x1, x2), out, queue)


def logical_not(x: Any, /, out: Array | None = None, queue: Any = None) -> Any:
    """Whether each element is zero, as int8."""
    return _truth("logical_not", (x,), out, queue)


def _choose(criterion: Any, then: Any, otherwise: Any, out: Array | None) -> Any:
    positive = claret.greater(criterion, 0) if isinstance(criterion, Base) else criterion > 0
    chosen = claret.where(positive, then, otherwise)
    if out is None:
        return chosen
    Base.__setitem__(out, ..., chosen)
    return out


def if_positive(
    criterion: Any, then_: Any, else_: Any, out: Array | None = None, queue: Any = None
) -> Any:
    """Chooses `then_` where `criterion` is above zero, and `else_` elsewhere."""
    operands = (criterion, then_, else_)
    if builtins.any(isinstance(x, Base) for x in operands):
        return _choose(*_moved(operands, queue), out)  # type: ignore[call-arg]
    chosen = np.where(criterion > 0, then_, else_)
    return chosen if out is None else out.fill(chosen[()], queue)
