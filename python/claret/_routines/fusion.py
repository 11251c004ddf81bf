"""The decorator claret.fuse."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def fuse(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Gives the function as it is, since all array code is fused without being asked."""
    return function
