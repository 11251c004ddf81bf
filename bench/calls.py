"""Time the cost of small calls from Python. Usage: claret bench --json | calls.py PEER

Prints lines of JSON, as peers.py does. Each statement is timed with the wait for its work.
"""

import json
import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from peers import PEERS, emit, time_per_call
from rows import CALLS

LENGTH, TIMES = 1000, 100
OPENCL = """kernel void saxpy(float k, global const float *x, global float *y)
{ size_t i = get_global_id(0); y[i] += k * x[i]; }"""
CUDA = """extern "C" __global__ void saxpy(float k, const float *x, float *y)
{ size_t i = blockIdx.x * blockDim.x + threadIdx.x; y[i] += k * x[i]; }"""

# The names that a peer's statements use, and those statements that differ from NumPy's.
Dialect = tuple[dict[str, Any], dict[str, str]]


def in_claret(peer: Any) -> Dialect:
    names = {"empty": peer.xp.empty, "saxpy": peer.xp.Kernel(OPENCL), "flush": peer.queue.flush}
    return names, {
        # Without the flush a sum would be dropped unrun. So each is a launch, as the peers' are.
        "small add": "(a + b, flush())[0]",
        "kernel": "saxpy(1.0, a, y, local_size=250)",
    }


def in_cupy(peer: Any) -> Dialect:
    names = {"empty": peer.xp.empty, "saxpy": peer.xp.RawKernel(CUDA, "saxpy"), "k": np.float32(1)}
    return names, {"kernel": "saxpy((4,), (250,), (k, a, y))"}


def in_pyopencl(peer: Any) -> Dialect:
    import pyopencl as cl

    saxpy = cl.Program(peer.queue.context, OPENCL).build().saxpy
    saxpy.set_scalar_arg_dtypes([np.float32, None, None])
    names = {"empty": peer.array.empty, "saxpy": saxpy, "queue": peer.queue, "pool": peer.pool}
    return names, {
        "kernel": "saxpy(queue, (1000,), (250,), 1.0, a.data, y.data)",
        "empty": "empty(queue, 1000, float32, allocator=pool)",
    }


DIALECTS: dict[str, Callable[[Any], Dialect]] = {
    "Python": in_claret,
    "CuPy": in_cupy,
    "PyOpenCL": in_pyopencl,
}


def main(name: str, report: dict[str, Any]) -> None:
    peer = PEERS[name](report)
    emit(about=peer.about)
    a, b = np.random.default_rng(1).random((2, LENGTH), dtype=np.float32)
    names, own = DIALECTS[name](peer)
    names |= {"a": peer.upload(a), "b": peer.upload(b), "y": peer.upload(b), "float32": np.float32}
    expected = {"small add": a + b, "kernel": a + b, "slice": a[10:500]}
    for row, call in CALLS.items():
        statement = own.get(row, call.statement)
        result = eval(statement, names)
        got = peer.download(names["y"] if row == "kernel" else result)
        if not (np.array_equal(got, expected[row]) if row in expected else got.shape == a.shape):
            emit(row=row, error="wrong result")
            continue
        timer = timeit.Timer(statement, globals=names)
        emit(row=row, seconds=time_per_call(partial(timer.timeit, TIMES), peer.finish) / TIMES)


if __name__ == "__main__":
    main(sys.argv[1], json.load(sys.stdin))
