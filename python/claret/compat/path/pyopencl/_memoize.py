"""The decorators of pyopencl.tools that cache what a function makes for a context."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_results: dict[Any, Any] = {}


def _memoized(identity: object, function: Callable[..., _Result]) -> Callable[..., _Result]:
    @functools.wraps(function)
    def cached(*args: Any, **kwargs: Any) -> _Result:
        key = identity, args, frozenset(kwargs.items())
        try:
            result: _Result = _results[key]
        except KeyError:
            result = _results[key] = function(*args, **kwargs)
        return result

    return cached


def first_arg_dependent_memoize(func: Callable[..., _Result]) -> Callable[..., _Result]:
    """Keeps results, and so their contexts, until clear_first_arg_caches."""
    return _memoized(func, func)


context_dependent_memoize = first_arg_dependent_memoize


def first_arg_dependent_memoize_nested(
    nested_func: Callable[..., _Result],
) -> Callable[..., _Result]:
    """For a function within a method, which is made anew in each call of that."""
    owner = sys._getframe(1).f_locals.get("self")
    token = vars(owner).setdefault("_cache_token", object()) if hasattr(owner, "__dict__") else None
    return _memoized((nested_func.__code__, token), nested_func)


def clear_first_arg_caches() -> None:
    """Forgets every result that `first_arg_dependent_memoize` has kept."""
    _results.clear()
