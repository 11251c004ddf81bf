"""The reductions and the running sum of pyopencl.array. Each covers all axes by default."""

import builtins
from typing import Any

import claret
import numpy as np
from numpy.typing import DTypeLike

from .._runtime.events import Stopwatch, WaitList
from .array import Array
from .layout import Base

_NO_VALUE: Any = object()


def _sliced(a: Array, part: builtins.slice | None) -> Array:
    return a if part is None else a.ravel("K")[part]


def _may_be_truths(dtype: np.dtype[Any]) -> bool:
    """Arithmetic on masks gives plain int8, whose count must not wrap at 127."""
    return dtype in (np.bool_, np.int8)


def sum(
    a: Array,
    dtype: DTypeLike | None = None,
    queue: Any = None,
    slice: builtins.slice | None = None,
    initial: Any = _NO_VALUE,
    *,
    axis: Any = None,
) -> Any:
    """The sum of the elements, as an array on the device."""
    if dtype is None and not _may_be_truths(a.dtype):
        dtype = a.dtype
    total = Base.sum(_sliced(a._on(queue), slice), axis=axis, dtype=dtype)
    if initial is not _NO_VALUE:
        total += total.dtype.type(initial)
    return total


def any(a: Array, queue: Any = None, wait_for: WaitList = None) -> Any:
    """Whether any element is not zero, as an int8 on the device."""
    return a.any(queue, wait_for)


def all(a: Array, queue: Any = None, wait_for: WaitList = None) -> Any:
    """Whether no element is zero, as an int8 on the device."""
    return a.all(queue, wait_for)


def _sum_of_products(a: Any, b: Any, dtype: Any, conjugate: bool) -> Any:
    wide = np.result_type(a.dtype, b.dtype, dtype)
    a, b = claret.astype(a, wide, copy=False), claret.astype(b, wide, copy=False)
    return claret.sum(claret.multiply(claret.conj(a) if conjugate else a, b), dtype=dtype)


def _dot(a: Array, b: Array, dtype: DTypeLike | None, conjugate: bool = False) -> Any:
    if a.size != b.size:
        raise ValueError(f"the arrays have {a.size} and {b.size} elements")
    if a.shape != b.shape:
        a, b = a.ravel(), b.ravel()
    if dtype is None:
        dtype = np.result_type(a.dtype, b.dtype)
        dtype = np.int64 if dtype == np.int8 else dtype
    return _sum_of_products(a, b, dtype, conjugate and a.dtype.kind == "c")


def dot(
    a: Array,
    b: Array,
    dtype: DTypeLike | None = None,
    queue: Any = None,
    slice: builtins.slice | None = None,
) -> Any:
    """The sum of the products of two arrays' elements, on the device."""
    return _dot(_sliced(a._on(queue), slice), _sliced(b, slice), dtype)


def vdot(
    a: Array,
    b: Array,
    dtype: DTypeLike | None = None,
    queue: Any = None,
    slice: builtins.slice | None = None,
) -> Any:
    """The sum of `conj(a) * b` over all elements, on the device."""
    return _dot(_sliced(a._on(queue), slice), _sliced(b, slice), dtype, conjugate=True)


def _subset(subset: Array, a: Array, queue: Any, part: builtins.slice | None) -> Any:
    return claret.take(a._on(queue), _sliced(subset, part))


def subset_dot(
    subset: Array,
    a: Array,
    b: Array,
    dtype: DTypeLike | None = None,
    queue: Any = None,
    slice: builtins.slice | None = None,
) -> Any:
    """The dot product of the elements whose indices are in `subset`."""
    return _dot(_subset(subset, a, queue, slice), _subset(subset, b, queue, slice), dtype)


def _extreme(reduce: Any, choose: Any, a: Array, initial: Any) -> Any:
    if initial is _NO_VALUE:
        return reduce(a)
    initial = a.dtype.type(initial)
    return choose(reduce(a), initial) if a.size else Base.sum(a, dtype=a.dtype).fill(initial)


def min(a: Array, queue: Any = None, initial: Any = _NO_VALUE) -> Any:
    """The least element, as an array on the device."""
    return _extreme(Base.min, claret.minimum, a._on(queue), initial)


def max(a: Array, queue: Any = None, initial: Any = _NO_VALUE) -> Any:
    """The greatest element, as an array on the device."""
    return _extreme(Base.max, claret.maximum, a._on(queue), initial)


def subset_min(
    subset: Array, a: Array, queue: Any = None, slice: builtins.slice | None = None
) -> Any:
    """The least of the elements whose indices are in `subset`."""
    return min(_subset(subset, a, queue, slice))


def subset_max(
    subset: Array, a: Array, queue: Any = None, slice: builtins.slice | None = None
) -> Any:
    """The greatest of the elements whose indices are in `subset`."""
    return max(_subset(subset, a, queue, slice))


def cumsum(
    a: Array,
    output_dtype: DTypeLike | None = None,
    queue: Any = None,
    wait_for: WaitList = None,
    *,
    return_event: bool = False,
) -> Any:
    """Running sums of all elements, in the array's shape; with `return_event`, (event, sums)."""
    if output_dtype is None and a.itemsize >= 4:
        output_dtype = a.dtype
    a = a._on(queue, wait_for)
    watch = Stopwatch(a._heritage.claret_queue) if return_event else None
    sums = Base.cumsum(a, dtype=output_dtype)
    if a.ndim != 1:
        sums = sums.reshape(a.shape)
    return sums if watch is None else (watch.stop(), sums)
