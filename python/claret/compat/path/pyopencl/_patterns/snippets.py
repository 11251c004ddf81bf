"""Turns a generator's parameters and snippets of C into one of Claret's patterns, and calls it."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Sequence
from types import SimpleNamespace
from typing import Any, TypeAlias

import claret
import numpy as np
from numpy.typing import DTypeLike

from .._array.array import Array
from .._array.layout import Base
from .._array.placement import Placement, placement_of
from .._array.stored_dtypes import DType, stored
from .._cluda import CLUDA_PREAMBLE
from .._errors import translate
from .._kernel.arguments import Argument, DtypedArgument, VectorArg, parse_arg_list
from .._kernel.programs import _find_pyopencl_include_path, _split_options
from .._memory.svm import SVMPointer
from ..cltypes import vec_type_to_scalar_and_count
from ..compyte.dtypes import dtype_to_ctype

Arguments: TypeAlias = str | Iterable[str | Argument]
Options: TypeAlias = str | Iterable[str] | None

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


def split_declarations(text: str) -> list[str]:
    return [item for item in COMMENT.sub(" ", text).split(",") if item.strip()]


def parse(arguments: Arguments) -> list[DtypedArgument]:
    if isinstance(arguments, str):
        arguments = split_declarations(arguments)
    parsed = parse_arg_list(arguments)
    return [item if isinstance(item, DtypedArgument) else _typed(item) for item in parsed]


def _typed(argument: Argument) -> DtypedArgument:
    return parse(argument.declarator())[0]


def declare(argument: DtypedArgument) -> str:
    """Declares it without const, as PyOpenCL does, since programs pass it to any function."""
    pointer = isinstance(argument, VectorArg)
    return f"{'__global ' * pointer}{c_name(argument.dtype)} {'*' * pointer}{argument.name}"


def c_name(dtype: DTypeLike) -> str:
    return "uchar" if np.dtype(dtype) == np.bool_ else dtype_to_ctype(dtype)


def mentions(text: str | None, name: str) -> bool:
    return bool(text and re.search(rf"\b{re.escape(name)}\b", text))


def as_expression(text: str) -> str:
    """PyOpenCL lets an expression end in a semicolon."""
    return re.sub(r";\s*$", "", text)


def complex_header(dtypes: Iterable[DType]) -> str:
    return "#include <pyopencl-complex.h>\n" * any(dtype.kind == "c" for dtype in dtypes)


def _portable_macros(text: str) -> str:
    """Those of CLUDA_PREAMBLE that the text uses without defining, as PyOpenCL's scans allow."""
    words, own = set(re.findall(r"\w+", text)), set(re.findall(r"#\s*define\s+(\w+)", text))
    macros = re.findall(r"(#define (\w+).*\n)", CLUDA_PREAMBLE)
    return "".join(line for line, name in macros if name in words and name not in own)


def _lane(dtype: DType) -> DType:
    if dtype in vec_type_to_scalar_and_count:
        return vec_type_to_scalar_and_count[dtype][0]
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def _reinterpret(value: Any, parameter: DtypedArgument) -> Any:
    """PyOpenCL checks no pointer's type. These are the mismatches that can be meant."""
    if isinstance(value, SVMPointer):
        return value._shared_buffer()
    if not isinstance(value, Array) or not isinstance(parameter, VectorArg):
        return value
    given, wanted = _lane(value.dtype), _lane(parameter.dtype)
    integers = given.kind in "biu" and wanted.kind in "biu"
    same_lanes = given == wanted or (integers and given.itemsize == wanted.itemsize)
    if not same_lanes and "V" not in (given.kind, wanted.kind):
        return value
    if value.itemsize == parameter.dtype.itemsize:
        return Base.view(value, stored(parameter.dtype))
    return value.data if value.flags.forc else value


