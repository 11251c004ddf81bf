"""L1 to L4: loops whose steps the graph runs together."""

from h_rows import seven_points

from program import Array, Arrays, Module, Program, Random, Size, iterate


def five_points(u: Array) -> Array:
    return 0.2 * (u[1:-1, 1:-1] + u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])


def sweeps(np: Module, u: Array, steps: int) -> Arrays:
    inner, mean = (slice(1, -1),) * u.ndim, five_points if u.ndim == 2 else seven_points
    for _ in range(steps):
        u[inner] = mean(u)
    return (u,)


def sweeps_port(jax: Module, u: Array, steps: int) -> Arrays:
    jnp, mean = jax.numpy, five_points if u.ndim == 2 else seven_points

    def step(u: Array) -> Arrays:
        is_inner = jnp.pad(jnp.ones([n - 2 for n in u.shape], bool), 1)
        return (jnp.where(is_inner, jnp.pad(mean(u), 1), u),)

    return iterate(jax, steps, step, (u,), unroll=10)


def recurrence(np: Module, x: Array, decay: Array, axis: int) -> Arrays:
    lines, rates = np.moveaxis(x, axis, 0), np.moveaxis(decay, axis, 0)
    for i in range(1, len(lines)):
        lines[i] += rates[i] * lines[i - 1]
    return (x,)


def recurrence_port(jax: Module, x: Array, decay: Array, axis: int) -> Arrays:
    jnp = jax.numpy

    def step(last: Array, line: Arrays) -> Arrays:
        value = line[0] + line[1] * last
        return value, value

    lines, rates = jnp.moveaxis(x, axis, 0), jnp.moveaxis(decay, axis, 0)
    _, lines = jax.lax.scan(step, jnp.zeros_like(lines[0]), (lines, rates), unroll=4)
    return (jnp.moveaxis(lines, 0, axis),)


def swing(x: Array, v: Array, stiffness: Array) -> Arrays:
    v = v + 0.01 * (0.3 * (x.sum() / len(x) - x) - stiffness * x)
    return x + 0.01 * v, v


def oscillators(np: Module, x: Array, v: Array, stiffness: Array, steps: int) -> Arrays:
    for _ in range(steps):
        x, v = swing(x, v, stiffness)
    return x, v


def oscillators_port(jax: Module, x: Array, v: Array, stiffness: Array, steps: int) -> Arrays:
    return iterate(jax, steps, lambda x, v: swing(x, v, stiffness), (x, v), unroll=10)


def make_field(random: Random, *shape: int) -> Arrays:
    return (random.random(shape),)


def make_lines(random: Random, *shape: int) -> Arrays:
    return random.random(shape), random.random(shape)


def make_oscillators(random: Random, n: int) -> Arrays:
    return random.normal(size=n), random.normal(size=n), random.uniform(0.5, 2, n)


def sweep_row(row: str, name: str, target: float, gpu: Size, cpu: Size) -> Program:
    tiny = Size(*[7] * len(gpu.extents), steps=3)
    return Program(
        row,
        name,
        make_field,
        sweeps,
        (gpu,),
        (cpu,),
        tiny,
        sweeps_port,
        writes=(0,),
        target=target,
        against="stepwise" if row == "L1" else "jax",
    )


PROGRAMS = [
    sweep_row("L1", "sweeps-4096", 2, Size(4096, 4096, steps=480), Size(4096, 4096, steps=48)),
    sweep_row(
        "L1", "sweeps-256", 1.3, Size(256, 256, 256, steps=96), Size(256, 256, 256, steps=24)
    ),
    sweep_row("L2", "sweeps-700", 2.5, *[Size(700, 700, steps=480)] * 2),
    sweep_row("L2", "sweeps-128", 2.5, *[Size(128, 128, steps=480)] * 2),
    *(
        Program(
            "L3",
            name,
            make_lines,
            recurrence,
            port=recurrence_port,
            writes=(0,),
            target=5,
            against="jax",
            gpu=(size,),
            cpu=(size,),
            tiny=Size(5, 6, **size.options),
        )
        for name, size in (("down", Size(1000, 2048, axis=0)), ("across", Size(2048, 1000, axis=1)))
    ),
    Program(
        "L4",
        "oscillators",
        make_oscillators,
        oscillators,
        port=oscillators_port,
        target=2,
        against="jax",
        gpu=(Size(32, steps=2000),),
        cpu=(Size(32, steps=2000),),
        tiny=Size(4, steps=3),
    ),
]
