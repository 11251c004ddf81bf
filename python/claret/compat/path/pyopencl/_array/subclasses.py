"""Prepares Array's subclasses, which may want to make the results of operators themselves."""

import functools
import gc
from collections.abc import Callable
from typing import Any

import claret

_BINARY = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
]
_OTHERS = ["neg", "abs", "invert"]
_COMPARISONS = ["lt", "le", "gt", "ge", "eq", "ne"]


def _adapt(base: Any, operator: Callable[..., Any]) -> Callable[..., Any]:
    def into_own_memory(self: Any, *operands: Any) -> Any:
        value = operator(self, *operands)
        if value is NotImplemented or value.shape != self.shape:
            return value
        result = self._new_like_me(value.dtype)
        claret.Array.__setitem__(result, ..., value)
        result._is_mask = value._is_mask
        return result

    @functools.wraps(operator)
    def adapted(self: Any, *operands: Any) -> Any:
        if type(self)._new_like_me is not base._new_like_me:
            return into_own_memory(self, *operands)
        value = operator(self, *operands)
        return value if value is NotImplemented else self._pass_attributes_to(value)

    return adapted


def adapt_operators(subclass: type, base: type) -> None:
    for name in _BINARY + ["r" + name for name in _BINARY] + _OTHERS + _COMPARISONS:
        operator = getattr(base, f"__{name}__")
        if getattr(subclass, f"__{name}__") is operator:
            setattr(subclass, f"__{name}__", _adapt(base, operator))


def hide_iterability(kind: Any) -> None:
    """Makes isinstance(array, Iterable) false, as in PyOpenCL, while loops over arrays still work.

    Reikna tells an array from a list of arrays in that way. The check reads the class's dictionary,
    and a loop uses its slot. Assigning None would change both, so it goes straight into the former.
    """
    found = next(vars(owner)["__iter__"] for owner in kind.__mro__ if "__iter__" in vars(owner))
    if found in (None, claret.Array.__iter__):
        kind.__iter__ = claret.Array.__iter__
        gc.get_referents(vars(kind))[0]["__iter__"] = None
