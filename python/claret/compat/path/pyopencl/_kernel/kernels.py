"""PyOpenCL's Kernel and LocalMemory. Launching, set_arg and set_args are in the extension."""

import struct
from collections.abc import Callable, Sequence
from typing import Any, Self

import claret
import numpy as np
from claret import _core
from numpy.typing import DTypeLike

from .._constants import (
    kernel_arg_access_qualifier,
    kernel_arg_address_qualifier,
    kernel_arg_type_qualifier,
    status_code,
)
from .._constants.keys import (
    kernel_arg_info,
    kernel_info,
    kernel_sub_group_info,
    kernel_work_group_info,
)
from .._errors import RuntimeError, as_routine, failure, invalid, translate
from .._runtime import queries
from .._runtime.contexts import CommandQueue
from .._runtime.devices import Device
from .._runtime.events import Event, WaitList
from .._runtime.queries import Handle, add_attributes, ask
from .arguments import VectorArg
from .programs import Program

_Expand = Callable[[Any], tuple[Any, ...]]
_GROUP_DECODERS = {
    kernel_work_group_info.COMPILE_WORK_GROUP_SIZE: queries.words,
    kernel_work_group_info.GLOBAL_WORK_SIZE: queries.words,
}
_TEXTS = dict.fromkeys(
    (
        kernel_info.FUNCTION_NAME,
        kernel_info.ATTRIBUTES,
        kernel_arg_info.NAME,
        kernel_arg_info.TYPE_NAME,
    ),
    queries.text,
)


class LocalMemory(claret.LocalMemory):
    """The argument for a local pointer: `size` bytes for each work-group."""

    def __new__(cls, size: int) -> Self:
        return super().__new__(cls, size)

    @property
    def size(self) -> int:
        """The number of bytes that each work-group gets."""
        return self.nbytes


def _expander(declared: Any, parameter: claret.Parameter) -> _Expand | None:
    """What makes an argument of the declared type suit its parameter, if anything must."""
    if isinstance(declared, VectorArg):
        if not declared.with_offset:
            return None
        return lambda array: (None, 0) if array is None else (array.base_data, array.offset)
    dtype = None if declared is None else np.dtype(declared)
    if dtype is None or dtype.kind == "V" or parameter.kind not in ("value", "unknown"):
        return None
    if parameter.dtype is not None and dtype == parameter.dtype:
        return None
    return lambda value: (np.asarray(value, dtype),)


def _described(parameter: claret.Parameter, key: int) -> Any:
    """Answers get_arg_info from the signature, since drivers cannot for a program from a binary."""
    is_image = parameter.kind == "image"
    space = {"value": "private", "sampler": "private", "image": "global"}
    is_pointer = parameter.kind not in space
    access = "NONE" if not is_image else "WRITE_ONLY" if parameter.writes else "READ_ONLY"
    is_const = parameter.kind in ("global", "constant") and not parameter.writes
    return {
        kernel_arg_info.NAME: parameter.name,
        kernel_arg_info.TYPE_NAME: parameter.type + "*" * is_pointer,
        kernel_arg_info.ADDRESS_QUALIFIER: getattr(
            kernel_arg_address_qualifier, space.get(parameter.kind, parameter.kind).upper()
        ),
        kernel_arg_info.ACCESS_QUALIFIER: getattr(kernel_arg_access_qualifier, access),
        kernel_arg_info.TYPE_QUALIFIER: kernel_arg_type_qualifier.CONST * is_const,
    }[key]


