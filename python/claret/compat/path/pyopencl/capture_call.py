"""Kernel.capture_call as a function."""

from typing import Any

from ._kernel.kernels import Kernel


def capture_kernel_call(
    kernel: Kernel,
    output_file: Any,
    queue: Any,
    g_size: Any,
    l_size: Any,
    *args: Any,
    **options: Any,
) -> None:
    """Writes a script, to a file or its name, that repeats a launch with the same data."""
    kernel.capture_call(output_file, queue, g_size, l_size, *args, **options)
