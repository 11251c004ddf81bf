"""The one special function that NumPy has."""

from typing import TYPE_CHECKING, Any

import numpy as np

from claret import _core
from claret._operands import available, is_number

if TYPE_CHECKING:
    from claret._core import _Operand


_i0 = _core._ufunc("i0", "i0", __name__, "")


def i0(x: "_Operand") -> Any:
    """The modified Bessel function of the first kind and of order 0."""
    if is_number(x):
        return np.i0(np.asarray(x))[()]
    x = _core.asarray(x)
    if x.dtype == np.float16:
        return _i0(x, dtype=np.float32).astype(x.dtype)
    return _i0(x) if x.dtype.kind in "fc" else _i0(x, dtype=available(np.float64, x.queue))
