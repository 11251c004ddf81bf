"""Eigenvalues, singular values and QR, and what is computed from them."""

from types import EllipsisType
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

import numpy as np

from claret import _core
from claret._core import Array
from claret._fallback import may_use_lapack
from claret.linalg._norms import Order, _matrix_order

if TYPE_CHECKING:
    from claret._core import _Operand


class EigResult(NamedTuple):
    """What eig gives. Each eigenvector is a column."""

    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    """What eigh gives. Each eigenvector is a column."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """What qr gives: a = Q @ R."""

    Q: Array
    R: Array


class SVDResult(NamedTuple):
    """What svd gives: a = U @ diag(S) @ Vh."""

    U: Array
    S: Array
    Vh: Array


def _is_upper(triangle: str) -> bool:
    if triangle not in ("L", "U", "l", "u"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {triangle!r}")
    return triangle in ("U", "u")


@may_use_lapack
def eigh(a: "_Operand", UPLO: str = "L") -> EighResult:
    """The ascending eigenvalues, and the eigenvectors, of symmetric or Hermitian matrices.

    Only the lower triangle is read, or with UPLO="U" the upper.
    """
    return EighResult(*_core._eigh(a, _is_upper(UPLO)))


@may_use_lapack
def eigvalsh(a: "_Operand", UPLO: str = "L") -> Array:
    """The ascending eigenvalues of symmetric or Hermitian matrices, without the eigenvectors."""
    return _core._eigvalsh(a, _is_upper(UPLO))


def _as_numpy_gives(result: Array) -> Array:
    if np.lib.NumpyVersion(np.__version__) < "2.5.0":
        return result
    return result.astype(np.promote_types(result.dtype, np.complex64), copy=False)


@may_use_lapack
def eig(a: "_Operand") -> EigResult:
    """The eigenvalues and right eigenvectors of square matrices.

    Both are complex. With a NumPy before 2.5 they are real if the matrices and all their
    eigenvalues are.
    """
    return EigResult(*map(_as_numpy_gives, _core._eig(a)))


@may_use_lapack
def eigvals(a: "_Operand") -> Array:
    """The eigenvalues of square matrices, as `eig` gives them, without the eigenvectors."""
    return _as_numpy_gives(_core._eigvals(a))


@overload
def svd(
    a: "_Operand", full_matrices: bool = ..., compute_uv: Literal[True] = ..., hermitian: bool = ...
) -> SVDResult: ...
@overload
def svd(
    a: "_Operand", full_matrices: bool = ..., *, compute_uv: Literal[False], hermitian: bool = ...
) -> Array: ...
@overload
def svd(
    a: "_Operand", full_matrices: bool = ..., compute_uv: bool = ..., hermitian: bool = ...
) -> SVDResult | Array: ...
@may_use_lapack
def svd(
    a: "_Operand", full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> SVDResult | Array:
    """The singular value decomposition, or without compute_uv only its descending values.

    With full_matrices, U and Vh are square. With hermitian, only the lower triangle is read.
    """
    if not compute_uv:
        return _core._svdvals(a, hermitian)
    return SVDResult(*_core._svd(a, full_matrices, hermitian))


@may_use_lapack
def svdvals(x: "_Operand", /) -> Array:
    """The singular values of each matrix, from the greatest down."""
    return _core._svdvals(x, False)


@overload
def qr(a: "_Operand", mode: Literal["reduced", "complete"] = ...) -> QRResult: ...
@overload
def qr(a: "_Operand", mode: Literal["r"]) -> Array: ...
@overload
def qr(a: "_Operand", mode: Literal["raw"]) -> tuple[Array, ...]: ...
@may_use_lapack
def qr(a: "_Operand", mode: str = "reduced") -> tuple[Array, ...] | Array:
    """Factors matrices into orthonormal columns Q and an upper triangle R.

    Mode "complete" makes Q square, "r" gives only R, and "raw" gives LAPACK's reflectors and tau.
    """
    parts = _core._qr(a, mode)
    return parts[0] if mode == "r" else parts if mode == "raw" else QRResult(*parts)


@may_use_lapack
def lstsq(
    a: "_Operand", b: "_Operand", rcond: float | None = None
) -> tuple[Array, Array, int, Array]:
    """The shortest x that minimises |b - a @ x|, its residuals, and a's rank and singular values.

    Singular values up to rcond times the largest count as zero.
    """
    (x, residuals, values), rank = _core._lstsq(a, b, rcond)
    return x, residuals, rank, values


@may_use_lapack
def pinv(
    a: "_Operand",
    rcond: "_Operand | None" = None,
    hermitian: bool = False,
    *,
    rtol: "_Operand | EllipsisType | None" = ...,
) -> Array:
    """The pseudo-inverse. Singular values up to rcond, or rtol, times the largest count as zero.

    The default is 1e-15. rtol=None means the dtype's epsilon times the longer side.
    """
    if rtol is ...:
        return _core._pinv(a, 1e-15 if rcond is None else rcond, hermitian)
    if rcond is not None:
        raise ValueError("rcond and rtol cannot both be given")
    return _core._pinv(a, rtol, hermitian)


@may_use_lapack
def matrix_rank(
    A: "_Operand",
    tol: "_Operand | None" = None,
    hermitian: bool = False,
    *,
    rtol: "_Operand | None" = None,
) -> Array:
    """How many singular values exceed tol, or rtol times the largest.

    By default rtol is the dtype's epsilon times the longer side.
    """
    return _core._matrix_rank(A, tol, rtol, hermitian)


@may_use_lapack
def cond(x: "_Operand", p: Order = None) -> Array:
    """The condition number in the norm of order p, by default 2. A singular matrix gives inf."""
    return _core._cond(x, _matrix_order(2 if p is None else p))