class Kernel(Handle, _core._Launcher):
    """Call it as kernel(queue, global_size, local_size, *args, global_offset=None, wait_for=None,
    g_times_l=False). Several threads may call one kernel at once."""

    _release_routine = "clReleaseKernel"
    _program: Program
    _is_own = False  # program.name shares the driver's kernel

    def __init__(self, program: Program, name: str) -> None:
        self._program, self._kernel, self._is_own = program, program._new_kernel(name), True

    def _kernel_for(self, queue: CommandQueue) -> claret.Kernel:
        """The extension calls this to launch on a device other than the program's first."""
        return self._on(queue.device)

    def _on(self, device: Device) -> claret.Kernel:
        if self._kernel.queue.device == device._device:
            return self._kernel
        kernels: dict[Any, claret.Kernel] = self._program._kernels
        key = self._kernel.name, device
        if key not in kernels:
            kernels[key] = self._program._new_kernel(*key)
        return kernels[key]

    def _raw(self) -> int:
        if not self._is_own:
            self._kernel, self._is_own = self._program._new_kernel(self._kernel.name), True
        return self._kernel.handle

    @classmethod
    def _wrap(cls, raw: int, known: Any) -> Self:
        """Another library's kernel is made again, without its arguments."""
        if known is not None:
            return known  # type: ignore[no-any-return]
        program = Program.from_int_ptr(ask("clGetKernelInfo", raw, kernel_info.PROGRAM, {}))
        return cls(program, ask("clGetKernelInfo", raw, kernel_info.FUNCTION_NAME, _TEXTS))

    def clone(self) -> "Kernel":
        """Another kernel of the same function, with the arguments that are set."""
        made = Kernel(self._program, self._kernel.name)
        made._prepare = self._prepare
        if hasattr(self, "_arguments"):
            made._arguments = list(self._arguments)
        return made

    def set_scalar_arg_dtypes(self, arg_types: Sequence[DTypeLike | VectorArg | None]) -> None:
        """Plain numbers are taken without this too, since Claret knows the parameters' types."""
        parameters = self._kernel.parameters
        widths = [1 + (isinstance(kind, VectorArg) and kind.with_offset) for kind in arg_types]
        if sum(widths) != len(parameters):
            raise TypeError(f"{sum(widths)} types are given for {self._kernel.declaration}")
        steps = [
            _expander(kind, parameters[sum(widths[:index])]) for index, kind in enumerate(arg_types)
        ]

        def prepare(arguments: tuple[Any, ...]) -> list[Any]:
            if len(arguments) != len(steps):
                raise TypeError(f"the kernel takes {len(steps)} arguments, not {len(arguments)}")
            pairs = zip(steps, arguments, strict=True)
            return [item for step, given in pairs for item in (step(given) if step else (given,))]

        self._prepare = prepare if any(steps) else None

    set_arg_types = set_scalar_arg_dtypes

    # Generated invokers, such as loopy's, set arguments through these.

    def _set_arg_multi(self, entries: Sequence[Any]) -> None:
        """Takes indices and arguments by turns."""
        for index, argument in zip(entries[::2], entries[1::2], strict=True):
            self.set_arg(index, argument)

    def _set_arg_buf(self, index: int, buffer: Any) -> None:
        self.set_arg(index, memoryview(buffer).tobytes("A"))

    def _set_arg_buf_multi(self, entries: Sequence[Any]) -> None:
        """Takes indices and buffer objects by turns."""
        for index, buffer in zip(entries[::2], entries[1::2], strict=True):
            self._set_arg_buf(index, buffer)

    def _set_arg_buf_pack_multi(self, entries: Sequence[Any]) -> None:
        """Takes indices, the struct module's codes and numbers by turns."""
        for index, code, number in zip(entries[::3], entries[1::3], entries[2::3], strict=True):
            try:
                packed = struct.pack(code, number)
            except struct.error as error:
                raise invalid("clSetKernelArg", f"argument {index}, {number!r}: {error}") from None
            self.set_arg(index, packed)

    def _set_arg_null(self, index: int) -> None:
        self.set_arg(index, None)

    _set_arg_svm = _core._Launcher.set_arg

    @property
    def _source(self) -> str:
        return self._program._source

    def get_info(self, param_name: int) -> Any:
        """The answer to a query of `kernel_info`."""
        own = {
            kernel_info.FUNCTION_NAME: self._kernel.name,
            kernel_info.PROGRAM: self._program,
            kernel_info.CONTEXT: self._program._context,
        }
        if param_name == kernel_info.NUM_ARGS:
            return len(self._kernel.parameters)
        if param_name in own:
            return own[param_name]
        return ask("clGetKernelInfo", self._raw(), param_name, _TEXTS)

    @as_routine("clGetKernelWorkGroupInfo")
    def get_work_group_info(self, param: int, device: Device) -> Any:
        """The answer to a query of `kernel_work_group_info`, for one device."""
        kernel = self._on(device)
        if param == kernel_work_group_info.WORK_GROUP_SIZE:
            return kernel.max_group_size
        if param == kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
            return kernel.group_size_multiple
        # Asking for a kernel's handle makes its launches set every argument, so ask another's.
        twin = self._program._new_kernel(kernel.name, device)
        routine = "clGetKernelWorkGroupInfo"
        return ask(routine, twin.handle, param, _GROUP_DECODERS, device=device.int_ptr)

    @as_routine("clGetKernelArgInfo")
    def get_arg_info(self, arg_index: int, param: int) -> Any:
        """The answer to a query of `kernel_arg_info`, for one parameter."""
        parameters = self._kernel.parameters
        if not 0 <= arg_index < len(parameters):
            raise failure("clGetKernelArgInfo", status_code.INVALID_ARG_INDEX)
        try:
            return ask("clGetKernelArgInfo", self._raw(), param, _TEXTS, index=arg_index)
        except RuntimeError:
            if parameters[arg_index].kind == "unknown":
                raise
            return _described(parameters[arg_index], param)

    @as_routine("clGetKernelSubGroupInfo")
    def get_sub_group_info(self, device: Device, param: int, input_value: Any = None) -> Any:
        """The answer to a query of `kernel_sub_group_info`, for one device."""
        twin = self._program._new_kernel(self._kernel.name, device)
        gives_sizes = param == kernel_sub_group_info.LOCAL_SIZE_FOR_SUB_GROUP_COUNT
        given = () if input_value is None else input_value
        count = 3 if gives_sizes else 1
        sizes = queries.words(
            _core._sub_group_info(twin.handle, device.int_ptr, param, given, count)
        )
        return sizes if gives_sizes else sizes[0]

    def capture_call(
        self,
        output_file: Any,
        queue: CommandQueue,
        global_size: Sequence[int],
        local_size: Sequence[int] | None,
        *args: Any,
        wait_for: WaitList = None,
        g_times_l: bool = False,
        allow_empty_ndrange: bool = False,
        global_offset: Sequence[int] | None = None,
    ) -> None:
        """Writes a script, to a file or its name, that repeats this launch with the same data."""
        from .capture import write_script

        queue.marker(wait_for).wait()
        given = self._prepare(args) if self._prepare else args
        options = {"g_times_l": g_times_l, "global_offset": global_offset}
        write_script(output_file, self, queue, (global_size, local_size), given, options)


add_attributes(Kernel, kernel_info)
_core._set_compat_classes(Kernel, Event, translate)


def enqueue_nd_range_kernel(
    queue: CommandQueue,
    kernel: Kernel,
    global_work_size: Sequence[int],
    local_work_size: Sequence[int] | None,
    global_work_offset: Sequence[int] | None = None,
    wait_for: WaitList = None,
    g_times_l: bool = False,
    allow_empty_ndrange: bool = False,
) -> Event:
    """Launches a kernel with the arguments that were set on it, and gives its Event."""
    event: Event = kernel._enqueue(
        queue, global_work_size, local_work_size, global_work_offset, wait_for, g_times_l
    )
    return event
