"""Operators for a program's subclass of Array, whose results it may want to make itself."""

import functools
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


def _adapt(base: Any, operator: Callable[..., Any], may_fuse: bool) -> Callable[..., Any]:
    def into_own_memory(self: Any, *operands: Any) -> Any:
        value = operator(self, *operands)
        if value is NotImplemented or value.shape != self.shape:
            return value
        result = self._new_like_me(value.dtype)
        claret.Array.__setitem__(result, ..., value)
        result._is_mask = value._is_mask
        return result

    # Fused, the value is written straight to the subclass's memory.
    run = claret.fuse(into_own_memory) if may_fuse else into_own_memory

    @functools.wraps(operator)
    def adapted(self: Any, *operands: Any) -> Any:
        if type(self)._new_like_me is not base._new_like_me:
            return run(self, *operands)
        value = operator(self, *operands)
        return value if value is NotImplemented else self._pass_attributes_to(value)

    return adapted


def adapt_operators(subclass: type, base: type) -> None:
    for name in _BINARY + ["r" + name for name in _BINARY] + _OTHERS + _COMPARISONS:
        operator = getattr(base, f"__{name}__")
        if getattr(subclass, f"__{name}__") is operator:
            setattr(subclass, f"__{name}__", _adapt(base, operator, name not in _COMPARISONS))
