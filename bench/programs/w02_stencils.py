"""W2: stencils in place, for hundreds of steps.

The ports pad the update to the whole field, which XLA makes one kernel. With `.at[].set` it
would store the update first and then copy it in.
"""

import numpy

from program import Array, Arrays, Module, Program, Random, Size, iterate

DIFFUSION = 0.2


def heat_1d(np: Module, u: Array, steps: int) -> Arrays:
    for _ in range(steps):
        u[1:-1] += DIFFUSION * (u[2:] - 2 * u[1:-1] + u[:-2])
    return (u,)


def heat_1d_port(jax: Module, u: Array, steps: int) -> Arrays:
    def step(u: Array) -> Arrays:
        return (u + jax.numpy.pad(DIFFUSION * (u[2:] - 2 * u[1:-1] + u[:-2]), 1),)

    return iterate(jax, steps, step, (u,), unroll=10)


def laplacian_2d(u: Array) -> Array:
    return u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]


def heat_2d(np: Module, u: Array, steps: int) -> Arrays:
    for _ in range(steps):
        old = u.copy()
        u[1:-1, 1:-1] = old[1:-1, 1:-1] + DIFFUSION * laplacian_2d(old)
    return (u,)


def heat_2d_port(jax: Module, u: Array, steps: int) -> Arrays:
    def step(u: Array) -> Arrays:
        return (u + jax.numpy.pad(DIFFUSION * laplacian_2d(u), 1),)

    return iterate(jax, steps, step, (u,), unroll=10)


def laplacian_3d(u: Array) -> Array:
    return (
        u[2:, 1:-1, 1:-1]
        + u[:-2, 1:-1, 1:-1]
        + u[1:-1, 2:, 1:-1]
        + u[1:-1, :-2, 1:-1]
        + u[1:-1, 1:-1, 2:]
        + u[1:-1, 1:-1, :-2]
        - 6 * u[1:-1, 1:-1, 1:-1]
    )


def wave_3d(np: Module, u: Array, before: Array, courant: Array, steps: int) -> Arrays:
    inner = (slice(1, -1),) * 3
    for _ in range(steps):
        before[inner] = 2 * u[inner] - before[inner] + courant[inner] ** 2 * laplacian_3d(u)
        u, before = before, u
    return u, before


def wave_3d_port(jax: Module, u: Array, before: Array, courant: Array, steps: int) -> Arrays:
    def step(u: Array, before: Array) -> Arrays:
        # The rim is zero in both fields, so it stays zero.
        return 2 * u - before + courant**2 * jax.numpy.pad(laplacian_3d(u), 1), u

    return iterate(jax, steps, step, (u, before), unroll=10)


def make_heat(random: Random, *shape: int) -> Arrays:
    return (random.random(shape),)


def make_wave(random: Random, n: int) -> Arrays:
    u = numpy.pad(random.uniform(-1, 1, (n - 2,) * 3), 1)
    return u, u.copy(), random.uniform(0.3, 0.5, u.shape)


PROGRAMS = [
    Program(
        "W2",
        "heat-1d",
        make_heat,
        heat_1d,
        port=heat_1d_port,
        writes=(0,),
        gpu=(Size(1 << 14, steps=900), Size(1 << 23, steps=200)),
        cpu=(Size(1 << 14, steps=900), Size(1 << 18, steps=200)),
        tiny=Size(40, steps=3),
    ),
    Program(
        "W2",
        "heat-2d",
        make_heat,
        heat_2d,
        port=heat_2d_port,
        writes=(0,),
        gpu=(Size(256, 256, steps=600), Size(4096, 4096, steps=200)),
        cpu=(Size(128, 128, steps=480), Size(384, 384, steps=200)),
        tiny=Size(9, 12, steps=3),
    ),
    Program(
        "W2",
        "wave-3d",
        make_wave,
        wave_3d,
        port=wave_3d_port,
        writes=(0, 1),
        gpu=(Size(64, steps=400), Size(256, steps=100)),
        cpu=(Size(24, steps=300), Size(52, steps=100)),
        tiny=Size(7, steps=3),
    ),
]
