"""W4: incompressible flow under a moving lid, with a pressure iteration that tests convergence."""

import numpy

from program import Array, Arrays, Module, Program, Random, Size, iterate

VISCOSITY = 0.01
DT = 0.0005
TOLERANCE = 1e-3
MOST_SWEEPS = 200


def d_dx(f: Array, dx: float) -> Array:
    return (f[1:-1, 2:] - f[1:-1, :-2]) / (2 * dx)


def d_dy(f: Array, dx: float) -> Array:
    return (f[2:, 1:-1] - f[:-2, 1:-1]) / (2 * dx)


def neighbours(f: Array) -> Array:
    return f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1]


def pressure_source(u: Array, v: Array, dx: float) -> Array:
    ux, uy, vx, vy = d_dx(u, dx), d_dy(u, dx), d_dx(v, dx), d_dy(v, dx)
    return dx**2 * ((ux + vy) / DT - ux**2 - 2 * uy * vx - vy**2)


def advanced(f: Array, u: Array, v: Array, push: Array, dx: float) -> Array:
    """The inner points of one component of the velocity, a step later."""
    centre = f[1:-1, 1:-1]
    advection = u[1:-1, 1:-1] * d_dx(f, dx) + v[1:-1, 1:-1] * d_dy(f, dx)
    return centre + DT * (VISCOSITY * (neighbours(f) - 4 * centre) / dx**2 - advection - push)


def solve_pressure(np: Module, p: Array, source: Array) -> None:
    for _ in range(MOST_SWEEPS):
        old = p.copy()
        p[1:-1, 1:-1] = 0.25 * (neighbours(old) - source)
        p[:, 0] = p[:, 1]
        p[:, -1] = p[:, -2]
        p[0] = p[1]
        p[-1] = 0
        if np.abs(p - old).max() < TOLERANCE * np.abs(p).max():
            break


def cavity(np: Module, u: Array, v: Array, p: Array, steps: int) -> Arrays:
    dx = 1 / (len(p) - 1)
    for _ in range(steps):
        solve_pressure(np, p, pressure_source(u, v, dx))
        old_u, old_v = u.copy(), v.copy()
        u[1:-1, 1:-1] = advanced(old_u, old_u, old_v, d_dx(p, dx), dx)
        v[1:-1, 1:-1] = advanced(old_v, old_u, old_v, d_dy(p, dx), dx)
        for f in (u, v):
            f[0] = 0
            f[:, 0] = 0
            f[:, -1] = 0
        u[-1] = 1
        v[-1] = 0
    return u, v, p


def cavity_port(jax: Module, u: Array, v: Array, p: Array, steps: int) -> Arrays:
    jnp = jax.numpy
    dx = 1 / (len(p) - 1)
    lid = (jnp.arange(len(p)) == len(p) - 1)[:, None]

    def step(u: Array, v: Array, p: Array) -> Arrays:
        source = pressure_source(u, v, dx)

        def sweep(state: Arrays) -> Arrays:
            old, count, _ = state
            p = jnp.where(lid, 0.0, jnp.pad(0.25 * (neighbours(old) - source), 1, mode="edge"))
            converged = jnp.abs(p - old).max() < TOLERANCE * jnp.abs(p).max()
            return p, count + 1, ~converged & (count + 1 < MOST_SWEEPS)

        p, _, _ = jax.lax.while_loop(lambda state: state[2], sweep, (p, 0, True))
        return (
            jnp.where(lid, 1.0, jnp.pad(advanced(u, u, v, d_dx(p, dx), dx), 1)),
            jnp.pad(advanced(v, u, v, d_dy(p, dx), dx), 1),
            p,
        )

    return iterate(jax, steps, step, (u, v, p), unroll=1)


def make(random: Random, n: int) -> Arrays:
    u, v = (numpy.pad(random.normal(0, 1e-3, (n - 2, n - 2)), 1) for _ in range(2))
    u[-1] = 1
    return u, v, numpy.zeros((n, n))


PROGRAMS = [
    Program(
        "W4",
        "cavity",
        make,
        cavity,
        port=cavity_port,
        writes=(0, 1, 2),
        gpu=(Size(81, steps=8), Size(129, steps=16)),
        cpu=(Size(81, steps=8), Size(129, steps=16)),
        tiny=Size(11, steps=2),
    ),
]
