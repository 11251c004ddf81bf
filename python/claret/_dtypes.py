"""NumPy's dtypes as the library's codes, and back. The extension looks up plain numbers itself."""

from __future__ import annotations

import functools
import math
import sys
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from claret import _core

_NAME = "claret_name"  # in a structured dtype's metadata, which equality ignores
_REDUCTIONS = [
    "all",
    "any",
    "argmax",
    "argmin",
    "cumprod",
    "cumsum",
    "max",
    "mean",
    "min",
    "prod",
    "round",
    "std",
    "sum",
    "var",
]
_NARROWER = {np.dtype(np.float64): np.float32, np.dtype(np.complex128): np.complex64}


class HostDataError(TypeError):
    """No device can hold the data, or not with its meaning."""


def overrides(x: object, hook: str) -> bool:
    """Whether it is another library's array, with its own rule for NumPy's calls of this kind."""
    plain = getattr(np.ndarray, hook)
    return getattr(type(x), hook, plain) is not plain and not isinstance(x, _core.Array)


def has_own_operators(x: NDArray[Any]) -> bool:
    return isinstance(x, np.ma.MaskedArray) or overrides(x, "__array_ufunc__")


def _has_own_meaning(x: object, name: str) -> bool:
    """Whether NumPy would leave the function to x: for its units, or for pandas' missing values."""
    if name == "asarray" or name not in vars(np):
        return False
    is_ufunc = name in _REDUCTIONS or isinstance(vars(np)[name], np.ufunc)
    return overrides(x, "__array_ufunc__" if is_ufunc else "__array_function__")


def vector_dtype(lane: DTypeLike, lanes: int) -> np.dtype[np.void]:
    """The dtype of OpenCL's vector of `lanes` numbers of the dtype `lane`, such as `float4`.

    There may be 2, 3, 4, 8 or 16 lanes, which are the fields `s0`, `s1` and so on.
    """
    return dtype_of(_core._dtype_vector(lane, lanes))


def struct_dtype(name: str, fields: DTypeLike | Iterable[tuple[Any, ...]]) -> np.dtype[np.void]:
    """The dtype of a struct that is laid out as the device does it.

    `fields` is a structured dtype, or a list of (name, dtype) pairs. Device code knows the struct
    by `name`.
    """
    return dtype_of(_struct_code(np.dtype(fields), name))  # type: ignore[arg-type]


@functools.cache
def dtype_of(code: int) -> np.dtype[Any]:
    name, size, fields = _core._dtype_describe(code)
    if not fields or name in ("complex64", "complex128"):
        return np.dtype(name)
    layout: Any = {
        "names": [field for field, *_ in fields],
        "formats": [(dtype_of(kind), (count,) if count else ()) for _, kind, count, _ in fields],
        "offsets": [offset for *_, offset in fields],
        "itemsize": size,
    }
    dtype: np.dtype[Any] = np.dtype(np.dtype(layout), metadata={_NAME: name})
    return dtype


def code_of(spec: DTypeLike) -> int:
    dtype = np.dtype(spec)
    if dtype.names:
        return _composite_code(dtype, dtype.metadata.get(_NAME) if dtype.metadata else None)
    code = _core._dtype_find(dtype.name) if dtype.kind in "biufc" else None
    if code is None:
        raise HostDataError(f"a device cannot hold elements of dtype {dtype}")
    return code


def exact_code_of(spec: DTypeLike) -> int:
    """As code_of, for a caller who means the order of the bytes too."""
    dtype = np.dtype(spec)
    if not dtype.isnative and not dtype.names:
        raise HostDataError(f"a device cannot hold elements in the byte order of {dtype}")
    return code_of(dtype)


@functools.cache
def _composite_code(dtype: np.dtype[Any], name: str | None) -> int:
    lanes = len(dtype.names or ())
    if lanes in (2, 3, 4, 8, 16) and dtype[0].kind in "iuf":
        vector = _core._dtype_vector(dtype[0], lanes)
        if dtype_of(vector) == dtype and name in (None, _core._dtype_describe(vector)[0]):
            return vector
    fields = [(field, dtype[field].newbyteorder("=")) for field in dtype.names or ()]
    return _struct_code(dtype, name or f"record_{zlib.crc32(repr(fields).encode()):08x}")


def has_added_padding(dtype: np.dtype[Any]) -> bool:
    """Whether it has gaps between its fields, and was not declared with struct_dtype."""
    is_unnamed = dtype.metadata is not None and dtype.metadata[_NAME].startswith("record_")
    return is_unnamed and _packed_size(dtype) != dtype.itemsize


def _packed_size(dtype: np.dtype[Any]) -> int:
    fields = [dtype[name] for name in dtype.names or ()]
    sizes = (_packed_size(field.base) * math.prod(field.shape) for field in fields)
    return sum(sizes) if fields else dtype.itemsize


def _struct_code(dtype: np.dtype[Any], name: str) -> int:
    fields = []
    for field in dtype.names or ():
        base, shape = dtype[field].subdtype or (dtype[field], ())
        if len(shape) > 1 or 0 in shape:
            raise HostDataError(
                f"field {field!r} has shape {shape}; a device takes one non-empty axis"
            )
        fields.append((field, base, shape[0] if shape else 0))
    return _core._dtype_struct(name, fields)


def as_ndarray(host: Any, code: int, has_float64: bool, function: str) -> NDArray[Any]:
    """The data with its elements laid out as the device's are: as `code`, unless that is 0."""
    if isinstance(host, np.ma.MaskedArray):
        raise HostDataError("a masked array would lose its mask; pass its filled() values")
    if _has_own_meaning(host, function):
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if caller.partition(".")[0] not in ("claret", "pyopencl"):
            raise HostDataError(f"a device cannot hold a {type(host).__name__}; use asarray first")
    if isinstance(host, bytes):
        host = memoryview(host)
    if code:
        return np.asarray(host, dtype_of(code))
    array = np.asarray(host)
    if not has_float64 and type(host) in (list, tuple, float, complex):
        array = array.astype(_NARROWER.get(array.dtype, array.dtype), copy=False)
    return np.asarray(array, dtype_of(code_of(array.dtype)))
