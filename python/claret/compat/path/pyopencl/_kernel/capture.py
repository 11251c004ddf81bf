"""Kernel.capture_call: writes a Python script that repeats one launch with the same data."""

import base64
import os
import zlib
from collections.abc import Sequence
from typing import Any

import claret
import numpy as np

from .._memory.buffers import host_bytes
from .._runtime.contexts import CommandQueue
from .kernels import Kernel

_START = """\
import base64
import zlib

import pyopencl as cl

context = cl.create_some_context()
queue = cl.CommandQueue(context)


def data(text):
    return zlib.decompress(base64.b64decode(text))


def buffer(text):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data(text))

"""


def _packed(memory: Any) -> str:
    return repr(base64.b64encode(zlib.compress(host_bytes(memory).tobytes())).decode())


def _argument_source(argument: Any, parameter: claret.Parameter, queue: CommandQueue) -> str:
    if argument is None:
        return "None"
    if isinstance(argument, claret.LocalMemory):
        return f"cl.LocalMemory({argument.nbytes})"
    if isinstance(argument, claret.Array):
        return f"buffer({_packed(np.ascontiguousarray(claret.Array.get(argument)))})"
    if isinstance(argument, claret.Buffer):
        contents = np.empty(argument.nbytes, np.uint8)
        claret.Buffer.read(argument, contents, queue=queue)
        return f"buffer({_packed(contents)})"
    if parameter.kind != "value":
        raise TypeError(f"the argument for {parameter.name} cannot be captured")
    is_number = parameter.dtype is not None and not parameter.dtype.names
    if is_number and not isinstance(argument, bytes):
        argument = np.asarray(argument).astype(parameter.dtype)
    return f"data({_packed(argument)})"


def _as_literal(value: Any) -> Any:
    return value if value is None or isinstance(value, bool) else np.atleast_1d(value).tolist()


def write_script(
    output: Any,
    kernel: Kernel,
    queue: CommandQueue,
    sizes: tuple[Any, Any],
    arguments: Sequence[Any],
    options: dict[str, Any],
) -> None:
    program, own = kernel._program, kernel._kernel
    if not program._source:
        raise ValueError("a kernel without a source cannot be captured")
    pairs = zip(arguments, own.parameters, strict=True)
    launch = [repr(_as_literal(size)) for size in sizes] + ["*arguments"]
    launch += [f"{name}={_as_literal(value)!r}" for name, value in options.items()]
    lines = [
        _START,
        f"program = cl.Program(context, {program._for().source!r}).build({program._options!r})",
        "arguments = [",
        *(f"    {_argument_source(argument, parameter, queue)}," for argument, parameter in pairs),
        "]",
        "\n\ndef main():",
        f"    cl.Kernel(program, {own.name!r})(queue, {', '.join(launch)}).wait()",
        "\n\nmain()\n",
    ]
    if isinstance(output, str | os.PathLike):
        with open(output, "w", encoding="utf-8") as file:
            file.write("\n".join(lines))
    else:
        output.write("\n".join(lines))
