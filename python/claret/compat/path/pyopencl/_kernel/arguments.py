"""VectorArg, ScalarArg and their parsers, which describe the parameters of generated kernels."""

import abc
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..compyte.dtypes import dtype_to_ctype, parse_c_arg_backend


class Argument(abc.ABC):
    """The base of the descriptions of a generated kernel's parameters."""

    name: str

    @abc.abstractmethod
    def declarator(self) -> str:
        """The parameter's declaration in OpenCL C."""


@dataclass(init=False, unsafe_hash=True)
class DtypedArgument(Argument):
    """A parameter that has a name and a dtype."""

    dtype: np.dtype[Any]
    name: str

    def __init__(self, dtype: DTypeLike, name: str) -> None:
        self.dtype, self.name = np.dtype(dtype), name


@dataclass(init=False, unsafe_hash=True)
class VectorArg(DtypedArgument):
    """A parameter that points to global memory; `with_offset` adds one for the offset."""

    with_offset: bool

    def __init__(self, dtype: DTypeLike, name: str, with_offset: bool = False) -> None:
        super().__init__(dtype, name)
        self.with_offset = with_offset

    def declarator(self) -> str:
        """The pointer's declaration in OpenCL C, and that of any offset."""
        pointer = f"__global {dtype_to_ctype(self.dtype)} *{self.name}"
        return f"{pointer}__base, long {self.name}__offset" if self.with_offset else pointer


class ScalarArg(DtypedArgument):
    """A parameter that is passed by value."""

    def declarator(self) -> str:
        """The value's declaration in OpenCL C."""
        return f"{dtype_to_ctype(self.dtype)} {self.name}"


@dataclass(unsafe_hash=True)
class OtherArg(Argument):
    """A parameter whose declaration is given as text."""

    decl: str
    name: str

    def declarator(self) -> str:
        """The declaration as it was given."""
        return self.decl


def parse_c_arg(c_arg: str, with_offset: bool = False) -> DtypedArgument:
    """The VectorArg or ScalarArg for one declaration, such as "float *x"."""
    if re.search(r"\b(?:__)?(?:local|constant)\b", c_arg):
        raise RuntimeError(f"{c_arg!r}: only global memory can be a generated kernel's argument")
    vector = functools.partial(VectorArg, with_offset=with_offset)
    plain = re.sub(r"\b(?:__)?global\b", " ", c_arg)
    parsed: DtypedArgument = parse_c_arg_backend(plain, ScalarArg, vector)
    return parsed


def parse_arg_list(
    arguments: str | Iterable[str | Argument], with_offset: bool = False
) -> list[Argument]:
    """A list of Arguments, from declarations with commas between them or from a list."""

    def parse(item: str | Argument) -> Argument:
        if isinstance(item, str):
            return parse_c_arg(item, with_offset)
        if with_offset and isinstance(item, VectorArg):
            return VectorArg(item.dtype, item.name, with_offset=True)
        return item

    return [
        parse(item) for item in (arguments.split(",") if isinstance(arguments, str) else arguments)
    ]


def get_arg_list_arg_types(arg_types: Iterable[Argument]) -> tuple[Any, ...]:
    """The list that `Kernel.set_arg_types` takes for these parameters."""
    return tuple(
        item.dtype if isinstance(item, ScalarArg) else item if isinstance(item, VectorArg) else None
        for item in arg_types
    )


def get_arg_list_scalar_arg_dtypes(arg_types: Iterable[Argument]) -> list[np.dtype[Any] | None]:
    """The list that `Kernel.set_scalar_arg_dtypes` takes for these parameters."""
    dtypes: list[np.dtype[Any] | None] = []
    for item in arg_types:
        dtypes.append(item.dtype if isinstance(item, ScalarArg) else None)
        if isinstance(item, VectorArg) and item.with_offset:
            dtypes.append(np.dtype(np.int64))
    return dtypes


def get_arg_offset_adjuster_code(arg_types: Iterable[Argument]) -> str:
    """Declares a pointer for each base and offset."""
    lines = []
    for item in arg_types:
        if isinstance(item, VectorArg) and item.with_offset:
            pointer, name = f"__global {dtype_to_ctype(item.dtype)} *", item.name
            start = f"(__global char *) {name}__base + {name}__offset"
            lines.append(f"{pointer}{name} = ({pointer}) ({start});")
    return "\n".join(lines)
