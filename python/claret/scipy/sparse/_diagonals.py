"""Sparse arrays that are given by their diagonals."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

import claret
from claret._core import Array
from claret._operands import as_arrays
from claret.scipy.sparse import _handles
from claret.scipy.sparse._compressed import Compressed, csr_array, csr_matrix

if TYPE_CHECKING:
    from claret._core import _DeviceLike


def _span(shape: tuple[int, int], offset: int) -> tuple[int, int]:
    """The first row of a diagonal, and its length."""
    length = min(shape[0] + min(offset, 0), shape[1] - max(offset, 0))
    if length < 0:
        raise ValueError(f"a matrix of shape {shape} has no diagonal {offset}")
    return max(-offset, 0), length


def eye_array(
    m: int,
    n: int | None = None,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    format: str | None = None,
    device: _DeviceLike = None,
) -> Compressed:
    """A sparse array with ones on diagonal k, in compressed rows unless `format` is 'csc'."""
    shape = _handles.read_shape((m, m if n is None else n))
    first, length = _span(shape, k)
    index = np.int32 if max(shape) < 2**31 - 1 else np.int64
    data = claret.ones(length, None if dtype is float else dtype, device=device)
    columns = claret.arange(first + k, first + k + length, dtype=index, device=data.queue)
    rows = claret.arange(-first, shape[0] + 1 - first, dtype=index, device=data.queue)
    return csr_array((data, columns, claret.clip(rows, 0, length)), shape).asformat(format)


def diags_array(
    diagonals: Any,
    /,
    *,
    offsets: Any = 0,
    shape: tuple[int, int] | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
) -> Compressed:
    """A sparse array with these diagonals, in compressed rows unless `format` is 'csc'.

    A diagonal of one element is repeated. Zeros are not stored.
    """
    if np.ndim(offsets) == 0:
        diagonals, offsets = [diagonals], [offsets]
    offsets = [operator.index(offset) for offset in offsets]
    given = [x.reshape(1) if x.ndim == 0 else x for x in as_arrays(diagonals)]
    if len(given) != len(offsets) or len(set(offsets)) != len(offsets) or not given:
        raise ValueError(f"{len(given)} diagonals need as many different offsets, not {offsets}")
    side = len(given[0]) + abs(offsets[0])
    shape = (side, side) if shape is None else _handles.read_shape(shape)
    if dtype is None:
        dtype = np.result_type(*(x.dtype for x in given))
        if dtype.kind not in "fc":
            dtype = claret.zeros(0, device=given[0].queue).dtype
        dtype = np.promote_types(dtype, np.float32)

    # Row r of the band has the entries of the matrix's row r, so they need no sorting.
    order = sorted(range(len(offsets)), key=offsets.__getitem__)
    band = claret.zeros((shape[0], len(order)), dtype, device=given[0].queue)
    for place, i in enumerate(order):
        first, length = _span(shape, offsets[i])
        band[first : first + length, place] = _fitted(given[i], length, offsets[i])
    rows = csr_array(band)
    shifts = claret.take(
        claret.asarray(sorted(offsets), device=band.queue), rows.indices, mode="clip"
    )
    columns = rows._handle.coordinates()[0] + shifts
    return csr_array((rows.data, columns, rows.indptr), shape).asformat(format)


def _fitted(diagonal: Array, length: int, offset: int) -> Array:
    if diagonal.ndim != 1 or (len(diagonal) < length and len(diagonal) != 1):
        raise ValueError(f"diagonal {offset} needs {length} elements, not shape {diagonal.shape}")
    return diagonal[:length]


def eye(
    m: int,
    n: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    format: str | None = None,
) -> Compressed:
    """A `csr_matrix` with ones on diagonal `k`, where SciPy's is in the DIA format."""
    return csr_matrix(eye_array(m, n, k=k, dtype=dtype)).asformat(format)


def identity(n: int, dtype: DTypeLike | None = None, format: str | None = None) -> Compressed:
    """The identity matrix of `n` rows, as a `csr_matrix`."""
    return eye(n, dtype=dtype, format=format)


def diags(
    diagonals: Any,
    offsets: Any = 0,
    shape: tuple[int, int] | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
) -> Compressed:
    """A `csr_matrix` with these diagonals, where SciPy's is in the DIA format."""
    made = diags_array(diagonals, offsets=offsets, shape=shape, dtype=dtype)
    return csr_matrix(made).asformat(format)
