"""W6: gravitating bodies, with the forces between all pairs found by broadcasting."""

from program import Array, Arrays, Module, Program, Random, Size, iterate

SOFTENING = 0.1
DT = 0.001


def acceleration(np: Module, position: Array, mass: Array) -> Array:
    apart = position[None, :, :] - position[:, None, :]
    squared = (apart**2).sum(axis=2) + SOFTENING**2
    pull = mass / (squared * np.sqrt(squared))
    return (apart * pull[:, :, None]).sum(axis=1)


def bodies(np: Module, position: Array, velocity: Array, mass: Array, steps: int) -> Arrays:
    for _ in range(steps):
        velocity += DT * acceleration(np, position, mass)
        position += DT * velocity
    return position, velocity


def bodies_port(jax: Module, position: Array, velocity: Array, mass: Array, steps: int) -> Arrays:
    """One reduction with three results leaves XLA nothing of size n² to store."""

    def add(left: Arrays, right: Arrays) -> Arrays:
        return tuple(a + b for a, b in zip(left, right, strict=True))

    def step(position: Array, velocity: Array) -> Arrays:
        apart = [x[None, :] - x[:, None] for x in position]
        pull = mass * jax.lax.rsqrt(sum(d**2 for d in apart) + SOFTENING**2) ** 3
        sums = jax.lax.reduce(tuple(d * pull for d in apart), (0.0, 0.0, 0.0), add, (1,))
        velocity = velocity + DT * jax.numpy.stack(sums)
        return position + DT * velocity, velocity

    return tuple(x.T for x in iterate(jax, steps, step, (position.T, velocity.T)))


def make(random: Random, n: int) -> Arrays:
    return random.normal(size=(n, 3)), random.normal(0, 0.1, (n, 3)), random.uniform(1, 2, n) / n


PROGRAMS = [
    Program(
        "W6",
        "bodies",
        make,
        bodies,
        port=bodies_port,
        writes=(0, 1),
        gpu=(Size(512, steps=200), Size(4096, steps=20)),
        cpu=(Size(128, steps=30), Size(1024, steps=2)),
        tiny=Size(20, steps=2),
    ),
]
