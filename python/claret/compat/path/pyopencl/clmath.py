"""OpenCL's mathematical functions on arrays. Integers are first promoted as in NumPy."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import claret
import numpy as np
from numpy.typing import DTypeLike

from ._array.array import Array, adopt
from ._array.layout import Base
from ._array.stored_dtypes import DType
from ._kernel.arguments import VectorArg
from ._patterns.snippets import Snippets
from ._runtime.contexts import CommandQueue

_Queue: TypeAlias = CommandQueue | None
_BESSEL = "#include <pyopencl-bessel.cl>\n"


def _own(function: Any) -> Callable[..., Array]:
    def apply(array: Array, queue: _Queue = None) -> Any:
        if type(array) is Array and queue is None:
            return function(array)
        return array._pass_attributes_to(function(array._on(queue)))

    apply.__doc__ = f"Applies `claret.{function.__name__}` to each element of an array."
    return apply


@functools.cache
def _map(statement: str, inputs: tuple[DType, ...], outputs: tuple[DType, ...]) -> Snippets:
    """The statement has the inputs x and y, and the outputs u and v."""
    named = [*zip(outputs, "uv", strict=False), *zip(inputs, "xy", strict=False)]
    parameters = [VectorArg(dtype, name) for dtype, name in named]
    preamble = _BESSEL * ("pyopencl_" in statement)
    return Snippets("map", parameters, "clmath", preamble=preamble, operation=statement)


def _run(
    statement: str, inputs: Sequence[Any], outputs: Sequence[DTypeLike], queue: _Queue
) -> list[Array]:
    first = next(x for x in inputs if isinstance(x, Array))._on(queue)
    placement, shape = first._heritage, np.broadcast_shapes(*(x.shape for x in inputs))
    order = "F" if first.ndim > 1 and not first.flags.c_contiguous and first.flags.forc else "C"
    results = [adopt(placement.create(claret.empty, shape, t, order), placement) for t in outputs]
    operands = [
        claret.broadcast_to(claret.asarray(x, device=placement.claret_queue), shape) for x in inputs
    ]
    run = _map(statement, tuple(x.dtype for x in inputs), tuple(np.dtype(t) for t in outputs))
    # Elements are matched by their indices, and not by their places in memory.
    arrays = [Base.transpose(x) if order == "F" else x for x in (*results, *operands)]
    run.run(None, placement, arrays, {}, by_memory=False)
    return results


def _floats(*arrays: Array) -> list[Array]:
    dtype = np.result_type(*(array.dtype for array in arrays), np.float32)
    if dtype.kind != "f":
        raise TypeError(f"this function takes real numbers, not {dtype}")
    return [array if array.dtype == dtype else array.astype(dtype) for array in arrays]


def _built_in(name: str) -> Callable[..., Array]:
    def apply(array: Array, queue: _Queue = None) -> Array:
        (x,) = _floats(array)
        return _run(f"u[i] = {name}(x[i])", [x], [x.dtype], queue)[0]

    apply.__doc__ = f"Applies OpenCL's `{name}` to each element of an array."
    return apply


acos, asin, atan = _own(claret.arccos), _own(claret.arcsin), _own(claret.arctan)
acosh, asinh, atanh = _own(claret.arccosh), _own(claret.arcsinh), _own(claret.arctanh)
cos, sin, tan = _own(claret.cos), _own(claret.sin), _own(claret.tan)
cosh, sinh, tanh = _own(claret.cosh), _own(claret.sinh), _own(claret.tanh)
exp, exp2, expm1 = _own(claret.exp), _own(claret.exp2), _own(claret.expm1)
log, log2 = _own(claret.log), _own(claret.log2)
log10, log1p = _own(claret.log10), _own(claret.log1p)
sqrt, cbrt, fabs = _own(claret.sqrt), _own(claret.cbrt), _own(claret.fabs)
ceil, floor = _own(claret.ceil), _own(claret.floor)
rint, trunc = _own(claret.rint), _own(claret.trunc)
erf, erfc = _own(claret.erf), _own(claret.erfc)
lgamma, tgamma = _own(claret.lgamma), _own(claret.gamma)

acospi, asinpi, atanpi = _built_in("acospi"), _built_in("asinpi"), _built_in("atanpi")
cospi, sinpi, tanpi = _built_in("cospi"), _built_in("sinpi"), _built_in("tanpi")
exp10, logb, ilogb = _built_in("exp10"), _built_in("logb"), _built_in("ilogb")
round = _built_in("round")  # halves go away from zero


def nan(array: Array, queue: _Queue = None) -> Array:
    """Quiet NaNs with these codes, as floats of the codes' size."""
    if array.dtype.kind not in "iu" or array.itemsize < 4:
        raise TypeError(f"nan takes integers of 32 or 64 bits, not {array.dtype}")
    codes = Base.view(array, f"u{array.itemsize}")
    return _run("u[i] = nan(x[i])", [codes], [f"f{array.itemsize}"], queue)[0]


