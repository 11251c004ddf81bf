"""unpackbits, whose count is a slice of the library's result."""

import operator
from typing import TYPE_CHECKING, Literal

from claret import _core
from claret._core import Array
from claret._operands import part

if TYPE_CHECKING:
    from claret._core import _Operand


def unpackbits(
    a: "_Operand",
    /,
    axis: int | None = None,
    count: int | None = None,
    bitorder: Literal["big", "little"] = "big",
) -> Array:
    """Each bit of uint8 elements as a 0 or a 1, along an axis or through all elements.

    `count` is the number of bits to give; a negative one leaves out so many at the end.
    """
    bits = _core._unpackbits(a, axis, bitorder)
    if count is None:
        return bits
    axis, count = (axis or 0) % bits.ndim, operator.index(count)
    length = bits.shape[axis]
    if count < -length:
        raise ValueError(f"a count of {count} leaves out more than the {length} bits")
    if count <= length:
        return part(bits, axis, 0, count).copy() if count < length else bits
    widths = [count - length if side == 2 * axis + 1 else 0 for side in range(2 * bits.ndim)]
    return _core._pad(bits, widths, "constant")
