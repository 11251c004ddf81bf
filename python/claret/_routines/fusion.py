"""The decorator claret.fuse."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def fuse(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """A decorator that gives `function` unchanged, since all array code is fused without it."""
    return function
