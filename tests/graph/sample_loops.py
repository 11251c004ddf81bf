"""Loops of each form that the graph knows, and inputs for them.

Each loop is a function of the array module, a number of turns and its arrays. It gives the values
that it has made, and its arguments are results too.
"""

import numpy as np

GRID = (131, 150)  # More than one group takes, and no multiple of a tile.


def inputs(*shapes, dtype="i4"):
    """Integers wrap around, so they never forget a mistake. Floats use all their bits."""
    rng = np.random.default_rng(0)
    scale = 1 if np.dtype(dtype).kind == "f" else 100
    return [(rng.uniform(-1, 1, shape) * scale).astype(dtype) for shape in shapes]


# Loops over slices


def down_rows(xp, turns, m):
    for i in range(turns):
        m[i + 1] += m[i] * 3


def back_along_columns(xp, turns, m):
    for i in range(turns):
        m[:, -3 - i] = m[:, -2 - i] * 3 - m[:, -1 - i] + i


def interleaved(xp, turns, m):
    for i in range(turns):
        m[2 * i + 2] += m[2 * i + 1] - m[2 * i]
        m[2 * i + 3] -= m[2 * i + 1] * 3


def from_a_fixed_row(xp, turns, m):
    for i in range(turns):
        m[i + 1] += m[0]


def carrying_a_row(xp, turns, m, weights):
    state = m[0].copy()
    for i in range(turns):
        state = state * 3 + m[i] * weights[i]
        m[i] = state
    return (state,)


def tridiagonal(xp, turns, c, d):
    for i in range(turns):
        scale = 1 / (4 - c[i])
        c[i + 1] *= scale
        d[i + 1] = (d[i + 1] - d[i]) * scale
    for i in reversed(range(turns)):
        d[i] -= c[i] * d[i + 1]
    return (scale,)


def along_lines(xp, turns, m):
    for i in range(turns):
        m[..., i + 1] += m[..., i] * 3 - m[..., i + 2] + i


def filtering_lines(xp, turns, m, signal, weights):
    state, older = m[:, 0].copy(), m[:, 1].copy()
    for i in range(turns):
        state, older = state * 3 - older + signal[:, -1 - i] * weights[i], state
        m[:, i] = state
    return (older,)


def tridiagonal_along_lines(xp, turns, c, d):
    return tridiagonal(xp, turns, c.T, d.T)


# Loops over whole arrays


def oscillator(xp, turns, x, v):
    for i in range(turns):
        x = x + v * 3
        v = v - x + i
    return x, v


def fibonacci(xp, turns, a, b):
    for _ in range(turns):
        a, b = b, a * 3 + b
    return a, b


def through_scratch(xp, turns, x, scratch):
    for _ in range(turns):
        xp.multiply(x, 3, out=scratch)
        x += scratch + 1


def coupled_by_a_total(xp, turns, x, trace):
    for i in range(turns):
        total = x.max()
        x[1:] += x[:-1] * 3 + total
        trace[i] = total
    return (total,)


def sliding(xp, turns, x):
    for i in range(turns):
        x[i + 1 : i + 6] += x[i : i + 5] * 3


# Stencils


def in_place(xp, turns, u):
    for _ in range(turns):
        u[1:-1, 1:-1] = u[2:, 1:-1] + u[:-2, 1:-1] * 3 - u[1:-1, 2:] + u[1:-1, :-2]


def with_boundary_rows(xp, turns, u):
    for i in range(turns):
        u[1:-1, 1:-1] += u[2:, 2:] - u[:-2, 1:-1] * 3
        u[0] = u[1]
        u[-1] = i
        u[:, 0] = -u[:, 1]
        u[:, -1] = 7


def periodic(xp, turns, u):
    for _ in range(turns):
        u = xp.roll(u, 1, 0) * 3 - xp.roll(u, -1, 1) + u
    return (u,)


def leapfrog(xp, turns, old, u, new):
    for _ in range(turns):
        new[1:-1] = u[2:] + u[:-2] * 3 - old[1:-1]
        old, u, new = u, new, old


def staggered(xp, turns, ex, ey, hz):
    for _ in range(turns):
        ey[1:] -= hz[1:] - hz[:-1]
        ex[:, 1:] -= hz[:, 1:] - hz[:, :-1]
        hz[:-1, :-1] -= ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1]


