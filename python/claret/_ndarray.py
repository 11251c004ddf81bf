"""The members of NumPy's ndarray that concern its memory: flags, resize, fields and bytes."""

from __future__ import annotations

import math
import operator
import os
import pickle
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array, Buffer, Scalar, asarray
from claret._dtypes import has_added_padding
from claret._methods import array_method

if TYPE_CHECKING:
    from claret._core import _Operand, _Shape

_Rule = Callable[[bool, bool, bool], bool]

# Each flag's short key, its value from whether the array is in C order, in Fortran's, and
# writeable, and its docstring.
_FLAGS: dict[str, tuple[str, _Rule, str]] = {
    "c_contiguous": ("C", lambda c, f, w: c, "Whether the elements lie densely in C order."),
    "f_contiguous": ("F", lambda c, f, w: f, "Whether they lie densely in Fortran's order."),
    "aligned": ("A", lambda c, f, w: True, "Always true, since a device needs aligned elements."),
    "writebackifcopy": (
        "X",
        lambda c, f, w: False,
        "Always false, since Claret has no such copies.",
    ),
    "contiguous": ("", lambda c, f, w: c, "Another name of `c_contiguous`."),
    "fortran": ("", lambda c, f, w: f, "Another name of `f_contiguous`."),
    "forc": ("", lambda c, f, w: c or f, "Whether it is contiguous in either order."),
    "fnc": ("", lambda c, f, w: f and not c, "Whether it is in Fortran's order and not in C's."),
    "behaved": ("B", lambda c, f, w: w, "Whether it is aligned and writeable."),
    "carray": ("CA", lambda c, f, w: c and w, "Whether it is `c_contiguous` and writeable."),
    "farray": ("FA", lambda c, f, w: f and w and not c, "Whether it is `fnc` and writeable."),
}
_FLAG_KEYS = {
    key: name
    for name, (short, *_) in {**_FLAGS, "owndata": ("O", 0), "writeable": ("W", 0)}.items()
    for key in (name.upper(), short)
    if key
}
_SHOWN = ["c_contiguous", "f_contiguous", "owndata", "writeable", "aligned", "writebackifcopy"]


