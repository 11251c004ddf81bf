"""The parts of the array API standard that only describe, or that rearrange another call."""

from __future__ import annotations

import dataclasses
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy import broadcast_shapes, isdtype
from numpy.typing import DTypeLike

import claret
from claret import _core
from claret._core import Array, Device
from claret._methods import array_method
from claret._operands import as_arrays

if TYPE_CHECKING:
    from claret._core import _DeviceLike, _Operand


__array_api_version__ = "2024.12"
_VERSIONS = ("2021.12", "2022.12", "2023.12", __array_api_version__)
_DTYPES = [np.dtype(code) for code in ("?", *"bhilBHIL", "f4", "f8", "c8", "c16")]


@array_method("__array_namespace__")
def _namespace(self: Array, /, *, api_version: str | None = None) -> ModuleType:
    if api_version is not None and api_version not in _VERSIONS:
        raise ValueError(f"version {api_version!r} of the array API is not one of {_VERSIONS}")
    return claret


class __array_namespace_info__:
    """What the standard lets a library ask."""

    def capabilities(self) -> dict[str, bool | int]:
        """Which optional parts of the standard there are, and the most axes of an array."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        """The device of the default queue."""
        return Device()

    def devices(self) -> list[Device]:
        """The devices that can be used."""
        return [device for device in _core.devices() if device.usable]

    def default_dtypes(self, *, device: _DeviceLike = None) -> dict[str, np.dtype[Any]]:
        """The dtype that a device takes for each kind of number when none is given."""
        real = _core.empty(0, device=device).dtype
        return {
            "real floating": real,
            "complex floating": np.result_type(real, 1j),
            "integral": np.dtype(np.int64),
            "indexing": np.dtype(np.int64),
        }

    def dtypes(self, *, device: _DeviceLike = None, kind: Any = None) -> dict[str, np.dtype[Any]]:
        """The standard's dtypes that a device has, of one kind or of all."""
        lacking = () if Device(device).fp64 else ("float64", "complex128")
        return {
            dtype.name: dtype
            for dtype in _DTYPES
            if dtype.name not in lacking and (kind is None or isdtype(dtype, kind))
        }


def _dtype_of(value: Any) -> Any:
    return value.dtype if isinstance(value, Array) else value


def result_type(*arrays_and_dtypes: Array | DTypeLike | complex) -> np.dtype[Any]:
    """The dtype that arithmetic on these arrays, dtypes and numbers gives, by NumPy's rules."""
    return np.result_type(*map(_dtype_of, arrays_and_dtypes))


def can_cast(from_: Array | DTypeLike, to: DTypeLike, casting: Any = "safe") -> bool:
    """Whether the rule `casting` lets a dtype, or an array's, be converted to another."""
    return np.can_cast(_dtype_of(from_), to, casting)


@dataclasses.dataclass(frozen=True)
class FloatInfo:
    """NumPy's finfo, with Python's floats as the standard asks."""

    bits: int
    dtype: np.dtype[Any]
    eps: float
    max: float
    min: float
    smallest_normal: float
    tiny: float
    resolution: float

    def __getattr__(self, name: str) -> Any:
        """The standard says nothing of the rest, such as nmant and epsneg."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.finfo(self.dtype), name)


def finfo(dtype: Array | DTypeLike) -> FloatInfo:
    """The limits of a floating dtype, or of an array's, such as `eps`, `max` and `tiny`.

    Unlike NumPy's, the commonest are Python's floats, as the array API standard asks.
    """
    info = np.finfo(_dtype_of(dtype))
    limits = info.eps, info.max, info.min, info.smallest_normal, info.tiny, info.resolution
    return FloatInfo(info.bits, info.dtype, *map(float, limits))


def iinfo(int_type: Array | DTypeLike) -> np.iinfo[Any]:
    """The limits of an integer dtype, or of an array's: `bits`, `min` and `max`."""
    return np.iinfo(_dtype_of(int_type))


def broadcast_arrays(*arrays: _Operand, subok: bool = True) -> list[Array]:
    """Views of the arrays that are broadcast to one shape. Unlike NumPy's, they are read-only."""
    operands = as_arrays(arrays)
    shape = broadcast_shapes(*(x.shape for x in operands))
    return [_core.broadcast_to(x, shape, subok) for x in operands]


def meshgrid(
    *arrays: _Operand,
    indexing: Literal["xy", "ij"] = "xy",
    sparse: bool = False,
    copy: bool = True,
) -> list[Array]:
    """Coordinates over a grid, from the coordinates along each of its axes.

    With `indexing="xy"` the first two axes are swapped. `sparse` gives arrays that broadcast to the
    grid, and not full ones.
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    grids = [
        x.reshape([-1 if other == axis else 1 for other in range(len(axes))])
        for x, axis in zip(as_arrays(arrays), axes, strict=True)
    ]
    if not sparse:
        grids = broadcast_arrays(*grids)
    return [grid.copy() for grid in grids] if copy else grids


def unstack(x: _Operand, /, *, axis: int = 0) -> tuple[Array, ...]:
    """Splits an array into a tuple with a view for each place along an axis."""
    return tuple(_core.moveaxis(x, axis, 0))


class UniqueAllResult(NamedTuple):
    """What `unique_all` gives."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    """What `unique_counts` gives."""

    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    """What `unique_inverse` gives."""

    values: Array
    inverse_indices: Array


def unique_all(x: _Operand) -> UniqueAllResult:
    """The distinct values, their first places, the indices that rebuild `x`, and the counts.

    Each NaN counts as distinct. It waits for the number of values.
    """
    return UniqueAllResult(*_core.unique(x, True, True, True, equal_nan=False))


def unique_counts(x: _Operand) -> UniqueCountsResult:
    """The distinct values and how often each occurs. Each NaN is distinct, and the call waits."""
    return UniqueCountsResult(*_core.unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: _Operand) -> UniqueInverseResult:
    """The distinct values and the indices that rebuild `x`. Each NaN is distinct, and it waits."""
    return UniqueInverseResult(*_core.unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: _Operand) -> Array:
    """The distinct values, in rising order. Each NaN is distinct, and the call waits."""
    return _core.unique(x, equal_nan=False)
