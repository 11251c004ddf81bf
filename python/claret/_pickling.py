"""Pickles and copies. Stored pickles name this module and `restore`, so both must stay."""

import copy
import pickle
from typing import Any, NoReturn, TypeVar, cast

from claret._core import Array, Scalar, UnsupportedError, asarray
from claret._methods import array_method

AnyArray = TypeVar("AnyArray", bound=Array)

# 1: the class, and the elements as a NumPy array. No device, so that it loads on any machine.
VERSION = 1


class _LostToFork:
    """Stands for an array that a forked child cannot load, and raises why at any use.

    A pool's worker that fails to unpickle its task dies, and the pool waits for it for ever.
    """

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise UnsupportedError(self.reason)

    def __setstate__(self, state: object) -> None:
        pass

    __getattr__ = __reduce_ex__ = refuse


# Python looks for operators in the class alone.
_ORDINARY = set(dir(object)) - {f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge")}
for _name in set(dir(Array)) - _ORDINARY:
    if _name.startswith("__") and callable(getattr(Array, _name)):
        setattr(_LostToFork, _name, _LostToFork.refuse)


def restore(version: int, *contents: Any) -> Array | _LostToFork:
    if version != VERSION:
        raise pickle.UnpicklingError(
            f"this array was pickled in format {version!r}, and this Claret reads format {VERSION}"
        )
    cls, host = contents
    try:
        array: Array = _instance(cls, asarray(host))
    except UnsupportedError as error:
        if "fork" not in str(error):
            raise
        return _LostToFork(str(error))
    return array


def _instance(cls: type[AnyArray], source: Array) -> AnyArray:
    if cls is Scalar:
        return cast(AnyArray, source[()])
    array = Array.__new__(cls)
    Array.rebind(array, source)
    return array


@array_method("__reduce__")
def _reduce(self: Array) -> tuple[Any, ...]:
    return restore, (VERSION, type(self), self.get()), getattr(self, "__dict__", None) or None


@array_method("__copy__")
def _copy(self: AnyArray) -> AnyArray:
    array = _instance(type(self), self.copy("K"))
    if hasattr(self, "__dict__"):
        vars(array).update(vars(self))
    return array


@array_method("__deepcopy__")
def _deep_copy(self: AnyArray, memo: dict[int, Any], /) -> AnyArray:
    array = memo[id(self)] = _copy(self)
    if hasattr(self, "__dict__"):
        vars(array).update(copy.deepcopy(vars(self), memo))
    return array
