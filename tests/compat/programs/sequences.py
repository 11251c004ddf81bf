"""Seeded sequences of calls. Writes each call's value, type or exception to outcomes.json.

Usage: sequences.py [SEEDS [CALLS]]

Every call is a line of Python that reads the arrays which the earlier ones have written to.
"""

import json
import random
import sys
import warnings

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl import clmath, tools
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import InclusiveScanKernel

SOURCE = """
kernel void advance(global int *x, int by) { x[get_global_id(0)] += by + get_local_id(0); }
"""
# The words in braces are drawn from CHOICES.
CALLS = """
{v} {op} {v}
{v} {op} {number}
{number} {op} {v}
{v} {compare} {v}
{v} {compare} 1
i {bits} j
i {bits} 5
-{v}
abs({v})
x / (abs(y) + 1)
x.__iadd__(y)
i.__isub__(j)
{v}.fill({small})
{v}.__setitem__(slice({small}, None), 2)
{v}.astype({dtype})
{v}.copy()
{v}.reverse()
{v}[{small} :]
{v}[{small} : {index}].size
{v}[{index}]
{v}.reshape({shape})
{v}.reshape({shape}).T.strides
{v}.reshape(2, 6).T.flags.f_contiguous
{v}.view({dtype}).shape
{v}[{small} :].offset
{v}.with_queue(None).queue
{v}.set(np.ones({length}, {dtype}))
{v}.get(ary=np.empty({length}, {dtype}))
{v}.{attribute}
len({v}[0])
bool({v}[{small}])
hash({v})
cla.{reduce}({v})
cla.dot({v}, {v})
cla.cumsum({v})
cla.maximum(x, y)
cla.if_positive(i, x, y)
cla.concatenate([x, y[{small} :]])
cla.stack([i, j])
cla.take({v}, cla.arange(queue, {small}, 9, 2, dtype='i4'))
cla.diff({v})
cla.zeros(queue, {shape}, {dtype}, {order})
cla.empty(queue, {shape}, {dtype}, {order}).strides
cla.empty(queue, {shape}, {dtype}, allocator=pool).nbytes
cla.zeros_like({v})
cla.arange(queue, {small}, {index}, dtype={dtype})
cla.to_device(queue, np.ones((2, 3), {dtype}, {order})).strides
clmath.{function}(abs(x) + 1)
cl.Buffer(context, cl.mem_flags.{flag}, {bytes}).size
cl.Buffer(context, cl.mem_flags.{flag}, hostbuf=np.ones(4)).flags
cl.enqueue_copy(queue, np.empty({length}, 'i4'), i.data, src_offset={bytes})
cl.enqueue_copy(queue, i.data, np.arange({length}, dtype='i4'))
cl.enqueue_copy(queue, i.data, j.data, byte_count={bytes})
cl.enqueue_fill_buffer(queue, j.data, np.int32({small}), 4 * {small}, 16)
cl._enqueue_read_buffer(queue, i.data, np.empty({length}, 'i4'))
i.data.get_sub_region(0, {bytes}).size
cl.enqueue_marker(queue).profile.start
cl.Kernel(program, {name}).num_args
getattr(program, {name}).function_name
advance(queue, (12,), ({group},), i.data, np.int32({small}))
advance(queue, (12,), None, i.data)
cl.Program(context, 'kernel void k() {{ nonsense; }}').build()
axpy({small}, x, y)
axpy(1, x, y, range=slice({small}, 9, 2))
axpy(1, x)
place(j)
place(j, slice=slice({small}, None))
weigh(i)
weigh(i, range=slice({small}, 9))
running(i.copy())
tools.dtype_to_ctype({dtype})
tools.get_or_register_dtype({name})
pool.alloc_size(pool.bin_number({bytes})) > 0
cl.device_type.to_string(cl.device_type.GPU)
cl.command_type.to_string({bytes})
""".strip().splitlines()
CHOICES = {
    "v": "x y i j",
    "op": "+ - *",
    "compare": "< >= == !=",
    "bits": "& | ^",
    "number": "0 1 -3 0.5 np.float32(2) np.int32(3) np.float64(2)",
    "small": "0 1 2 3",
    "index": "4 7 11 -1 12 -13",
    "length": "1 12 12 13",
    "bytes": "0 4 16 48 52",
    "group": "1 3 4",
    "dtype": "np.float32 np.int32 np.float64 np.int8",
    "shape": "12 (3,4) (2,-1) (5,2) (0,3) () (2.0,6)",
    "order": "'C' 'F' 'X'",
    "attribute": "shape strides nbytes ndim size dtype offset real imag T allocator",
    "reduce": "sum min max any all",
    "function": "sqrt log floor",
    "flag": "READ_WRITE READ_ONLY COPY_HOST_PTR USE_HOST_PTR",
    "name": "'advance' 'float' 'absent'",
}


class Drawn(dict):
    def __init__(self, generator):
        self.generator = generator

    def __missing__(self, word):
        return self.generator.choice(CHOICES[word].split())


def describe(value):
    """Its type, and its values."""
    if isinstance(value, cla.Array | np.ndarray):
        host = value.get() if isinstance(value, cla.Array) else value
        return f"{type(value).__name__} {value.dtype} {value.shape}", host.ravel().tolist()
    if isinstance(value, cl.Event):
        value.wait()
        return "Event", []
    return repr(value), []


def outcome(call, names):
    try:
        kind, values = describe(eval(call, names))
    except Exception as error:
        return {"raises": [kind.__name__ for kind in type(error).__mro__]}
    return {"type": kind, "values": values}


def run(seed, count, shared):
    generator, numbers = random.Random(seed), np.random.default_rng(seed)
    names = dict(shared)
    for name, dtype in {"x": "f4", "y": "f4", "i": "i4", "j": "i4"}.items():
        names[name] = cla.to_device(shared["queue"], numbers.integers(-9, 9, 12).astype(dtype))
    calls = [generator.choice(CALLS).format_map(Drawn(generator)) for _ in range(count)]
    return [{"seed": seed, "call": call} | outcome(call, names) for call in [*calls, *"xyij"]]


def main(seeds=40, count=30):
    warnings.simplefilter("ignore")
    context = cl.create_some_context(interactive=False)
    queue, program = cl.CommandQueue(context), cl.Program(context, SOURCE).build()
    shared = {"np": np, "cl": cl, "cla": cla, "clmath": clmath, "tools": tools} | {
        "context": context,
        "queue": queue,
        "program": program,
        "advance": program.advance,
        "pool": tools.MemoryPool(tools.ImmediateAllocator(queue)),
        "axpy": ElementwiseKernel(context, "float a, float *x, float *y", "y[i] += a * x[i]"),
        "place": ElementwiseKernel(context, "int *x", "x[i] = i + (get_global_id(0) == 0)"),
        "weigh": ReductionKernel(context, np.int32, "0", "a + b", "i * x[i]", "int *x"),
        "running": InclusiveScanKernel(context, np.int32, "a + b", "0"),
    }
    outcomes = [entry for seed in range(seeds) for entry in run(seed, count, shared)]
    with open("outcomes.json", "w") as file:
        json.dump(outcomes, file)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
