"""NumPy's structured dtypes as structs of OpenCL C."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from ..cltypes import vec_type_to_scalar_and_count
from ..compyte.dtypes import dtype_to_ctype

if TYPE_CHECKING:
    from .._runtime.contexts import Context
    from .._runtime.devices import Device

_Dtype = np.dtype[Any]


def _is_struct(dtype: _Dtype) -> bool:
    return bool(dtype.names) and dtype not in vec_type_to_scalar_and_count


def _fields(dtype: _Dtype) -> list[tuple[str, _Dtype, int]]:
    """Each with its offset, in the order of those."""
    known: Any = dtype.fields
    fields = [(name, known[name][0], known[name][1]) for name in dtype.names or ()]
    return sorted(fields, key=lambda field: field[2])


def _alignment(dtype: _Dtype) -> int:
    """OpenCL aligns every built-in type to its size."""
    if _is_struct(dtype.base):
        return max(_alignment(field) for _, field, _ in _fields(dtype.base))
    return dtype.base.itemsize


def _laid_out(dtype: _Dtype) -> _Dtype:
    offsets, end = [], 0
    for _, field, _ in _fields(dtype):
        offsets.append(end + -end % _alignment(field))
        end = offsets[-1] + field.itemsize
    names, formats, _ = zip(*_fields(dtype), strict=True)
    size = end + -end % _alignment(dtype)
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def _declarations(name: str, dtype: _Dtype) -> list[str]:
    """Those of the structs in it come first."""
    inner, lines = [], []
    for field, kind, _ in _fields(dtype):
        if _is_struct(kind.base):
            inner += _declarations(dtype_to_ctype(kind.base), kind.base)
        extents = "".join(f"[{extent}]" for extent in kind.shape)
        lines.append(f"  {dtype_to_ctype(kind.base)} {field}{extents};\n")
    return [*dict.fromkeys(inner), f"typedef struct {{\n{''.join(lines)}}} {name};\n\n"]


def match_dtype_to_c_struct(
    device: "Device", name: str, dtype: DTypeLike, context: "Context | None" = None
) -> tuple[_Dtype, str]:
    """The dtype with a device's padding, and its declaration. Register that one, not the given."""
    given = np.dtype(dtype)
    if not given.names:
        raise ValueError(f"{given} has no fields")
    return _laid_out(given), "".join(_declarations(name, given))


def dtype_to_c_struct(device: "Device", dtype: DTypeLike) -> str:
    """The declaration of a registered struct, and nothing for a built-in type."""
    given = np.dtype(dtype)
    if not _is_struct(given):
        return ""
    matched, declaration = match_dtype_to_c_struct(device, dtype_to_ctype(given), given)
    if _fields(matched) != _fields(given) or matched.itemsize != given.itemsize:
        raise ValueError(f"{given} lacks a device's padding; see match_dtype_to_c_struct")
    return declaration
