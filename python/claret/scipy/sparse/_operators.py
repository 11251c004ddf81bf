"""LinearOperator: a matrix of which only the products are known."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import claret
from claret._core import Array
from claret.scipy.sparse import _handles
from claret.scipy.sparse._compressed import Compressed, _is_number, csr_array, issparse

Product = Callable[[Array], Any]


class LinearOperator:
    """A matrix given by functions: matvec(x) is A @ x, and rmatvec(y) is A.conj().T @ y.

    A subclass may instead define _matvec and _rmatvec, and call __init__(dtype, shape). Without a
    dtype, the operator takes that of the vectors it is given.
    """

    ndim = 2
    __array_ufunc__ = None
    shape: tuple[int, int]
    dtype: np.dtype[Any] | None

    def __new__(cls, *args: Any, **kwargs: Any) -> LinearOperator:
        return super().__new__(_FromFunctions if cls is LinearOperator else cls)

    def __init__(self, dtype: DTypeLike | None, shape: tuple[int, int]) -> None:
        self.dtype = None if dtype is None else np.dtype(dtype)
        self.shape = _handles.read_shape(shape)

    def __repr__(self) -> str:
        return f"<{self.shape[0]}x{self.shape[1]} LinearOperator with dtype={self.dtype}>"

    def _matvec(self, x: Array) -> Any:
        if type(self)._matmat is LinearOperator._matmat:
            raise NotImplementedError("a LinearOperator needs _matvec or _matmat")
        return self._matmat(x.reshape(-1, 1))

    def _rmatvec(self, x: Array) -> Any:
        if type(self)._adjoint is LinearOperator._adjoint:
            raise NotImplementedError("this LinearOperator has no rmatvec")
        return self._adjoint().matvec(x)

    def _matmat(self, x: Array) -> Any:
        return claret.stack([self.matvec(column) for column in x.T], axis=1)

    def _rmatmat(self, x: Array) -> Any:
        return claret.stack([self.rmatvec(column) for column in x.T], axis=1)

    def _adjoint(self) -> LinearOperator:
        return _FromFunctions(
            self.shape[::-1], self.rmatvec, self.matvec, self.rmatmat, self.dtype, self.matmat
        )

    def _apply(self, product: Product, x: Any, axis: int, is_vector: bool) -> Array:
        x = claret.asarray(x)
        length, height = self.shape[axis], self.shape[1 - axis]
        if x.shape not in ((length,), (length, 1)) if is_vector else x.shape[:-1] != (length,):
            raise ValueError(f"an operator of shape {self.shape} cannot take shape {x.shape}")
        return claret.asarray(product(x), device=x.queue).reshape(height, *x.shape[1:])

    def matvec(self, x: Any) -> Array:
        """The product with a vector."""
        return self._apply(self._matvec, x, 1, True)

    def rmatvec(self, x: Any) -> Array:
        """The conjugate transpose's product with a vector."""
        return self._apply(self._rmatvec, x, 0, True)

    def matmat(self, X: Any) -> Array:
        """The product with a dense matrix."""
        return self._apply(self._matmat, X, 1, False)

    def rmatmat(self, X: Any) -> Array:
        """The conjugate transpose's product with a dense matrix."""
        return self._apply(self._rmatmat, X, 0, False)

    def adjoint(self) -> LinearOperator:
        """The operator of the conjugate transpose."""
        return self._adjoint()

    def transpose(self) -> LinearOperator:
        """The operator of the transpose."""
        return _FromFunctions(
            self.shape[::-1],
            lambda x: self.rmatvec(x.conj()).conj(),
            lambda x: self.matvec(x.conj()).conj(),
            dtype=self.dtype,
        )

    H, T = property(adjoint), property(transpose)

    def _joined_dtype(self, other: Any) -> np.dtype[Any] | None:
        return None if self.dtype is None or other is None else np.result_type(self.dtype, other)

    def dot(self, x: Any) -> Any:
        """The product with a vector, a dense matrix, a number or another operator."""
        if _is_number(x):
            return _FromFunctions(
                self.shape,
                lambda v: x * self.matvec(v),
                lambda v: x.conjugate() * self.rmatvec(v),
                dtype=self._joined_dtype(getattr(x, "dtype", x)),
            )
        if not (isinstance(x, LinearOperator) or issparse(x)):
            x = claret.asarray(x)
            return self.matvec(x) if x.shape[1:] in ((), (1,)) else self.matmat(x)
        right = aslinearoperator(x)
        if self.shape[1] != right.shape[0]:
            raise ValueError(f"operators of shapes {self.shape} and {right.shape} have no product")
        return _FromFunctions(
            (self.shape[0], right.shape[1]),
            lambda v: self.matvec(right.matvec(v)),
            lambda v: right.rmatvec(self.rmatvec(v)),
            dtype=self._joined_dtype(right.dtype),
        )

    __call__ = __mul__ = __matmul__ = dot

    def __rmul__(self, x: Any) -> Any:
        if _is_number(x):
            return self.dot(x)
        if issparse(x):
            return aslinearoperator(x).dot(self)
        return self.transpose().dot(claret.asarray(x).T).T

    __rmatmul__ = __rmul__

    def __add__(self, other: LinearOperator) -> LinearOperator:
        if not isinstance(other, LinearOperator):
            return NotImplemented
        if self.shape != other.shape:
            raise ValueError(f"operators of shapes {self.shape} and {other.shape} have no sum")
        return _FromFunctions(
            self.shape,
            lambda v: self.matvec(v) + other.matvec(v),
            lambda v: self.rmatvec(v) + other.rmatvec(v),
            dtype=self._joined_dtype(other.dtype),
        )

    def __neg__(self) -> Any:
        return self.dot(-1)

    def __sub__(self, other: LinearOperator) -> Any:
        return self + -other


