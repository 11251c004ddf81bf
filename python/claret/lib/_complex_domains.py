"""Roots, logarithms and inverse sines that turn complex outside their real domains."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from claret import _core
from claret._core import Array
from claret._operands import as_inexact, as_operands, available, is_number, promoted
from claret._routines.joining import joinable

if TYPE_CHECKING:
    from claret._core import _Operand


def _is_negative(x: Array) -> Array:
    return x < 0


def _is_beyond_one(x: Array) -> Array:
    return abs(x) > 1


def _in_domain(x: Array, is_outside: Callable[[Array], Array] = _is_negative) -> Array:
    """x, which is made complex if an element lies outside the function's real domain."""
    if x.dtype.kind == "c" or not is_outside(x).any():
        return x
    return x.astype(available("F" if x.dtype.char in "bBhHf" else "D", x.queue))


def _extended(
    name: str, is_outside: Callable[[Array], Array], where: str
) -> Callable[["_Operand"], Any]:
    def function(x: "_Operand") -> Any:
        if is_number(x):
            return getattr(np.emath, name)(x)
        return getattr(_core, name)(_in_domain(_core.asarray(x), is_outside))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Computes `claret.{name}`, but in complex numbers if an element is {where}."
    return function


sqrt, log, log2, log10 = (
    _extended(name, _is_negative, "negative") for name in ("sqrt", "log", "log2", "log10")
)
arccos, arcsin, arctanh = (
    _extended(name, _is_beyond_one, "outside -1 to 1") for name in ("arccos", "arcsin", "arctanh")
)


def _typed(x: Any, other: Any) -> Any:
    """A number as one of NumPy's, in a dtype that the other operand's device has."""
    if isinstance(x, Array) or not isinstance(other, Array):
        return x
    return available(np.result_type(x), other.queue).type(x)


def logn(n: "_Operand", x: "_Operand") -> Any:
    """The logarithm of x to the base n, which is complex if either has a negative element."""
    base, operand = as_operands([n, x])
    return _typed(log(operand), base) / _typed(log(base), operand)


def power(x: "_Operand", p: "_Operand") -> Any:
    """The power `x ** p`: complex if x has a negative element, and no integer if p has one."""
    if is_number(x) and is_number(p):
        return np.emath.power(x, p)  # type: ignore[arg-type]
    base, exponent = joinable([x, p])
    if exponent.dtype.kind == "i" and (p < 0 if isinstance(p, int) else (exponent < 0).any()):
        exponent = as_inexact(exponent)
    return _core.power(*promoted([_in_domain(base), exponent]))
