"""W9: iterations of products with vectors, whose scalars need never leave the device."""

import numpy

from program import Array, Arrays, Module, Program, Random, Size, iterate

LEARNING_RATE = 0.5
DECAY = 1e-3


def conjugate_gradients(np: Module, a: Array, b: Array, steps: int) -> Arrays:
    x = np.zeros_like(b)
    r = b.copy()
    p = r.copy()
    residual = r @ r
    for _ in range(steps):
        ap = a @ p
        alpha = residual / (p @ ap)
        x += alpha * p
        r -= alpha * ap
        previous, residual = residual, r @ r
        p = r + (residual / previous) * p
    return (x,)


def conjugate_gradients_port(jax: Module, a: Array, b: Array, steps: int) -> Arrays:
    def step(x: Array, r: Array, p: Array, previous: Array) -> Arrays:
        ap = a @ p
        alpha = previous / (p @ ap)
        r = r - alpha * ap
        residual = r @ r
        return x + alpha * p, r, r + (residual / previous) * p, residual

    return iterate(jax, steps, step, (jax.numpy.zeros_like(b), b, b, b @ b))[:1]


def make_system(random: Random, n: int) -> Arrays:
    # An even spectrum keeps the iteration from magnifying the libraries' differences in rounding.
    w = random.normal(size=n)
    a = numpy.outer(w, w)
    a /= n
    a[numpy.diag_indices(n)] += numpy.linspace(1, 300, n)
    return a, random.normal(size=n)


def gradients(np: Module, x: Array, y: Array, weights: Array, bias: Array) -> Arrays:
    p = 1 / (1 + np.exp(-(x @ weights + bias)))
    loss = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
    error = p - y
    return x.T @ error / len(y) + DECAY * weights, error.mean(), loss


def logistic(np: Module, x: Array, y: Array, steps: int) -> Arrays:
    weights = np.zeros(x.shape[1])
    bias = 0.0
    losses = np.zeros(steps)
    for i in range(steps):
        slope, bias_slope, losses[i] = gradients(np, x, y, weights, bias)
        weights -= LEARNING_RATE * slope
        bias -= LEARNING_RATE * bias_slope
    return weights, bias, losses


def logistic_port(jax: Module, x: Array, y: Array, steps: int) -> Arrays:
    jnp = jax.numpy

    def step(state: Arrays, _: None) -> tuple[Arrays, Array]:
        weights, bias = state
        slope, bias_slope, loss = gradients(jnp, x, y, weights, bias)
        return (weights - LEARNING_RATE * slope, bias - LEARNING_RATE * bias_slope), loss

    start = jnp.zeros(x.shape[1]), jnp.zeros(())
    state, losses = jax.lax.scan(step, start, length=steps, unroll=2)
    return *state, losses


def make_samples(random: Random, n: int, features: int) -> Arrays:
    x = random.uniform(-1, 1, (n, features))
    score = x @ random.normal(0, features**-0.5, features) + random.normal(0.3, 0.5, n)
    return x, (score > 0).astype(float)


PROGRAMS = [
    Program(
        "W9",
        "conjugate-gradients",
        make_system,
        conjugate_gradients,
        port=conjugate_gradients_port,
        tolerance=1e-7,
        gpu=(Size(1024, steps=200), Size(8192, steps=60)),
        cpu=(Size(768, steps=200), Size(2560, steps=60)),
        tiny=Size(24, steps=4),
    ),
    Program(
        "W9",
        "logistic",
        make_samples,
        logistic,
        port=logistic_port,
        gpu=(Size(10_000, 32, steps=150), Size(1 << 19, 64, steps=50)),
        cpu=(Size(4000, 32, steps=150), Size(100_000, 64, steps=20)),
        tiny=Size(30, 5, steps=3),
    ),
]
