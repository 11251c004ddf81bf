"""GenericScanKernel and its kin, which compute running totals, on Claret's scan pattern."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._array.array import Array
from ._kernel.arguments import VectorArg
from ._patterns.scan_snippets import scan_snippets
from ._patterns.snippets import Arguments, Options, parse
from ._patterns.templates import KernelTemplateBase, Pairs
from ._runtime.contexts import CommandQueue, Context
from ._runtime.events import Event, WaitList

_Fetches = Sequence[tuple[str, str, int]] | None


class ScanPerformanceWarning(UserWarning):
    """Programs name this warning in their filters, but Claret never gives it."""


class GenericScanKernelBase:
    """The base of the scans, which holds their expressions and runs them when called."""

    def __init__(
        self,
        ctx: Context,
        dtype: DTypeLike,
        arguments: Arguments,
        input_expr: str,
        scan_expr: str,
        neutral: str | None,
        output_statement: str,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: _Fetches = None,
        index_dtype: DTypeLike | None = None,
        name_prefix: str = "scan",
        options: Options = None,
        preamble: str = "",
        devices: Any = None,
    ) -> None:
        self.context, self.devices = ctx, devices or ctx.devices
        self.dtype = np.dtype(dtype)
        self.index_dtype = np.dtype(np.int32 if index_dtype is None else index_dtype)
        self.parsed_args = parse(arguments)
        self.input_expr, self.input_fetch_exprs = input_expr, list(input_fetch_exprs or ())
        self.scan_expr, self.neutral, self.output_statement = scan_expr, neutral, output_statement
        self.is_segment_start_expr = is_segment_start_expr
        self.is_segmented = is_segment_start_expr is not None
        self.name_prefix, self.options, self.preamble = name_prefix, options, preamble
        self._snippets = scan_snippets(self)
        self.finish_setup()

    def finish_setup(self) -> None:
        """The kernels are built at the first call."""

    @property
    def first_level_scan_info(self) -> Any:
        """An object that describes the generated kernel, with its source."""
        return self._snippets.info

    second_level_scan_info = final_update_info = first_level_scan_info

    def __call__(
        self,
        *args: Any,
        queue: CommandQueue | None = None,
        allocator: Any = None,
        size: int | None = None,
        wait_for: WaitList = None,
        **kwargs: Any,
    ) -> Event:
        if kwargs:
            raise TypeError(f"unknown keyword arguments: {', '.join(kwargs)}")
        placement = self._snippets.placement(args, queue, allocator)
        event = self._snippets(placement, args, length_=size, after_=wait_for, event_=True)
        return Event.from_handle(event)


class GenericScanKernel(GenericScanKernelBase):
    """Computes running totals of `input_expr`, and runs `output_statement` with each."""


class GenericDebugScanKernel(GenericScanKernelBase):
    """In PyOpenCL this is a serial scan for debugging. Here it is the same as GenericScanKernel."""


class _LegacyScanKernelBase(GenericScanKernel):
    ary_output_statement: str

    def __init__(
        self,
        ctx: Context,
        dtype: DTypeLike,
        scan_expr: str,
        neutral: str | None = None,
        name_prefix: str = "scan",
        options: Options = None,
        preamble: str = "",
        devices: Any = None,
    ) -> None:
        super().__init__(
            ctx,
            dtype,
            [VectorArg(dtype, "input_ary"), VectorArg(dtype, "output_ary")],
            "input_ary[i]",
            scan_expr,
            neutral,
            self.ary_output_statement,
            name_prefix=name_prefix,
            options=options,
            preamble=preamble,
            devices=devices,
        )

    def __call__(  # type: ignore[override]
        self,
        input_ary: Array,
        output_ary: Array | str | None = None,
        allocator: Any = None,
        queue: CommandQueue | None = None,
    ) -> Array:
        """In place, unless output_ary is an array or "new"."""
        if isinstance(output_ary, str):
            if output_ary != "new":
                raise ValueError(f'output_ary is an array, "new" or None, not {output_ary!r}')
            placement = self._snippets.placement((input_ary, input_ary), queue, allocator)
            output_ary = input_ary._at(placement)._new_like_me()
        output = input_ary if output_ary is None else output_ary
        if output.shape != input_ary.shape:
            raise ValueError(f"the output has the shape {output.shape}, not {input_ary.shape}")
        super().__call__(input_ary, output, allocator=allocator, queue=queue)
        return output


class InclusiveScanKernel(_LegacyScanKernelBase):
    """Replaces each element by the total up to and including it."""

    ary_output_statement = "output_ary[i] = item;"


class ExclusiveScanKernel(_LegacyScanKernelBase):
    """Replaces each element by the total of those before it."""

    ary_output_statement = "output_ary[i] = prev_item;"


class ScanTemplate(KernelTemplateBase):
    """A scan whose types `build` fills in: `scan_t` for the totals, and `index_t` for `i`."""

    def __init__(
        self,
        arguments: Arguments,
        input_expr: str,
        scan_expr: str,
        neutral: str | None,
        output_statement: str,
        is_segment_start_expr: str | None = None,
        input_fetch_exprs: _Fetches = None,
        name_prefix: str = "scan",
        preamble: str = "",
        template_processor: str | None = None,
    ) -> None:
        super().__init__(template_processor)
        self.arguments, self.input_expr, self.scan_expr = arguments, input_expr, scan_expr
        self.neutral, self.output_statement = neutral, output_statement
        self.is_segment_start_expr = is_segment_start_expr
        self.input_fetch_exprs = input_fetch_exprs
        self.name_prefix, self.preamble = name_prefix, preamble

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
        scan_cls: type[GenericScanKernelBase] = GenericScanKernel,
    ) -> GenericScanKernelBase:
        """Makes the scan for these types and values."""
        render = self.get_renderer(type_aliases, var_values, context, options)
        preamble = f"{self.preamble}\n{more_preamble}"
        return scan_cls(
            context,
            render.type_aliases["scan_t"],
            render.render_argument_list(self.arguments, more_arguments),
            render(self.input_expr),
            render(self.scan_expr),
            render(self.neutral),
            render(self.output_statement),
            is_segment_start_expr=render(self.is_segment_start_expr),
            input_fetch_exprs=self.input_fetch_exprs,
            index_dtype=render.type_aliases.get("index_t"),
            name_prefix=render(self.name_prefix),
            options=options,
            preamble=render.preamble(context.devices[0], declare_types, preamble),
            devices=devices,
        )
