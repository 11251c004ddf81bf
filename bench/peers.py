"""Time one peer on the rows of a report. Usage: claret bench --json | peers.py PEER

Prints a line of JSON as each figure is ready, so that a crash loses only the rest:
    {"about": "2.4.6"}
    {"row": "norm", "fused": true, "seconds": 0.0123}      or "error" for "seconds"
"""

import json
import statistics
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from rows import INPUTS, ROWS, SHORT_BITS, Fused, Row

# The same rule as in cli/bench/timing.c.
BATCH_SECONDS, ENOUGH_SECONDS = 0.01, 0.5
FEWEST_REPEATS, MOST_REPEATS = 3, 15
# A call this slow is timed only twice, after the one that is checked.
SLOW_SECONDS = 0.1

# Wide enough for peers that add float32 one by one.
TOLERANCE = 1e-3
MOST_CHECKED = 1 << 18

Call = Callable[[], Any]


class Peer(ABC):
    about: str
    xp: Any

    @abstractmethod
    def __init__(self, report: dict[str, Any]) -> None: ...

    @abstractmethod
    def upload(self, host: Any) -> Any: ...

    @abstractmethod
    def finish(self) -> None: ...

    def download(self, array: Any) -> Any:
        return array.get()

    def can_run(self, name: str) -> bool:
        return True

    def submitting(self, call: Call) -> Call:
        """The call in a form that has queued its work by the time it returns."""
        return call

    def own_call(self, name: str, a: Any, b: Any) -> Call | None:
        """The row as this peer's users write it, where that is not as NumPy's."""
        return None

    def fuse(self, fused: Fused, a: Any, b: Any) -> Call | None:
        return None


class NumPy(Peer):
    def __init__(self, report: dict[str, Any]) -> None:
        self.xp = np
        self.about = np.__version__
        self.beside_gpu = report["device"]["type"] == "gpu"

    def can_run(self, name: str) -> bool:
        return name not in ("upload", "download") and (
            ROWS[name].numpy_beside_gpu or not self.beside_gpu
        )

    def upload(self, host: Any) -> Any:
        return host

    def download(self, array: Any) -> Any:
        return array

    def finish(self) -> None:
        """Its calls return when they are done."""


class PyOpenCL(Peer):
    def __init__(self, report: dict[str, Any]) -> None:
        import pyopencl as cl
        from pyopencl import array, clmath, tools

        device = self.same_device(cl.get_platforms(), report["device"])
        self.queue = cl.CommandQueue(cl.Context([device]))
        self.pool = tools.MemoryPool(tools.ImmediateAllocator(self.queue))
        self.array = array
        # Results take the allocator of their operands.
        self.xp = SimpleNamespace(sqrt=clmath.sqrt, sum=array.sum, cumsum=array.cumsum)
        self.about = f"{cl.VERSION_TEXT} on {device.name.strip()}, with its pool"

    @staticmethod
    def same_device(platforms: list[Any], wanted: dict[str, Any]) -> Any:
        # By name: PyOpenCL may bring a loader of its own, which orders platforms differently.
        for platform in platforms:
            if platform.name.strip() == wanted["platform"].strip():
                for device in platform.get_devices()[wanted["index_in_platform"] :]:
                    if device.name.strip() == wanted["name"].strip():
                        return device
        raise LookupError(f"it does not see {wanted['name']}")

    def upload(self, host: Any) -> Any:
        return self.array.to_device(self.queue, host, allocator=self.pool)

    def finish(self) -> None:
        self.queue.finish()

    def can_run(self, name: str) -> bool:
        return ROWS[name].pyopencl

    def own_call(self, name: str, a: Any, b: Any) -> Call | None:
        from pyopencl import algorithm, clrandom

        def keep() -> Any:
            kept, count, _ = algorithm.copy_if(a, "ary[i] > 0.5f")
            return kept[: int(count.get())]

        def sorter(bits: int, **arrays: Any) -> Call:
            declared = ", ".join(f"unsigned int *{array}" for array in arrays)
            sort = algorithm.RadixSort(self.queue.context, declared, "keys[i]", list(arrays))
            return lambda: tuple(sort(*arrays.values(), key_bits=bits, allocator=self.pool)[0])

        if name == "uniform":
            generator = clrandom.PhiloxGenerator(self.queue.context, seed=1)
            return partial(generator.uniform, self.queue, a.size, np.float32, allocator=self.pool)
        if name == "sort":
            return sorter(32, keys=a)
        if name == "pairs":
            return sorter(SHORT_BITS, keys=a, values=b)
        return keep if name == "keep" else None

    def fuse(self, fused: Fused, a: Any, b: Any) -> Call:
        from pyopencl.elementwise import ElementwiseKernel
        from pyopencl.reduction import ReductionKernel

        context, element = self.queue.context, fused.element.format(a="x[i]", b="y[i]")
        inputs = "const float *x, const float *y"
        if fused.summed:
            total = ReductionKernel(context, np.float32, "0", "a + b", element, inputs)
            return partial(total, a, b, queue=self.queue, allocator=self.pool)
        kernel = ElementwiseKernel(context, f"float *z, {inputs}", f"z[i] = {element}")

        def call() -> Any:
            out = self.array.empty_like(a)
            kernel(out, a, b)
            return out

        return call


