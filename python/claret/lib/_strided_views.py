"""Views with any strides, and sliding windows."""

from typing import TYPE_CHECKING

from claret import _core
from claret._core import Array

if TYPE_CHECKING:
    from claret._core import _Axes, _Operand, _Shape


def as_strided(
    x: "_Operand",
    shape: "_Shape | None" = None,
    strides: "_Shape | None" = None,
    subok: bool = False,
    writeable: bool = True,
) -> Array:
    """A view from x's first element, with this shape and these strides in bytes.

    It is a ValueError if the view reaches outside x's buffer. One whose elements may overlap is
    read-only.
    """
    array = x if subok and isinstance(x, Array) else _core.asarray(x)
    if strides is None and not array.flags.c_contiguous:
        strides = array.strides
    return _core._as_strided(array, array.shape if shape is None else shape, strides, writeable)


def sliding_window_view(
    x: "_Operand",
    window_shape: "_Shape",
    axis: "_Axes" = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> Array:
    """A view of the window at each of its places, with the window's own axes last.

    Where windows overlap it is read-only, whatever `writeable` says.
    """
    array = x if subok and isinstance(x, Array) else _core.asarray(x)
    return _core._sliding_window_view(array, window_shape, axis, writeable)
