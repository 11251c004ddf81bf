"""Pipes, which only kernels read and write."""

from collections.abc import Sequence
from typing import Any

from claret import _core

from .._constants import status_code
from .._constants.keys import pipe_info
from .._errors import as_routine, failure, invalid
from .._runtime import queries
from .._runtime.contexts import Context
from .._runtime.opaque import Opaque, is_offered
from .._runtime.queries import add_attributes, ask
from .buffers import MemoryObject


class Pipe(Opaque, MemoryObject):
    """A queue of at most `max_packets` packets, which only kernels read and write."""

    _parameter_type = "pipe"

    @as_routine("clCreatePipe")
    def __init__(
        self,
        context: Context,
        flags: int,
        packet_size: int,
        max_packets: int,
        properties: Sequence[int] = (),
    ) -> None:
        if not any(is_offered(device, "max_pipe_args") for device in context.devices):
            raise failure("clCreatePipe", status_code.INVALID_OPERATION, "no device has pipes")
        if properties:
            raise invalid("clCreatePipe", "OpenCL defines no properties for pipes")
        self._own(_core._pipe(context.handle, flags, packet_size, max_packets))

    @property
    def handle(self) -> int:  # type: ignore[override]
        """OpenCL's `cl_mem`, as an integer."""
        return self._raw()

    def release(self) -> None:
        """Gives up this reference to the pipe."""
        if not self._release.alive:
            raise invalid("MemoryObject.release", "the memory has already been released")
        self._release()

    @as_routine("clGetPipeInfo")
    def get_pipe_info(self, param: int) -> Any:
        """The answer to a query of `pipe_info`."""
        return ask("clGetPipeInfo", self.handle, param, {pipe_info.PROPERTIES: queries.words})


add_attributes(Pipe, pipe_info, "get_pipe_info")