class CuPy(Peer):
    def __init__(self, report: dict[str, Any]) -> None:
        import cupy

        self.xp = cupy
        self.shape = (report["height"], report["width"])
        name = cupy.cuda.runtime.getDeviceProperties(0)["name"]
        self.about = f"{cupy.__version__} on {name.decode() if isinstance(name, bytes) else name}"

    def upload(self, host: Any) -> Any:
        return self.xp.asarray(host)

    def finish(self) -> None:
        self.xp.cuda.runtime.deviceSynchronize()

    def own_call(self, name: str, a: Any, b: Any) -> Call | None:
        if name == "uniform":  # its legacy generator, which is cuRAND's
            return partial(self.xp.random.random, a.size, dtype=np.float32)
        return None

    def fuse(self, fused: Fused, a: Any, b: Any) -> Call:
        element = fused.element.format(a="x", b="y")
        signature = ("float32 x, float32 y", "float32 z")
        if not fused.summed:
            return partial(self.xp.ElementwiseKernel(*signature, f"z = {element}", "fused"), a, b)
        # By rows first: a ReductionKernel gives a single output to a single block of threads.
        kernel = self.xp.ReductionKernel(*signature, element, "a + b", "z = a", "0", "fused_sum")
        a, b = a.reshape(self.shape), b.reshape(self.shape)
        return lambda: kernel(a, b, axis=1).sum()


class Python(Peer):
    """Claret's own package."""

    def __init__(self, report: dict[str, Any]) -> None:
        import claret

        wanted = report["device"]
        same = [d for d in claret.devices() if d.platform == wanted["platform"]]
        claret.set_default_queue(same[wanted["index_in_platform"]])
        self.xp = claret
        self.queue = claret.get_queue()
        self.about = f"{sys.version.split()[0]}, with claret {claret.__version__}"

    def upload(self, host: Any) -> Any:
        return self.xp.asarray(host)

    def finish(self) -> None:
        self.queue.finish()

    def submitting(self, call: Call) -> Call:
        flush = self.queue.flush

        # A pending result that is dropped is never computed, and one that is kept would share its
        # kernel with the next repeat.
        def submit() -> Any:
            result = call()
            flush()
            return result

        return submit

    def own_call(self, name: str, a: Any, b: Any) -> Call | None:
        return partial(self.xp.sort_by_key, a, b, key_bits=SHORT_BITS) if name == "pairs" else None


PEERS: dict[str, Callable[[dict[str, Any]], Peer]] = {
    "Python": Python,
    "NumPy": NumPy,
    "PyOpenCL": PyOpenCL,
    "CuPy": CuPy,
}


