"""NumPy's operations on sets of numbers, and the conveniences over sorting and searching."""

from typing import TYPE_CHECKING, Any

import numpy as np

from claret import _core
from claret._core import Array, asarray
from claret._operands import as_arrays, available

if TYPE_CHECKING:
    from claret._core import _Operand


def _members(x: Array, assume_unique: bool) -> Array:
    return _core.sort(x, None) if assume_unique else _core.unique(x)


def _members_and_places(x: Array, assume_unique: bool) -> tuple[Array, Array]:
    if not assume_unique:
        members, places = _core.unique(x, return_index=True)
        return members, places
    places = _core.argsort(x, None)
    return _core.take(x, places, mode="clip"), places


def _look_up(wanted: Array, members: Array) -> tuple[Array, Array]:
    """Whether each of `wanted` is among the sorted members, and if so where."""
    places = _core.searchsorted(members, wanted)
    if not members.size:
        return places != 0, places
    return _core.take(members, places, mode="clip") == wanted, places


def intersect1d(
    ar1: "_Operand", ar2: "_Operand", assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The distinct values that are in both arrays, in rising order. It waits for their count.

    `return_indices` also gives where each first occurs in either array.
    """
    a, b = as_arrays([ar1, ar2])
    dtype = np.promote_types(a.dtype, b.dtype)
    if not return_indices:
        a = _members(a, assume_unique)
        return a[_look_up(a, _core.sort(b, None))[0]].astype(dtype, copy=False)
    a, places_in_a = _members_and_places(a, assume_unique)
    b, places_in_b = _members_and_places(b, assume_unique)
    shared, places = _look_up(a, b)
    return a[shared].astype(dtype, copy=False), places_in_a[shared], places_in_b[places[shared]]


def union1d(ar1: "_Operand", ar2: "_Operand") -> Array:
    """The distinct values that are in either array, in rising order. It waits for their count."""
    return _core.unique(_core.concatenate(as_arrays([ar1, ar2]), None))


def setdiff1d(ar1: "_Operand", ar2: "_Operand", assume_unique: bool = False) -> Array:
    """The distinct values of `ar1` that are not in `ar2`. It waits for their count.

    They are sorted, or with `assume_unique` in their own order.
    """
    a, b = as_arrays([ar1, ar2])
    a = a.ravel() if assume_unique else _core.unique(a)
    return a[_core.isin(a, b, invert=True)]


def setxor1d(ar1: "_Operand", ar2: "_Operand", assume_unique: bool = False) -> Array:
    """The distinct values that are in only one of two arrays, in rising order. It waits."""
    parts = [x if assume_unique else _core.unique(x) for x in as_arrays([ar1, ar2])]
    values = _core.sort(_core.concatenate(parts, None))
    is_alone = _core.ones_like(values, dtype=bool)
    differs = values[1:] != values[:-1]
    is_alone[1:] = differs
    is_alone[:-1] &= differs
    return values[is_alone]


def sort_complex(a: "_Operand") -> Array:
    """A copy as complex numbers, sorted by the real and then the imaginary parts."""
    x = _core.sort(asarray(a))
    if x.dtype.kind == "c":
        return x
    is_narrow = x.dtype.kind in "iu" and x.itemsize <= 2
    return x.astype(available(np.complex64 if is_narrow else np.complex128, x.queue))
