"""Joins that are spelled by nested lists or by brackets: block, r_ and c_, and their kin."""

import inspect
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from claret import _core
from claret._core import Array, Queue, asarray
from claret._operands import (
    as_arrays,
    as_operands,
    available,
    is_number,
    promoted,
    queue_of,
    with_axes,
)
from claret._routines.reshaping import atleast_3d
from claret._routines.spellings import vstack
from claret._standard import result_type

if TYPE_CHECKING:
    from claret._core import _Operand


def joinable(operands: Iterable["_Operand"]) -> list[Array]:
    """As as_arrays, but a number becomes a deferred array, which fuses and needs no upload."""
    given = as_operands(operands)
    queue = queue_of(given)
    return [
        _core.full((), x, available(np.result_type(x), queue), device=queue) if is_number(x) else x
        for x in given
    ]


def append(arr: "_Operand", values: "_Operand", axis: int | None = None) -> Array:
    """A copy with the values after the last place along an axis, or after all elements."""
    return _core.concatenate(promoted(joinable([arr, values])), axis)


def dstack(tup: Iterable["_Operand"]) -> Array:
    """Joins arrays in depth, along the third axis, after `atleast_3d`."""
    return _core.concatenate([atleast_3d(x) for x in as_arrays(tup)], 2)


def row_stack(tup: Iterable["_Operand"], **options: Any) -> Array:
    """Joins arrays one below another. It is the deprecated name of `vstack`."""
    warnings.warn("row_stack is deprecated, as in NumPy; use vstack", DeprecationWarning, 2)
    return vstack(tup, **options)


def _find_blocks(nest: Any, blocks: list[Any]) -> int:
    """Appends the innermost items to the list, and gives the depth at which they all lie."""
    if isinstance(nest, tuple):
        raise TypeError("only lists can arrange blocks, and a tuple is not taken for an array")
    if not isinstance(nest, list):
        blocks.append(nest)
        return 0
    if not nest:
        raise ValueError("a list of blocks cannot be empty")
    depths = {_find_blocks(item, blocks) for item in nest}
    if len(depths) > 1:
        raise ValueError(f"blocks must lie at one depth of lists, not at {sorted(depths)}")
    return depths.pop() + 1


def block(arrays: Any) -> Array:
    """Joins nested lists of blocks: the innermost along the last axis, and so on outwards."""
    found: list[Any] = []
    depth = _find_blocks(arrays, found)
    blocks = promoted(joinable(found))
    ndim = max(depth, *(x.ndim for x in blocks))
    remaining = iter(blocks)

    def join(nest: Any, axis: int) -> Array:
        if not axis:
            return with_axes(next(remaining), ndim)
        return _core.concatenate([join(item, axis + 1) for item in nest], axis)

    return join(arrays, -depth) if depth else blocks[0].copy("K")


def _range_of(item: slice, queue: Queue) -> Array:
    start = 0 if item.start is None else item.start
    if isinstance(item.step, complex | np.complexfloating):
        count = int(abs(complex(item.step)))
        samples: Array = _core.linspace(start, item.stop, count, device=queue)
        return samples
    return _core.arange(start, item.stop, 1 if item.step is None else item.step, device=queue)


class Concatenator:
    """A slice is a range, and one whose step is imaginary has so many points, with its stop as the
    last. A first item such as "0,2,1" gives the axis to join along, the least number of dimensions,
    and the axis at which an item with fewer starts. NumPy's "r" and "c" are refused.
    """

    def __init__(self, axis: int, ndmin: int, first_axis: int, summary: str) -> None:
        self.__doc__ = f"{summary}\n\n{inspect.getdoc(Concatenator)}"
        self._defaults = axis, ndmin, first_axis

    def _read_directive(self, text: str) -> tuple[int, ...]:
        if text in ("r", "c"):
            raise NotImplementedError(f"the directive {text!r} makes a matrix, which Claret lacks")
        try:
            given = [int(word) for word in text.split(",")][:3]
        except ValueError:
            raise ValueError(f"unknown special directive {text!r}") from None
        return (*given, *self._defaults[len(given) :])

    def __getitem__(self, key: Any) -> Array:
        items = list(key) if isinstance(key, tuple) else [key]
        has_directive = bool(items) and isinstance(items[0], str)
        axis, ndmin, first = self._read_directive(items.pop(0)) if has_directive else self._defaults
        if any(isinstance(item, str) for item in items):
            raise ValueError("a special directive must be the first item")
        queue = queue_of(y for x in items for y in ((x.start, x.stop) if type(x) is slice else [x]))
        ranges = (_range_of(x, queue) if isinstance(x, slice) else x for x in items)
        operands = as_operands(ranges, queue)
        dtype = available(result_type(*operands), queue)
        if ndmin <= 1 and axis in (0, -1) and all(map(is_number, operands)):
            return asarray(operands, dtype, device=queue)
        parts = []
        for operand in operands:
            x = _core.full((), operand, dtype, device=queue) if is_number(operand) else operand
            added = max(ndmin - x.ndim, 0)
            before = min(first, added) if first >= 0 else first + added + 1
            parts.append(x[(None,) * before + (...,) + (None,) * (added - before)])
        return _core.concatenate(parts, axis, dtype=dtype)


r_ = Concatenator(
    axis=0,
    ndmin=1,
    first_axis=-1,
    summary="Joins arrays, numbers and ranges along the first axis: `r_[0, x, 1:4]`.",
)
c_ = Concatenator(
    axis=-1,
    ndmin=2,
    first_axis=0,
    summary="Joins arrays and ranges as the columns of a matrix: `c_[x, y]`.",
)
