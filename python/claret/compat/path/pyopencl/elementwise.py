"""ElementwiseKernel, which runs a statement for each element, on Claret's map pattern."""

import builtins
import functools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._kernel.arguments import DtypedArgument
from ._kernel.arguments import ScalarArg as ScalarArg
from ._kernel.arguments import VectorArg as VectorArg
from ._patterns.item_loop import ItemLoop, uses_work_items
from ._patterns.snippets import Arguments, Options, Snippets, indices, parse, source_info
from ._patterns.templates import KernelTemplateBase, Pairs
from ._runtime.contexts import CommandQueue, Context
from ._runtime.events import Event, WaitList
from .compyte.dtypes import dtype_to_ctype

# Spelled out, so that the pattern sees that an element may be skipped.
_CONTINUE = re.compile(r"\bPYOPENCL_ELWISE_CONTINUE\b")


def complex_dtype_to_name(dtype: DTypeLike) -> str:
    """The prefix of a complex dtype's functions in pyopencl-complex.h."""
    if np.dtype(dtype) not in (np.complex64, np.complex128):
        raise RuntimeError(f"{np.dtype(dtype)} is not a complex type of a device")
    return dtype_to_ctype(dtype).removesuffix("_t")


def real_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    """The dtype of the real part of a number of this dtype."""
    return np.empty(0, dtype).real.dtype


class ElementwiseKernel:
    """Runs `operation`, statements of OpenCL C, for each index `i` of a call's arrays."""

    def __init__(
        self,
        context: Context,
        arguments: Arguments,
        operation: str,
        name: str = "elwise_kernel",
        options: Options = None,
        **kwargs: Any,
    ) -> None:
        self.context, self.arguments, self.operation = context, arguments, operation
        self.name, self.options, self.kwargs = name, options, kwargs
        if unknown := kwargs.keys() - {"preamble", "loop_prep", "after_loop", "auto_preamble"}:
            raise TypeError(f"unknown keyword arguments: {', '.join(sorted(unknown))}")
        self._snippets = Snippets(
            "map",
            parse(arguments),
            name,
            options,
            _CONTINUE.sub("continue", kwargs.get("preamble") or ""),
            operation=_CONTINUE.sub("continue", operation),
            before=kwargs.get("loop_prep") or None,
            after=kwargs.get("after_loop") or None,
        )

    @functools.cached_property
    def _run(self) -> Snippets | ItemLoop:
        return ItemLoop(self._snippets) if uses_work_items(self._snippets) else self._snippets

    def get_kernel(self, use_range: bool) -> tuple[Any, list[DtypedArgument]]:
        """An object with the source as program.source, and the parameters."""
        run = self._run
        info = run.info if isinstance(run, Snippets) else source_info(run.source)
        return info, self._snippets.parameters

    def __call__(
        self,
        *args: Any,
        range: builtins.slice | None = None,
        slice: builtins.slice | None = None,
        capture_as: str | None = None,
        queue: CommandQueue | None = None,
        wait_for: WaitList = None,
        **kwargs: Any,
    ) -> Event:
        if kwargs or capture_as is not None:
            raise TypeError(f"unsupported keyword arguments: {', '.join(kwargs or ['capture_as'])}")
        placement = self._snippets.placement(args, queue)
        event = self._run(placement, args, after_=wait_for, event_=True, **indices(range, slice))
        return Event.from_handle(event)


class ElementwiseTemplate(KernelTemplateBase):
    """An ElementwiseKernel whose types and values are filled in by `build`."""

    def __init__(
        self,
        arguments: Arguments,
        operation: str,
        name: str = "elwise",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(template_processor)
        self.arguments, self.operation = arguments, operation
        self.name, self.preamble = name, preamble

    def build_inner(
        self,
        context: Context,
        type_aliases: Pairs = (),
        var_values: Pairs = (),
        more_preamble: str = "",
        more_arguments: Arguments = (),
        declare_types: Sequence[DTypeLike] = (),
        options: Options = None,
    ) -> ElementwiseKernel:
        """Makes the ElementwiseKernel for these types and values."""
        render = self.get_renderer(type_aliases, var_values, context, options)
        preamble = f"{self.preamble}\n{more_preamble}"
        return ElementwiseKernel(
            context,
            render.render_argument_list(self.arguments, more_arguments),
            render(self.operation),
            render(self.name),
            options,
            preamble=render.preamble(context.devices[0], declare_types, preamble),
        )
