"""ReductionKernel, which combines all elements into one total, on Claret's reduce pattern."""

import builtins
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._array.array import Array, adopt
from ._kernel.arguments import VectorArg
from ._patterns.snippets import Arguments, Options, Snippets, as_expression, indices, parse
from ._patterns.templates import KernelTemplateBase, Pairs
from ._runtime.contexts import CommandQueue, Context
from ._runtime.events import Event, WaitList

# get_global_id(0) becomes `i`. That is what a program means by it, and what PyOpenCL gives while
# one group takes all the elements.
_OWN_ID = re.compile(r"\bget_global_id\s*\(\s*0\s*\)")


class ReductionKernel:
    """Combines `map_expr` over every index `i` with `reduce_expr`, of `a` and `b`."""

    def __init__(
        self,
        ctx: Context,
        dtype_out: DTypeLike,
        neutral: str,
        reduce_expr: str,
        map_expr: str | None = None,
        arguments: Arguments | None = None,
        name: str = "reduce_kernel",
        options: Options = None,
        preamble: str = "",
    ) -> None:
        self.dtype_out = np.dtype(dtype_out)
        parameters = [VectorArg(dtype_out, "in")] if arguments is None else parse(arguments)
        self._snippets = Snippets(
            "reduce",
            parameters,
            name,
            options,
            preamble,
            dtype_out,
            input=_OWN_ID.sub("((size_t)i)", map_expr or "in[i]"),
            combine=as_expression(reduce_expr),
            neutral=str(neutral),
        )

    @property
    def stage_1_inf(self) -> Any:
        """An object that describes the generated kernel, with its source."""
        return self._snippets.info

    stage_2_inf = stage_1_inf

    def __call__(
        self,
        *args: Any,
        return_event: bool = False,
        queue: CommandQueue | None = None,
        allocator: Any = None,
        wait_for: WaitList = None,
        out: Array | None = None,
        range: builtins.slice | None = None,
        slice: builtins.slice | None = None,
    ) -> Any:
        """An array without dimensions; with return_event, (array, event)."""
        placement = self._snippets.placement(args, queue, allocator)
        options = indices(range, slice) | {"after_": wait_for, "event_": return_event, "out_": out}
        result = self._snippets(placement, args, **options)
        total, event = result if return_event else (result, None)
        total = adopt(total, placement) if out is None else out
        return total if event is None else (total, Event.from_handle(event))


class ReductionTemplate(KernelTemplateBase):
    """A ReductionKernel whose types `build` fills in. That of the total is `reduction_t`."""

    def __init__(
        self,
        arguments: Arguments,
        neutral: str,
        reduce_expr: str,
        map_expr: str | None = None,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: Any = None,
        name_prefix: str = "reduce",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(template_processor)
        self.arguments, self.neutral, self.reduce_expr = arguments, neutral, reduce_expr
        self.map_expr, self.name_prefix, self.preamble = map_expr, name_prefix, preamble

    def build_inner(
        self,
        context: Context,
        type_aliases: Pairs = (),
        var_values: Pairs = (),
        more_preamble: str = "",
        more_arguments: Arguments = (),
        declare_types: Sequence[DTypeLike] = (),
        options: Options = None,
        devices: Any = None,
    ) -> ReductionKernel:
        """Makes the ReductionKernel for these types and values."""
        render = self.get_renderer(type_aliases, var_values, context, options)
        preamble = f"{self.preamble}\n{more_preamble}"
        return ReductionKernel(
            context,
            render.type_aliases["reduction_t"],
            render(self.neutral),
            render(self.reduce_expr),
            render(self.map_expr),
            render.render_argument_list(self.arguments, more_arguments),
            render(self.name_prefix),
            options,
            render.preamble(context.devices[0], declare_types, preamble),
        )
