"""Reads the arguments of NumPy's pad, in all their forms, into the lists that claret_pad takes."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from claret import _core
from claret._core import Array

if TYPE_CHECKING:
    from claret._core import _Operand

_KEYWORD_OF_MODE = {
    "constant": "constant_values",
    "empty": None,
    "edge": None,
    "wrap": None,
    "reflect": "reflect_type",
    "symmetric": "reflect_type",
    "linear_ramp": "end_values",
    "maximum": "stat_length",
    "minimum": "stat_length",
    "mean": "stat_length",
    "median": "stat_length",
}


def _for_each_side(given: Any, ndim: int, name: str) -> list[Any]:
    """One item, one pair, or a pair for each axis. As in NumPy, only the last are Python's numbers,
    which matters to a ramp's precision."""
    if isinstance(given, Array) and not given.ndim:
        return [given]
    items = np.asarray(given)
    if items.ndim < 3 and items.size in (1, 2) and items.shape != (2, 1):
        return list(items.flat)
    try:
        return list(np.broadcast_to(items, (ndim, 2)).ravel().tolist())
    except ValueError:
        raise ValueError(
            f"{name} has shape {items.shape}, which does not broadcast to {(ndim, 2)}"
        ) from None


def _widths(pad_width: Any, ndim: int) -> list[int]:
    if type(pad_width) is int:
        return [pad_width]
    if isinstance(pad_width, dict):
        pairs = np.zeros((ndim, 2), np.int64)
        for axis, width in pad_width.items():
            pairs[normalize_axis_index(axis, ndim)] = _widths(width, 1)
        pad_width = pairs
    widths = np.asarray(pad_width)
    if widths.dtype.kind not in "iu":
        raise TypeError(f"pad_width must hold integers, not {widths.dtype}")
    return _for_each_side(widths, ndim, "pad_width")


def _as_element(value: Any, dtype: np.dtype[Any]) -> Any:
    if isinstance(value, Array):
        return value
    element = np.empty(1, dtype)
    element[:] = value  # NumPy knows whether the number fits.
    return element[0]


def _pad_by_function(x: Array, pad_width: Any, function: Any, options: dict[str, Any]) -> Array:
    widths = _widths(pad_width, x.ndim)
    padded = _core._pad(x, widths, "constant")
    pairs = np.resize(widths, (x.ndim, 2)).tolist()
    for axis in range(x.ndim):
        lines = _core.moveaxis(padded, axis, -1)
        for place in np.ndindex(lines.shape[:-1]):
            function(lines[place], tuple(pairs[axis]), axis, options)
    return padded


def pad(array: "_Operand", pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Array:
    """A copy with a border along each axis, whose widths before and after are in `pad_width`.

    `mode` is "constant", "empty", "edge", "wrap", "reflect", "symmetric", "linear_ramp", "maximum",
    "minimum", "mean" or "median". By mode, the keywords are `constant_values`, `end_values`,
    `stat_length` and `reflect_type`. A function as the mode fills in the borders of each line:
    `mode(line, widths, axis, kwargs)`.
    """
    if callable(mode):
        return _pad_by_function(_core.asarray(array), pad_width, mode, kwargs)
    if mode not in _KEYWORD_OF_MODE:
        raise ValueError(f"mode must be one of {', '.join(_KEYWORD_OF_MODE)}, not {mode!r}")
    x = _core.asarray(array)
    options: dict[str, Any] = {}
    for name, given in kwargs.items():
        if name != _KEYWORD_OF_MODE[mode]:
            raise ValueError(f"the mode {mode!r} does not take {name}")
        if name == "reflect_type":
            if given not in ("even", "odd"):
                raise ValueError(f"reflect_type must be 'even' or 'odd', not {given!r}")
            options["odd"] = given == "odd"
        elif name == "constant_values":
            values = _for_each_side(given, x.ndim, name)
            options["values"] = [_as_element(value, x.dtype) for value in values]
        elif name == "end_values":
            options["values"] = _for_each_side(given, x.ndim, name)
        elif given is not None:
            options["stat_lengths"] = _for_each_side(np.round(given).astype(np.int64), x.ndim, name)
    return _core._pad(x, _widths(pad_width, x.ndim), mode, **options)
