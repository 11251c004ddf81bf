"""W11: matrix products with arithmetic around them. The row is left out of the means."""

import itertools

import numpy

from program import Array, Arrays, Module, Program, Random, Size, iterate

LEARNING_RATE = 0.05
CLASSES = 10
DT = 0.01


def gradients(np: Module, x: Array, targets: Array, parameters: Arrays) -> Arrays:
    w1, b1, w2, b2, w3, b3 = parameters
    h1 = np.maximum(x @ w1 + b1, 0)
    h2 = np.maximum(h1 @ w2 + b2, 0)
    scores = h2 @ w3 + b3
    e = np.exp(scores - scores.max(axis=1, keepdims=True))
    d3 = (e / e.sum(axis=1, keepdims=True) - targets) / len(x)
    d2 = (d3 @ w3.T) * (h2 > 0)
    d1 = (d2 @ w2.T) * (h1 > 0)
    return x.T @ d1, d1.sum(axis=0), h1.T @ d2, d2.sum(axis=0), h2.T @ d3, d3.sum(axis=0)


def network(np: Module, x: Array, targets: Array, *parameters: Array, steps: int) -> Arrays:
    """Train three layers by gradient descent."""
    for _ in range(steps):
        for i, slope in enumerate(gradients(np, x, targets, parameters)):
            parameter = parameters[i]
            parameter -= LEARNING_RATE * slope
    return parameters


def network_port(jax: Module, x: Array, targets: Array, *parameters: Array, steps: int) -> Arrays:
    def step(*parameters: Array) -> Arrays:
        slopes = gradients(jax.numpy, x, targets, parameters)
        return tuple(p - LEARNING_RATE * s for p, s in zip(parameters, slopes, strict=True))

    return iterate(jax, steps, step, parameters, unroll=1)


def make_network(random: Random, batch: int, width: int) -> Arrays:
    labels = random.integers(CLASSES, size=batch)
    arrays = [random.normal(size=(batch, width)), numpy.eye(CLASSES)[labels]]
    for before, after in itertools.pairwise((width, width, width, CLASSES)):
        arrays += [random.normal(0, before**-0.5, (before, after)), random.normal(0, 0.1, after)]
    return tuple(array.astype(numpy.float32) for array in arrays)


def contraction(np: Module, u: Array, metric: Array, d: Array, steps: int) -> Arrays:
    """Diffusion in spectral elements: a small matrix acts along each axis of many small cubes."""
    flat = len(u), len(d), -1
    for _ in range(steps):
        ur = metric * (d @ u.reshape(flat)).reshape(u.shape)
        us = metric * (d @ u)
        ut = metric * (u @ d.T)
        u -= DT * ((d.T @ ur.reshape(flat)).reshape(u.shape) + d.T @ us + ut @ d)
    return (u,)


def contraction_port(jax: Module, u: Array, metric: Array, d: Array, steps: int) -> Arrays:
    einsum = jax.numpy.einsum

    def step(u: Array) -> Arrays:
        r = einsum("li,eljk->eijk", d, metric * einsum("il,eljk->eijk", d, u))
        s = einsum("lj,eilk->eijk", d, metric * einsum("jl,eilk->eijk", d, u))
        t = einsum("lk,eijl->eijk", d, metric * einsum("kl,eijl->eijk", d, u))
        return (u - DT * (r + s + t),)

    return iterate(jax, steps, step, (u,), unroll=1)


def make_elements(random: Random, elements: int, order: int) -> Arrays:
    shape = elements, order, order, order
    d = random.normal(0, order**-0.5, (order, order))
    return random.random(shape), random.uniform(0.5, 1.5, shape), d


PROGRAMS = [
    Program(
        "W11",
        "network",
        make_network,
        network,
        port=network_port,
        writes=(2, 3, 4, 5, 6, 7),
        tolerance=1e-3,
        gpu=(Size(256, 256, steps=50), Size(4096, 2048, steps=4)),
        cpu=(Size(128, 128, steps=40), Size(1024, 512, steps=4)),
        tiny=Size(12, 16, steps=2),
    ),
    Program(
        "W11",
        "contraction",
        make_elements,
        contraction,
        port=contraction_port,
        writes=(0,),
        gpu=(Size(512, 8, steps=60), Size(16384, 8, steps=8)),
        cpu=(Size(64, 8, steps=40), Size(2048, 8, steps=4)),
        tiny=Size(3, 4, steps=2),
    ),
]
