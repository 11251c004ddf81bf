"""Products and diagonals, with the signatures that numpy.linalg gives them."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING

from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array
from claret._operands import as_arrays
from claret._routines import spellings

if TYPE_CHECKING:
    from claret._core import _Operand, _Shape


def matmul(x1: _Operand, x2: _Operand, /) -> Array:
    """The matrix product `x1 @ x2` over the last two axes. The other axes broadcast."""
    return _core.matmul(x1, x2)


def tensordot(x1: _Operand, x2: _Operand, /, *, axes: int | tuple[_Shape, _Shape] = 2) -> Array:
    """Sums products over pairs of axes, as `claret.tensordot` does."""
    return _core.tensordot(x1, x2, axes)


def vecdot(x1: _Operand, x2: _Operand, /, *, axis: int = -1) -> Array:
    """The dot product of vectors: the sum of `conj(x1) * x2` along an axis."""
    return _core.vecdot(x1, x2, axis=axis)


def outer(x1: _Operand, x2: _Operand, /) -> Array:
    """The product of each element of one vector with each of another."""
    a, b = as_arrays([x1, x2])
    if a.ndim != 1 or b.ndim != 1:
        raise ValueError(f"outer needs two vectors, not shapes {a.shape} and {b.shape}")
    return spellings.outer(a, b)


def cross(x1: _Operand, x2: _Operand, /, *, axis: int = -1) -> Array:
    """The cross product of vectors with three components along the axis."""
    return _core._cross(x1, x2, axis)


def matrix_transpose(x: _Operand, /) -> Array:
    """A view with the last two axes swapped."""
    return _core.matrix_transpose(x)


def diagonal(x: _Operand, /, *, offset: int = 0) -> Array:
    """A view of a diagonal of the last two axes. A positive offset lies above the main one."""
    return _core.diagonal(x, offset, -2, -1)


def trace(x: _Operand, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum along a diagonal of the last two axes."""
    return spellings.trace(x, offset, -2, -1, dtype)


def matrix_power(a: _Operand, n: int) -> Array:
    """Each square matrix of a stack to an integer power, which may be negative."""
    return _core._matrix_power(a, operator.index(n))


def multi_dot(arrays: Iterable[_Operand], *, out: Array | None = None) -> Array:
    """The product of a chain of matrices, in the cheapest order. Its ends may be vectors."""
    chain = as_arrays(arrays)
    if len(chain) == 2:
        return spellings.dot(chain[0], chain[1], out)
    product = _core._multi_dot(chain)
    if out is None:
        return product
    if (out.dtype, out.shape) != (product.dtype, product.shape):
        raise ValueError(f"out must be {product.dtype} of shape {product.shape}, as the product is")
    spellings.copyto(out, product)
    return out
