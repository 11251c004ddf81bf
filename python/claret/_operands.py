"""Brings the operands of a function written in Python onto one queue, as Arrays."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from claret._core import Array, asarray

if TYPE_CHECKING:
    from claret._core import _Operand


def as_arrays(operands: Iterable["_Operand"]) -> list[Array]:
    """Host data among them goes to the queue of the first that is an Array already."""
    given: list[Any] = list(operands)
    if set(map(type, given)) == {Array}:
        return given
    queue = next((x.queue for x in given if isinstance(x, Array)), None)
    return [x if isinstance(x, Array) else asarray(x, device=queue) for x in given]
