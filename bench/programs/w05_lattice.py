"""W5: lattice Boltzmann flow past a cylinder, with nine velocities along the last axis."""

import numpy

from program import Array, Arrays, Module, Program, Random, Size, iterate

CX = [0, 0, 1, 1, 1, 0, -1, -1, -1]
CY = [0, 1, 1, 0, -1, -1, -1, 0, 1]
WEIGHTS = [4 / 9, *[1 / 9, 1 / 36] * 4]
OPPOSITE = [0, 5, 6, 7, 8, 1, 2, 3, 4]
TAU = 0.6


def equilibrium(weight: Array, rho: Array, along: Array, speed_squared: Array) -> Array:
    return weight * rho * (1 + 3 * along + 4.5 * along**2 - 1.5 * speed_squared)


def lattice(np: Module, f: Array, solid: Array, steps: int) -> Arrays:
    cx, cy, weights, opposite = map(np.asarray, (CX, CY, WEIGHTS, OPPOSITE))
    for _ in range(steps):
        for i in range(9):
            f[:, :, i] = np.roll(f[:, :, i], (CY[i], CX[i]), axis=(0, 1))
        bounced = f[solid][:, opposite]
        rho = f.sum(axis=2, keepdims=True)
        ux = (f * cx).sum(axis=2, keepdims=True) / rho
        uy = (f * cy).sum(axis=2, keepdims=True) / rho
        f += (equilibrium(weights, rho, cx * ux + cy * uy, ux**2 + uy**2) - f) / TAU
        f[solid] = bounced
    return (f,)


def lattice_port(jax: Module, f: Array, solid: Array, steps: int) -> Arrays:
    """With an array for each velocity, a whole step is elementwise and contiguous."""
    jnp = jax.numpy

    def step(*planes: Array) -> Arrays:
        f = [jnp.roll(planes[i], (CY[i], CX[i]), axis=(0, 1)) for i in range(9)]
        rho = sum(f)
        ux = sum(c * plane for c, plane in zip(CX, f, strict=True) if c) / rho
        uy = sum(c * plane for c, plane in zip(CY, f, strict=True) if c) / rho

        def collided(i: int) -> Array:
            goal = equilibrium(WEIGHTS[i], rho, CX[i] * ux + CY[i] * uy, ux**2 + uy**2)
            return f[i] + (goal - f[i]) / TAU

        return tuple(jnp.where(solid, f[OPPOSITE[i]], collided(i)) for i in range(9))

    planes = iterate(jax, steps, step, tuple(f[:, :, i] for i in range(9)))
    return (jnp.stack(planes, axis=2),)


def make(random: Random, height: int, width: int) -> Arrays:
    f = equilibrium(numpy.array(WEIGHTS), 1.0, 0.05 * numpy.array(CX), 0.05**2)
    y, x = numpy.ogrid[:height, :width]
    solid = (x - width / 4) ** 2 + (y - height / 2) ** 2 < (height / 5) ** 2
    return f * random.uniform(0.99, 1.01, (height, width, 9)), solid


PROGRAMS = [
    Program(
        "W5",
        "lattice",
        make,
        lattice,
        port=lattice_port,
        writes=(0,),
        gpu=(Size(100, 400, steps=150), Size(1024, 2048, steps=30)),
        cpu=(Size(32, 96, steps=40), Size(200, 400, steps=8)),
        tiny=Size(8, 12, steps=3),
    ),
]
