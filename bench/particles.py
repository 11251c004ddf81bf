"""Time binning beside PyOpenCL's RadixSort.

Needs only the claret package and NumPy. PyOpenCL, with Mako, is timed if it is installed.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import claret
import numpy as np

NAMES = ("x", "y", "z", "u", "v", "w", "m", "h")
REPEATS = 7

Columns = dict[str, Any]


def median_seconds(
    run: Callable[[], object], queue: Any, prepare: Callable[[], object] = lambda: None
) -> float:
    times = []
    for _ in range(REPEATS + 2):
        prepare()
        queue.finish()
        began = time.perf_counter()
        run()
        queue.finish()
        times.append(time.perf_counter() - began)
    return statistics.median(times[2:])  # the first runs build kernels and fill the pools


def check(who: str, got: Columns, wanted: Columns) -> None:
    for name in NAMES:
        if not np.array_equal(got[name].get(), wanted[name]):
            raise SystemExit(f"{who}: column {name} is wrong")


def time_binning(
    queue: claret.Queue, host: Columns, sides: list[int], wanted: Columns
) -> tuple[float, float]:
    """From shuffled rows, and from sorted ones, as in most time steps."""
    shuffled = claret.ParticleTable(host, device=queue)
    table = shuffled[:]
    table.set_grid(NAMES[:3], cells=sides, width=1.0)
    cold = median_seconds(table.bin, queue, lambda: table.swap(shuffled[:]))
    check("claret", dict(table), wanted)
    return cold, median_seconds(table.bin, queue)


def time_radix_sort(
    queue: claret.Queue, host: Columns, sides: list[int], wanted: Columns
) -> float | None:
    """The peer only sorts: it finds no offsets, counts or places, and checks no bounds."""
    try:
        import pyopencl as cl
        from pyopencl import algorithm, array, tools
    except ImportError:
        return None
    # A queue whose handle has been taken no longer defers.
    lent = claret.Queue(queue.device, context=queue.context)
    theirs = cl.CommandQueue.from_int_ptr(lent.handle)
    pool = tools.MemoryPool(tools.ImmediateAllocator(theirs))
    columns = [array.to_device(theirs, host[name], allocator=pool) for name in NAMES]
    sort = algorithm.RadixSort(
        theirs.context,
        ", ".join(f"double *{name}" for name in NAMES),
        key_expr=f"(uint)x[i] + {sides[0]} * ((uint)y[i] + {sides[1]} * (uint)z[i])",
        sort_arg_names=list(NAMES),
    )
    bits = (sides[0] * sides[1] * sides[2] - 1).bit_length()

    def run() -> Any:
        return sort(*columns, key_bits=bits, queue=theirs, allocator=pool)[0]

    check("pyopencl", dict(zip(NAMES, run(), strict=True)), wanted)
    return median_seconds(run, theirs)


def report_binning(queue: claret.Queue, size: int) -> None:
    bits = size - 4
    sides = [1 << (bits + axis) // 3 for axis in (2, 1, 0)]
    rng = np.random.default_rng(1)
    host = {name: rng.random(1 << size) * sides[k % 3] for k, name in enumerate(NAMES)}
    x, y, z = (host[name].astype(np.uint32) for name in NAMES[:3])
    order = np.argsort(x + sides[0] * (y + sides[1] * z), kind="stable")
    wanted = {name: column[order] for name, column in host.items()}
    print(f"binning 2^{size} particles with eight float64 columns into 2^{bits} cells")
    cold, warm = time_binning(queue, host, sides, wanted)
    print(f"  claret, shuffled      {cold * 1e3:9.3f} ms")
    print(f"  claret, sorted        {warm * 1e3:9.3f} ms")
    peer = time_radix_sort(queue, host, sides, wanted)
    if peer is None:
        print("  PyOpenCL is not installed")
    else:
        print(
            f"  RadixSort, shuffled   {peer * 1e3:9.3f} ms  {peer / cold:.1f} x as long (target 4)"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="an index, a type or part of a name")
    parser.add_argument("--size", type=int, default=24, help="2^SIZE particles; default: 24")
    options = parser.parse_args()
    queue = claret.Queue(options.device)
    print(queue.device.name)
    report_binning(queue, options.size)


if __name__ == "__main__":
    main()
