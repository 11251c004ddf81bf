"""Sends a call of one of NumPy's own functions on an Array to Claret's, or else to the host."""

import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import claret
from claret._core import Array
from claret._fallback import announce, call_on_host
from claret._methods import array_method

# Where these call NumPy, they go on to hand its result to compiled code. In their array API modes
# SciPy and scikit-learn call Claret itself.
_HOST_LIBRARIES = frozenset(["matplotlib", "mpl_toolkits", "pandas", "scipy", "sklearn"])


@functools.cache
def _counterpart(function: Callable[..., Any]) -> Callable[..., Any] | None:
    top, *path = f"{function.__module__}.{function.__name__}".split(".")
    ours: Any = claret if top == "numpy" else None
    for name in path:
        ours = getattr(ours, name, None)
    return None if ours is function else ours


@array_method("__array_function__")
def _apply_function(
    self: Array,
    function: Callable[..., Any],
    types: Iterable[type],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    /,
) -> Any:
    if not all(issubclass(kind, Array | np.ndarray) for kind in types):
        return NotImplemented
    caller = sys._getframe(1).f_globals.get("__name__", "")
    # Claret's save would choose a format by the extension.
    if caller.partition(".")[0] not in _HOST_LIBRARIES and function is not np.save:
        if ours := _counterpart(function):
            return ours(*args, **kwargs)
        announce(f"{function.__module__}.{function.__name__}")
    return call_on_host(function, args, kwargs)
