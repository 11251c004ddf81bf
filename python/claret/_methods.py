"""Lets a module give Array a method that is written in Python."""

from collections.abc import Callable
from typing import Any, TypeVar

from claret._core import Array

Function = TypeVar("Function", bound=Callable[..., Any])


def array_method(name: str) -> Callable[[Function], Function]:
    def add(function: Function) -> Function:
        if function.__name__ != name:  # It is private, and help() would show that name.
            function.__name__, function.__qualname__ = name, f"Array.{name}"
        setattr(Array, name, function)
        return function

    return add
