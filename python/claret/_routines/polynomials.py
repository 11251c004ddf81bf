"""Polynomials as vectors of coefficients, with the highest power first, and the class poly1d."""

from __future__ import annotations

import functools
import operator
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.exceptions import RankWarning
from numpy.typing import DTypeLike, NDArray

import claret
from claret import _core, linalg
from claret._core import Array, asarray
from claret._fallback import may_use_lapack
from claret._operands import as_arrays, as_inexact, available, is_number, promoted, with_axes
from claret._routines.editing import trim_zeros
from claret._routines.joining import append, joinable
from claret._routines.matrices import vander
from claret._routines.spellings import array_equal

if TYPE_CHECKING:
    from claret._core import _Operand


def _unwrapped(p: Any) -> Any:
    return p.coeffs if isinstance(p, poly1d | np.poly1d) else p


def _coefficients(*polynomials: Any) -> list[Array]:
    return [with_axes(x, 1) for x in as_arrays(map(_unwrapped, polynomials))]


def _like(result: Array, *given: Any) -> Any:
    """A poly1d if one of the arguments was."""
    return poly1d(result) if any(isinstance(p, poly1d | np.poly1d) for p in given) else result


def _falling_powers(terms: Array, highest: int) -> list[Array]:
    """The terms, and the powers from the highest down to 1, in one dtype."""
    return promoted([terms, _core.arange(highest, 0, -1, device=terms.queue)])


def polyval(p: Any, x: Any) -> Any:
    """The polynomial's value at each element, by Horner's rule. A poly1d gives the composition."""
    p = _unwrapped(p)
    if isinstance(x, poly1d):
        return functools.reduce(lambda y, c: y * x + c, _coefficients(p)[0], poly1d([0]))
    is_on_host = not isinstance(p, Array) and all(map(is_number, p))
    if is_on_host and is_number(x):
        return np.polyval(p, x)
    if is_on_host:  # The coefficients go to the kernel as numbers.
        (points,) = promoted(as_arrays([x]), *([np.asarray(p).dtype] if len(p) else []))
        terms = list(np.asarray(p, points.dtype))
    else:
        table, points = promoted(joinable([p, x]))
        terms = [table[k, ...] for k in range(len(table))]
    y = _core.zeros_like(points)
    for term in terms:
        y = y * points + term
    return y


def _aligned(a1: Any, a2: Any) -> list[Array]:
    both = promoted(_coefficients(a1, a2))
    length = max(map(len, both))
    return [
        x if len(x) == length else _core._pad(x, [length - len(x), 0], "constant") for x in both
    ]


def polyadd(a1: Any, a2: Any) -> Any:
    """The sum of two polynomials, each given by its coefficients from the highest power."""
    return _like(operator.add(*_aligned(a1, a2)), a1, a2)


def polysub(a1: Any, a2: Any) -> Any:
    """The difference of two polynomials, each given by its coefficients from the highest power."""
    return _like(operator.sub(*_aligned(a1, a2)), a1, a2)


def polymul(a1: Any, a2: Any) -> Any:
    """The product of two polynomials, whose leading zeros are dropped first."""
    first, second = promoted(_coefficients(poly1d(a1), poly1d(a2)))
    return _like(claret.convolve(first, second), a1, a2)


def polydiv(u: Any, v: Any) -> tuple[Any, Any]:
    """The quotient and the remainder of two polynomials."""
    dividend, divisor = map(as_inexact, _coefficients(u, v))
    scale = 1.0 / divisor[0]
    rest = dividend.astype(np.result_type(dividend.dtype, divisor.dtype))
    count = len(dividend) - len(divisor) + 1
    quotient = _core.zeros(max(count, 1), rest.dtype, device=rest.queue)
    for k in range(count):
        quotient[k] = scale * rest[k]
        rest[k : k + len(divisor)] -= quotient[k] * divisor
    # Leading terms that are as small as rounding errors are dropped, but never the last.
    is_kept = append(~(abs(rest[:-1]) <= 1e-8), True)
    return _like(quotient, u, v), _like(rest[int(is_kept.argmax()) :], u, v)


def _read_order(m: int, what: str) -> int:
    if int(m) < 0:
        raise ValueError(f"the order of {what} cannot be negative")
    return int(m)


def polyder(p: Any, m: int = 1) -> Any:
    """The polynomial's derivative of order m."""
    (terms,) = _coefficients(p)
    for _ in range(_read_order(m, "a derivative")):
        terms = operator.mul(*_falling_powers(terms[:-1], len(terms) - 1))
    return _like(terms, p)


