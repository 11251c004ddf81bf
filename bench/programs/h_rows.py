"""H1 to H4: the host's time for an operation, and single passes against a device copy."""

import numpy
from w07_rows import make_rows, softmax

from program import Array, Arrays, Module, Program, Random, Size


def small_loop(np: Module, u: Array, k: Array, steps: int) -> Arrays:
    """Each step has 5, 4, 9 and 6 operations and slices, on its four lines."""
    for _ in range(steps):
        flux = k[1:] * (u[1:] - u[:-1])
        spread = 0.2 * (flux[1:] - flux[:-1])
        growth = 0.01 * u[1:-1] * (1 - u[1:-1]) * (u[1:-1] - 0.3) + 0.001
        u[1:-1] = np.minimum(0.999 * u[1:-1] + spread + growth, 1.0)
    return (u,)


def norm(np: Module, a: Array, b: Array) -> Arrays:
    return (np.sqrt(1 + a * a + b * b),)


def distance(np: Module, a: Array, b: Array) -> Arrays:
    return (np.sum((a - b) ** 2),)


def five_point(np: Module, a: Array, b: Array) -> Arrays:
    b[1:-1, 1:-1] = 0.2 * (a[1:-1, 1:-1] + a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2])
    return (b,)


def five_point_port(jax: Module, a: Array, b: Array) -> Arrays:
    total = a[1:-1, 1:-1] + a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2]
    return (b.at[1:-1, 1:-1].set(0.2 * total),)


def seven_points(a: Array) -> Array:
    return (1 / 7) * (
        a[1:-1, 1:-1, 1:-1]
        + a[2:, 1:-1, 1:-1]
        + a[:-2, 1:-1, 1:-1]
        + a[1:-1, 2:, 1:-1]
        + a[1:-1, :-2, 1:-1]
        + a[1:-1, 1:-1, 2:]
        + a[1:-1, 1:-1, :-2]
    )


def seven_point(np: Module, a: Array, b: Array) -> Arrays:
    b[1:-1, 1:-1, 1:-1] = seven_points(a)
    return (b,)


def seven_point_port(jax: Module, a: Array, b: Array) -> Arrays:
    return (b.at[1:-1, 1:-1, 1:-1].set(seven_points(a)),)


def make_doubles(random: Random, *shape: int) -> Arrays:
    return random.random(shape), random.random(shape)


def make_floats(random: Random, n: int) -> Arrays:
    return random.random(n, numpy.float32), random.random(n, numpy.float32)


PROGRAMS = [
    Program(
        "H1",
        "small-loop",
        make_doubles,
        small_loop,
        writes=(0,),
        operations=24,
        target=0.5,
        gpu=(Size(32, steps=1000),),
        cpu=(Size(32, steps=1000),),
        tiny=Size(32, steps=3),
    ),
    *(
        Program(
            "H2",
            run.__name__,
            make_floats,
            run,
            tolerance=1e-4,
            passes=passes,
            target=target,
            gpu=(Size(1 << 26),),
            cpu=(Size(1 << 24),),
            tiny=Size(100),
        )
        for run, passes, target in ((norm, 3, 1.05), (distance, 2, 1.08))
    ),
    Program(
        "H3",
        "five-point",
        make_doubles,
        five_point,
        port=five_point_port,
        writes=(1,),
        passes=2,
        target=1.15,
        gpu=(Size(6144, 6144),),
        cpu=(Size(2560, 2560),),
        tiny=Size(9, 12),
    ),
    Program(
        "H3",
        "seven-point",
        make_doubles,
        seven_point,
        port=seven_point_port,
        writes=(1,),
        passes=2,
        target=1.15,
        gpu=(Size(320, 320, 320),),
        cpu=(Size(192, 192, 192),),
        tiny=Size(5, 6, 7),
    ),
    Program(
        "H4",
        "softmax",
        make_rows,
        softmax,
        tolerance=1e-4,
        passes=2,
        target=1.25,
        gpu=(Size(16384, 4096),),
        cpu=(Size(4096, 4096),),
        tiny=Size(3, 32),
    ),
]
