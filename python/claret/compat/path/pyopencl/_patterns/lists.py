"""ListOfListsBuilder, as three steps: a map that counts, a running sum, and a map that writes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import claret
import numpy as np
from numpy.typing import DTypeLike

from .._array.array import Array, adopt
from .._array.layout import Base
from .._array.placement import Placement, placement_of
from .._array.stored_dtypes import DType, stored
from .._kernel.arguments import DtypedArgument, VectorArg
from .._runtime.contexts import CommandQueue, Context
from .._runtime.events import Event, WaitList
from .snippets import Arguments, Options, Snippets, c_name, complex_header, declare, parse

_USER_FIRST = re.compile(r"\bgenerate\s*\(\s*USER_ARG_DECL\b")


@dataclass
class BuiltList:
    """One result of a ListOfListsBuilder: list i is `lists[starts[i]:starts[i + 1]]`."""

    count: int | None
    starts: Array | None
    lists: Array | None = None
    num_nonempty_lists: int | None = None
    nonempty_indices: Array | None = None
    compressed_indices: Array | None = None


def _listed(items: Iterable[str]) -> str:
    return "".join(f"{item}, " for item in items)


class ListOfListsBuilder:
    """Builds a list of any length for each object, from OpenCL C that appends to it."""

    def __init__(
        self,
        context: Context,
        list_names_and_dtypes: Sequence[tuple[str, DTypeLike]],
        generate_template: str,
        arg_decls: Arguments,
        count_sharing: Mapping[str, str] | None = None,
        devices: Any = None,
        name_prefix: str = "plb_build_list",
        options: Options = None,
        preamble: str = "",
        debug: bool = False,
        complex_kernel: bool = False,
        eliminate_empty_output_lists: bool | Sequence[str] = False,
    ) -> None:
        self.context, self.devices = context, devices or context.devices
        self.list_names_and_dtypes = list(list_names_and_dtypes)
        self.generate_template, self.arg_decls = generate_template, parse(arg_decls)
        self.count_sharing = dict(count_sharing or {})
        self.name_prefix, self.options, self.preamble = name_prefix, options, preamble
        self._dtypes = {name: np.dtype(dtype) for name, dtype in list_names_and_dtypes}
        self._counted = [name for name in self._dtypes if name not in self.count_sharing]
        thinned = eliminate_empty_output_lists
        self.eliminate_empty_output_lists = list(self._dtypes if thinned is True else thinned or ())
        for name in (*self.count_sharing.values(), *self.eliminate_empty_output_lists):
            if name not in self._dtypes:
                raise ValueError(f"{name!r} is not one of the lists")
        self._stages: dict[tuple[bool, DType], Snippets] = {}

    def _append(self, name: str, writes: bool) -> str:
        counted_by = self.count_sharing.get(name)
        if not writes:
            return "0" if counted_by else f"++*plb_{name}_index"
        place = f"*plb_{counted_by}_index - 1" if counted_by else f"(*plb_{name}_index)++"
        return f"plb_{name}_list[{place}] = (value)"

    def _preamble(self, lists: Sequence[DtypedArgument], index: DType) -> str:
        indices = [f"plb_{name}_index" for name in self._counted]
        macros = {
            "PLB_WRITE_STAGE" if lists else "PLB_COUNT_STAGE": "",
            "USER_ARG_DECL": _listed(map(declare, self.arg_decls)),
            "USER_ARGS": _listed(item.name for item in self.arg_decls),
            "LIST_ARG_DECL": _listed(
                [*map(declare, lists), *(f"index_type *{i}" for i in indices)]
            ),
            "LIST_ARGS": _listed([*(item.name for item in lists), *indices]),
        }
        for name in self._dtypes:
            macros[f"APPEND_{name}(value)"] = f"((void)({self._append(name, bool(lists))}))"
        defines = "".join(f"#define {name} {text}\n" for name, text in macros.items())
        header = complex_header(self._dtypes.values()) + f"typedef {c_name(index)} index_type;\n"
        return f"{header}{defines}{self.preamble}\n{self.generate_template}"

    def _stage(self, writes: bool, index: DType) -> Snippets:
        """The map takes the counts or the starts, the lists if it writes, then the caller's."""
        if (writes, index) in self._stages:
            return self._stages[writes, index]
        starts = [VectorArg(index, f"plb_{name}_starts") for name in self._counted]
        lists = [VectorArg(t, f"plb_{name}_list") for name, t in self._dtypes.items() if writes]
        own = _listed([*(item.name for item in lists), *(f"&plb_{k}_at" for k in self._counted)])
        given = _listed(item.name for item in self.arg_decls)
        order = given + own if _USER_FIRST.search(self.generate_template) else own + given
        first, last = ("{0}_starts[i]", "") if writes else ("0", "{0}_starts[i] = {0}_at;")
        names = [f"plb_{name}" for name in self._counted]
        operation = "".join(f"index_type {name}_at = {first.format(name)};" for name in names)
        operation += f"generate({order}i);" + "".join(map(last.format, names))
        stage = self._stages[writes, index] = Snippets(
            "map",
            [*starts, *lists, *self.arg_decls],
            f"{self.name_prefix}_{'write' if writes else 'count'}",
            self.options,
            self._preamble(lists, index),
            operation=operation,
        )
        return stage

    def _drop_empty(self, built: BuiltList, counts: Base, placement: Placement) -> BuiltList:
        """Drops the empty lists from `starts`."""
        kept, index = claret.flatnonzero(counts), counts.dtype
        last = claret.full(1, len(counts), np.int64, device=placement.claret_queue)
        starts = claret.take(built.starts, claret.concatenate([kept, last]), mode="clip")  # type: ignore[arg-type]
        ranks = claret.cumulative_sum(
            claret.not_equal(counts, 0), dtype=index, include_initial=True
        )
        return replace(
            built,
            starts=adopt(starts, placement),
            num_nonempty_lists=len(kept),
            nonempty_indices=adopt(Base.astype(kept, index), placement),
            compressed_indices=adopt(ranks, placement),
        )

    def _measure(self, counts: Base, placement: Placement) -> BuiltList:
        total = int(claret.sum(counts, dtype=np.int64))
        if total > np.iinfo(counts.dtype).max:
            raise OverflowError(f"{total} entries are too many for starts of {counts.dtype}")
        starts = claret.cumulative_sum(counts, dtype=counts.dtype, include_initial=True)
        return BuiltList(total, adopt(starts, placement))

    def __call__(
        self,
        queue: CommandQueue,
        n_objects: int,
        *args: Any,
        allocator: Any = None,
        omit_lists: Iterable[str] | None = None,
        wait_for: WaitList = None,
        **kwargs: Any,
    ) -> tuple[dict[str, BuiltList], Event]:
        omitted = set(omit_lists or ())
        if kwargs:
            raise TypeError(f"unknown keyword arguments: {', '.join(kwargs)}")
        if unknown := omitted - self._dtypes.keys():
            raise ValueError(f"{min(unknown)!r} is not one of the lists")
        if len(args) != len(self.arg_decls):
            raise TypeError(f"the builder takes {len(self.arg_decls)} arguments, not {len(args)}")
        placement = placement_of(queue, allocator)
        index = np.dtype(np.int32 if n_objects < np.iinfo(np.int32).max else np.int64)
        counts = {name: placement.create(claret.empty, n_objects, index) for name in self._counted}
        self._stage(False, index)(placement, [*counts.values(), *args], after_=wait_for)

        measured = {name: self._measure(counts[name], placement) for name in self._counted}
        built = {}
        for name, dtype in self._dtypes.items():
            shape = measured[self.count_sharing.get(name, name)]
            entries = placement.create(claret.empty, shape.count, stored(dtype))
            built[name] = replace(shape, lists=adopt(entries, placement))
        own = [*(item.starts for item in measured.values()), *(b.lists for b in built.values())]
        event = self._stage(True, index)(placement, [*own, *args], length_=n_objects, event_=True)

        for name in self.eliminate_empty_output_lists:
            built[name] = self._drop_empty(
                built[name], counts[self.count_sharing.get(name, name)], placement
            )
        return {k: item for k, item in built.items() if k not in omitted}, Event.from_handle(event)
