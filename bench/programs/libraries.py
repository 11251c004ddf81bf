"""What differs between the libraries: putting arrays on a device, calling, waiting, counting."""

import functools
import importlib
import os
import statistics
import time
from collections.abc import Callable

import numpy

from program import Array, Arrays, Module, Program, Size

# These are the queue's running totals. An older package lacks some.
COUNTERS = {"kernels": "kernel_count", "commands": "command_count", "bytes": "byte_count"}


class Library:
    """NumPy, and what the others share with it."""

    module = "numpy"

    def __init__(self, device: str | None) -> None:
        self.np: Module = importlib.import_module(self.module)

    def about(self) -> dict[str, str]:
        return {"version": self.np.__version__}

    def bind(self, program: Program, size: Size) -> Callable[..., Arrays]:
        return functools.partial(program.run, self.np, **size.options)

    def upload(self, array: Array) -> Array:
        return self.np.asarray(array)

    def download(self, array: Array) -> Array:
        return numpy.asarray(array)

    def flush(self) -> None:
        """Hand any pending work to the driver."""

    def wait(self, arrays: Arrays) -> None:
        """Return once the arrays are computed."""

    def counts(self) -> dict[str, int]:
        return {}

    def release(self) -> None:
        """Give pooled memory back, since the libraries share a device."""


class Claret(Library):
    module = "claret"

    def __init__(self, device: str | None) -> None:
        super().__init__(device)
        if device is not None:
            self.np.set_default_queue(device)
        self.queue = self.np.get_queue()

    def about(self) -> dict[str, str]:
        device = self.queue.device
        return super().about() | {"device": device.name, "type": device.type}

    def download(self, array: Array) -> Array:
        return self.np.asnumpy(array)

    def flush(self) -> None:
        self.queue.flush()

    def wait(self, arrays: Arrays) -> None:
        self.queue.finish()

    def counts(self) -> dict[str, int]:
        queue = self.queue
        return {key: getattr(queue, name) for key, name in COUNTERS.items() if hasattr(queue, name)}

    def release(self) -> None:
        self.queue.finish()
        self.queue.pool.free_held()

    def floor(self, moved: int) -> float:
        """The time of a copy that reads and writes so many bytes in all, timed as a program is.

        It is the faster of the driver's copy and a kernel's. The kernel negates, because a plain
        copy of an array might be skipped.
        """
        source, target = (self.np.ones(moved // 8, "float32") for _ in range(2))

        def timed(copy: Callable[[], object]) -> float:
            self.queue.finish()
            start = time.perf_counter()
            copy()
            self.queue.finish()
            return time.perf_counter() - start

        copies = (
            lambda: self.np.negative(source, out=target),
            lambda: target.buffer.copy_from(source.buffer),
        )
        return min(statistics.median([timed(copy) for _ in range(11)][2:]) for copy in copies)


class CuPy(Library):
    module = "cupy"

    def about(self) -> dict[str, str]:
        name = self.np.cuda.runtime.getDeviceProperties(self.np.cuda.Device().id)["name"]
        return super().about() | {"device": name.decode()}

    def download(self, array: Array) -> Array:
        return self.np.asnumpy(array)

    def wait(self, arrays: Arrays) -> None:
        self.np.cuda.Device().synchronize()

    def release(self) -> None:
        self.np.get_default_memory_pool().free_all_blocks()


class Jax(Library):
    module = "jax.numpy"

    def __init__(self, device: str | None) -> None:
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        if device == "cpu":
            os.environ["JAX_PLATFORMS"] = "cpu"
        super().__init__(device)
        self.jax: Module = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        # Otherwise float32 products would use TF32, which the other libraries do not.
        self.jax.config.update("jax_default_matmul_precision", "highest")
        # This fails where JAX would quietly fall back to the CPU.
        self.device = self.jax.devices(device)[0]

    def about(self) -> dict[str, str]:
        return {"version": self.jax.__version__, "device": self.device.device_kind}

    def bind(self, program: Program, size: Size) -> Callable[..., Arrays]:
        function, module = (program.port, self.jax) if program.port else (program.run, self.np)
        call: Callable[..., Arrays] = self.jax.jit(
            lambda *inputs: function(module, *inputs, **size.options), donate_argnums=program.writes
        )
        return call

    def upload(self, array: Array) -> Array:
        return self.jax.device_put(array, self.device)

    def wait(self, arrays: Arrays) -> None:
        self.jax.block_until_ready(arrays)


LIBRARIES = {"claret": Claret, "numpy": Library, "cupy": CuPy, "jax": Jax}
