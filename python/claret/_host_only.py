"""Lets NumPy make the calls that no device can: those on strings, objects, dates, long doubles or
bytes in the other order, and those that write to one of NumPy's own arrays."""

import functools
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from claret._core import Array, ufunc
from claret._dtypes import HostDtypeError
from claret._fallback import announce, call_on_host
from claret._routines.host_data import to_device


def _targets(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """The arguments that NumPy's function would write to."""
    if isinstance(function, np.ufunc) and len(args) > function.nin:
        return args[function.nin :]
    if function.__name__ in ("at", "put", "put_along_axis"):
        return args[:1]
    out = kwargs.get("out")
    return out if isinstance(out, tuple) else (out,)


def _is_called_by_claret() -> bool:
    """Claret's own code relies on getting Arrays, so only the user's call is made again."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    module = frame.f_globals.get("__name__", "")
    return module.partition(".")[0] in ("claret", "pyopencl") and module != "claret._dispatch"


def _retry(error: TypeError, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The result of NumPy's function, after Claret's has failed, or else NotImplemented."""
    if function is None or _is_called_by_claret():
        return NotImplemented
    writes_to_host = any(isinstance(x, np.ndarray) for x in _targets(function, args, kwargs))
    if not writes_to_host and not isinstance(error, HostDtypeError):
        return NotImplemented
    try:
        result = call_on_host(function, args, kwargs)
    except (TypeError, ValueError):
        return NotImplemented
    announce(function.__name__)
    if writes_to_host:
        return result
    parts = result if isinstance(result, tuple) else (result,)
    # Bytes in the other order would be swapped on their way to the device.
    moved = [to_device(x) if isinstance(x, np.ndarray) and x.dtype.isnative else x for x in parts]
    if not isinstance(result, tuple):
        return moved[0]
    return getattr(result, "_make", tuple)(moved)


def retry_definition(
    error: TypeError, owner: object, name: str, values: tuple[Any, ...], names: tuple[str, ...] = ()
) -> Any:
    """For a function or method of the extension. The last of the values are those with names."""
    count = len(values) - len(names)
    args, kwargs = values[:count], dict(zip(names, values[count:], strict=True))
    function = None
    if isinstance(owner, ModuleType):
        function = getattr(np, name, None)
    elif isinstance(owner, Array):
        function, args = getattr(np.ndarray, name, None), (owner, *args)
    elif isinstance(owner, ufunc) and owner.__module__ == "claret":
        function = getattr(np, owner.__name__, None)
        function = function if name == owner.__name__ else getattr(function, name, None)
    return _retry(error, function if callable(function) else None, args, kwargs)


def _retrying(ours: Callable[..., Any], theirs: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(ours)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return ours(*args, **kwargs)
        except TypeError as error:
            result = _retry(error, theirs, args, kwargs)
            if result is NotImplemented:
                raise
            return result

    call.__module__ = "claret"  # Pickle looks for it there.
    return call


def add_retries(namespace: dict[str, Any]) -> None:
    """Does for the functions that are written in Python what the extension does for its own."""
    for name, ours in list(namespace.items()):
        theirs = vars(np).get(name)
        is_ours = isinstance(ours, FunctionType) and ours is not theirs and ours.__name__ == name
        if is_ours and theirs and not name.startswith("_"):
            namespace[name] = _retrying(ours, theirs)
