"""W7: softmax and layer norm of float32 rows, short and long. JAX traces the same source."""

import numpy

from program import Array, Arrays, Module, Program, Random, Size


def softmax(np: Module, x: Array) -> Arrays:
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return (e / e.sum(axis=1, keepdims=True),)


def layer_norm(np: Module, x: Array, gain: Array, bias: Array) -> Arrays:
    mean = x.mean(axis=1, keepdims=True)
    variance = ((x - mean) ** 2).mean(axis=1, keepdims=True)
    return (gain * (x - mean) / np.sqrt(variance + 1e-5) + bias,)


def make_rows(random: Random, rows: int, length: int) -> Arrays:
    x = random.random((rows, length), numpy.float32)
    x *= 8
    return (x,)


def make_layer(random: Random, rows: int, length: int) -> Arrays:
    return *make_rows(random, rows, length), *random.random((2, length), numpy.float32)


PROGRAMS = [
    Program(
        "W7",
        f"{name}-{length}",
        make,
        run,
        tolerance=1e-4,
        gpu=(Size((1 << 21) // length, length), Size((1 << 26) // length, length)),
        cpu=(Size((1 << 22) // length, length), Size((1 << 24) // length, length)),
        tiny=Size(3, length),
    )
    for name, make, run in (("softmax", make_rows, softmax), ("layer-norm", make_layer, layer_norm))
    for length in (32, 1024, 32768)
]
