"""Lets NumPy make the calls that no device can: those on strings, objects, dates, long doubles or
bytes in the other order, and those that write to one of NumPy's own arrays. Likewise lets SciPy
make those that claret.scipy lacks, and finds NumPy's form of a call that errstate wants checked."""

import contextlib
import functools
import importlib
import inspect
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from claret import _core
from claret._core import Array, ufunc
from claret._dtypes import HostDataError, overrides
from claret._fallback import announce, call_on_host
from claret._routines import floating_errors
from claret._routines.floating_errors import asking
from claret._routines.host_data import to_device

_PLAIN_OPERANDS = (Array, np.ndarray, np.generic, int, float, complex, list, tuple)


def _targets(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """The arguments that NumPy's function would write to."""
    if isinstance(function, np.ufunc) and len(args) > function.nin:
        return args[function.nin :]
    if function.__name__ in ("at", "put", "put_along_axis"):
        return args[:1]
    out = kwargs.get("out")
    with contextlib.suppress(TypeError, ValueError):  # It may be given by position.
        out = inspect.signature(function).bind(*args, **kwargs).arguments.get("out", out)
    return out if isinstance(out, tuple) else (out,)


def _calling_package(*passing: str) -> str:
    """That of the first caller outside the modules which only pass calls on."""
    frame = sys._getframe()
    while frame.f_back and (
        frame.f_globals.get("__name__") in (__name__, "claret._dispatch", *passing)
        or frame.f_code.co_name == "__getattr__"
    ):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _from_host(result: Any) -> Any:
    if isinstance(result, tuple):
        return getattr(result, "_make", tuple)(map(_from_host, result))
    # Bytes in the other order would be swapped on their way to the device.
    return to_device(result) if isinstance(result, np.ndarray) and result.dtype.isnative else result


def _retry(error: TypeError, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The result of NumPy's function, after Claret's has failed, or else NotImplemented."""
    # Claret's own code relies on getting Arrays, so only the user's call is made again.
    if function is None or _calling_package() in ("claret", "pyopencl"):
        return NotImplemented
    writes_to_host = any(isinstance(x, np.ndarray) for x in _targets(function, args, kwargs))
    if not writes_to_host and not isinstance(error, HostDataError):
        return NotImplemented
    try:
        result = call_on_host(function, args, kwargs)
    except (TypeError, ValueError):
        return NotImplemented
    announce(function.__name__)
    return result if writes_to_host else _from_host(result)


def _as_numpys_call(
    owner: object, name: str, values: tuple[Any, ...], names: tuple[str, ...]
) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    """NumPy's function, or None, and its arguments. The last of the values are those with names."""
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
    return function if callable(function) else None, args, kwargs


def retry_definition(
    error: TypeError, owner: object, name: str, values: tuple[Any, ...], names: tuple[str, ...] = ()
) -> Any:
    """For a function or method of the extension."""
    return _retry(error, *_as_numpys_call(owner, name, values, names))


def _check(ours: Any, theirs: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    # Claret's own code may compute infinities on its way to a finite answer.
    if theirs and _calling_package("claret._ufuncs") not in ("claret", "pyopencl"):
        floating_errors.check(ours, theirs, args, kwargs, _targets(theirs, args, kwargs))


def check_definition(
    owner: Any, name: str, values: tuple[Any, ...], names: tuple[str, ...] = ()
) -> None:
    """Comes before each call of the extension's, while errstate asks for checks."""
    if isinstance(owner, ufunc):
        ours = owner if name == owner.__name__ else getattr(owner, name)
    elif name in floating_errors.CHECKED_FUNCTIONS:
        ours = getattr(Array if isinstance(owner, Array) else _core, name, None)
    else:
        return
    _check(ours, *_as_numpys_call(owner, name, values, names))


def check_operator(name: str, *operands: Any) -> None:
    """The same for an operator. An in-place one has its target after its operands."""
    if all(isinstance(x, _PLAIN_OPERANDS) for x in operands):
        theirs = getattr(np, name)
        _check(getattr(_core, theirs.__name__), theirs, operands, {})


def _retrying(ours: Callable[..., Any], theirs: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(ours)
    def call(*args: Any, **kwargs: Any) -> Any:
        if asking and ours.__name__ in floating_errors.CHECKED_FUNCTIONS:
            _check(ours, theirs, args, kwargs)
        if args and type(args[0]) is not Array and overrides(args[0], "__array_function__"):
            result = _retry(HostDataError(), theirs, args, kwargs)
            if result is not NotImplemented:
                return result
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
            if getattr(Array, name, None) is ours:
                setattr(Array, name, namespace[name])


def host_lookup(
    module: str, their_module: str, convert: Callable[[Any], Any] | None = None
) -> Callable[[str], Any]:
    """A __getattr__ for one of Claret's modules, which gives theirs for what that lacks.

    `convert` brings arguments other than Arrays to the host, and then every use is announced.
    """

    def look_up(name: str) -> Any:
        theirs = None
        # Claret and SciPy look here to learn what the device can do.
        if not name.startswith("_") and _calling_package() not in ("claret", "scipy"):
            with contextlib.suppress(ImportError):
                theirs = getattr(importlib.import_module(their_module), name, None)
        if theirs is None:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        if convert and isinstance(theirs, type):
            announce(f"{their_module}.{name}")
        if isinstance(theirs, type) or not callable(theirs):
            return theirs

        def call(*args: Any, **kwargs: Any) -> Any:
            if convert:
                args, kwargs = convert(args), {key: convert(x) for key, x in kwargs.items()}
            if convert or any(isinstance(x, Array) for x in (*args, *kwargs.values())):
                announce(f"{their_module}.{name}")
            return _from_host(call_on_host(theirs, args, kwargs))

        return functools.update_wrapper(call, theirs, ("__name__", "__doc__"), ())

    return look_up
