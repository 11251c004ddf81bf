"""Diagonal, triangular and Vandermonde matrices, and the indices of diagonals and triangles."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array, Queue, asarray
from claret._operands import as_arrays, available, is_number, queue_of
from claret._routines.picking import cycled

if TYPE_CHECKING:
    from claret._core import _DeviceLike, _Operand


# Up to so many columns of powers are each the one before times the base.
_MOST_COLUMNS_APART = 16


def diag(v: _Operand, k: int = 0) -> Array:
    """A matrix with a vector on diagonal k, or a view of that diagonal of a matrix.

    Unlike NumPy's, that view can be written to.
    """
    (x,) = as_arrays([v])
    if x.ndim == 2:
        return x.diagonal(k)
    if x.ndim != 1:
        raise ValueError(f"diag needs one or two dimensions, not {x.ndim}")
    side = x.size + abs(k)
    out = _core.zeros((side, side), x.dtype, device=x.queue)
    out.diagonal(k)[...] = x
    return out


def diagflat(v: _Operand, k: int = 0) -> Array:
    """A matrix with all the elements, in C order, on diagonal k."""
    return diag(_core.reshape(v, -1), k)


def _check_cube(shape: tuple[int, ...], call: str) -> None:
    if len(shape) < 2 or len(set(shape)) > 1:
        raise ValueError(f"{call} needs two or more axes of one length, not shape {shape}")


def fill_diagonal(a: Any, val: _Operand, wrap: bool = False) -> None:
    """Writes values, repeated if need be, to the main diagonal.

    With `wrap`, that of a tall matrix starts again after leaving out a row.
    """
    if isinstance(a, np.ndarray):
        np.fill_diagonal(a, val.get() if isinstance(val, Array) else val, wrap)
        return
    if a.ndim != 2:
        _check_cube(a.shape, "fill_diagonal")
    # Each whole round of a wrapped diagonal is a square and the row that is left out.
    period = a.shape[1] + 1
    rounds = len(a) // period if wrap and a.ndim == 2 else 0
    last = a[rounds * period :]
    while last.ndim > 1:
        last = last.diagonal(0, -2, -1)
    whole = rounds * a.shape[1]
    if is_number(val):
        values = _core.full(1, val, a.dtype, device=a.queue)
    elif not (values := asarray(val, a.dtype, device=a.queue).reshape(-1)).size:
        return
    # The copy keeps values that lie in the array from the first of the two writes.
    line = _core.broadcast_to(cycled(values, (whole + last.size,)), whole + last.size).copy()
    if rounds:
        squares = a[: rounds * period].reshape(rounds, period, period - 1, copy=False)
        squares.diagonal(0, 1, 2)[...] = line[:whole].reshape(rounds, period - 1)
    last[...] = line[whole:]


def diag_indices(n: int, ndim: int = 2, *, device: _DeviceLike = None) -> tuple[Array, ...]:
    """The indices of the main diagonal of an array with `ndim` axes of length n."""
    return (_core.arange(n, device=device),) * ndim


def diag_indices_from(arr: Any) -> tuple[Array, ...]:
    """The indices of the array's main diagonal."""
    _check_cube(arr.shape, "diag_indices_from")
    return diag_indices(arr.shape[0], arr.ndim, device=queue_of([arr]))


def tri(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = float,
    *,
    device: _DeviceLike = None,
    like: Any = None,
) -> Array:
    """A matrix of `N` rows and `M` columns, with ones on and below diagonal `k` and zeros above."""
    shape = max(N, 0), max(N if M is None else M, 0)
    return _core.tril(_core.ones(shape, None if dtype is float else dtype, device=device), k)


def _count(count: int, backwards: bool, dtype: DTypeLike, queue: Queue) -> Array:
    start, stop, step = (count - 1, -1, -1) if backwards else (0, count, 1)
    return _core.arange(start, stop, step, dtype, device=queue)


