"""Arrays of coordinates. They are deferred, so under arithmetic they take no memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array, Queue
from claret._operands import as_arrays, available, queue_of
from claret._standard import result_type

if TYPE_CHECKING:
    from claret._core import _DeviceLike, _Operand


def _open_mesh(lines: Sequence[Array]) -> tuple[Array, ...]:
    """Gives each vector an axis of its own."""
    last = len(lines) - 1
    return tuple(x[(None,) * k + (...,) + (None,) * (last - k)] for k, x in enumerate(lines))


def _dense_mesh(lines: Sequence[Array], dtype: DTypeLike, queue: Queue) -> Array:
    out = _core._empty_deferred((len(lines), *(x.size for x in lines)), dtype, device=queue)
    for axis, line in enumerate(_open_mesh(lines)):
        out[axis] = line
    return out


def ix_(*args: _Operand) -> tuple[Array, ...]:
    """Indices that pick every combination of some vectors of indices, or of masks."""
    lines = []
    for given, x in zip(args, as_arrays(args), strict=True):
        if x.ndim != 1:
            raise ValueError(f"each index of ix_ must have one dimension, not {x.ndim}")
        is_untyped = not x.size and not isinstance(given, Array | np.ndarray)
        lines.append(_core.flatnonzero(x) if x.dtype == bool or is_untyped else x)
    return _open_mesh(lines)


def _counting(
    dimensions: Iterable[int], dtype: DTypeLike | None, queue: Queue
) -> tuple[np.dtype[Any], list[Array]]:
    lengths = [operator.index(length) for length in dimensions]
    if min(lengths, default=0) < 0:
        raise ValueError(f"the shape {tuple(lengths)} has a negative length")
    kind = available(float, queue) if dtype is float else np.dtype(int if dtype is None else dtype)
    return kind, [_core.arange(length, dtype=kind, device=queue) for length in lengths]


def indices(
    dimensions: Iterable[int],
    dtype: DTypeLike | None = int,
    sparse: bool = False,
    *,
    device: _DeviceLike = None,
) -> Any:
    """Each element's index along each axis: stacked, or if sparse as arrays that broadcast."""
    queue = _core.get_queue(device)
    kind, lines = _counting(dimensions, dtype, queue)
    return _open_mesh(lines) if sparse else _dense_mesh(lines, kind, queue)


def fromfunction(
    function: Callable[..., Any], shape: Iterable[int], *, dtype: DTypeLike = float, **kwargs: Any
) -> Any:
    """An array of `function(i, j, ...)`, which is called once, with an array for each index."""
    _, lines = _counting(shape, dtype, _core.get_queue())
    lengths = [x.size for x in lines]
    return function(*(_core.broadcast_to(x, lengths).copy() for x in _open_mesh(lines)), **kwargs)


def _is_count(step: Any) -> bool:
    return isinstance(step, complex | np.complexfloating)


def _read_slice(item: slice) -> tuple[Any, Any, Any]:
    if not isinstance(item, slice) or item.stop is None:
        raise TypeError(f"a grid needs slices that have a stop, not {item!r}")
    return 0 if item.start is None else item.start, item.stop, 1 if item.step is None else item.step


def _points(start: Any, stop: Any, step: Any, dtype: np.dtype[Any], queue: Queue) -> Array:
    start, stop, step = (
        x.astype(dtype) if isinstance(x, Array) else x for x in (start, stop, step)
    )
    if _is_count(step):
        count = int(abs(step))
        step = (stop - start) / float(count - 1) if count > 1 else 1
    else:
        count = math.ceil((stop - start) / step)
    points = _core.arange(count, dtype=dtype, device=queue)
    if isinstance(step, Array) or step != 1:
        points = points * step
    if isinstance(start, Array) or start != 0:
        points = points + start
    return points.astype(dtype, copy=False)


class Grid:
    """A slice whose step is imaginary has so many points, with its stop as the last."""

    def __init__(self, sparse: bool, summary: str) -> None:
        self.sparse = sparse
        self.__doc__ = f"{summary}\n\n{Grid.__doc__}"

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        ranges = [_read_slice(item) for item in (key if isinstance(key, tuple | list) else [key])]
        numbers = [abs(x) if _is_count(x) else x for numbers in ranges for x in numbers]
        queue = queue_of(numbers)
        if isinstance(key, slice) and not _is_count(key.step):
            return _core.arange(*ranges[0], device=queue)
        dtype = available(result_type(0, *numbers), queue)
        lines = [_points(*numbers, dtype, queue) for numbers in ranges]
        if isinstance(key, slice):
            return lines[0]
        return _open_mesh(lines) if self.sparse else _dense_mesh(lines, dtype, queue)


mgrid = Grid(
    False, "Stacks the coordinates of a grid, an array for each axis: `mgrid[0:3, 0:1:5j]`."
)
ogrid = Grid(True, "The coordinates of a grid as arrays that broadcast: `ogrid[0:3, 0:1:5j]`.")
