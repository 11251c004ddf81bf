"""The one special function that NumPy has."""

from typing import TYPE_CHECKING

from claret import _core
from claret._core import Array

if TYPE_CHECKING:
    from claret._core import _Operand

__all__ = ["i0"]


def i0(x: "_Operand") -> Array:
    """The modified Bessel function of the first kind and of order 0."""
    x = _core.asarray(x)
    if x.dtype == "float16":
        return i0(x.astype("float32")).astype(x.dtype)
    return _core.eval("i0(x)", x=x)
