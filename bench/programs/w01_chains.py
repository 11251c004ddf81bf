"""W1: long chains of arithmetic with several results. JAX traces the same source."""

import math
from collections.abc import Sequence

from program import Array, Arrays, Module, Program, Random, Size

RATE = 0.03


def normal_density(np: Module, x: Array) -> Array:
    return np.exp(-0.5 * x**2) / math.sqrt(2 * math.pi)


def normal_distribution(np: Module, x: Array) -> Array:
    """NumPy has no erf, so this is the usual polynomial approximation."""
    k = 1 / (1 + 0.2316419 * np.abs(x))
    series = k * (
        0.319381530 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429)))
    )
    tail = normal_density(np, x) * series
    return np.where(x > 0, 1 - tail, tail)


def options(np: Module, spot: Array, strike: Array, years: Array, volatility: Array) -> Arrays:
    """Black-Scholes prices, and the derivatives of the call's price."""
    root = np.sqrt(years)
    d1 = (np.log(spot / strike) + (RATE + 0.5 * volatility**2) * years) / (volatility * root)
    d2 = d1 - volatility * root
    discounted = strike * np.exp(-RATE * years)
    delta = normal_distribution(np, d1)
    exercised = normal_distribution(np, d2)
    density = normal_density(np, d1)
    call = spot * delta - discounted * exercised
    put = call - spot + discounted
    gamma = density / (spot * volatility * root)
    vega = spot * density * root
    theta = -spot * density * volatility / (2 * root) - RATE * discounted * exercised
    rho = years * discounted * exercised
    return call, put, delta, gamma, vega, theta, rho


def make_options(random: Random, n: int) -> Arrays:
    ranges = (50, 150), (50, 150), (0.1, 3), (0.1, 0.6)
    return tuple(random.uniform(low, high, n) for low, high in ranges)


# The law has the form of seawater's equation of state, with 145 made-up coefficients.
COEFFICIENTS = [
    [
        [math.cos(1 + i + 9 * j + 81 * k) / (1 + i + j + k) ** 2 for i in range(9 - j - k)]
        for j in range(9 - k)
    ]
    for k in range(5)
]


def horner(x: Array, coefficients: Sequence[Array]) -> Array:
    total = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        total = total * x + coefficient
    return total


def polynomial(np: Module, salinity: Array, temperature: Array, pressure: Array) -> Arrays:
    s = np.sqrt((salinity + 24) / 64)
    t = temperature / 40
    p = pressure * 1e-4
    terms = [horner(t, [horner(s, line) for line in plane]) for plane in COEFFICIENTS]
    volume = 9.7e-4 + 1e-5 * horner(p, terms)
    density = 1 / volume
    buoyancy = -9.81 * (density - 1025) / 1025
    return density, buoyancy


def make_polynomial(random: Random, n: int) -> Arrays:
    return random.uniform(30, 40, n), random.uniform(-2, 30, n), random.uniform(0, 6000, n)


PROGRAMS = [
    Program(
        "W1",
        "options",
        make_options,
        options,
        gpu=(Size(1 << 18), Size(1 << 24)),
        cpu=(Size(1 << 18), Size(1 << 20)),
        tiny=Size(50),
    ),
    Program(
        "W1",
        "polynomial",
        make_polynomial,
        polynomial,
        gpu=(Size(1 << 18), Size(1 << 24)),
        cpu=(Size(1 << 18), Size(1 << 20)),
        tiny=Size(50),
    ),
]