def polyint(p: Any, m: int = 1, k: Any = None) -> Any:
    """The polynomial's integral of order m, with one constant for all integrations or for each."""
    order = _read_order(m, "an integral")
    terms, constants = _coefficients(p, 0.0 if k is None else k)
    if len(constants) == 1 and order > 1:
        constants = _core.broadcast_to(constants, order)
    if len(constants) < order:
        raise ValueError(f"k must be one number or {order} of them, not {len(constants)}")
    for turn in range(order):
        terms = append(
            operator.truediv(*_falling_powers(as_inexact(terms), len(terms))), constants[turn]
        )
    return _like(terms, p)


@may_use_lapack
def _eigvals(matrix: Array) -> Array:
    """They are real if they can be, which with some NumPys those of linalg.eigvals are not."""
    return _core._eigvals(matrix)


def poly(seq_of_zeros: Any) -> Any:
    """The polynomial that has these roots, or a square matrix's characteristic polynomial."""
    (zeros,) = _coefficients(seq_of_zeros)
    if zeros.ndim == 2 and zeros.shape[0] == zeros.shape[1] != 0:
        zeros = _eigvals(zeros)
    elif zeros.ndim != 1:
        raise ValueError(f"poly needs a vector or a square matrix, not shape {zeros.shape}")
    if not len(zeros):
        return 1.0
    zeros = zeros.astype(available(np.mintypecode(zeros.dtype.char), zeros.queue), copy=False)
    terms = _core.zeros(len(zeros) + 1, zeros.dtype, device=zeros.queue)
    terms[0] = 1
    for k in range(len(zeros)):
        terms[1:] = terms[1:] - zeros[k, ...] * terms[:-1]
    if zeros.dtype.kind == "c" and (_core.sort(zeros) == _core.sort(zeros.conj())).all():
        return terms.real.copy()
    return terms


def roots(p: Any) -> Array:
    """The polynomial's roots, as the eigenvalues of its companion matrix.

    LAPACK finds those on the host, which on a GPU gives a FallbackWarning.
    """
    (given,) = _coefficients(p)
    if given.ndim != 1:
        raise ValueError(f"roots needs one dimension, not {given.ndim}")
    proper = trim_zeros(given, "f")
    terms = as_inexact(trim_zeros(proper, "b"))
    if len(terms) > 1:
        companion = _core.eye(len(terms) - 1, k=-1, dtype=terms.dtype, device=terms.queue)
        companion[0] = -terms[1:] / terms[0]
        found = _eigvals(companion)
    else:
        found = _core.empty(0, device=terms.queue)
    return append(found, _core.zeros(len(proper) - len(terms), found.dtype, device=terms.queue))


def _check_samples(x: Array, y: Array, w: list[Array]) -> None:
    if x.ndim != 1 or not x.size:
        raise TypeError(f"x must be a vector that is not empty, not of shape {x.shape}")
    if y.ndim not in (1, 2) or len(y) != len(x):
        raise TypeError(f"y must have a value or a row for each of {len(x)} points, not {y.shape}")
    if w and w[0].shape != x.shape:
        raise TypeError(f"w must have a value for each of {len(x)} points, not {w[0].shape}")


def _scaled_system(x: Array, count: int, weights: list[Array]) -> tuple[Array, Array]:
    """The weighted powers of x with columns of length 1, for a better condition, and the scale."""
    powers = vander(x, count)
    if weights:
        powers *= weights[0][:, None]
    scale = _core.sqrt((powers * powers).sum(0))
    return powers / scale, scale


def polyfit(
    x: _Operand,
    y: _Operand,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: _Operand | None = None,
    cov: bool | str = False,
) -> Any:
    """The polynomial of a degree that is nearest to the points, by least squares.

    The weights w multiply the residuals. `full` also gives their sum of squares, the rank, the
    singular values and rcond. Otherwise `cov` also gives the coefficients' covariance, which is
    scaled by the reduced chi-square unless it is "unscaled".
    """
    count = int(deg) + 1
    if deg < 0:
        raise ValueError(f"the degree cannot be negative, as {deg} is")
    points, values, *weights = map(as_inexact, as_arrays([x, y] if w is None else [x, y, w]))
    _check_samples(points, values, weights)
    if rcond is None:
        rcond = len(points) * np.finfo(points.dtype).eps
    columns = (...,) + (None,) * (values.ndim - 1)
    if weights:
        values = (values * weights[0][columns]).astype(values.dtype, copy=False)
    system, scale = _scaled_system(points, count, weights)
    solution, residuals, rank, singular_values = linalg.lstsq(system, values, rcond)
    terms = solution / scale[columns]
    if full:
        return terms, residuals, np.int32(rank), singular_values, rcond
    if rank != count:
        warnings.warn("Polyfit may be poorly conditioned", RankWarning, 2)
    if not cov:
        return terms
    covariance = (linalg.inv(system.T @ system) / (scale[:, None] * scale))[columns]
    if cov == "unscaled":
        return terms, covariance
    if len(points) <= count:
        raise ValueError(f"a scaled covariance needs more than {count} points")
    return terms, covariance * (residuals / (len(points) - count))


