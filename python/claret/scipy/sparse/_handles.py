"""Makes the handles of sparse matrices: from what a constructor is given, and from each other."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

import claret
from claret import _core
from claret._core import Array, _Sparse
from claret._operands import as_arrays

Shape = tuple[int, int]


def is_foreign_sparse(x: object) -> bool:
    """Whether it is one of SciPy's sparse arrays, without importing SciPy to ask."""
    return any(kind.__module__.startswith("scipy.sparse._base") for kind in type(x).__mro__)


def read_shape(shape: Any) -> Shape:
    extents = tuple(map(operator.index, shape))
    if len(extents) != 2 or min(extents) < 0:
        raise ValueError(f"a sparse matrix cannot have shape {extents}")
    return extents[0], extents[1]


def from_compressed(parts: Any, shape: Shape | None, by_columns: bool) -> _Sparse:
    data, indices, indptr = as_arrays(parts)
    if by_columns:
        return _core._sparse_from_csr(data, indices, indptr, shape and shape[::-1]).transpose()
    return _core._sparse_from_csr(data, indices, indptr, shape)


def from_triplets(parts: Any, shape: Shape | None, by_columns: bool = False) -> _Sparse:
    data, rows, columns = as_arrays(parts)
    if by_columns:
        return _core._sparse_from_triplets(data, columns, rows, shape and shape[::-1]).transpose()
    return _core._sparse_from_triplets(data, rows, columns, shape)


def from_scipy(given: Any, dtype: Any, device: Any, by_columns: bool) -> _Sparse:
    shape = read_shape(given.shape)
    if given.format not in ("csr", "csc"):
        given = given.tocoo()
    data = claret.asarray(given.data, dtype, device=device)
    if given.format == "coo":
        return from_triplets((data, given.row, given.col), shape, by_columns)
    is_csc = given.format == "csc"
    handle = from_compressed((data, given.indices, given.indptr), shape, is_csc)
    return handle if is_csc == by_columns else handle.convert()


def from_tuple(
    given: tuple[Any, ...],
    shape: Shape | None,
    dtype: Any,
    device: Any,
    by_columns: bool,
    copy: bool,
) -> _Sparse:
    """A shape, (data, (rows, columns)), or (data, indices, indptr)."""
    if len(given) == 2 and getattr(given[0], "ndim", 0) == 0 and not isinstance(given[0], Sequence):
        shape = read_shape(given)
        data = claret.zeros(0, dtype, device=device)
        starts = claret.zeros(shape[by_columns] + 1, np.int32, device=data.queue)
        return from_compressed((data, starts[:0], starts), shape, by_columns)
    if len(given) not in (2, 3) or (len(given) == 2 and len(given[1]) != 2):
        raise ValueError("expected a shape, (data, (rows, columns)) or (data, indices, indptr)")
    parts = (given[0], *given[1]) if len(given) == 2 else given
    if device is None:
        device = next((x.queue for x in parts if isinstance(x, Array)), None)
    arrays = [
        claret.asarray(part, kind, device=device, copy=copy or None)
        for part, kind in zip(parts, (dtype, None, None), strict=True)
    ]
    return (from_triplets if len(given) == 2 else from_compressed)(arrays, shape, by_columns)


def from_dense(given: Any, dtype: Any, device: Any, by_columns: bool) -> _Sparse:
    dense = claret.asarray(given, dtype, device=device)
    if by_columns:
        return _core._sparse_from_dense(dense.T).transpose()
    return _core._sparse_from_dense(dense)


def gather_rows(indptr: Array, rows: Array) -> tuple[Array, Array]:
    """The indptr of these rows put together, and where each of their entries is in the matrix."""
    firsts = claret.take(indptr, rows, mode="clip")
    lengths = claret.take(indptr[1:], rows, mode="clip") - firsts
    starts = claret.cumulative_sum(lengths, include_initial=True)
    shifts = claret.repeat(firsts - starts[:-1], lengths)
    return starts, shifts + claret.arange(shifts.size, device=indptr.queue)


def without_zeros(handle: _Sparse, by_columns: bool) -> _Sparse:
    shape, data, indices, indptr = handle.describe()
    is_kept = data != 0
    kept = claret.flatnonzero(is_kept)
    if kept.size == data.size:
        return handle
    starts = claret.take(claret.cumulative_sum(is_kept, include_initial=True), indptr, mode="clip")
    return from_compressed((data[kept], indices[kept], starts), shape, by_columns)


def add(left: _Sparse, right: _Sparse, by_columns: bool) -> _Sparse:
    (shape, first, *_), (other_shape, second, *_) = left.describe(), right.describe()
    if shape != other_shape:
        raise ValueError(f"sparse matrices of shapes {shape} and {other_shape} cannot be added")
    pairs = zip((first, *left.coordinates()), (second, *right.coordinates()), strict=True)
    triplets = [claret.concatenate(pair) for pair in pairs]
    return without_zeros(from_triplets(triplets, shape, by_columns), by_columns)


def multiply(left: _Sparse, right_by_rows: _Sparse, by_columns: bool) -> _Sparse:
    """left @ right, as triplets: each entry of the left times a row of the right."""
    shape, data, *_ = left.describe()
    other_shape, other_data, other_columns, indptr = right_by_rows.describe()
    if shape[1] != other_shape[0]:
        raise ValueError(f"shapes {shape} and {other_shape} do not fit in a sparse product")
    rows, inner = left.coordinates()
    starts, places = gather_rows(indptr, inner)
    counts = claret.diff(starts)
    terms = claret.repeat(data, counts) * other_data[places]
    triplets = terms, claret.repeat(rows, counts), other_columns[places]
    return without_zeros(
        from_triplets(triplets, (shape[0], other_shape[1]), by_columns), by_columns
    )
