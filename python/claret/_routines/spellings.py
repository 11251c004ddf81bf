"""NumPy's functions that are only another of Claret's calls with its arguments rearranged."""

from __future__ import annotations

from collections.abc import Iterable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from claret import _core
from claret._core import Array, asarray
from claret._methods import array_method
from claret._operands import as_arrays, with_axes

if TYPE_CHECKING:
    from claret._core import _DeviceLike, _Operand


_NUMBER = int | float | complex


def array(
    object: _Operand,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: Any = "K",
    subok: bool = True,
    ndmin: int = 0,
    ndmax: int = 0,
    like: Any = None,
    device: _DeviceLike = None,
) -> Array:
    """A new array on the device, from a number, nested sequences or another array.

    It is `asarray`, but copies unless `copy` says otherwise, and gives at least `ndmin` dimensions.
    """
    x = asarray(object, dtype, order, device=device, copy=copy)
    if 0 < ndmax < max(x.ndim, ndmin):
        raise ValueError(f"the array would have more than {ndmax} dimensions")
    if ndmin > x.ndim:
        x = with_axes(x, ndmin)
    return x if subok or type(x) is Array else x.view(Array)


def asnumpy(x: _Operand, /) -> NDArray[Any]:
    """A NumPy array for `x`: a copy of an Array, which waits, or else the host's data itself."""
    return x.get() if isinstance(x, Array) else np.asarray(x)


def ascontiguousarray(a: _Operand, dtype: DTypeLike | None = None, *, like: Any = None) -> Array:
    """An array in C order, of at least one dimension. It is a copy only if need be."""
    return with_axes(asarray(a, dtype, "C"), 1)


def copy(a: _Operand, order: Any = "K", subok: bool = True) -> Array:
    """A copy, with its axes in memory as they were unless another order is given."""
    return array(asarray(a).copy(order), copy=None, subok=subok)


def copyto(
    dst: Array | NDArray[Any], src: _Operand, casting: Any = "same_kind", where: _Operand = True
) -> None:
    """Copies `src`, broadcast, into the array `dst`, at the places where `where` is true."""
    if isinstance(dst, np.ndarray):
        np.copyto(dst, np.asarray(src), casting, np.asarray(where))
        return
    if isinstance(src, _NUMBER):
        element = np.empty((), dst.dtype)
        np.copyto(element, src, casting)  # NumPy knows whether the number fits.
        value: Any = element[()]
    else:
        value = asarray(src, device=dst.queue)
    if not np.can_cast(value.dtype, dst.dtype, casting):
        raise TypeError(f"cannot cast {value.dtype} to {dst.dtype} by the rule {casting!r}")
    if isinstance(where, Array | np.ndarray) and where.dtype != bool:
        raise TypeError("where= must be an array of bools")
    dst[...] = value if where is True else _core.where(where, _core.astype(value, dst.dtype), dst)


def identity(
    n: int, dtype: DTypeLike | None = None, *, device: _DeviceLike = None, like: Any = None
) -> Array:
    """The identity matrix of `n` rows: ones on the diagonal, and zeros elsewhere."""
    return _core.eye(n, dtype=dtype, device=device)


def shape(a: _Operand) -> tuple[int, ...]:
    """The length of each axis of an array, or of nested sequences."""
    return a.shape if isinstance(a, Array) else np.shape(a)


def ndim(a: _Operand) -> int:
    """The number of axes of an array, or of nested sequences."""
    return len(shape(a))


def size(a: _Operand, axis: int | None = None) -> int:
    """The number of elements in all, or along one axis."""
    return np.size(np.broadcast_to(False, shape(a)), axis)


def _stand_in(x: Array) -> NDArray[Any]:
    """A NumPy array with the layout that x has in its allocation, and no memory to read."""
    address, buffer = 1 + x.offset, x.buffer
    while buffer.base is not None:
        address, buffer = address + buffer.offset, buffer.base
    layout = {"shape": x.shape, "strides": x.strides, "typestr": f"|V{x.itemsize}"}
    return np.asarray(SimpleNamespace(__array_interface__={"data": (address, True), **layout}))


def shares_memory(a: _Operand, b: _Operand, /, max_work: Literal[-1, 0] = -1) -> bool:
    """Whether two arrays have a byte in common. An Array never has with one of NumPy's."""
    if not isinstance(a, Array) or not isinstance(b, Array):
        return not isinstance(a, Array) and not isinstance(b, Array) and np.shares_memory(a, b)
    return _core.may_share_memory(a, b) and np.shares_memory(_stand_in(a), _stand_in(b), max_work)


def hstack(
    tup: Iterable[_Operand], *, dtype: DTypeLike | None = None, casting: str = "same_kind"
) -> Array:
    """Joins arrays side by side: along the second axis, or along a vector's only one."""
    parts = [with_axes(x, 1) for x in as_arrays(tup)]
    return _core.concatenate(
        parts, 1 if parts and parts[0].ndim > 1 else 0, dtype=dtype, casting=casting
    )


