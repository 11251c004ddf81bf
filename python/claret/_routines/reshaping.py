"""Conversions, and views that add, turn or split axes."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array, asarray
from claret._operands import as_arrays, part, with_axes

if TYPE_CHECKING:
    from claret._core import _DeviceLike, _Operand


_Order = Literal["C", "F", "A", "K"] | None
_REQUIREMENTS = {
    "C_CONTIGUOUS": "C",
    "CONTIGUOUS": "C",
    "F_CONTIGUOUS": "F",
    "FORTRAN": "F",
    "ALIGNED": "A",
    "WRITEABLE": "W",
    "OWNDATA": "O",
    "ENSUREARRAY": "E",
}


def asanyarray(
    a: _Operand,
    dtype: DTypeLike | None = None,
    order: _Order = None,
    *,
    device: _DeviceLike = None,
    copy: bool | None = None,
    like: Any = None,
) -> Array:
    """As asarray, but an instance of a subclass of Array stays one."""
    return asarray(a, dtype, order, device=device, copy=copy)


def asarray_chkfinite(a: _Operand, dtype: DTypeLike | None = None, order: _Order = None) -> Array:
    """As asarray, but waits, to raise ValueError if an element is infinite or NaN."""
    x = asanyarray(asarray(a, dtype), order=order)
    if x.dtype.kind in "fc" and not _core.isfinite(x).all():
        raise ValueError("array must not contain infs or NaNs")
    return x


def asfortranarray(a: _Operand, dtype: DTypeLike | None = None, *, like: Any = None) -> Array:
    """An array in Fortran's order, of at least one dimension. It is a copy only if need be."""
    return asanyarray(with_axes(asarray(a, dtype), 1), order="F")


def isfortran(a: Any) -> bool:
    """Whether the array is contiguous in Fortran's order, and not in C's."""
    return bool(a.flags.f_contiguous and not a.flags.c_contiguous)


def require(
    a: _Operand,
    dtype: DTypeLike | None = None,
    requirements: Iterable[str] | None = None,
    *,
    like: Any = None,
) -> Array:
    """The array, or a copy if it lacks one of the flags "C", "F", "A", "W" and "O"."""
    if isinstance(requirements, str) and requirements.upper() in _REQUIREMENTS:
        requirements = [requirements]
    wanted = {_REQUIREMENTS.get(word.upper(), word.upper()) for word in requirements or ()}
    for unknown in wanted - set(_REQUIREMENTS.values()):
        raise KeyError(unknown)
    if {"C", "F"} <= wanted:
        raise ValueError('cannot require both "C" and "F" order')
    order: _Order = "C" if "C" in wanted else "F" if "F" in wanted else None
    x = asanyarray(asarray(a) if "E" in wanted else a, dtype, order)
    if ("W" in wanted and not x.flags.writeable) or ("O" in wanted and not x.flags.owndata):
        return x.copy("F" if order == "F" or isfortran(x) else "C")
    return x


def _each(function: Callable[[Array], Array], operands: tuple[_Operand, ...]) -> Any:
    results = tuple(map(function, as_arrays(operands)))
    return results[0] if len(results) == 1 else results


def atleast_1d(*arys: _Operand) -> Any:
    """Each array, or a view of it with one dimension if it has none."""
    return _each(lambda x: with_axes(x, 1), arys)


def atleast_2d(*arys: _Operand) -> Any:
    """Each array, or a view of it as one row if it has under two dimensions."""
    return _each(lambda x: with_axes(x, 2), arys)


def atleast_3d(*arys: _Operand) -> Any:
    """Each array, or a view of it: (n,) becomes (1, n, 1), and (m, n) becomes (m, n, 1)."""
    return _each(lambda x: x if x.ndim > 2 else with_axes(x, 2)[..., None], arys)


def _needing_axes(a: _Operand, count: int, call: str) -> Array:
    (x,) = as_arrays([a])
    if x.ndim < count:
        raise ValueError(f"{call} needs {count} or more dimensions, not {x.ndim}")
    return x


def fliplr(m: _Operand) -> Array:
    """A view with the second axis reversed, which swaps left and right."""
    return _needing_axes(m, 2, "fliplr")[:, ::-1]


def flipud(m: _Operand) -> Array:
    """A view with the first axis reversed, which swaps up and down."""
    return _needing_axes(m, 1, "flipud")[::-1]


