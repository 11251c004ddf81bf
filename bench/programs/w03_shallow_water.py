"""W3: shallow water in a rotating basin, on a staggered grid with limited slopes and walls.

The depth h has a ring of ghost cells. The velocities u and v lie on the faces of the true cells.
"""

import numpy

from program import Array, Arrays, Module, Program, Random, Size, iterate

GRAVITY = 9.81
CORIOLIS = 0.01
DT = 0.05


def minmod(np: Module, a: Array, b: Array) -> Array:
    return np.where(a * b > 0, np.sign(a) * np.minimum(np.abs(a), np.abs(b)), 0.0)


def fluxes(np: Module, h: Array, u: Array, v: Array) -> Arrays:
    """The flow of water through each inner face, from the upwind side."""
    depth = h[1:-1, 1:-1]
    dx = h[1:, 1:-1] - h[:-1, 1:-1]
    dy = h[1:-1, 1:] - h[1:-1, :-1]
    slope_x = minmod(np, dx[:-1], dx[1:])
    slope_y = minmod(np, dy[:, :-1], dy[:, 1:])
    east, west = depth + 0.5 * slope_x, depth - 0.5 * slope_x
    north, south = depth + 0.5 * slope_y, depth - 0.5 * slope_y
    return (
        u[1:-1] * np.where(u[1:-1] > 0, east[:-1], west[1:]),
        v[:, 1:-1] * np.where(v[:, 1:-1] > 0, north[:, :-1], south[:, 1:]),
    )


def accelerations(np: Module, h: Array, u: Array, v: Array) -> Arrays:
    u_centre = 0.5 * (u[1:] + u[:-1])
    v_centre = 0.5 * (v[:, 1:] + v[:, :-1])
    head = GRAVITY * h[1:-1, 1:-1] + 0.5 * (u_centre**2 + v_centre**2)
    return (
        0.5 * CORIOLIS * (v_centre[1:] + v_centre[:-1]) - (head[1:] - head[:-1]),
        -0.5 * CORIOLIS * (u_centre[:, 1:] + u_centre[:, :-1]) - (head[:, 1:] - head[:, :-1]),
    )


def shallow_water(np: Module, h: Array, u: Array, v: Array, steps: int) -> Arrays:
    flux_x = np.zeros_like(u)
    flux_y = np.zeros_like(v)
    for _ in range(steps):
        flux_x[1:-1], flux_y[:, 1:-1] = fluxes(np, h, u, v)
        h[1:-1, 1:-1] -= DT * (flux_x[1:] - flux_x[:-1] + flux_y[:, 1:] - flux_y[:, :-1])
        h[0] = h[1]
        h[-1] = h[-2]
        h[:, 0] = h[:, 1]
        h[:, -1] = h[:, -2]
        du, dv = accelerations(np, h, u, v)
        u[1:-1] += DT * du
        v[:, 1:-1] += DT * dv
    return h, u, v


def shallow_water_port(jax: Module, h: Array, u: Array, v: Array, steps: int) -> Arrays:
    jnp = jax.numpy

    def with_walls(x: Array, y: Array) -> Arrays:
        return jnp.pad(x, ((1, 1), (0, 0))), jnp.pad(y, ((0, 0), (1, 1)))

    def step(h: Array, u: Array, v: Array) -> Arrays:
        flux_x, flux_y = with_walls(*fluxes(jnp, h, u, v))
        outflow = flux_x[1:] - flux_x[:-1] + flux_y[:, 1:] - flux_y[:, :-1]
        h = jnp.pad(h[1:-1, 1:-1] - DT * outflow, 1, mode="edge")
        du, dv = with_walls(*accelerations(jnp, h, u, v))
        return h, u + DT * du, v + DT * dv

    return iterate(jax, steps, step, (h, u, v))


def make(random: Random, n: int) -> Arrays:
    x = numpy.linspace(-1, 1, n)
    bump = numpy.outer(numpy.exp(-20 * (x - 0.3) ** 2), numpy.exp(-20 * x**2))
    h = numpy.pad(1 + 0.3 * bump + 0.01 * random.random((n, n)), 1, mode="edge")
    return h, numpy.zeros((n + 1, n)), numpy.zeros((n, n + 1))


PROGRAMS = [
    Program(
        "W3",
        "shallow-water",
        make,
        shallow_water,
        port=shallow_water_port,
        writes=(0, 1, 2),
        gpu=(Size(256, steps=150), Size(2048, steps=60)),
        cpu=(Size(64, steps=100), Size(384, steps=20)),
        tiny=Size(10, steps=3),
    ),
]
