"""Norms of vectors and of matrices."""

import math
from typing import TYPE_CHECKING, Literal, TypeAlias

from claret import _core
from claret._core import Array
from claret._fallback import may_use_lapack

if TYPE_CHECKING:
    from claret._core import _Axes, _Operand

Order: TypeAlias = float | Literal["fro", "nuc"] | None

# The members of claret_matrix_order.
_MATRIX_ORDERS: dict[object, int] = {
    **dict.fromkeys([None, "f", "fro"], 0),
    "nuc": 1,
    1: 2,
    -1: 3,
    math.inf: 4,
    -math.inf: 5,
    2: 6,
    -2: 7,
}

_matrix_norm = may_use_lapack(_core._matrix_norm)


def _matrix_order(ord: Order) -> int:
    if ord not in _MATRIX_ORDERS:
        raise ValueError(f"a matrix has no norm of order {ord!r}")
    return _MATRIX_ORDERS[ord]


def vector_norm(
    x: "_Operand", /, *, axis: "_Axes" = None, keepdims: bool = False, ord: Order = 2
) -> Array:
    """The norm `sum(abs(x) ** ord) ** (1 / ord)`, over all axes or over those given."""
    if isinstance(ord, str):
        raise ValueError(f"a vector has no norm of order {ord!r}")
    return _core._vector_norm(x, ord, axis, keepdims)


def matrix_norm(x: "_Operand", /, *, keepdims: bool = False, ord: Order = "fro") -> Array:
    """Each matrix's norm. The order is "fro", "nuc", or 1, 2 or inf of either sign."""
    return _matrix_norm(x, _matrix_order(ord), None, keepdims)


def norm(x: "_Operand", ord: Order = None, axis: "_Axes" = None, keepdims: bool = False) -> Array:
    """A vector's norm over one axis, or a matrix's over two. By default, the 2-norm of all of x."""
    if axis is None and ord is None:
        return _core._vector_norm(x, None, None, keepdims)
    x = _core.asarray(x)
    count = x.ndim if axis is None else len(axis) if isinstance(axis, tuple) else 1
    if count == 2:
        return _matrix_norm(x, _matrix_order(ord), axis, keepdims)
    if count != 1:
        raise ValueError(f"a norm of this kind is over one axis or two, not {count}")
    if isinstance(axis, list):
        raise TypeError("axis must be None, an integer or a tuple of integers")
    return vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