def in_three_dimensions(xp, turns, u):
    for _ in range(turns):
        old = u.copy()
        u[1:-1, 1:-1, 1:-1] = old[2:, 1:-1, 1:-1] * 3 + old[1:-1, :-2, 1:-1] - old[1:-1, 1:-1, 2:]
    return (old,)


def with_corners_and_faces(xp, turns, u, signal):
    for i in range(turns):
        u[1:-1, 1:-1, 1:-1] += u[2:, 2:, :-2] * 3 - u[:-2, :-2, 1:-1] + u[1:-1, 1:-1, 2:]
        u[0] = u[1] + signal[i]
        u[:, :, -1] = i


def periodic_in_space(xp, turns, u, v):
    for _ in range(turns):
        v += xp.roll(u, -2, 0) - xp.roll(u, 1, 1)
        u += xp.roll(v, 1, 0) * 3 - xp.roll(v, -1, 2)


def wave_in_a_medium(xp, turns, p, v, speed):
    for _ in range(turns):
        v[1:] += speed[1:] * (p[1:] - p[:-1])
        p[:-1, 1:] += v[1:, 1:] - v[:-1, :-1]


def staggered_in_space(xp, turns, p, vx, vz):
    for _ in range(turns):
        vx[1:-1] -= p[1:] - p[:-1]
        vz[:, :, 1:-1] -= p[:, :, 1:] - p[:, :, :-1]
        p -= vx[1:] - vx[:-1] + vz[:, :, 1:] - vz[:, :, :-1]


# Loops that fit no form


def mirrored(xp, turns, x):
    for i in range(turns):
        x[i] += x[turns - 1 - i] * 3


def overtaken(xp, turns, x):
    for i in range(turns):
        x[2 * i + 1] += x[i] * 3


def past_a_fixed_row(xp, turns, m):
    for i in range(turns):
        m[i] += m[turns // 2] * 3


def reversing_each_row(xp, turns, m):
    for i in range(turns):
        m[i] = m[i, ::-1] * 3


def shrinking(xp, turns, m):
    for i in range(turns):
        m[i + 1, i:] += m[i, i:] * 3


def transposing(xp, turns, m):
    for _ in range(turns):
        m[...] = m.T * 3 + m[0]


def gathering(xp, turns, x, index):
    for i in range(turns):
        x += xp.take(x, (index + i) % len(x)) * 3


def with_a_history(xp, turns, x):
    history = []
    for _ in range(turns):
        x = x * 3 + 1
        history.append(x)
    return history


ROWS = (450, 33)
WALKED = {
    down_rows: inputs(ROWS),
    back_along_columns: inputs(ROWS[::-1]),
    interleaved: inputs(ROWS),
    from_a_fixed_row: inputs(ROWS),
    carrying_a_row: inputs(ROWS, 450),
    tridiagonal: inputs(ROWS, ROWS, dtype="f8"),
    oscillator: inputs(GRID, GRID),
    fibonacci: inputs(GRID, GRID),
    through_scratch: inputs(GRID, GRID),
}
LINES = (131, 450)
ALONG_LINES = {
    along_lines: inputs((7, 19, 450)),
    filtering_lines: inputs(LINES, LINES, 450),
    tridiagonal_along_lines: inputs(LINES, LINES, dtype="f8"),
}
WALKED |= ALONG_LINES
IN_ONE_GROUP = {
    coupled_by_a_total: inputs(33, 450),
    sliding: inputs(450),
    with_boundary_rows: inputs((9, 11)),
}
STENCILS = {
    in_place: inputs(GRID),
    with_boundary_rows: inputs(GRID),
    periodic: inputs(GRID),
    leapfrog: inputs(20_011, 20_011, 20_011),
    staggered: inputs(GRID, GRID, GRID),
}
BOX = (35, 18, 37)
STENCILS_IN_SPACE = {
    in_three_dimensions: inputs(BOX),
    with_corners_and_faces: inputs(BOX, 140),
    periodic_in_space: inputs(*[(131, 87, 120)] * 2),
    wave_in_a_medium: inputs(BOX, BOX, BOX),
    staggered_in_space: inputs(BOX, (36, 18, 37), (35, 18, 38)),
}
STENCILS |= STENCILS_IN_SPACE
FORMLESS = {
    mirrored: inputs(100),
    overtaken: inputs(100),
    past_a_fixed_row: inputs((50, 33)),
    reversing_each_row: inputs((50, 33)),
    shrinking: inputs((50, 50)),
    transposing: inputs((131, 131)),
    gathering: inputs(20_011, 20_011),
    with_a_history: inputs(33),
}
