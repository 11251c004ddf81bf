"""Sends another library's ufunc to Claret's when an operand is an Array."""

import importlib
import inspect
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import claret
from claret import _core
from claret._core import Array, ufunc
from claret._fallback import announce, call_on_host
from claret._methods import array_method

# Claret's ufunc for each foreign one that has been met, or None if there is none.
_known: dict[object, Callable[..., Any] | None] = {}


def _find_numpys(theirs: np.ufunc) -> Callable[..., Any] | None:
    if theirs.__name__ == "clip" and theirs.nin == 3:  # It is private, and behind ndarray.clip.
        return _core.clip
    is_numpys = getattr(np, theirs.__name__, None) is theirs
    return getattr(claret, theirs.__name__, None) if is_numpys else None


def _find_scipys(theirs: np.ufunc) -> Callable[..., Any] | None:
    """Whoever has one of SciPy's ufuncs has imported its module, so this need not."""
    if getattr(sys.modules.get("scipy.special._ufuncs"), theirs.__name__, None) is not theirs:
        return None
    return getattr(importlib.import_module("claret.scipy.special"), theirs.__name__, None)


def _counterpart(theirs: np.ufunc) -> Callable[..., Any] | None:
    if theirs not in _known:
        _known[theirs] = _find_numpys(theirs) or _find_scipys(theirs)
    return _known[theirs]


def _is_foreign(operand: object) -> bool:
    """Whether it has rules of its own for ufuncs, and should have the next turn."""
    own = getattr(type(operand), "__array_ufunc__", np.ndarray.__array_ufunc__)
    return not isinstance(operand, Array) and own is not np.ndarray.__array_ufunc__


def _into_host(
    function: Callable[..., Any], like: Array, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    """A call whose `out` has a NumPy array, as from `host += x`."""
    outs = options["out"]

    def stand_in(out: Any) -> Any:
        if not isinstance(out, np.ndarray):
            return out
        if "where" in options:  # Elements that are masked out keep their values.
            return _core.asarray(out, device=like.queue)
        return _core.empty(out.shape, out.dtype, device=like.queue)

    results = function(*inputs, **options | {"out": tuple(map(stand_in, outs))})
    results = results if len(outs) > 1 else (results,)
    for out, result in zip(outs, results, strict=True):
        if isinstance(out, np.ndarray):
            np.copyto(out, result.get())
    results = tuple(r if out is None else out for out, r in zip(outs, results, strict=True))
    return results if len(outs) > 1 else results[0]


_USUAL = {Array, _core.Scalar, float, int, np.float64, np.float32, np.int64}


@array_method("__array_ufunc__")
def _apply(self: Array, theirs: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
    ours = _known.get(theirs) or _counterpart(theirs)
    # NumPy's scalar on the left of an operator comes this way, so that case is kept short.
    if ours and not options and method == "__call__" and _USUAL.issuperset(map(type, inputs)):
        return ours(*inputs)
    outs = options.get("out", ())
    if foreign := list(filter(_is_foreign, (*inputs, *outs))):
        # NumPy's subclasses, such as those with units, know only NumPy's arrays.
        if outs or method == "at" or not all(isinstance(x, np.ndarray) for x in foreign):
            return NotImplemented
        announce(theirs.__name__)
        return call_on_host(getattr(theirs, method), inputs, options)
    function = getattr(ours, method, None) if ours else None
    targets = inputs[:1] if method == "at" else outs
    if function is None or (method == "at" and isinstance(inputs[0], np.ndarray)):
        # An Array never holds dates, and numpy.testing asks that of every scalar.
        if theirs is np.isnat or any(isinstance(target, Array) for target in targets):
            return NotImplemented
        if function is None:
            announce(theirs.__name__)
        return call_on_host(getattr(theirs, method), inputs, options)
    if method == "__call__":
        inputs = tuple(x[()] if type(x) is np.ndarray and not x.ndim else x for x in inputs)
    if any(isinstance(out, np.ndarray) for out in outs):
        return _into_host(function, self, inputs, options)
    return function(*inputs, **options)


def signature_of(parameters: str) -> inspect.Signature:
    """The signature of a ufunc's call, from the extension's text for it."""
    function = inspect.signature(eval(f"lambda {parameters}: None"))
    return function.replace(parameters=list(function.parameters.values())[1:])


class _SignatureOfInstance:
    """Gives each ufunc its __signature__, and the class none, which is what inspect expects."""

    def __get__(self, instance: "ufunc[Any] | None", owner: type) -> inspect.Signature | None:
        return None if instance is None else instance._signature


def _through_math(function: Callable[[float], float], at_pole: Callable[[float], float]) -> Any:
    """A function of math's for one plain number, typed as NumPy's sin and never raising."""

    def on_host(x: Any, **options: Any) -> Any:
        dtype = np.fabs(type(x)(0), **options).dtype
        try:
            value = function(x)
        except (ValueError, OverflowError):
            value = at_pole(x)
        with np.errstate(over="ignore"):
            return dtype.type(value)

    return on_host


ufunc.__signature__ = _SignatureOfInstance()  # type: ignore[attr-defined]
_core.erf._on_host = _through_math(math.erf, float)
_core.erfc._on_host = _through_math(math.erfc, float)
_core.lgamma._on_host = _through_math(math.lgamma, lambda x: math.inf)
_core.gamma._on_host = _through_math(
    math.gamma, lambda x: math.nan if x <= -1 else math.copysign(math.inf, x)
)