def _lower_triangle(rows: int, columns: int, k: int, queue: Queue, backwards: bool) -> list[Array]:
    """The row and the column of each element, computed from its place among them.

    The rows that have elements first grow by one at a time, and then are whole.
    """
    top = max(-k, 0)
    shortest = min(max(k, 0) + 1, columns)
    growing = max(min(rows - top, columns - shortest), 0)

    def start_of(row: Any) -> Any:
        return row * (row + (2 * shortest - 1)) >> 1

    in_growing = start_of(growing)
    count = in_growing + max(rows - top - growing, 0) * columns
    if not count:
        return [_core.empty(0, np.int64, device=queue) for _ in range(2)]
    counter = np.int32 if 4 * (count + rows + columns) < 2**31 else np.int64
    places = _count(count, backwards, counter, queue)
    # This root of start_of(row) = place has no cancellation, so it is off by less than a half.
    inside = _core.minimum(places, in_growing)
    real, slope = inside.astype(np.float32), 2.0 * shortest - 1
    row = (4 * real / (_core.sqrt(8 * real + slope * slope) + slope) + 0.5).astype(counter)
    row = row - (start_of(row) > inside)
    column = places - start_of(row)
    if count - in_growing > columns:
        whole = column // columns
        row, column = row + whole, column - whole * columns
    return [row + top, column]


def _triangle_indices(
    n: int, k: int, m: int | None, device: _DeviceLike, is_upper: bool
) -> tuple[Array, ...]:
    shape = max(operator.index(n), 0), max(operator.index(n if m is None else m), 0)
    # Turned by half a circle, an upper triangle is a lower one.
    diagonal = shape[1] - shape[0] - int(k) if is_upper else int(k)
    found = _lower_triangle(*shape, diagonal, _core.get_queue(device), is_upper)
    # Clipping changes nothing, but tells the graph the range, so that indexing need not wait.
    return tuple(
        (length - 1 - x if is_upper else x).astype(np.int64).clip(0, length - 1)
        for x, length in zip(found, shape, strict=True)
    )


def tril_indices(
    n: int, k: int = 0, m: int | None = None, *, device: _DeviceLike = None
) -> tuple[Array, ...]:
    """The rows and the columns of the elements on and below diagonal k of an n by m matrix."""
    return _triangle_indices(n, k, m, device, is_upper=False)


def triu_indices(
    n: int, k: int = 0, m: int | None = None, *, device: _DeviceLike = None
) -> tuple[Array, ...]:
    """The rows and the columns of the elements on and above diagonal k of an n by m matrix."""
    return _triangle_indices(n, k, m, device, is_upper=True)


def _indices_from(arr: Any, k: int, is_upper: bool) -> tuple[Array, ...]:
    if arr.ndim != 2:
        raise ValueError(f"a triangle's indices need a matrix, not shape {arr.shape}")
    return _triangle_indices(arr.shape[0], k, arr.shape[1], queue_of([arr]), is_upper)


def tril_indices_from(arr: Any, k: int = 0) -> tuple[Array, ...]:
    """The indices of the elements on and below diagonal `k`, for a matrix of this one's shape."""
    return _indices_from(arr, k, is_upper=False)


def triu_indices_from(arr: Any, k: int = 0) -> tuple[Array, ...]:
    """The indices of the elements on and above diagonal `k`, for a matrix of this one's shape."""
    return _indices_from(arr, k, is_upper=True)


def mask_indices(n: int, mask_func: Callable[..., Any], k: int = 0) -> tuple[Array, ...]:
    """The indices of the elements of an `n` by `n` matrix that `mask_func(matrix, k)` keeps."""
    return _core.nonzero(mask_func(_core.ones((n, n), np.int64), k) != 0)


def _powers_by_squaring(base: Array, count: int, increasing: bool) -> Array:
    exponents = _count(count, not increasing, np.int64, base.queue)
    square = base[:, None]
    powers = _core.where(exponents & 1, square, 1)
    for bit in range(1, (count - 1).bit_length()):
        square = square * square
        powers = _core.where(exponents & 1 << bit, powers * square, powers)
    return powers


def vander(x: _Operand, N: int | None = None, increasing: bool = False) -> Array:
    """A matrix whose columns are the powers of a vector, from N - 1 down to 0 unless increasing."""
    (base,) = as_arrays([x])
    if base.ndim != 1:
        raise ValueError(f"vander needs one dimension, not {base.ndim}")
    count = base.size if N is None else N
    base = base.astype(available(np.promote_types(base.dtype, int), base.queue), copy=False)
    if count > _MOST_COLUMNS_APART:
        return _powers_by_squaring(base, count, increasing)
    out = _core._empty_deferred((base.size, count), base.dtype, device=base.queue)
    rising = out if increasing else out[:, ::-1]
    rising[:, :1] = 1
    power = base
    for exponent in range(1, count):
        rising[:, exponent] = power
        power = power * base
    return out