class Snippets:
    """A pattern, made at its first use, and called with a program's arguments."""

    def __init__(
        self,
        kind: str,
        parameters: Sequence[DtypedArgument],
        name: str,
        options: Options = None,
        preamble: str = "",
        dtype: DTypeLike | None = None,
        **spec: Any,
    ) -> None:
        self.parameters, self._name = list(parameters), name
        self._kind, self._options, self._preamble, self.spec = kind, options, preamble, spec
        self._dtype = None if dtype is None else np.dtype(dtype)
        places = list(enumerate(parameters))
        self._pointers = [at for at, item in places if isinstance(item, VectorArg)]
        self._records = [
            at for at, item in places if item.dtype.kind == "V" and at not in self._pointers
        ]

    @functools.cached_property
    def _types(self) -> dict[str, DType]:
        """The types that the preamble or the complex header defines, by their names in C."""
        dtypes = [item.dtype for item in self.parameters]
        dtypes += [] if self._dtype is None else [self._dtype]
        types: dict[str, DType] = self.spec.get("types", {})
        for dtype in dtypes:
            is_own = dtype.kind in "cV" and dtype not in vec_type_to_scalar_and_count
            if is_own and dtype not in types.values():
                types = types | {dtype_to_ctype(dtype): dtype}
        return types

    @property
    def preamble(self) -> str:
        text = " ".join([self._preamble, *(v for v in self.spec.values() if isinstance(v, str))])
        return _portable_macros(text) + complex_header(self._types.values()) + self._preamble

    @property
    def build_options(self) -> dict[str, Any]:
        flags, folders = _split_options(self._options)
        return {
            "name": self._name,
            "flags": " ".join([*flags, os.environ.get("PYOPENCL_BUILD_OPTIONS", "")]).strip(),
            "include_folders": [*folders, _find_pyopencl_include_path()],
        }

    @functools.cached_property
    def pattern(self) -> claret.Pattern:
        spec: dict[str, Any] = dict(self.spec)
        spec["types"] = {name: stored(dtype) for name, dtype in self._types.items()}
        return claret.Pattern(
            self._kind,
            ", ".join(map(declare, self.parameters)),
            None if self._dtype is None else stored(self._dtype),
            preamble=self.preamble,
            **self.build_options,
            **spec,
        )

    @property
    def info(self) -> SimpleNamespace:
        return source_info(self.pattern.source)

    def first_array(self, args: Sequence[Any]) -> Any:
        if len(args) != len(self.parameters):
            raise TypeError(f"{self._name} takes {len(self.parameters)} arguments, not {len(args)}")
        for at in self._pointers:
            if isinstance(args[at], Base):
                return args[at]
        return None

    def placement(self, args: Sequence[Any], queue: Any, allocator: Any = None) -> Placement:
        """Where a call runs. The default is the first array's placement."""
        own: Placement | None = getattr(self.first_array(args), "_heritage", None)
        if own is None:
            if queue is None:
                raise TypeError(f"{self._name} needs queue=, since no argument is an Array")
            return placement_of(queue, allocator)
        if allocator is None and (queue is None or queue is own.queue):
            return own
        return placement_of(queue or own.queue or own.context, allocator or own.allocator)

    def _convert(self, args: Sequence[Any], by_memory: bool) -> Sequence[Any]:
        for at in self._pointers:
            if by_memory and getattr(args[at], "ndim", 0) > 1:
                args = self.in_memory_order(args)
                break
        if self._records:
            args = list(args)
            for at in self._records:
                if isinstance(args[at], np.ndarray | np.void):
                    args[at] = np.frombuffer(args[at].tobytes(), np.uint8).data
        return args

    def in_memory_order(self, args: Sequence[Any]) -> Sequence[Any]:
        """`i` counts through each array's memory. With a strided view it counts in C order."""
        grids = [at for at in self._pointers if getattr(args[at], "ndim", 0) > 1]
        if not all(args[at].flags.forc for at in grids):
            return args
        turned = [at for at in grids if not args[at].flags.c_contiguous]
        return [Base.transpose(x) if at in turned else x for at, x in enumerate(args)]

    def __call__(self, placement: Placement, args: Sequence[Any], **options: Any) -> Any:
        """An option ends in an underscore, since a parameter may have its plain name."""
        return self.run(None, placement, args, options)

    def run(
        self,
        launch: Callable[..., Any] | None,
        placement: Placement,
        args: Sequence[Any],
        options: dict[str, Any],
        by_memory: bool = True,
    ) -> Any:
        """Calls the pattern, or `launch` in its place. Without `by_memory`, `i` is in C order."""
        # In PyOpenCL the first array sets the length, whatever the others' sizes.
        if options.get("length_") is None and (first := self.first_array(args)) is not None:
            options["length_"] = first.size
        try:
            launch, args = launch or self.pattern, self._convert(args, by_memory)
            try:
                return launch(*args, queue_=placement.claret_queue, **options)
            except TypeError:
                args = list(map(_reinterpret, args, self.parameters))
                return launch(*args, queue_=placement.claret_queue, **options)
        except (claret.Error, MemoryError) as error:
            raise translate(error, self._name) from None


def source_info(source: str) -> SimpleNamespace:
    """An object with the source under each attribute where programs look for it."""
    program = SimpleNamespace(source=source)
    return SimpleNamespace(source=source, program=program, kernel=SimpleNamespace(program=program))


def indices(part: slice | range | None, of_first: slice | None) -> dict[str, Any]:
    """A call's range= and slice=, as options of a pattern."""
    if part is None:
        return {} if of_first is None else {"slice_": of_first}
    if of_first is not None:
        raise TypeError("give range or slice, not both")
    if part.stop is None:
        raise ValueError("a range needs a stop")
    return {"range_": range(part.start or 0, part.stop, 1 if part.step is None else part.step)}