class Flags:
    """What `x.flags` gives: the layout of an `array`, and whether it can be written to.

    As in NumPy, `x.flags.c_contiguous` is also `x.flags["C_CONTIGUOUS"]`.
    """

    __module__ = "claret"
    __slots__ = ("_array",)
    c_contiguous: bool
    f_contiguous: bool

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def owndata(self) -> bool:
        """Whether the array is no view of another."""
        return self._array.base is None

    @property
    def writeable(self) -> bool:
        """Whether the elements can be assigned. This is the one flag that can be set."""
        return self._array._layout_flags[2]

    @writeable.setter
    def writeable(self, write: bool) -> None:
        _setflags(self._array, write)

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, _FLAG_KEYS[key]))

    def __setitem__(self, key: str, value: bool) -> None:
        if _FLAG_KEYS[key] != "writeable":
            raise KeyError(f"the flag {key} cannot be set")
        self.writeable = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Flags) and repr(self) == repr(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return "".join(f"  {name.upper()} : {getattr(self, name)}\n" for name in _SHOWN)


def _flag(rule: _Rule, doc: str) -> property:
    return property(lambda self: rule(*self._array._layout_flags), doc=doc)


for _name, (_, _rule, _doc) in _FLAGS.items():
    setattr(Flags, _name, _flag(_rule, _doc))
Array.flags = property(Flags, doc="Its Flags: the layout, and whether it is writeable.")  # type: ignore[assignment]


def _laid_over(
    x: Array, dtype: DTypeLike, shape: tuple[int, ...], offset: int, strides: tuple[int, ...]
) -> Array:
    """Another array in the memory of x, from so many bytes past its first element."""
    view = x.buffer.as_array(dtype, shape, offset=x.offset + offset, strides=strides, queue=x.queue)
    return view._view_of(x)


def _read_only(x: Array) -> Array:
    return _core.broadcast_to(x, x.shape)


def _as_shape(shape: _Shape) -> tuple[int, ...]:
    return tuple(map(operator.index, shape if np.iterable(shape) else [shape]))


def _dense_strides(shape: tuple[int, ...], itemsize: int, order: str | None) -> tuple[int, ...]:
    faster = (shape[:k] if order == "F" else shape[k + 1 :] for k in range(len(shape)))
    return tuple(itemsize * math.prod(extents) for extents in faster)


def construct(
    shape: _Shape,
    dtype: DTypeLike | None = None,
    buffer: Any = None,
    offset: int = 0,
    strides: _Shape | None = None,
    order: Any = None,
) -> Array:
    """NumPy's constructor. An Array or a Buffer is shared, and the host's memory is copied."""
    shape = _as_shape(shape)
    if buffer is None:
        dense = _core.empty(shape, dtype, order)
        if strides is None:
            return dense
        buffer, offset = dense, 0
    if isinstance(buffer, Buffer):
        buffer = buffer.as_array(np.uint8)
    if not isinstance(buffer, Array):
        return asarray(np.ndarray(shape, dtype, buffer, offset, strides, order))
    if not buffer.flags["FORC"]:
        raise ValueError("the buffer must be a contiguous array")
    dtype = _core.empty(0, dtype, order, device=buffer.queue).dtype
    steps = _dense_strides(shape, dtype.itemsize, order) if strides is None else _as_shape(strides)
    if len(steps) != len(shape):
        raise ValueError("there must be one stride for each axis")
    reaches = [(extent - 1) * step for extent, step in zip(shape, steps, strict=True)]
    low = offset + sum(min(reach, 0) for reach in reaches)
    high = offset + sum(max(reach, 0) for reach in reaches) + dtype.itemsize
    if 0 not in shape and (low < 0 or high > buffer.nbytes):
        error = TypeError if strides is None else ValueError
        raise error(f"bytes {low} to {high} do not lie in a buffer of {buffer.nbytes} bytes")
    view = _laid_over(buffer, dtype, shape, offset, steps)
    return view if buffer.flags.writeable else _read_only(view)


def set_shape(x: Array, shape: _Shape) -> None:
    _core.broadcast_to(_core.empty((), bool, device=x.queue), x.size).reshape(shape)  # checks size
    try:
        view = Array.reshape(x, shape, copy=False)
    except ValueError:
        raise AttributeError("this shape needs a copy; use reshape") from None
    x.rebind(view)


def set_dtype(x: Array, dtype: DTypeLike) -> None:
    x.rebind(Array.view(x, dtype))


@array_method("setflags")
def _setflags(
    self: Array, /, write: bool | None = None, align: bool | None = None, uic: bool | None = None
) -> None:
    """Makes this array read-only, or writeable again. Views made before do not change."""
    if uic or align is False:
        raise ValueError("an array is always aligned, and never a copy to be written back")
    if write is None or bool(write) == self._layout_flags[2]:
        return
    if not write:
        self.rebind(_read_only(self))
        return
    if type(self) is not Scalar and (self.base is None or self.base._layout_flags[2]):
        view = _laid_over(self, self.dtype, self.shape, 0, self.strides)
        if view._layout_flags[2]:
            self.rebind(view)
            return
    raise ValueError("cannot make this array writeable: its base is not, or its elements overlap")


@array_method("resize")
def _resize(self: Array, /, *new_shape: Any, refcheck: bool = True) -> None:
    """Changes the shape and size in place. New elements are zero; views keep the old memory."""
    if not new_shape or new_shape[0] is None:
        return
    shape = _as_shape(new_shape[0] if len(new_shape) == 1 else new_shape)
    if min(shape, default=0) < 0:
        raise ValueError(f"the shape {shape} has a negative length")
    if not self.flags["FORC"]:
        raise ValueError("only a contiguous array can be resized")
    order: Any = "F" if self.flags["FNC"] else "C"
    flat, size = Array.ravel(self, order), math.prod(shape)
    if size == self.size:
        self.rebind(flat.reshape(shape, order=order))
        return
    if self.base is not None:
        raise ValueError("cannot resize a view, since it does not own its data")
    resized = _core.zeros(shape, self.dtype, order, device=self.queue)
    resized.ravel(order)[: flat.size] = flat[:size]
    self.rebind(resized)


@array_method("getfield")
def _getfield(self: Array, /, dtype: DTypeLike, offset: int = 0) -> Array:
    """A view of the bytes from `offset` in each element, read as this dtype."""
    size = np.dtype(dtype).itemsize
    if not 0 <= offset <= self.itemsize - size:
        raise ValueError(
            f"{size} bytes at offset {offset} do not fit an element of {self.itemsize}"
        )
    view = _laid_over(self, dtype, self.shape, offset if self.size else 0, self.strides)
    return view if self._layout_flags[2] else _read_only(view)


@array_method("setfield")
def _setfield(self: Array, val: _Operand, /, dtype: DTypeLike, offset: int = 0) -> None:
    """Stores a value in the bytes from `offset` in each element, as this dtype."""
    _getfield(self, dtype, offset)[...] = val


def _swap_bytes(target: Array, source: Array) -> None:
    if source.dtype.names:
        for name in source.dtype.names:
            _swap_bytes(target[name], source[name])
    elif source.dtype.kind == "c":
        _swap_bytes(target.real, source.real)
        _swap_bytes(target.imag, source.imag)
    else:
        size = source.itemsize
        words = source.view(f"u{size}")
        # Neighbouring bytes trade places, then pairs of them, and then fours.
        for bits in (8, 16, 32)[: size.bit_length() - 1]:
            low = (256**size - 1) // (2**bits + 1)
            words = (words & low) << bits | (words >> bits) & low
        target.view(f"u{size}")[...] = words


@array_method("byteswap")
def _byteswap(self: Array, /, inplace: bool = False) -> Array:
    """The elements with their bytes in the other order, as a copy or in place."""
    if type(self) is Scalar and not inplace:
        return _byteswap(asarray(self))[()]
    result = self if inplace else _core.empty_like(self, order="A")
    _swap_bytes(result, self)
    return result


@array_method("tofile")
def _tofile(self: Array, fid: Any, /, sep: str = "", format: str = "%s") -> None:
    """Writes the elements in C order, as bare bytes or, with a separator, as text."""
    if not sep and has_added_padding(self.dtype):
        raise ValueError(
            f"the device's records have padding, which the file may not want: {self.dtype}; "
            "write x.get().astype(dtype).tofile(...) with the file's dtype"
        )
    self.get().tofile(fid, sep, format)


@array_method("dumps")
def _dumps(self: Array, /) -> bytes:
    """Waits for the elements, and gives the array's pickle as bytes."""
    return pickle.dumps(self)


@array_method("dump")
def _dump(self: Array, /, file: Any) -> None:
    """Writes the array's pickle to a path or an open file."""
    data = _dumps(self)
    if hasattr(file, "write"):
        file.write(data)
        return
    with open(os.fspath(file), "wb") as opened:
        opened.write(data)
