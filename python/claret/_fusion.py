"""The decorator claret.fuse. The tracer that does its work is in the extension."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from claret import _core

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def fuse(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Runs a function's elementwise work and reductions as few kernels, with the same results.

    The function's Python runs at every call, so it may branch on numbers and shapes.
    """

    @functools.wraps(function)
    def fused(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return _core._call_fused(function, args, kwargs)

    return fused
