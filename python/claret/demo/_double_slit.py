"""A wave passes through two slits. This is plain NumPy; the demo changes only the import."""

import math

import numpy as np


def simulate(n: int = 1000, steps: int = 1400) -> np.ndarray:
    x = np.arange(n)
    y = x[:, None] - n // 2
    wall = (abs(x - n // 5) < 4) & (abs(abs(y) - n // 16) > n // 100)
    u = np.zeros((n, n), np.float32)  # the height of the wave
    v = np.zeros((n, n), np.float32)  # its rate of change
    for step in range(steps):
        u[:, 0] = math.sin(0.15 * step)
        around = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
        v[1:-1, 1:-1] += 0.4 * (around - 4 * u[1:-1, 1:-1])
        u = np.where(wall, 0, u + v)
    return u
