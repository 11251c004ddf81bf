"""The products that NumPy has outside linalg: cross, kron and inner."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from claret import _core
from claret._core import Array
from claret._operands import as_arrays, promoted, with_axes

if TYPE_CHECKING:
    from claret._core import _Operand


def _components_last(x: Array, axis: int, name: str) -> Array:
    if not x.ndim:
        raise ValueError("cross needs arrays of at least one dimension")
    moved = _core.moveaxis(x, normalize_axis_index(axis, x.ndim, name), -1)
    if moved.shape[-1] not in (2, 3):
        raise ValueError(f"cross needs vectors of 2 or 3 components, not {moved.shape[-1]}")
    return moved


def cross(
    a: "_Operand",
    b: "_Operand",
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> Array:
    """The cross products of vectors. Two vectors of two components give only the third."""
    if axis is not None:
        axisa = axisb = axisc = axis
    u, v = promoted(as_arrays([a, b]))
    u, v = _components_last(u, axisa, "axisa"), _components_last(v, axisb, "axisb")
    if u.shape[-1] == v.shape[-1] == 3:
        return _core.moveaxis(_core._cross(u, v, -1), -1, axisc)
    warnings.warn("vectors of 2 components are deprecated, as in NumPy", DeprecationWarning, 2)
    z = u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]
    if u.shape[-1] == v.shape[-1]:
        return z
    if u.shape[-1] == 2:
        return _core.stack([u[..., 1] * v[..., 2], -(u[..., 0] * v[..., 2]), z], axisc)
    return _core.stack([-(u[..., 2] * v[..., 1]), u[..., 2] * v[..., 0], z], axisc)


def kron(a: "_Operand", b: "_Operand") -> Array:
    """The Kronecker product: a block for each element of a, which is b times that element."""
    outer, inner = promoted(as_arrays([a, b]))
    if not outer.ndim or not inner.ndim:
        return outer * inner
    outer, inner = with_axes(outer, inner.ndim), with_axes(inner, outer.ndim)
    product = outer[(slice(None), None) * outer.ndim] * inner[(None, slice(None)) * inner.ndim]
    return product.copy().reshape([m * n for m, n in zip(outer.shape, inner.shape, strict=True)])


def inner(a: "_Operand", b: "_Operand", /) -> Array:
    """Sums products over the last axes of both arrays. For vectors that is the dot product."""
    x, y = promoted(as_arrays([a, b]))
    return _core.tensordot(x, y, (-1, -1))[()] if x.ndim and y.ndim else x * y


def einsum_path(*operands: Any, optimize: Any = "greedy") -> tuple[list[Any], str]:
    """NumPy's order of contraction for operands of these shapes, and its report.

    claret.einsum accepts the path, but chooses an order of its own.
    """
    shaped = [np.broadcast_to(False, x.shape) if isinstance(x, Array) else x for x in operands]
    return np.einsum_path(*shaped, optimize=optimize)