def time_per_call(
    call: Call, finish: Callable[[], None], clock: Callable[[], float] = time.perf_counter
) -> float:
    def time_batch(calls: int) -> float:
        start = clock()
        for _ in range(calls):
            call()
        finish()
        return clock() - start

    calls, first = 1, time_batch(1)
    if first >= SLOW_SECONDS:
        return min(first, time_batch(1))
    while time_batch(calls) < BATCH_SECONDS:
        calls *= 2
    times: list[float] = []
    end = time.perf_counter() + ENOUGH_SECONDS
    while len(times) < FEWEST_REPEATS or (len(times) < MOST_REPEATS and time.perf_counter() < end):
        times.append(time_batch(calls) / calls)
    return statistics.median(times)


def check(result: Any, row: Row, elements: int, host: list[Any]) -> None:
    """Compare every element of a small result, and the ends and a random sample of a large one."""
    got = np.asarray(result).ravel()
    if got.size != elements or got.dtype != row.dtype:
        raise ValueError(f"wrong result: {got.size} {got.dtype}, not {elements} {row.dtype}")
    at = np.arange(min(elements, MOST_CHECKED))
    tolerance: dict[str, Any] = {"rtol": TOLERANCE, "atol": 0.0}
    if row.random:  # Kolmogorov's test, which a fair sample fails once in 10^7 times
        got, tolerance = np.sort(got[-at.size :]), {"rtol": 0.0, "atol": 3 / np.sqrt(at.size)}
    elif elements > MOST_CHECKED:
        at[1:-1] = np.random.default_rng(2).integers(elements, size=MOST_CHECKED - 2)
        at[-1] = elements - 1
    expected = np.atleast_1d(row.expected(host[0], host[1], at))
    close = (
        np.isclose(got[at], expected, **tolerance) if got.dtype.kind == "f" else got[at] == expected
    )
    for i in np.flatnonzero(~close)[:1]:
        raise ValueError(f"wrong result: element {at[i]} is {got[at[i]]}, not {expected[i]}")


def emit(**line: Any) -> None:
    print(json.dumps(line), flush=True)


def plain_call(peer: Peer, name: str, host: list[Any], a: Any, b: Any) -> Call:
    if name == "upload":
        return partial(peer.upload, host[0])
    if name == "download":
        return partial(peer.download, a)
    return peer.own_call(name, a, b) or partial(ROWS[name].operators, peer.xp, a, b)


def on_host(peer: Peer, result: Any) -> Any:
    last = result[-1] if isinstance(result, tuple) else result
    return last if isinstance(last, np.ndarray) else peer.download(last)


def run_row(peer: Peer, figures: dict[str, Any], host: list[Any], device: list[Any]) -> None:
    name = figures["name"]
    row = ROWS[name]
    a, b = device
    elements = row.length(host[0]) if row.length else figures["output_bytes"] // host[0].itemsize
    calls: dict[bool, Callable[[], Call | None]] = {
        False: lambda: plain_call(peer, name, host, a, b),
        True: lambda: peer.fuse(row.fused, a, b) if row.fused else None,
    }
    for fused, prepare in calls.items():
        try:
            if call := prepare():
                check(on_host(peer, call()), row, elements, host)
                seconds = time_per_call(peer.submitting(call), peer.finish)
                emit(row=name, fused=fused, seconds=seconds)
        except Exception as error:  # whatever a peer raises is that row's outcome
            emit(row=name, fused=fused, error=f"{type(error).__name__}: {error}")


def main(name: str, report: dict[str, Any]) -> None:
    peer = PEERS[name](report)
    emit(about=peer.about)
    height, width = report["height"], report["width"]
    random = np.random.default_rng(1)

    @lru_cache(maxsize=4)
    def on_both_sides(kind: str) -> tuple[Any, Any]:
        vector = INPUTS[kind](random, height * width)
        return vector, peer.upload(vector)

    for figures in report["rows"]:
        if peer.can_run(figures["name"]):
            row = ROWS[figures["name"]]
            shape = (height, width) if row.matrix else (height * width,)
            sides = zip(*map(on_both_sides, row.inputs), strict=True)
            host, device = ([x.reshape(shape) for x in side] for side in sides)
            run_row(peer, figures, host, device)


if __name__ == "__main__":
    main(sys.argv[1], json.load(sys.stdin))
