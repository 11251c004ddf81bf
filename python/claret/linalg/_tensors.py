"""Equations in tensors, which are those in matrices after a reshape."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.linalg import LinAlgError

from claret import _core
from claret._core import Array
from claret._operands import as_arrays
from claret.linalg._solvers import inv, solve

if TYPE_CHECKING:
    from claret._core import _Operand


def _as_square(a: Array, row_axes: int, call: str) -> Array:
    rows, columns = math.prod(a.shape[:row_axes]), math.prod(a.shape[row_axes:])
    if rows != columns:
        raise LinAlgError(
            f"{call} needs as many equations as unknowns, but shape {a.shape} with {row_axes}"
            f" leading axes has {rows} and {columns}"
        )
    return a.reshape(rows, columns)


def tensorsolve(a: "_Operand", b: "_Operand", axes: Sequence[int] | None = None) -> Array:
    """The x for which tensordot(a, x, x.ndim) is b. Any `axes` of a are first moved to its end."""
    a, b = as_arrays([a, b])
    if axes is not None:
        a = _core.moveaxis(a, tuple(axes), tuple(range(-len(axes), 0)))
    return solve(_as_square(a, b.ndim, "tensorsolve"), b.ravel()).reshape(a.shape[b.ndim :])


def tensorinv(a: "_Operand", ind: int = 2) -> Array:
    """The inverse of a under tensordot over `ind` axes."""
    if ind <= 0:
        raise ValueError(f"ind must be positive, not {ind}")
    a = _core.asarray(a)
    return inv(_as_square(a, ind, "tensorinv")).reshape(a.shape[ind:] + a.shape[:ind])
