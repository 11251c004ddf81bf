"""OpenCL's types as NumPy's: float4, make_float4, filled_float4, zeros_float4, ones_float4."""

import builtins
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .compyte.dtypes import get_or_register_dtype as get_or_register_dtype

char, uchar, short, ushort = np.int8, np.uint8, np.int16, np.uint16
int, uint, long, ulong = np.int32, np.uint32, np.int64, np.uint64
half, float, double = np.float16, np.float32, np.float64

vec_types: dict[tuple[np.dtype[Any], builtins.int], np.dtype[np.void]] = {}
vec_type_to_scalar_and_count: dict[np.dtype[Any], tuple[np.dtype[Any], builtins.int]] = {}
_LANES = {
    "make": "with these values in its lanes",
    "filled": "with one value in every lane",
    "zeros": "with 0 in every lane",
    "ones": "with 1 in every lane",
}

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


def _vector(lane: np.dtype[Any], count: builtins.int) -> np.dtype[np.void]:
    """Its lanes are s0, s1 and so on, and the first four are also x, y, z and w."""
    fields = [(("xyzw"[i], f"s{i}") if i < 4 else f"s{i}", lane) for i in range(count)]
    return np.dtype(fields + [("padding0", lane)] * (count == 3))


def _functions(dtype: np.dtype[np.void], count: builtins.int) -> dict[str, Callable[..., Any]]:
    def make(*args: Any, **kwargs: Any) -> NDArray[np.void]:
        if len(args) < count:
            message = "give every lane in order, or use zeros_, ones_ or filled_"
            warnings.warn(message, DeprecationWarning, stacklevel=2)
        made = np.array(args + (0,) * (len(dtype.names or ()) - len(args)), dtype)
        for lane, value in kwargs.items():
            made[lane] = value
        return made

    return {
        "make": make,
        "filled": lambda val: make(*[val] * count),
        "zeros": lambda: make(*[0] * count),
        "ones": lambda: make(*[1] * count),
    }


def _define(scalar: str, count: builtins.int) -> None:
    lane, name = np.dtype(globals()[scalar]), f"{scalar}{count}"
    dtype = globals()[name] = get_or_register_dtype(name, _vector(lane, count))
    vec_types[lane, count] = dtype
    vec_type_to_scalar_and_count[dtype] = lane, count
    for verb, function in _functions(dtype, count).items():
        function.__name__ = function.__qualname__ = f"{verb}_{name}"
        function.__doc__ = f"A `{name}` {_LANES[verb]}."
        globals()[function.__name__] = function


for _scalar in "char uchar short ushort int uint long ulong float double".split():  # noqa: SIM905
    for _count in (2, 3, 4, 8, 16):
        _define(_scalar, _count)
