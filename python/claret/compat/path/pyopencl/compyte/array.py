"""Strides and dtypes of arrays, wherever their memory is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .._memory.buffers import dense_strides

__all__ = [
    "ArrayFlags",
    "as_strided",
    "c_contiguous_strides",
    "equal_strides",
    "f_contiguous_strides",
    "get_common_dtype",
    "is_c_contiguous_strides",
    "is_f_contiguous_strides",
]

_Sizes = Sequence[int]
_SINGLE = {np.dtype("f8"): np.dtype("f4"), np.dtype("c16"): np.dtype("c8")}


def c_contiguous_strides(itemsize: int, shape: _Sizes) -> tuple[int, ...]:
    """The strides in bytes of a dense array in C order."""
    return tuple(dense_strides(shape, itemsize, "C"))


def f_contiguous_strides(itemsize: int, shape: _Sizes) -> tuple[int, ...]:
    """The strides in bytes of a dense array in Fortran's order."""
    return tuple(dense_strides(shape, itemsize, "F"))


def equal_strides(strides1: _Sizes, strides2: _Sizes, shape: _Sizes) -> bool:
    """Whether two sets of strides agree, apart from axes of length one."""
    axes = zip(strides1, strides2, shape, strict=True)
    return len(strides1) == len(strides2) == len(shape) and all(
        a == b or n == 1 for a, b, n in axes
    )


def is_c_contiguous_strides(strides: _Sizes, itemsize: int, shape: _Sizes) -> bool:
    """Whether these strides lay the elements out densely in C order."""
    return 0 in shape or equal_strides(strides, c_contiguous_strides(itemsize, shape), shape)


def is_f_contiguous_strides(strides: _Sizes, itemsize: int, shape: _Sizes) -> bool:
    """Whether these strides lay the elements out densely in Fortran's order."""
    return is_c_contiguous_strides(strides[::-1], itemsize, shape[::-1])


class ArrayFlags:
    """Whether an array is `c_contiguous`, `f_contiguous`, or either, which is `forc`."""

    def __init__(self, ary: Any) -> None:
        layout = ary.strides, ary.dtype.itemsize, ary.shape
        self.c_contiguous = is_c_contiguous_strides(*layout)
        self.f_contiguous = is_f_contiguous_strides(*layout)
        self.forc = self.c_contiguous or self.f_contiguous


def get_common_dtype(obj1: Any, obj2: Any, allow_double: bool) -> np.dtype[Any]:
    """The dtype of the sum of two arrays, or of an array and a number."""
    common = np.result_type(*(getattr(operand, "dtype", operand) for operand in (obj1, obj2)))
    return common if allow_double else _SINGLE.get(common, common)