class _FromFunctions(LinearOperator):
    def __init__(
        self,
        shape: tuple[int, int],
        matvec: Product | None,
        rmatvec: Product | None = None,
        matmat: Product | None = None,
        dtype: DTypeLike | None = None,
        rmatmat: Product | None = None,
    ) -> None:
        super().__init__(dtype, shape)
        given = {"_matvec": matvec, "_rmatvec": rmatvec, "_matmat": matmat, "_rmatmat": rmatmat}
        vars(self).update({name: f for name, f in given.items() if f is not None})


class FromMatrix(LinearOperator):
    """The solvers take its matrix, and so run no Python for a product."""

    def __init__(self, matrix: Compressed | Array) -> None:
        super().__init__(matrix.dtype, _handles.read_shape(matrix.shape))
        self.A = matrix

    def _matvec(self, x: Array) -> Any:
        return self.A @ x

    def _rmatvec(self, x: Array) -> Any:
        return (self.A.T @ x.conj()).conj() if self.A.dtype.kind == "c" else self.A.T @ x

    _matmat, _rmatmat = _matvec, _rmatvec


def as_operator(a: Any, queue: claret.Queue | None) -> LinearOperator:
    """As aslinearoperator, with a queue for a matrix that is on the host."""
    if isinstance(a, LinearOperator):
        return a
    if isinstance(a, Compressed):
        return FromMatrix(a)
    if issparse(a):
        return FromMatrix(csr_array(a, device=queue))
    if isinstance(a, Array | np.ndarray):
        dense = a if isinstance(a, Array) else claret.asarray(a, device=queue)
        return FromMatrix(dense if dense.ndim > 1 else dense.reshape(1, -1))
    if not (hasattr(a, "shape") and hasattr(a, "matvec")):
        raise TypeError(f"a {type(a).__name__} is no matrix, and has no shape and matvec")
    rmatvec, dtype = getattr(a, "rmatvec", None), getattr(a, "dtype", None)
    return _FromFunctions(a.shape, a.matvec, rmatvec, dtype=dtype)


def aslinearoperator(A: Any) -> LinearOperator:
    """A LinearOperator for a sparse or dense matrix, or for an object with shape and matvec."""
    return as_operator(A, None)
