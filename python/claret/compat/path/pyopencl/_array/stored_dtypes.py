"""Translates a program's dtype to the one that Claret stores for it, which has the same bytes."""

import functools
import zlib
from typing import Any, TypeAlias

import claret
import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import cltypes

DType: TypeAlias = np.dtype[Any]

_NAME = "claret_name"
_originals: dict[str, DType] = {}


@functools.cache
def _stored(spec: DTypeLike) -> DType:
    dtype = np.dtype(spec)
    if dtype.kind in "biufc" and dtype.isnative:
        return dtype
    if dtype.hasobject:
        raise TypeError("a device cannot hold Python objects")
    if dtype in cltypes.vec_type_to_scalar_and_count:
        stored = claret.vector_dtype(*cltypes.vec_type_to_scalar_and_count[dtype])
    else:
        name = f"pyopencl_{zlib.crc32(repr(dtype).encode()):08x}"
        stored = _same_fields(name, dtype) or _opaque(name, dtype)
    _originals[_name_of(stored)] = dtype
    return stored


def stored(spec: DTypeLike | None) -> DType:
    try:
        return _stored(spec)  # type: ignore[arg-type]
    except TypeError:  # a list of fields has no hash
        return _stored(np.dtype(spec))


def original(dtype: DType) -> DType:
    return _originals.get(_name_of(dtype), dtype) if dtype.kind == "V" else dtype


def as_stored(host: NDArray[Any]) -> NDArray[Any]:
    dtype = _stored(host.dtype)
    return host if dtype is host.dtype else host.view(dtype)


def _name_of(dtype: DType) -> str:
    return str(dtype.metadata.get(_NAME)) if dtype.metadata else ""


def _offsets(dtype: Any) -> list[int]:
    return [dtype.fields[name][1] for name in dtype.names or ()]


def _same_fields(name: str, dtype: DType) -> DType | None:
    """None unless the device would lay the fields out as the dtype does."""
    names = dtype.names or ()
    try:
        struct = claret.struct_dtype(
            name, [(field, _stored(dtype[field].base), dtype[field].shape) for field in names]
        )
    except (TypeError, ValueError):
        return None
    agree = _offsets(struct) == _offsets(dtype) and struct.itemsize == dtype.itemsize
    return struct if agree else None


def _opaque(name: str, dtype: DType) -> DType:
    word = np.dtype(f"u{min(dtype.itemsize & -dtype.itemsize, 8) or 1}")
    return claret.struct_dtype(name + "_bytes", [("words", word, dtype.itemsize // word.itemsize)])
