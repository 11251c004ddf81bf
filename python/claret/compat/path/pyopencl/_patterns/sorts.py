"""RadixSort and KeyValueSorter of pyopencl.algorithm, on Claret's sort."""

import re
from collections.abc import Sequence
from typing import Any

import claret
import numpy as np
from numpy.typing import DTypeLike

from .._array.array import Array, adopt
from .._array.layout import Base
from .._array.placement import Placement, placement_of
from .._array.stored_dtypes import DType
from .._kernel.arguments import VectorArg
from .._runtime.contexts import CommandQueue, Context
from .._runtime.events import Event, Stopwatch, WaitList
from ..scan import GenericScanKernel, GenericScanKernelBase
from .snippets import Arguments, Options, Snippets, parse

_ELEMENT = re.compile(r"[\s(]*(\w+)\s*\[\s*i\s*\][\s)]*")


def _bits(key_bits: int | None, dtype: DType) -> int | None:
    """None for the whole key, whose sign then counts."""
    if key_bits is None or key_bits >= 8 * dtype.itemsize or dtype.kind == "f":
        return None
    return key_bits


class RadixSort:
    """A stable sort of some arrays by an expression of OpenCL C, on Claret's sort.

    A key that is plainly an array's element sorts as that array's type.
    """

    def __init__(
        self,
        context: Context,
        arguments: Arguments,
        key_expr: str,
        sort_arg_names: Sequence[str],
        bits_at_a_time: int = 2,
        index_dtype: DTypeLike = np.int32,
        key_dtype: DTypeLike = np.uint32,
        scan_kernel: type[GenericScanKernelBase] = GenericScanKernel,
        options: Options = None,
    ) -> None:
        self.arguments, self.sort_arg_names = parse(arguments), list(sort_arg_names)
        self.bits, self.options = bits_at_a_time, options
        self.index_dtype, self.key_dtype = np.dtype(index_dtype), np.dtype(key_dtype)
        arrays = {a.name: at for at, a in enumerate(self.arguments) if isinstance(a, VectorArg)}
        if unknown := [name for name in self.sort_arg_names if name not in arrays]:
            raise ValueError(f"{unknown[0]!r} is not an array among the arguments")
        self._carried = [arrays[name] for name in self.sort_arg_names]
        element = _ELEMENT.fullmatch(key_expr)
        self._key_array = arrays.get(element[1]) if element else None
        # A subclass of the scan is how programs give the key a preamble.
        scan = scan_kernel(
            context,
            self.index_dtype,
            arguments=self.arguments,
            input_expr=key_expr,
            scan_expr="a + b",
            neutral="0",
            output_statement="",
            preamble="",
            options=options,
        )
        self._sorts = {
            wide: Snippets(
                "sort",
                self.arguments,
                "radix_sort",
                scan.options,
                scan.preamble,
                np.dtype(f"{self.key_dtype.kind}8") if wide else self.key_dtype,
                key=key_expr,
                index_dtype=self.index_dtype,
            )
            for wide in (False, True)
        }

    def _by_array(
        self, placement: Placement, args: Sequence[Any], at: int, bits: int | None
    ) -> list[Base]:
        others = [place for place in self._carried if place != at]
        keys = Base.to_device(args[at], placement.claret_queue)
        keys = Base.view(keys, self.arguments[at].dtype)
        bits = _bits(bits, keys.dtype)
        results = claret.sort_by_key(keys, *(args[k] for k in others), axis=None, key_bits=bits)
        found = dict(zip([at, *others], results, strict=True))
        found[at] = Base.view(found[at], args[at].dtype)
        return [found[place] for place in self._carried]

    def _by_expression(
        self, placement: Placement, args: Sequence[Any], bits: int | None
    ) -> list[Base]:
        sort = self._sorts[bits is not None and bits > 8 * self.key_dtype.itemsize]
        carried = [args[at] for at in self._carried]
        bits = _bits(bits, sort.pattern.dtype or self.key_dtype)
        return list(sort(placement, args, carry_=carried, key_bits_=bits)[1:])

    def _can_sort_directly(self, args: Sequence[Any], first: Array) -> bool:
        if self._key_array is None or not isinstance(keys := args[self._key_array], Base):
            return False
        declared = self.arguments[self._key_array].dtype
        kinds = {keys.dtype.kind, declared.kind}
        fits = keys.itemsize == declared.itemsize and (kinds <= {"i", "u"} or kinds == {"f"})
        return fits and keys.shape == first.shape

    def __call__(
        self,
        *args: Any,
        queue: CommandQueue | None = None,
        allocator: Any = None,
        key_bits: int | None = None,
        wait_for: WaitList = None,
        **kwargs: Any,
    ) -> tuple[list[Array], Event]:
        """Sorted copies of the arrays in sort_arg_names, and an event."""
        if kwargs:
            raise TypeError(f"unknown keyword arguments: {', '.join(kwargs)}")
        placement = self._sorts[False].placement(args, queue, allocator)
        args = tuple(self._sorts[False].in_memory_order(args))
        placement.wait_for(wait_for)
        watch = Stopwatch(placement.claret_queue)
        bits = None if key_bits is None else int(key_bits)
        first = self._sorts[False].first_array(args)
        if bits == 0:
            results = [
                Base.copy(Base.to_device(args[at], placement.claret_queue)) for at in self._carried
            ]
        elif self._key_array is not None and self._can_sort_directly(args, first):
            results = self._by_array(placement, args, self._key_array, bits)
        else:
            results = self._by_expression(placement, args, bits)
        return [adopt(result, placement) for result in results], watch.stop()


class KeyValueSorter:
    """Groups values by their integer keys, into one list for each key."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def __call__(
        self,
        queue: CommandQueue,
        keys: Array,
        values: Array,
        nkeys: int,
        starts_dtype: DTypeLike,
        allocator: Any = None,
        wait_for: WaitList = None,
    ) -> tuple[Array, Array, Event]:
        """(starts, lists, event): the values of key k are lists[starts[k]:starts[k + 1]]."""
        placement = placement_of(queue, allocator or values.allocator)
        placement.wait_for(wait_for)
        watch = Stopwatch(placement.claret_queue)
        bits = _bits(max(int(nkeys).bit_length(), 1), keys.dtype)
        ordered, lists = claret.sort_by_key(keys._at(placement), values, key_bits=bits)
        places = claret.searchsorted(
            ordered, claret.arange(nkeys + 1, device=placement.claret_queue)
        )
        starts = Base.astype(places, starts_dtype, copy=False)
        return adopt(starts, placement), adopt(lists, placement), watch.stop()
