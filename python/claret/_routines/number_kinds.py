"""Telling real numbers from complex ones and finite from infinite, and converting between them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from claret import _core
from claret._core import Array, asarray
from claret._operands import as_arrays, as_inexact, is_number

if TYPE_CHECKING:
    from claret._core import _Operand


def fix(x: "_Operand", out: Array | None = None) -> Array:
    """Rounds each element towards zero, as `trunc` does."""
    return _core.trunc(x, out)


def _is_infinity(x: Any, sign: int, out: Array | None) -> Any:
    operand = x if is_number(x) or isinstance(x, Array) else asarray(x)
    if iscomplexobj(operand):
        raise TypeError("a complex infinity has no sign")
    if is_number(operand) and out is None:
        return np.equal(operand, sign * np.inf)
    return _core.equal(as_inexact(*as_arrays([operand])), sign * np.inf, out)


def isposinf(x: "_Operand", out: Array | None = None) -> Any:
    """Whether each element is positive infinity."""
    return _is_infinity(x, 1, out)


def isneginf(x: "_Operand", out: Array | None = None) -> Any:
    """Whether each element is negative infinity."""
    return _is_infinity(x, -1, out)


def iscomplexobj(x: Any) -> bool:
    """Whether the dtype is complex, whatever the elements are."""
    if isinstance(x, list | tuple):
        return any(map(iscomplexobj, x))
    return x.dtype.kind == "c" if isinstance(x, Array) else np.iscomplexobj(x)


def isrealobj(x: Any) -> bool:
    """Whether the dtype is not complex, whatever the elements are."""
    return not iscomplexobj(x)


def iscomplex(x: Any) -> Any:
    """Whether each element has an imaginary part that is not zero."""
    if is_number(x):
        return np.iscomplex(x)
    (array,) = as_arrays([x])
    return array.imag != 0 if array.dtype.kind == "c" else _core.zeros_like(array, bool)[()]


def isreal(x: Any) -> Any:
    """Whether each element has an imaginary part of zero."""
    return np.isreal(x) if is_number(x) else ~iscomplex(x)


def real_if_close(a: "_Operand", tol: float = 100) -> Array:
    """The real parts, if all imaginary ones are under tol, and otherwise the array itself.

    A tol over 1 counts in units of the dtype's epsilon. It waits for a complex array.
    """
    (x,) = as_arrays([a])
    if x.dtype.kind != "c":
        return x
    limit = tol * float(np.finfo(x.dtype).eps) if tol > 1 else tol
    return x.real if (abs(x.imag) < limit).all() else x


def nan_to_num(
    x: Any, copy: bool | None = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    """Replaces NaN and the infinities, by default with 0 and the largest finite numbers."""
    if is_number(x) or (isinstance(x, np.ndarray) and not copy):
        return np.nan_to_num(x, copy, nan, posinf, neginf)  # type: ignore[arg-type]
    (out,) = as_arrays([x])
    if copy or isinstance(out, _core.Scalar):
        out = asarray(out, copy=True)
    if out.dtype.kind in "fc":
        largest = float(np.finfo(out.dtype).max)
        high, low = largest if posinf is None else posinf, -largest if neginf is None else neginf
        for real in (out.real, out.imag) if out.dtype.kind == "c" else (out,):
            finite = _core.where(real == np.inf, high, _core.where(real == -np.inf, low, real))
            real[...] = _core.where(_core.isnan(real), nan, finite)
    return out if out.ndim else out[()]