def rot90(m: _Operand, k: int = 1, axes: Iterable[int] = (0, 1)) -> Array:
    """A view that is turned k times by a right angle, from the first of the axes to the second."""
    x = _needing_axes(m, 2, "rot90")
    plane = normalize_axis_tuple(tuple(axes), x.ndim, "axes")
    if len(plane) != 2:
        raise ValueError(f"rot90 needs two axes, not {len(plane)}")
    flipped = _core.flip(x, [(), plane[1:], plane, plane[:1]][int(k) % 4])
    return flipped.swapaxes(*plane) if k % 2 else flipped


def rollaxis(a: _Operand, axis: int, start: int = 0) -> Array:
    """A view in which the axis lies before the one that is now at `start`."""
    (x,) = as_arrays([a])
    axis = normalize_axis_index(axis, x.ndim)
    if start != x.ndim:
        start = normalize_axis_index(start, x.ndim, "start")
    return _core.moveaxis(x, axis, start - (axis < start))


def _split(ary: _Operand, cuts: Any, axis: int, evenly: bool) -> list[Array]:
    (x,) = as_arrays([ary])
    axis = normalize_axis_index(axis, x.ndim)
    length = x.shape[axis]
    if isinstance(cuts, Array | np.ndarray):
        cuts = cuts.tolist()
    if isinstance(cuts, Iterable):
        edges = [0, *map(operator.index, cuts), length]
    else:
        count = int(cuts)
        if evenly and length % cuts:
            raise ValueError(f"an axis of length {length} does not split into {cuts} equal parts")
        if count <= 0:
            raise ValueError(f"the number of sections must be positive, not {count}")
        each, longer = divmod(length, count)
        edges = list(accumulate((each + (k < longer) for k in range(count)), initial=0))
    return [part(x, axis, start, stop) for start, stop in pairwise(edges)]


def array_split(ary: _Operand, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views of the parts between the indices, or of so many whose lengths differ by at most 1."""
    return _split(ary, indices_or_sections, axis, evenly=False)


def split(ary: _Operand, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views of the parts between the indices, or of so many parts of equal length."""
    return _split(ary, indices_or_sections, axis, evenly=True)


def hsplit(ary: _Operand, indices_or_sections: Any) -> list[Array]:
    """Splits an array into views along its second axis, or along a vector's only one."""
    x = _needing_axes(ary, 1, "hsplit")
    return split(x, indices_or_sections, min(x.ndim - 1, 1))


def vsplit(ary: _Operand, indices_or_sections: Any) -> list[Array]:
    """Splits an array into views along its first axis, as `split` does."""
    return split(_needing_axes(ary, 2, "vsplit"), indices_or_sections, 0)


def dsplit(ary: _Operand, indices_or_sections: Any) -> list[Array]:
    """Splits an array into views along its third axis, as `split` does."""
    return split(_needing_axes(ary, 3, "dsplit"), indices_or_sections, 2)


def array_equiv(a1: _Operand, a2: _Operand) -> bool:
    """Whether the two broadcast together, and are then equal everywhere."""
    try:
        x, y = as_arrays([a1, a2])
        np.broadcast_shapes(x.shape, y.shape)
    except ValueError:
        return False
    return bool((x == y).all())


class broadcast:
    """The shape that some arrays broadcast to, and an iterator over tuples of their elements.

    It has NumPy's attributes `shape`, `ndim`, `size`, `numiter` and `index`.
    """

    def __init__(self, *arrays: Any) -> None:
        self._operands: list[Any] = []
        for x in arrays:
            self._operands += x._operands if isinstance(x, broadcast) else [x]
        shapes = (x.shape if isinstance(x, Array) else np.shape(x) for x in self._operands)
        self.shape = np.broadcast_shapes(*shapes)
        self.ndim = self.nd = len(self.shape)
        self.size = math.prod(self.shape)
        self.numiter = len(self._operands)
        self.index = 0

    @functools.cached_property
    def _views(self) -> list[Array]:
        """Most programs want only the shape, so host data is not uploaded before this."""
        return [_core.broadcast_to(x, self.shape) for x in as_arrays(self._operands)]

    @property
    def iters(self) -> tuple[Any, ...]:
        """A flat iterator over each broadcast array."""
        return tuple(x.flat for x in self._views)

    def reset(self) -> None:
        """Starts the iteration again."""
        self.index = 0

    def __iter__(self) -> Iterator[tuple[Array, ...]]:
        return self

    def __next__(self) -> tuple[Array, ...]:
        if self.index >= self.size:
            raise StopIteration
        place = np.unravel_index(self.index, self.shape)
        self.index += 1
        return tuple(x[place] for x in self._views)