class poly1d:
    """A polynomial that can be called, and that has the operators of arithmetic.

    It is made from its coefficients, or with r=True from its roots. p[k] is the coefficient of the
    power k. Leading zeros are dropped, so making one from an Array waits.
    """

    __hash__ = None  # type: ignore[assignment]
    __array_priority__ = 1.0  # NumPy's numbers leave the operation to this class.

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        is_polynomial = isinstance(c_or_r, poly1d | np.poly1d)
        self.variable: str = variable or (c_or_r.variable if is_polynomial else "x")
        given = poly(c_or_r) if r and not is_polynomial else _unwrapped(c_or_r)
        (terms,) = _coefficients(given)
        if terms.ndim > 1:
            raise ValueError(f"a polynomial has one dimension, not {terms.ndim}")
        if isinstance(given, list | tuple) and all(map(is_number, given)):
            terms = terms[len(terms) - len(trim_zeros(given, "f")) :]
        elif not is_polynomial:
            terms = trim_zeros(terms, "f")
        self._terms: Array = terms if len(terms) else _core.zeros_like(terms, shape=1)

    @property
    def coeffs(self) -> Array:
        """The coefficients, with the highest power first."""
        return self._terms

    @coeffs.setter
    def coeffs(self, value: Array) -> None:
        if value is not self._terms:  # This lets p.coeffs *= 2 through.
            raise AttributeError("the coefficients can only be changed in place")

    @property
    def order(self) -> int:
        """The degree, which is the highest power."""
        return len(self._terms) - 1

    @property
    def roots(self) -> Array:
        """The places where the polynomial is zero."""
        return roots(self._terms)

    c = coef = coefficients = coeffs
    o = order
    r = roots

    def deriv(self, m: int = 1) -> poly1d:
        """The derivative of order `m`, as a new polynomial."""
        return poly1d(polyder(self._terms, m))

    def integ(self, m: int = 1, k: Any = 0) -> poly1d:
        """The integral of order `m`, with the constants of integration `k`."""
        return poly1d(polyint(self._terms, m, k))

    def __call__(self, val: Any) -> Any:
        return polyval(self._terms, val)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self._terms.__array__(dtype, copy=copy)

    def __repr__(self) -> str:
        return repr(np.poly1d(self._terms.get()))

    def __str__(self) -> str:
        return str(np.poly1d(self._terms.get(), variable=self.variable))

    def __len__(self) -> int:
        return self.order

    def __iter__(self) -> Iterator[Array]:
        return iter(self._terms)

    def __getitem__(self, power: int) -> Any:
        is_there = 0 <= power <= self.order
        return self._terms[self.order - power] if is_there else self._terms.dtype.type(0)

    def __setitem__(self, power: int, value: _Operand) -> None:
        if power < 0:
            raise ValueError("a polynomial has no negative powers")
        if power > self.order:
            self._terms = _core._pad(self._terms, [power - self.order, 0], "constant")
        self._terms[self.order - power] = value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, poly1d | np.poly1d):
            return NotImplemented
        return array_equal(self._terms, other.coeffs)

    def __neg__(self) -> poly1d:
        return poly1d(-self._terms)

    def __pos__(self) -> poly1d:
        return self

    def __add__(self, other: Any) -> Any:
        return polyadd(self, other)

    def __sub__(self, other: Any) -> Any:
        return polysub(self, other)

    def __rsub__(self, other: Any) -> Any:
        return polysub(other, self)

    def __mul__(self, other: Any) -> Any:
        return poly1d(self._terms * other) if _is_single(other) else polymul(self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> Any:
        return poly1d(self._terms / other) if _is_single(other) else polydiv(self, poly1d(other))

    def __rtruediv__(self, other: Any) -> Any:
        return poly1d(other / self._terms) if _is_single(other) else polydiv(poly1d(other), self)

    def __pow__(self, val: int) -> Any:
        if not _is_single(val) or int(val) != val or val < 0:
            raise ValueError(f"a polynomial's power must be a natural number, not {val}")
        one = poly1d(asarray([1], device=self._terms.queue))
        return functools.reduce(polymul, [self] * int(val), one)


def _is_single(x: Any) -> bool:
    return is_number(x) or (isinstance(x, Array) and not x.ndim)
