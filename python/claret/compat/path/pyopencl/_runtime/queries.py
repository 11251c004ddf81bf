"""Asks the driver's clGet...Info functions and decodes their answers, and gives objects int_ptr."""

import struct
import sys
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from claret import _core

from .._constants.base import Constants
from .._errors import as_routine

Decoder = Callable[[bytes], Any]


@dataclass(frozen=True)
class NameVersion:
    """The name of an extension or a feature, with its packed version."""

    version: int = 0
    name: str = ""


def number(answer: bytes) -> int:
    return int.from_bytes(answer, sys.byteorder)


def text(answer: bytes) -> str:
    return answer.partition(b"\0")[0].decode(errors="replace")


def words(answer: bytes) -> list[int]:
    return list(memoryview(answer).cast("P"))


def name_versions(answer: bytes) -> list[NameVersion]:
    pairs = struct.iter_unpack("I64s", answer)
    return [NameVersion(version, text(name)) for version, name in pairs]


def handle_of(wrap: Callable[[int], Any]) -> Decoder:
    return lambda answer: wrap(number(answer)) if number(answer) else None


@as_routine("get_info")
def ask(routine: str, handle: int, key: int, decoders: Mapping[int, Decoder], **of: int) -> Any:
    """An answer is an integer, unless its key has a decoder."""
    return decoders.get(key, number)(_core._driver_info(routine, handle, key, **of))


def add_attributes(owner: type, keys: type[Constants], method: str = "get_info") -> None:
    """Makes each key an attribute in lower case, unless the class computes that one itself."""

    def attribute(name: str, key: int) -> property:
        doc = f"The answer to the query `{keys.__name__}.{name}`."
        return property(lambda self: getattr(self, method)(key), doc=doc)

    for name, key in keys._by_name().items():
        if name.lower() not in vars(owner):
            setattr(owner, name.lower(), attribute(name, key))


class Overridable:
    """An attribute of Claret's that PyOpenCL lacks, whose name programs may use for their own."""

    def __init__(self, inherited: Any) -> None:
        self._get, self.__doc__ = inherited.__get__, inherited.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else self._get(instance)


class Handle:
    """An object with a raw handle. Wrapping one that is in use gives an equal object."""

    __slots__ = ()
    _release_routine: ClassVar[str]
    _exchanged: ClassVar["weakref.WeakValueDictionary[tuple[str, int], Any]"] = (
        weakref.WeakValueDictionary()
    )

    def _raw(self) -> int:
        raise NotImplementedError

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Self:
        """`known` is a live object for the same handle, or None."""
        raise NotImplementedError

    @property
    @as_routine("int_ptr")
    def int_ptr(self) -> int:
        """OpenCL's handle of the object, as an integer."""
        raw = self._raw()
        Handle._exchanged.setdefault((self._release_routine, raw), self)
        return raw

    @classmethod
    @as_routine("from_int_ptr")
    def from_int_ptr(cls, int_ptr_value: int, retain: bool = True) -> Self:
        """The object for OpenCL's handle. With `retain=False` it takes over your reference."""
        key = cls._release_routine, int_ptr_value
        made = cls._wrap(int_ptr_value, Handle._exchanged.get(key))
        Handle._exchanged.setdefault(key, made)
        if not retain and cls._release_routine:
            _core._driver_call(cls._release_routine, int_ptr_value)
        return made
