"""Lets a Scalar act as a Python number. Each method waits for it, and asks NumPy's scalar."""

import math
import numbers
from typing import Any

from claret._core import Scalar


def _value(x: Scalar) -> Any:
    return x.get()[()]


def _round(self: Scalar, ndigits: int | None = None, /) -> Any:
    return round(_value(self), ndigits)


def _hash(self: Scalar) -> int:
    value = _value(self)
    # The hash of a NaN is that of the object which holds it.
    return hash(value) if value == value else object.__hash__(self)


def is_integer(self: Scalar) -> bool:
    """Waits for the number, and tells whether it is whole."""
    return bool(_value(self).is_integer())


def as_integer_ratio(self: Scalar) -> Any:
    """Waits for the number, and gives two integers whose ratio is exactly that."""
    return self.item().as_integer_ratio()


def bit_count(self: Scalar) -> Any:
    """Waits for an integer, and gives the number of bits that are set in its magnitude."""
    return _value(self).bit_count()


for _name, _method in {
    "__iter__": None,  # Otherwise it would pass for an Iterable.
    "__hash__": _hash,
    "__round__": _round,
    "__floor__": lambda self: math.floor(self.item()),
    "__ceil__": lambda self: math.ceil(self.item()),
    "__trunc__": lambda self: math.trunc(self.item()),
    "is_integer": is_integer,
    "as_integer_ratio": as_integer_ratio,
    "bit_count": bit_count,
}.items():
    setattr(Scalar, _name, _method)

numbers.Number.register(Scalar)
