"""Linear systems, inverses, determinants and Cholesky factors."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from claret import _core
from claret._core import Array

if TYPE_CHECKING:
    from claret._core import _Operand


class SlogdetResult(NamedTuple):
    """A determinant, as sign * exp(logabsdet)."""

    sign: Array
    logabsdet: Array


def solve(a: _Operand, b: _Operand) -> Array:
    """The x for which a @ x == b. `b` is a vector only if it has one dimension.

    Raises LinAlgError if a matrix is singular, and so waits for the device.
    """
    return _core._solve(a, b)


def inv(a: _Operand) -> Array:
    """The inverse of each matrix. Raises LinAlgError if one is singular, and so waits."""
    return _core._inv(a)


def det(a: _Operand) -> Array:
    """The determinant of each square matrix."""
    return _core._det(a)


def slogdet(a: _Operand) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its absolute value."""
    return SlogdetResult(*_core._slogdet(a))


def cholesky(a: _Operand, /, *, upper: bool = False) -> Array:
    """The lower triangular L for which a == L @ L.conj().mT, or with `upper`, L.conj().mT.

    Only that triangle of `a` is used. Raises LinAlgError if a matrix is not positive definite, and
    so waits for the device.
    """
    return _core._cholesky(a, upper)
