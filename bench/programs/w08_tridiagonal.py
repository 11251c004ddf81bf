"""W8: implicit diffusion of a 3-D field, by tridiagonal solves along each axis in turn."""

from program import Array, Arrays, Module, Program, Random, Size, iterate


def solve(np: Module, lower: Array, diagonal: Array, upper: Array, x: Array) -> None:
    """The Thomas algorithm along the first axis. The solution replaces the right side, x."""
    factor = np.empty_like(x)
    factor[0] = upper[0] / diagonal[0]
    x[0] /= diagonal[0]
    for i in range(1, len(x)):
        pivot = diagonal[i] - lower[i] * factor[i - 1]
        factor[i] = upper[i] / pivot
        x[i] = (x[i] - lower[i] * x[i - 1]) / pivot
    for i in range(len(x) - 2, -1, -1):
        x[i] -= factor[i] * x[i + 1]


def tridiagonal(np: Module, u: Array, conductivity: Array, steps: int) -> Arrays:
    for _ in range(steps):
        for axis in range(3):
            k = np.moveaxis(conductivity, axis, 0)
            solve(np, -k, 1 + 2 * k, -k, np.moveaxis(u, axis, 0))
    return (u,)


def tridiagonal_port(jax: Module, u: Array, conductivity: Array, steps: int) -> Arrays:
    jnp = jax.numpy

    def forward(last: Arrays, line: Arrays) -> tuple[Arrays, Arrays]:
        (factor, solved), (k, x) = last, line
        pivot = 1 + 2 * k + k * factor
        result = -k / pivot, (x + k * solved) / pivot
        return result, result

    def backward(last: Array, line: Arrays) -> Arrays:
        x = line[1] - line[0] * last
        return x, x

    def step(u: Array) -> Arrays:
        for axis in range(3):
            k, x = jnp.moveaxis(conductivity, axis, 0), jnp.moveaxis(u, axis, 0)
            zero = jnp.zeros_like(x[0])
            _, lines = jax.lax.scan(forward, (zero, zero), (k, x), unroll=4)
            _, x = jax.lax.scan(backward, zero, lines, reverse=True, unroll=4)
            u = jnp.moveaxis(x, 0, axis)
        return (u,)

    return iterate(jax, steps, step, (u,), unroll=1)


def make(random: Random, *shape: int) -> Arrays:
    return random.random(shape), random.uniform(0.5, 2, shape)


PROGRAMS = [
    Program(
        "W8",
        "tridiagonal",
        make,
        tridiagonal,
        port=tridiagonal_port,
        writes=(0,),
        gpu=(Size(64, 64, 64, steps=3), Size(256, 256, 256, steps=1)),
        cpu=(Size(32, 32, 32, steps=10), Size(128, 128, 128, steps=1)),
        tiny=Size(4, 5, 6, steps=1),
    ),
]
