"""Brings the operands of a function written in Python onto one queue, in the forms it needs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from claret._core import Array, Queue, asarray, get_queue

if TYPE_CHECKING:
    from claret._core import _Operand


def as_arrays(operands: Iterable[_Operand]) -> list[Array]:
    """Host data among them goes to the queue of the first that is an Array already."""
    given: list[Any] = list(operands)
    if set(map(type, given)) == {Array}:
        return given
    queue = next((x.queue for x in given if isinstance(x, Array)), None)
    return [x if isinstance(x, Array) else asarray(x, device=queue) for x in given]


def is_number(x: object) -> bool:
    """Whether it is one of Python's or NumPy's numbers, which need no device."""
    return isinstance(x, int | float | complex | np.number | np.bool)


def queue_of(operands: Iterable[object]) -> Queue:
    """That of the first Array, or else the default one."""
    for x in operands:
        if isinstance(x, Array):
            return x.queue
    return get_queue()


def as_operands(operands: Iterable[Any], queue: Queue | None = None) -> list[Any]:
    """As as_arrays, but numbers stay as they are, so that Python's take the arrays' dtype."""
    given = list(operands)
    queue = queue or queue_of(given)
    return [x if isinstance(x, Array) or is_number(x) else asarray(x, device=queue) for x in given]


def available(dtype: DTypeLike, queue: Queue) -> np.dtype[Any]:
    """The dtype, or on a device without float64 the one of single precision in its place."""
    wanted = np.dtype(dtype)
    if wanted.char not in "dD" or queue.device.fp64:
        return wanted
    return np.dtype(np.float32 if wanted.char == "d" else np.complex64)


def promoted(arrays: list[Array], *others: DTypeLike | complex) -> list[Array]:
    """The arrays in the dtype that they and the others promote to, as the device has it."""
    wanted = np.result_type(*(x.dtype for x in arrays), *others)
    return [x.astype(available(wanted, x.queue), copy=False) for x in arrays]


def as_inexact(x: Array) -> Array:
    """Integers and bools become floats, of the device's widest kind."""
    return x if x.dtype.kind in "fc" else x.astype(available(float, x.queue))


def with_axes(x: Array, count: int) -> Array:
    """A view with leading axes of length 1, if it has fewer than so many."""
    return x if x.ndim >= count else x[(None,) * (count - x.ndim)]


def part(x: Array, axis: int, start: int | None, stop: int | None) -> Array:
    """A view of a range along one axis, which is not negative."""
    return x[(slice(None),) * axis + (slice(start, stop),)]
