"""Runs an ElementwiseKernel whose snippets use work-items or local memory as a plain kernel.

A pattern arranges its work-items as it likes. This kernel has the names and the sizes of groups
that PyOpenCL's has, since such snippets were written for those.
"""

import builtins
import re
from collections.abc import Sequence
from typing import Any

import claret
import numpy as np

from .._array.placement import Placement
from .._kernel.arguments import DtypedArgument, ScalarArg
from .snippets import COMMENT, Snippets, declare

_WORK_ITEM_NAMES = re.compile(
    r"\b(?:lid|gsize|work_group_start|(?:__)?local|LOCAL_MEM|(?:local_)?barrier(?=\s*\())\b"
)
_SMALLEST_GROUP, _LARGEST_GROUP, _GROUPS_PER_UNIT = 32, 128, 32

_SOURCE = """{preamble}
__kernel void pyopencl_loop(long pyopencl_first, long pyopencl_step, long pyopencl_count,
                            long pyopencl_length, {parameters})
{{
    int lid = get_local_id(0), gsize = get_global_size(0);
    int work_group_start = get_global_id(0) - lid;
    long i;
    {length}
    {before}
    ;
    for (long pyopencl_k = get_global_id(0); pyopencl_k < pyopencl_count; pyopencl_k += gsize) {{
        i = pyopencl_first + pyopencl_k * pyopencl_step;
        {operation}
        ;
    }}
    {after}
    ;
}}
"""


def uses_work_items(snippets: Snippets) -> bool:
    texts = " ".join(text for text in snippets.spec.values() if text)
    if _WORK_ITEM_NAMES.search(COMMENT.sub(" ", texts)):
        return True
    try:
        snippets.pattern  # noqa: B018
    except claret.UnsupportedError:
        return True
    return False


def launch_sizes(count: int, max_group_size: int, units: int) -> tuple[int, int]:
    """Groups grow in number first, then in size, and then each work-item takes several elements."""
    largest = min(_LARGEST_GROUP, max_group_size)
    smallest = min(_SMALLEST_GROUP, largest)
    needed = -(-count // smallest)
    groups = min(needed, _GROUPS_PER_UNIT * units)
    group = min(-(-needed // max(groups, 1)) * smallest, largest) or smallest
    return groups * group, group


def _as_struct(value: Any, parameter: DtypedArgument) -> Any:
    """A complex number's type is a struct, which takes its bytes."""
    is_complex = isinstance(parameter, ScalarArg) and parameter.dtype.kind == "c"
    return np.asarray(value, parameter.dtype).tobytes() if is_complex else value


class ItemLoop:
    def __init__(self, snippets: Snippets) -> None:
        self._snippets = snippets
        self._kernels: dict[tuple[claret.Context, claret.Device], claret.Kernel] = {}

    @property
    def source(self) -> str:
        snippets = self._snippets
        has_own_n = any(item.name == "n" for item in snippets.parameters)
        return _SOURCE.format(
            preamble=snippets.preamble,
            parameters=", ".join(map(declare, snippets.parameters)),
            length="" if has_own_n else "const long n = pyopencl_length;",
            **{name: text or "" for name, text in snippets.spec.items()},
        )

    def _kernel(self, queue: claret.Queue) -> claret.Kernel:
        place = queue.context, queue.device
        if place not in self._kernels:
            options = self._snippets.build_options
            program = claret.Program(self.source, queue=queue, untyped_pointers=True, **options)
            self._kernels[place] = claret.Kernel(program, "pyopencl_loop")
        return self._kernels[place]

    def __call__(
        self,
        placement: Placement,
        args: Sequence[Any],
        range_: range | None = None,
        slice_: builtins.slice | None = None,
        **options: Any,
    ) -> Any:
        def launch(*values: Any, length_: int | None = None, **more: Any) -> Any:
            if range_ is None and length_ is None:
                raise TypeError("an argument must be an Array, or the call must have range=")
            taken = (
                range(length_ or 0)[slice_ or builtins.slice(None)] if range_ is None else range_
            )
            kernel = self._kernel(placement.claret_queue)
            device: Any = (
                placement.queue.device if placement.queue else placement.context.devices[0]
            )
            total, group = launch_sizes(len(taken), kernel.max_group_size, device.max_compute_units)
            bounds = taken.start, taken.step, len(taken), length_ or 0
            values = tuple(map(_as_struct, values, self._snippets.parameters))
            return kernel(*bounds, *values, global_size_=total, local_size_=group, **more)

        return self._snippets.run(launch, placement, args, options)
