"""Work that leaves the device for the host: NumPy's copies of arrays, and the warning about it."""

import functools
import os
import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypeVar

from claret._core import Array, UnsupportedError, _lapack_copy_count

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_announced: set[str] = set()


class FallbackWarning(UserWarning):
    """Says, once for each function, that it ran on the host with a copy of its arrays.

    With `CLARET_FALLBACK=error` in the environment, such a call raises UnsupportedError instead.
    """


FallbackWarning.__module__ = "claret"


def _level_of_caller() -> int:
    """The stack level, for a warning from our caller, of the first frame outside the package."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "claret":
        level, frame = level + 1, frame.f_back
    return level


def announce(name: str) -> None:
    """Says, once for each function, that it runs on the host."""
    setting = os.environ.get("CLARET_FALLBACK") or "warn"
    if setting not in ("warn", "error"):
        raise ValueError(f"CLARET_FALLBACK must be warn or error, not {setting!r}")
    if setting == "error":
        raise UnsupportedError(f"{name} runs on the host, which CLARET_FALLBACK=error forbids")
    if name not in _announced:
        text = f"{name} runs on the host, on a copy of its arrays"
        warnings.warn(text, FallbackWarning, stacklevel=_level_of_caller())
        _announced.add(name)


def may_use_lapack(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Only the library knows which matrices suit the device, so it is asked afterwards."""

    @functools.wraps(function)
    def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        before = _lapack_copy_count()
        result = function(*args, **kwargs)
        if _lapack_copy_count() != before:
            announce(f"linalg.{function.__name__.lstrip('_')}")
        return result

    return call


def on_host(value: Any) -> Any:
    """Copies are read-only, so that a function which would write to one fails instead."""
    if type(value) in (list, tuple):
        return type(value)(map(on_host, value))
    if not isinstance(value, Array):
        return value
    host = value.get()
    host.flags.writeable = False
    return host


def call_on_host(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]
) -> Any:
    return function(*on_host(args), **{name: on_host(value) for name, value in kwargs.items()})