def atan2(y: Array, x: Array, queue: _Queue = None) -> Any:
    """The angle of each point (x, y), from -pi to pi."""
    return claret.arctan2(y._on(queue), x)


def atan2pi(y: Array, x: Array, queue: _Queue = None) -> Array:
    """The angle of each point (x, y), divided by pi."""
    both = _floats(y, x)
    return _run("u[i] = atan2pi(x[i], y[i])", both, [both[0].dtype], queue)[0]


def fmod(arg: Array, mod: Array, queue: _Queue = None) -> Any:
    """The remainder of `arg / mod` that has the sign of `arg`."""
    return claret.fmod(arg._on(queue), mod)


def frexp(arg: Array, queue: _Queue = None) -> tuple[Array, ...]:
    """Splits each element into a significand and a power of two, and gives both arrays."""
    (x,) = _floats(arg)
    statement = "int e; u[i] = frexp(x[i], &e); v[i] = e"
    return tuple(_run(statement, [x], [x.dtype, np.int32], queue))


def ldexp(significand: Array, exponent: Array, queue: _Queue = None) -> Array:
    """Scales each significand by two to the power of its exponent."""
    (x,) = _floats(significand)
    return _run("u[i] = ldexp(x[i], convert_int_sat(y[i]))", [x, exponent], [x.dtype], queue)[0]


def modf(arg: Array, queue: _Queue = None) -> tuple[Array, ...]:
    """Splits each element into its fractional and its whole part, and gives both arrays."""
    (x,) = _floats(arg)
    statement = f"{'float' if x.itemsize == 4 else 'double'} w; u[i] = modf(x[i], &w); v[i] = w"
    return tuple(_run(statement, [x], [x.dtype, x.dtype], queue))


def _order(n: Any) -> Any:
    return n if isinstance(n, Array) else np.array(n).astype(np.int32, casting="same_kind")


def bessel_jn(n: Any, x: Array, queue: _Queue = None) -> Array:
    """The Bessel function of the first kind and of the integer order `n`, computed in float64."""
    if x.dtype.kind == "c":
        statement = "u[i] = pyopencl_bessel_j(y[i], x[i])"
        result = _run(statement, [x.astype(np.complex128), _order(n)], [np.complex128], queue)[0]
        return result if x.itemsize == 16 else result.astype(x.dtype)
    (x,) = _floats(x)
    statement = "u[i] = pyopencl_bessel_j_real(y[i], x[i])"
    return _run(statement, [x, _order(n)], [x.dtype], queue)[0]


def bessel_yn(n: Any, x: Array, queue: _Queue = None) -> Array:
    """The Bessel function of the second kind and of the integer order `n`, computed in float64."""
    (x,) = _floats(x)
    return _run("u[i] = pyopencl_bessel_y(y[i], x[i])", [x, _order(n)], [x.dtype], queue)[0]


def hankel_01(x: Array, queue: _Queue = None) -> tuple[Array, ...]:
    """The Hankel functions of the first kind, of the orders 0 and 1, as complex128."""
    statement = "pyopencl_orders h = pyopencl_hankel(x[i]); u[i] = h.low; v[i] = h.high"
    return tuple(_run(statement, [x.astype(np.complex128)], [np.complex128] * 2, queue))
