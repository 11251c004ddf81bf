"""The registry of C's names for NumPy's dtypes."""

import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

_Argument = TypeVar("_Argument")
_Dtype = np.dtype[Any]


class TypeNameNotKnown(RuntimeError, KeyError):
    """No dtype is registered under a name.

    It has two bases, since PyOpenCL documents the one and raises the other.
    """


class DTypeRegistry:
    """The names that dtypes have in C, in both directions."""

    def __init__(self) -> None:
        self.dtype_to_name: dict[_Dtype | str, str] = {}
        self.name_to_dtype: dict[str, _Dtype] = {}

    def get_or_register_dtype(
        self, names: str | Iterable[str], dtype: DTypeLike | None = None
    ) -> _Dtype:
        """Registers names for a dtype, or without one, finds the dtype that has them."""
        names = [names] if isinstance(names, str) else list(names)
        if dtype is None:
            return self._find(names)
        given = np.dtype(dtype)
        for name in names:
            if self.name_to_dtype.get(name, given) != given:
                raise RuntimeError(f"name {name!r} already registered to different dtype")
        first = self.dtype_to_name.setdefault(given, names[0])
        given = self.name_to_dtype.get(first, given)
        if not given.names:
            self.dtype_to_name.setdefault(str(given), first)
        self.name_to_dtype.update(dict.fromkeys(names, given))
        return given

    def _find(self, names: list[str]) -> _Dtype:
        if unknown := [name for name in names if name not in self.name_to_dtype]:
            raise TypeNameNotKnown(unknown[0])
        found = {self.name_to_dtype[name] for name in names}
        if len(found) != 1:
            raise RuntimeError(f"{names} do not name one dtype")
        return found.pop()

    def dtype_to_ctype(self, dtype: DTypeLike | None) -> str:
        """The name in C of a registered dtype."""
        if dtype is None:
            raise ValueError("dtype may not be None")
        name = self.dtype_to_name.get(np.dtype(dtype))
        if name is None:
            raise ValueError(f"unable to map dtype '{np.dtype(dtype)}'; register a name for it")
        return name


def _integer_names(name: str, signed: bool) -> list[str]:
    """C's spellings of char, short, int or long."""
    sign = "signed" if signed else "unsigned"
    names = [f"{sign} {name}"]
    if name in ("short", "long"):
        names += [f"{sign} {name} int", f"{name} {sign} int", *[f"{name} int"] * signed]
    return [name] * signed + names + [sign] * (name == "int")


def _fill_numbers(reg: DTypeRegistry, short_names: bool) -> None:
    for name, size in (("char", 1), ("short", 2), ("int", 4), ("long", 8)):
        reg.get_or_register_dtype(_integer_names(name, True), f"i{size}")
        reg.get_or_register_dtype(
            [f"u{name}"] * short_names + _integer_names(name, False), f"u{size}"
        )
    reg.get_or_register_dtype("float", np.float32)
    reg.get_or_register_dtype("double", np.float64)


def fill_registry_with_c_types(
    reg: DTypeRegistry, respect_windows: bool, include_bool: bool = True
) -> None:
    """Registers the numbers under C's names, such as "unsigned short"."""
    _fill_numbers(reg, short_names=False)
    if include_bool:
        reg.get_or_register_dtype("bool", np.bool)


def fill_registry_with_opencl_c_types(reg: DTypeRegistry) -> None:
    """Registers the numbers under OpenCL's names, such as "ushort"."""
    _fill_numbers(reg, short_names=True)
    reg.get_or_register_dtype("intptr_t", np.intp)
    reg.get_or_register_dtype("uintptr_t", np.uintp)


def fill_registry_with_c99_stdint_types(reg: DTypeRegistry) -> None:
    """Registers the numbers under the names of stdint.h, such as "uint16_t"."""
    reg.get_or_register_dtype("bool", np.bool)
    for name in (f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")):
        reg.get_or_register_dtype(f"{name}_t", name)
    reg.get_or_register_dtype("uintptr_t", np.uintp)
    reg.get_or_register_dtype("float", np.float32)
    reg.get_or_register_dtype("double", np.float64)


def fill_registry_with_c99_complex_types(reg: DTypeRegistry) -> None:
    """Registers the complex numbers under C99's names, such as "float complex"."""
    reg.get_or_register_dtype("float complex", np.complex64)
    reg.get_or_register_dtype("double complex", np.complex128)
    reg.get_or_register_dtype("long double complex", np.clongdouble)


TYPE_REGISTRY = DTypeRegistry()
DTYPE_TO_NAME = TYPE_REGISTRY.dtype_to_name
NAME_TO_DTYPE = TYPE_REGISTRY.name_to_dtype
get_or_register_dtype = TYPE_REGISTRY.get_or_register_dtype
dtype_to_ctype = TYPE_REGISTRY.dtype_to_ctype

fill_registry_with_opencl_c_types(TYPE_REGISTRY)
get_or_register_dtype("cfloat_t", np.complex64)
get_or_register_dtype("cdouble_t", np.complex128)


def register_dtype(dtype: DTypeLike, c_names: str | Iterable[str], alias_ok: bool = False) -> None:
    """Registers names for a dtype. It is deprecated; use `get_or_register_dtype`."""
    warnings.warn("register_dtype is now get_or_register_dtype", DeprecationWarning, stacklevel=2)
    if not alias_ok and np.dtype(dtype) in DTYPE_TO_NAME:
        raise RuntimeError(f"dtype '{np.dtype(dtype)}' is already {dtype_to_ctype(dtype)!r}")
    get_or_register_dtype(c_names, dtype)


# The re module compiles these at their first use, and so not during every import.
_QUALIFIER = r"\b(?:const|volatile|_*restrict_*)\b"
_DECLARATION = r"\s*(\w[\w\s]*?)\s*(\**)[\s*]*\b(\w+)\s*((?:\[[^\]]*\]\s*)*)"


def parse_c_arg_backend(
    c_arg: str,
    scalar_arg_factory: Callable[[_Dtype, str], _Argument],
    vec_arg_factory: Callable[[_Dtype, str], _Argument],
    name_to_dtype: Callable[[str], _Dtype] | DTypeRegistry | Mapping[str, _Dtype] | None = None,
) -> _Argument:
    """Calls one of the factories with the dtype and the name of a declaration: "float *x"."""
    found = re.fullmatch(_DECLARATION, re.sub(_QUALIFIER, " ", c_arg))
    if not found:
        raise ValueError(f"{c_arg!r} is not a declaration of C")
    known = TYPE_REGISTRY if name_to_dtype is None else name_to_dtype
    if isinstance(known, DTypeRegistry):
        known = known.name_to_dtype
    name = " ".join(found[1].split())
    try:
        dtype = known[name] if isinstance(known, Mapping) else known(name)
    except KeyError:
        raise ValueError(f"unknown type {name!r}") from None
    return (vec_arg_factory if found[2] or found[4] else scalar_arg_factory)(dtype, found[3])
