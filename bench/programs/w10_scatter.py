"""W10: programs that gather and scatter: a plasma of particles in cells, and k-means."""

import math

from program import Array, Arrays, Module, Program, Random, Size, iterate

LENGTH = 8 * math.pi
DT = 0.05


def locate(np: Module, x: Array, cells: int) -> Arrays:
    """The grid points on either side of each particle, and the share of the right one."""
    scaled = x * (cells / LENGTH)
    below = np.floor(scaled)
    left = below.astype(np.int64) % cells
    return left, (left + 1) % cells, scaled - below


def electric_field(np: Module, density: Array) -> Array:
    cells = len(density)
    k = 2 * math.pi * np.fft.rfftfreq(cells, LENGTH / cells)
    # The ions cancel the mean charge, so the first mode is left out.
    inverse = np.where(k > 0, 1 / np.maximum(k, 1e-30), 0.0)
    return np.fft.irfft(1j * inverse * np.fft.rfft(density), cells)


def plasma(np: Module, x: Array, v: Array, cells: int, steps: int) -> Arrays:
    for _ in range(steps):
        left, right, share = locate(np, x, cells)
        density = np.bincount(left, weights=1 - share, minlength=cells)
        density += np.bincount(right, weights=share, minlength=cells)
        field = electric_field(np, density * (cells / len(x)))
        v -= DT * ((1 - share) * field[left] + share * field[right])
        x += DT * v
        x %= LENGTH
    return x, v


def plasma_port(jax: Module, x: Array, v: Array, cells: int, steps: int) -> Arrays:
    jnp = jax.numpy

    def step(x: Array, v: Array) -> Arrays:
        left, right, share = locate(jnp, x, cells)
        density = jnp.zeros(cells).at[left].add(1 - share).at[right].add(share)
        field = electric_field(jnp, density * (cells / len(x)))
        v = v - DT * ((1 - share) * field[left] + share * field[right])
        return (x + DT * v) % LENGTH, v

    return iterate(jax, steps, step, (x, v), unroll=1)


def make_beams(random: Random, n: int) -> Arrays:
    return random.uniform(0, LENGTH, n), random.choice([-1.0, 1.0], n) + random.normal(0, 0.2, n)


def k_means(np: Module, points: Array, clusters: int, steps: int) -> Arrays:
    centres = points[:clusters].copy()
    for _ in range(steps):
        distances = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
        labels = distances.argmin(axis=1)
        counts = np.maximum(np.bincount(labels, minlength=clusters), 1)
        for j in range(points.shape[1]):
            centres[:, j] = np.bincount(labels, weights=points[:, j], minlength=clusters) / counts
    return centres, labels


def k_means_port(jax: Module, points: Array, clusters: int, steps: int) -> Arrays:
    jnp = jax.numpy

    def step(centres: Array, _: Array) -> Arrays:
        squares = ((points[:, j, None] - centres[:, j]) ** 2 for j in range(points.shape[1]))
        labels = jnp.argmin(sum(squares), axis=1)
        if jax.default_backend() == "cpu":
            counts = jnp.bincount(labels, length=clusters)
            sums = jax.ops.segment_sum(points, labels, clusters)
        else:
            # On a GPU a scatter into so few places would be a queue of atomic additions.
            members = jax.nn.one_hot(labels, clusters, dtype=points.dtype)
            counts, sums = members.sum(axis=0), members.T @ points
        return sums / jnp.maximum(counts, 1)[:, None], labels

    return iterate(jax, steps, step, (points[:clusters], jnp.zeros(len(points), int)), unroll=1)


def make_points(random: Random, n: int, features: int) -> Arrays:
    return (random.normal(size=(n, features)),)


PROGRAMS = [
    Program(
        "W10",
        "plasma",
        make_beams,
        plasma,
        port=plasma_port,
        writes=(0, 1),
        gpu=(Size(100_000, cells=512, steps=80), Size(1 << 23, cells=4096, steps=15)),
        cpu=(Size(10_000, cells=128, steps=60), Size(500_000, cells=1024, steps=6)),
        tiny=Size(200, cells=16, steps=2),
    ),
    Program(
        "W10",
        "k-means",
        make_points,
        k_means,
        port=k_means_port,
        gpu=(Size(20_000, 4, clusters=16, steps=60), Size(1 << 20, 8, clusters=32, steps=6)),
        cpu=(Size(2000, 4, clusters=16, steps=20), Size(30_000, 8, clusters=32, steps=3)),
        tiny=Size(60, 3, clusters=4, steps=2),
    ),
]
