"""Aliases for annotations."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias, TypeVar

from ._runtime.events import WaitList as WaitList

Allocator: TypeAlias = Callable[[int], Any]
KernelArg: TypeAlias = Any
DTypeT = TypeVar("DTypeT")
SVMInnerT = TypeVar("SVMInnerT")


class HasBufferInterface(Protocol):
    """An object that exports its memory, as bytes and NumPy's arrays do."""
