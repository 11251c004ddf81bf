"""SciPy's classes of compressed rows and columns, over the library's handle."""

from __future__ import annotations

import importlib
import operator
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

import numpy as np
from numpy.typing import DTypeLike

import claret
from claret._core import Array, Queue, _Sparse
from claret.scipy.sparse import _handles

if TYPE_CHECKING:
    from claret._core import _DeviceLike

_DENSE = (Array, np.ndarray, list, tuple)


def _is_number(x: object) -> bool:
    if isinstance(x, Array | np.ndarray):
        return x.ndim == 0
    return isinstance(x, int | float | complex | np.number | np.bool)


def issparse(x: object) -> bool:
    """Whether `x` is a sparse array or matrix, on a device or SciPy's own."""
    return isinstance(x, Compressed) or _handles.is_foreign_sparse(x)


def for_scipy(x: Any) -> Any:
    """SciPy's copy of a sparse matrix, or of those in a list or a tuple."""
    if type(x) in (list, tuple):
        return type(x)(map(for_scipy, x))
    return x.get() if isinstance(x, Compressed) else x


class Compressed:
    """What the four classes share. A transpose is the same arrays in the other format."""

    format: ClassVar[str]
    _is_matrix: ClassVar[bool] = False
    ndim = 2
    __array_ufunc__ = None  # so that NumPy's operators leave the work to ours
    __hash__ = None  # type: ignore[assignment]
    __iter__ = None  # or Python would index it with integers, and find no rows

    def __init__(
        self,
        arg1: Any,
        shape: tuple[int, int] | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        *,
        device: _DeviceLike = None,
    ) -> None:
        by_columns = self.format == "csc"
        shape = None if shape is None else _handles.read_shape(shape)
        if isinstance(arg1, Compressed):
            arg1 = arg1.asformat(self.format)
            if device is not None:
                arg1, shape = (arg1.data, arg1.indices, arg1.indptr), shape or arg1.shape
        if isinstance(arg1, Compressed):
            handle = arg1.astype(arg1.dtype if dtype is None else dtype, copy=copy)._handle
        elif isinstance(arg1, tuple):
            handle = _handles.from_tuple(arg1, shape, dtype, device, by_columns, copy)
        elif _handles.is_foreign_sparse(arg1):
            handle = _handles.from_scipy(arg1, dtype, device, by_columns)
        else:
            handle = _handles.from_dense(arg1, dtype, device, by_columns)
        self._adopt(handle)
        if shape not in (None, self._shape):
            raise ValueError(f"the matrix has shape {self._shape}, and not {shape}")

    def _adopt(self, handle: _Sparse) -> Self:
        self._handle = handle
        self._shape, self._data, self._indices, self._indptr = handle.describe()
        return self

    def _like(self, handle: _Sparse) -> Self:
        return object.__new__(type(self))._adopt(handle)

    def _in_other_format(self, handle: _Sparse) -> Compressed:
        return object.__new__(_CLASSES[self.format != "csc", self._is_matrix])._adopt(handle)

    def _with_data(self, data: Array) -> Self:
        return self._like(self._handle.with_data(data))

    def _replace(self, *parts: Any) -> None:
        """For the setters. An operator such as += sets what is there already."""
        if any(map(operator.is_not, parts, (self._data, self._indices, self._indptr))):
            self._adopt(_handles.from_compressed(parts, self._shape, self.format == "csc"))

    @property
    def data(self) -> Array:
        """The stored entries. This array and the two of indices may be written to."""
        return self._data

    @data.setter
    def data(self, value: Any) -> None:
        self._replace(value, self._indices, self._indptr)

    @property
    def indices(self) -> Array:
        """The column of each entry, or in CSC its row."""
        return self._indices

    @indices.setter
    def indices(self, value: Any) -> None:
        self._replace(self._data, value, self._indptr)

    @property
    def indptr(self) -> Array:
        """Where each row's entries start, or in CSC each column's, and where the last end."""
        return self._indptr

    @indptr.setter
    def indptr(self, value: Any) -> None:
        self._replace(self._data, self._indices, value)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the entries."""
        return self._data.dtype

    @property
    def nnz(self) -> int:
        """The number of stored entries, zeros and repeats included."""
        return self._data.size

    size = nnz

    @property
    def queue(self) -> Queue:
        """The queue of its arrays."""
        return self._data.queue

    def __repr__(self) -> str:
        name = f"claret.scipy.sparse.{type(self).__name__}"
        return f"<{name} of {self.dtype}, shape {self._shape}, with {self.nnz} stored entries>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ((self._data, self._indices, self._indptr), self._shape)

    def __array__(self, dtype: object = None, copy: object = None) -> Any:
        raise TypeError("a sparse matrix does not become dense by itself; call toarray()")

    # ---- Other forms ----

    def transpose(self, axes: tuple[int, int] | None = None, copy: bool = False) -> Compressed:
        """The transpose, which shares this matrix's arrays unless `copy` is true."""
        if axes is not None and tuple(axes) != (1, 0):
            raise ValueError(f"a sparse matrix can only swap its two axes, so not take {axes}")
        return self._in_other_format((self.copy() if copy else self)._handle.transpose())

    T = mT = property(transpose)

    def asformat(self, format: str | None, copy: bool = False) -> Compressed:
        """The same matrix as 'csr' or 'csc'."""
        if format in (None, self.format):
            return self.copy() if copy else self
        if format not in ("csr", "csc"):
            raise ValueError(f"the formats on a device are 'csr' and 'csc', not {format!r}")
        return self._in_other_format(self._handle.convert())

    def tocsr(self, copy: bool = False) -> Compressed:
        """The same matrix in compressed rows."""
        return self.asformat("csr", copy)

    def tocsc(self, copy: bool = False) -> Compressed:
        """The same matrix in compressed columns."""
        return self.asformat("csc", copy)

    def toarray(self, order: Literal["C", "F"] | None = None, out: Array | None = None) -> Array:
        """All the elements, as a dense array."""
        dense = self._handle.to_dense()
        if out is None:
            return dense if order is None else dense.copy(order)
        if order is not None or (out.shape, out.dtype) != (dense.shape, dense.dtype):
            raise ValueError("out must have the matrix's shape and dtype, and come without order")
        out[...] = dense
        return out

    todense = toarray

    def get(self) -> Any:
        """A copy on the host, in SciPy's class of the same name."""
        theirs = importlib.import_module("scipy.sparse")  # Only this call needs SciPy.
        kind = getattr(theirs, _CLASSES[self.format == "csc", self._is_matrix].__name__)
        # SciPy would follow indices that have been written out of range.
        checked = self.copy()
        return kind((self._data.get(), checked.indices.get(), checked.indptr.get()), self._shape)

    def copy(self) -> Self:
        """A matrix that shares no memory with this one."""
        return self._with_data(self._data.copy())

    def astype(self, dtype: DTypeLike, casting: Any = "unsafe", copy: bool = True) -> Self:
        """The matrix in another dtype. Repeated entries are summed after they are cast."""
        if np.dtype(dtype) == self.dtype:
            return self.copy() if copy else self
        if not np.can_cast(self.dtype, dtype, casting):
            raise TypeError(f"{self.dtype} cannot be cast to {np.dtype(dtype)} by rule {casting!r}")
        return self._like(self._handle.with_data(self._data.astype(dtype)).sum_duplicates())

    def conjugate(self, copy: bool = True) -> Self:
        """The matrix with the complex conjugate of each entry."""
        if self.dtype.kind == "c":
            return self._with_data(claret.conj(self._data))
        return self.copy() if copy else self

    conj = conjugate

    def sum_duplicates(self) -> None:
        """Sorts the entries of each row, and sums those of one place."""
        self._adopt(self._handle.sum_duplicates())

    def eliminate_zeros(self) -> None:
        """Removes the stored entries that are zero."""
        self._adopt(_handles.without_zeros(self._handle, self.format == "csc"))

    # ---- Elements and sums ----

    def diagonal(self, k: int = 0) -> Array:
        """A diagonal, as a dense vector. A positive k lies above the main one."""
        return self._handle.diagonal(k)

    def sum(
        self, axis: Any = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """The sum of all elements, or a dense array of the sums along one axis."""
        axes = (0, 1) if axis is None else np.lib.array_utils.normalize_axis_tuple(axis, 2)
        if len(axes) == 2:
            total = self._data.sum(dtype=dtype if np.dtype(dtype).kind in "fc" else None)
            total = total if dtype is None else total.astype(dtype)
        else:
            total = self._handle.sum(axes[0], dtype)
            total = claret.expand_dims(total, axes[0]) if self._is_matrix else total
        if out is None:
            return total
        if out.shape != total.shape:
            raise ValueError(f"out has shape {out.shape}, and the sums have {total.shape}")
        out[...] = total
        return out

    def mean(self, axis: Any = None, dtype: DTypeLike | None = None) -> Array:
        """The mean of all elements, zeros included, or the dense means along one axis."""
        total = self.sum(axis, dtype if np.dtype(dtype).kind in "fc" else None)
        means = total / (self._shape[0] * self._shape[1] // max(total.size, 1))
        return means if dtype is None else means.astype(dtype, copy=False)

    def _major_part(self, key: Any) -> Compressed:
        """Some rows of CSR, or some columns of CSC."""
        axis = self.format == "csc"
        chosen = claret.arange(self._shape[axis], device=self.queue)[key]
        if chosen.ndim != 1:
            raise IndexError("a sparse matrix takes slices, and vectors of indices or of bools")
        starts, places = _handles.gather_rows(self._indptr, chosen)
        shape = (self._shape[0], chosen.size) if axis else (chosen.size, self._shape[1])
        parts = self._data[places], self._indices[places], starts
        return self._like(_handles.from_compressed(parts, shape, axis))

    def __getitem__(self, key: Any) -> Compressed:
        """A copy of some rows and columns. One of the two keys must be a slice."""
        keys = key if isinstance(key, tuple) else (key, slice(None))
        if len(keys) != 2 or not any(isinstance(each, slice) for each in keys):
            raise IndexError("a sparse matrix takes two keys, of which one must be a slice")
        part: Compressed = self
        for each, format in zip(keys, ("csr", "csc"), strict=True):
            if not (isinstance(each, slice) and each == slice(None)):
                part = part.asformat(format)._major_part(each)
        return part.asformat(self.format, copy=part is self)

    # ---- Arithmetic ----

    def _rows_of(self, other: Any) -> _Sparse:
        if isinstance(other, Compressed):
            return other.tocsr()._handle
        return _handles.from_scipy(other, None, self.queue, False)

    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, _DENSE) or _is_number(other):
            return self._handle.matmul(other)
        if not issparse(other):
            return NotImplemented
        by_columns = self.format == "csc"
        return self._like(_handles.multiply(self._handle, self._rows_of(other), by_columns))

    def __rmatmul__(self, other: Any) -> Any:
        if isinstance(other, _DENSE) or _is_number(other):
            return self._handle.rmatmul(other)
        return type(self)(other, device=self.queue) @ self if issparse(other) else NotImplemented

    def dot(self, other: Any) -> Any:
        """The matrix product, or the product with a number."""
        return self * other if _is_number(other) else self @ other

    def multiply(self, other: Any) -> Self:
        """The product with a number, or elementwise with a dense array that broadcasts to this."""
        if _is_number(other):
            return self._with_data(self._data * other)
        if issparse(other):
            raise TypeError(
                "two sparse matrices have no elementwise product here; @ is the matrix's"
            )
        dense = claret.broadcast_to(claret.asarray(other, device=self.queue), self._shape)
        return self._with_data(self._data * dense[self._handle.coordinates()])

    def __mul__(self, other: Any) -> Any:
        if _is_number(other):
            return self.multiply(other)
        if self._is_matrix:
            return self.__matmul__(other)
        return self.multiply(other) if isinstance(other, _DENSE) else NotImplemented

    def __rmul__(self, other: Any) -> Any:
        if self._is_matrix and not _is_number(other):
            return self.__rmatmul__(other)
        return self.__mul__(other)

    def __truediv__(self, other: Any) -> Self:
        if not _is_number(other):
            return cast(Self, NotImplemented)
        # As in SciPy, even float32 gives the default dtype.
        dtype = self.dtype if self.dtype.kind == "c" else claret.zeros(0, device=self.queue).dtype
        return self._with_data(self._data.astype(dtype, copy=False) / other)

    def __imul__(self, other: Any) -> Self:
        if not _is_number(other):
            return cast(Self, NotImplemented)
        self._data *= other
        return self

    def __itruediv__(self, other: Any) -> Self:
        if not _is_number(other):
            return cast(Self, NotImplemented)
        self._data /= other
        return self

    def __eq__(self, other: object) -> bool:
        """Python would compare identities, where SciPy compares elements."""
        if issparse(other) or _is_number(other) or isinstance(other, _DENSE):
            raise TypeError("sparse matrices cannot be compared; compare their toarray()")
        return NotImplemented

    def __neg__(self) -> Self:
        return self._with_data(-self._data)

    def __abs__(self) -> Self:
        summed = self._like(self._handle.sum_duplicates())
        return summed._with_data(abs(summed.data))

    def __add__(self, other: Any) -> Any:
        if issparse(other):
            return self._like(
                _handles.add(self._handle, self._rows_of(other), self.format == "csc")
            )
        if _is_number(other):
            if other != 0:
                raise NotImplementedError("adding a number would make a sparse matrix dense")
            return self.copy()
        return self.toarray() + other if isinstance(other, _DENSE) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        if not (issparse(other) or _is_number(other)):
            return self.toarray() - other if isinstance(other, _DENSE) else NotImplemented
        if _is_number(other):
            return self + other
        return self + -csr_array(other, dtype=np.result_type(self.dtype, other.dtype))

    def __rsub__(self, other: Any) -> Any:
        if isinstance(other, _DENSE) and not _is_number(other):
            return other - self.toarray()
        return -self + other


class csr_array(Compressed):
    """A sparse array in compressed rows.

    It is made from a dense or a sparse array, from a shape, from (data, (rows, columns)), where
    entries of one place are summed, or from (data, indices, indptr).
    """

    format = "csr"


class csc_array(Compressed):
    """A sparse array in compressed columns, such as the transpose of a csr_array."""

    format = "csc"


class csr_matrix(Compressed):
    """A sparse matrix in compressed rows, which is made as a `csr_array` is.

    Its `*` is the matrix product, and its sums along an axis keep two dimensions.
    """

    format, _is_matrix = "csr", True


class csc_matrix(Compressed):
    """A sparse matrix in compressed columns, whose `*` is the matrix product."""

    format, _is_matrix = "csc", True


# By whether it is in columns, and whether it is a matrix.
_CLASSES: dict[tuple[bool, bool], type[Compressed]] = {
    (False, False): csr_array,
    (True, False): csc_array,
    (False, True): csr_matrix,
    (True, True): csc_matrix,
}
