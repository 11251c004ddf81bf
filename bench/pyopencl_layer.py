"""Time PyOpenCL and Claret's layer on the same PyOpenCL code.

Usage: pyopencl_layer.py [--size LOG2] [launch] [array]

Both must be installed. PYOPENCL_CTX chooses the device, as in any PyOpenCL program. Each side runs
in a process of its own, and checks its results against NumPy before it is timed.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

BATCH_SECONDS, BATCHES, SMALL = 0.02, 9, 1000
SOURCE = "kernel void put(global float *x, global const float *y, float a, int n) { *x = a + n; }"
# A row's name, its call, and for a check a function that reads the result, with what that must be.
Row = tuple[str, Callable[[], Any], Callable[[Any], Any], Any]


def launch_rows(cl: Any, queue: Any, size: int) -> Iterator[Row]:
    program = cl.Program(queue.context, SOURCE).build()
    kept, host = cl.Kernel(program, "put"), np.zeros(1, np.float32)
    x, y = (cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4) for _ in range(2))
    a, n, one = np.float32(2), np.int32(3), (1,)

    def read(event: Any) -> Any:
        cl.enqueue_copy(queue, host, x)
        return host

    def set_and_enqueue() -> Any:
        kept.set_args(x, y, a, n)
        return cl.enqueue_nd_range_kernel(queue, kept, one, one)

    yield "kept kernel", lambda: kept(queue, one, one, x, y, a, n), read, 5
    yield "prg.name(...)", lambda: program.put(queue, one, one, x, y, a, n), read, 5
    yield "set_args, enqueue", set_and_enqueue, read, 5
    yield "read 4 bytes", lambda: read(None), np.asarray, 5


def ten_operators(a: Any, b: Any) -> Any:
    return ((a + b) * 2 - a * b + 3) * (a + 1) / 4 + b * b


def array_rows(cl: Any, queue: Any, size: int) -> Iterator[Row]:
    array, algorithm = (importlib.import_module(f"pyopencl.{m}") for m in ("array", "algorithm"))
    rng = np.random.default_rng(0)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))

    def upload(host: Any) -> Any:
        return array.to_device(queue, host, allocator=pool)

    def get(result: Any) -> Any:
        return result.get()

    def submitted(result: Any) -> Any:
        """The layer never computes a result that is dropped while it is pending."""
        if getattr(queue, "defers", False):
            queue.flush()
        return result

    def add(a: Any, b: Any) -> Any:
        return submitted(a + b)

    def combine(a: Any, b: Any) -> Any:
        return submitted(2 * a + b * b)

    def chain(a: Any, b: Any) -> Any:
        return submitted(ten_operators(a, b))

    for label, count in (("small", SMALL), ("large", size)):
        host = rng.random(count, np.float32)
        a, b = upload(host), upload(host[::-1].copy())
        yield f"{label} a + b", partial(add, a, b), get, host + host[::-1]
        yield f"{label} 2*a + b*b", partial(combine, a, b), get, 2 * host + host[::-1] ** 2
        yield f"{label} chain of ten", partial(chain, a, b), get, ten_operators(host, host[::-1])
    bits = rng.integers(0, 2, size, np.int32)
    counts = upload(bits)
    yield "cumsum", lambda: array.cumsum(counts), get, np.cumsum(bits)
    words = rng.integers(0, 2**32, size, np.uint32)
    keys = upload(words)
    sort = algorithm.RadixSort(queue.context, "uint *k", key_expr="k[i]", sort_arg_names=["k"])
    yield "RadixSort", lambda: sort(keys, allocator=pool)[0][0], get, np.sort(words)


def seconds_each(call: Callable[[], Any], queue: Any) -> float:
    def batch(count: int) -> float:
        began = time.perf_counter()
        for _ in range(count):
            call()
        queue.finish()
        return (time.perf_counter() - began) / count

    count = max(1, min(2000, int(BATCH_SECONDS / batch(2))))
    return statistics.median(batch(count) for _ in range(BATCHES))


def measure(size: int, wanted: list[str]) -> dict[str, Any]:
    cl = importlib.import_module("pyopencl")
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    rows = {}
    for group in (launch_rows, array_rows):
        if wanted and group.__name__.removesuffix("_rows") not in wanted:
            continue
        for name, call, read, expected in group(cl, queue, size):
            np.testing.assert_allclose(read(call()), expected, rtol=1e-6 * (name != "RadixSort"))
            rows[name] = seconds_each(call, queue)
    return {"layer": hasattr(cl, "CLARET"), "device": queue.device.name, "rows": rows}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time PyOpenCL and Claret's layer.")
    parser.add_argument("groups", nargs="*", help="launch or array; by default both")
    parser.add_argument("--size", type=int, default=24, help="log2 of a large array's length")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(1 << options.size, options.groups)))
        return
    own = ["-W", "ignore", __file__, "--measure", *sys.argv[1:]]
    theirs, ours = (
        json.loads(subprocess.check_output([sys.executable, *switch, *own]))
        for switch in ([], ["-m", "claret.compat"])
    )
    if theirs["layer"] or not ours["layer"]:
        sys.exit("run this without the layer, where PyOpenCL itself is installed")
    if theirs["device"] != ours["device"]:
        sys.exit(f"the sides chose {theirs['device']} and {ours['device']}; set PYOPENCL_CTX")
    print(f"{ours['device']}; small is {SMALL} elements, and large 2^{options.size}\n")
    print("| Row | PyOpenCL, µs | Claret, µs | Speed-up |\n|---|--:|--:|--:|")
    for name, own_seconds in ours["rows"].items():
        other = theirs["rows"][name]
        print(
            f"| {name} | {other * 1e6:.1f} | {own_seconds * 1e6:.1f} | {other / own_seconds:.2f} |"
        )


if __name__ == "__main__":
    main()
