"""Selection, sorting and lists of lists."""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import claret
import numpy as np

from ._array.array import Array, adopt
from ._kernel.arguments import DtypedArgument, ScalarArg, VectorArg
from ._patterns.lists import BuiltList as BuiltList
from ._patterns.lists import ListOfListsBuilder as ListOfListsBuilder
from ._patterns.snippets import Snippets, c_name, declare
from ._patterns.sorts import KeyValueSorter as KeyValueSorter
from ._patterns.sorts import RadixSort as RadixSort
from ._patterns.templates import declarations
from ._runtime.contexts import CommandQueue
from ._runtime.events import Event, WaitList
from .scan import GenericDebugScanKernel as GenericDebugScanKernel
from .scan import GenericScanKernel as GenericScanKernel
from .scan import GenericScanKernelBase as GenericScanKernelBase
from .scan import ScanTemplate as ScanTemplate

_Extras: TypeAlias = Sequence[tuple[str, Any]] | None

_KEEP = "if (item != prev_item) pyopencl_out0[item - 1] = ary[i];"
_KEEP_OTHERS = " else pyopencl_out1[i - item] = ary[i];"
_COUNT = " if (i + 1 == N) *pyopencl_count = item;"


def _parameters(extra_args: _Extras) -> list[DtypedArgument]:
    parameters: list[DtypedArgument] = []
    for name, value in extra_args or ():
        if isinstance(value, claret.Array):
            parameters.append(VectorArg(value.dtype, name))
        elif isinstance(value, np.generic | np.ndarray):
            parameters.append(ScalarArg(value.dtype, name))
        else:
            raise TypeError(f"the extra argument {name!r} must be an Array or a NumPy scalar")
    return parameters


@functools.lru_cache(256)
def _selection(
    name: str, parameters: tuple[DtypedArgument, ...], test: str, outputs: int, preamble: str
) -> Snippets:
    structs = declarations(None, [item.dtype for item in parameters], preamble)
    return Snippets(
        "scan",
        parameters,
        name,
        preamble=f"{structs}#define item_t {c_name(parameters[0].dtype)}\n{preamble}",
        dtype=parameters[1].dtype,
        input=f"({test}) ? 1 : 0",
        combine="a + b",
        neutral="0",
        output=_KEEP + _KEEP_OTHERS * (outputs == 2) + _COUNT,
    )


def _select(
    name: str,
    ary: Array,
    test: str,
    extra_args: _Extras,
    preamble: str,
    queue: CommandQueue | None,
    wait_for: WaitList,
    outputs: int = 1,
) -> Any:
    ary = ary._on(queue)
    placement, index = ary._heritage, np.int32 if ary.size < 2**31 else np.int64
    count = adopt(
        placement.create(claret.empty if ary.size else claret.zeros, (), index), placement
    )
    outs = [ary._new_like_me() for _ in range(outputs)]
    parameters = [VectorArg(ary.dtype, "ary"), VectorArg(index, "pyopencl_count")]
    parameters += [VectorArg(ary.dtype, f"pyopencl_out{k}") for k in range(outputs)]
    scan = _selection(name, (*parameters, *_parameters(extra_args)), test, outputs, preamble)
    args = [ary, count, *outs, *(value for _, value in extra_args or ())]
    return *outs, count, Event.from_handle(scan(placement, args, after_=wait_for, event_=True))


def copy_if(
    ary: Array,
    predicate: str,
    extra_args: _Extras = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: WaitList = None,
) -> Any:
    """Selects the elements that pass a predicate in OpenCL C, and gives (out, count, event).

    They are the first `count` of `out`.
    """
    return _select("copy_if", ary, predicate, extra_args, preamble, queue, wait_for)


def remove_if(
    ary: Array,
    predicate: str,
    extra_args: _Extras = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: WaitList = None,
) -> Any:
    """Selects the elements that fail a predicate in OpenCL C, and gives (out, count, event)."""
    return _select("remove_if", ary, f"!({predicate})", extra_args, preamble, queue, wait_for)


def partition(
    ary: Array,
    predicate: str,
    extra_args: _Extras = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: WaitList = None,
) -> Any:
    """Parts an array by a predicate: (those that pass, the others, how many pass, event)."""
    return _select("partition", ary, predicate, extra_args, preamble, queue, wait_for, outputs=2)


def unique(
    ary: Array,
    is_equal_expr: str = "a == b",
    extra_args: _Extras = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: WaitList = None,
) -> Any:
    """Drops each element `b` that equals its predecessor `a`, and gives (out, count, event)."""
    extras = _parameters(extra_args)
    declared = "".join(f", {declare(item)}" for item in extras)
    passed = "".join(f", {item.name}" for item in extras)
    preamble += f"\nbool pyopencl_equal(item_t a, item_t b{declared}) {{ return {is_equal_expr}; }}"
    test = f"i == 0 || !pyopencl_equal(ary[i - 1], ary[i]{passed})"
    return _select("unique", ary, test, extra_args, preamble, queue, wait_for)