def vstack(
    tup: Iterable[_Operand], *, dtype: DTypeLike | None = None, casting: str = "same_kind"
) -> Array:
    """Joins arrays one below another, along the first axis. A vector is one row."""
    return _core.concatenate(
        [with_axes(x, 2) for x in as_arrays(tup)], dtype=dtype, casting=casting
    )


def column_stack(tup: Iterable[_Operand]) -> Array:
    """Joins arrays along the second axis, with each vector as one column."""
    return _core.concatenate([x if x.ndim > 1 else with_axes(x, 2).T for x in as_arrays(tup)], 1)


@array_method("dot")
def dot(a: _Operand, b: _Operand, out: Array | None = None) -> Array:
    """The dot product: sums of products over the last axis of `a` and the second last of `b`.

    For vectors and matrices that is `a @ b`, and with a number it is `a * b`.
    """
    a, b = as_arrays([a, b])
    if not a.ndim or not b.ndim:
        return _core.multiply(a, b, out)
    if out is not None and out.dtype != np.result_type(a.dtype, b.dtype):
        raise ValueError(f"out must have the dtype of the product, not {out.dtype}")
    if b.ndim <= 2:
        return _core.matmul(a, b, out)
    product = _core.tensordot(a, b, (-1, -2))
    if out is None:
        return product
    copyto(out, product)
    return out


def vdot(a: _Operand, b: _Operand, /) -> Array:
    """The sum of `conj(a) * b` over all elements, in C order."""
    a, b = as_arrays([a, b])
    return _core.vecdot(a.ravel(), b.ravel())


def outer(a: _Operand, b: _Operand, out: Array | None = None) -> Array:
    """A matrix of the products of each element of `a` with each of `b`."""
    a, b = as_arrays([a, b])
    return _core.multiply(a.reshape(-1, 1), b.reshape(1, -1), out)


@array_method("trace")
def trace(
    a: _Operand,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The sum along a diagonal of two axes. A positive `offset` lies above the main one."""
    return _core.diagonal(a, offset, axis1, axis2).sum(-1, dtype, out)


def isclose(
    a: _Operand,
    b: _Operand,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    equal_nan: bool = False,
) -> Array:
    """Whether each pair of elements is equal or has `abs(a - b) <= atol + rtol * abs(b)`."""
    x: Any = a
    y: Any = b
    if not isinstance(x, _NUMBER) and not isinstance(y, _NUMBER):
        x, y = as_arrays([x, y])
    # As floats, since integers would wrap. A Python number stays one, and takes the other's dtype.
    y = y * 1.0 if isinstance(y, _NUMBER) else _core.multiply(y, 1.0)
    near = _core.less_equal(abs(_core.subtract(x, y)), atol + rtol * abs(y))
    close = _core.logical_and(near, abs(y) < np.inf) | _core.equal(x, y)
    return close | _core.logical_and(_core.not_equal(x, x), y != y) if equal_nan else close


def allclose(
    a: _Operand,
    b: _Operand,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    equal_nan: bool = False,
) -> bool:
    """Whether `isclose` holds for every pair of elements. It waits, and gives Python's bool."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: _Operand, a2: _Operand, equal_nan: bool = False) -> bool:
    """Whether two arrays have one shape and equal elements. It waits, and gives Python's bool."""
    if shape(a1) != shape(a2):
        return False
    a, b = as_arrays([a1, a2])
    return bool(((a == b) | (a != a) & (b != b) if equal_nan else a == b).all())


def with_spacing(samples: Array, start: Any, stop: Any, steps: int) -> tuple[Array, Any]:
    """The result of linspace with retstep. Between plain numbers, the spacing is one too."""
    if steps <= 0:
        return samples, np.nan
    if not all(isinstance(end, _NUMBER | np.number) for end in (start, stop)):
        start, stop = (
            end if isinstance(end, _NUMBER) else asarray(end, device=samples.queue)
            for end in (start, stop)
        )
    return samples, _core.subtract(stop * 1.0, start * 1.0) / steps


def sort_by_fields(
    a: _Operand, axis: int | None, order: str | Iterable[str], descending: bool, as_indices: bool
) -> Array:
    """sort or argsort of structs. The fields that `order` leaves out break the last ties."""
    x = asarray(a)
    names = x.dtype.names or ()
    first = [order] if isinstance(order, str) else list(order)
    if not names or set(first) - set(names) or len(set(first)) < len(first):
        raise ValueError(f"order must name distinct fields of {x.dtype}, not {order!r}")
    if axis is None:
        x, axis = x.ravel(), 0
    indices = None
    fields = (x[name] for name in [*first, *(name for name in names if name not in first)])
    # A field that is itself an array gives a key for each of its elements.
    columns = [
        key for f in fields for key in (_core.moveaxis(f, -1, 0) if f.ndim > x.ndim else [f])
    ]
    for column in reversed(columns):
        keys = column if indices is None else _core.take_along_axis(column, indices, axis)
        places = _core.argsort(keys, axis, descending=descending)
        indices = places if indices is None else _core.take_along_axis(indices, places, axis)
    assert indices is not None
    return indices if as_indices else _core.take_along_axis(x, indices, axis)
