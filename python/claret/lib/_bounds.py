"""The range of bytes that an array covers."""

from __future__ import annotations

from typing import Any

from numpy.lib import array_utils as _numpy
from numpy.typing import NDArray

from claret._core import Array
from claret._routines.spellings import _stand_in


def byte_bounds(a: Array | NDArray[Any]) -> tuple[int, int]:
    """The first byte of the elements, and the one after the last.

    A device's memory has no addresses, so an Array's are counted from the start of its allocation.
    """
    if not isinstance(a, Array):
        return _numpy.byte_bounds(a)
    low, high = _numpy.byte_bounds(_stand_in(a))
    return low - 1, high - 1  # A stand-in's allocation starts at address 1.
