"""Work that is too much for one work-group shares a launch where the groups can meet.

Integers must agree with NumPy, and floats must have the bits of a cut after every call.
"""

import claret
import numpy as np
import pytest
from checks import same

pytestmark = [pytest.mark.lookback, pytest.mark.full(but="on_independent_arrays-20")]


def with_boundary_rows(xp, turns, u):
    for _ in range(turns):
        u[1:-1, 1:-1] = u[2:, 1:-1] + u[1:-1, :-2] - u.max()
        u[:, 0] = u[:, 1]
        u[-1] = u[0]


def with_a_history(xp, turns, m):
    for i in range(turns):
        m[i, :] = m[i + 1 : i + 70].sum(axis=0) * i
        m[-1] -= m[i, ::-1]


def on_independent_arrays(xp, turns, m):
    other = m[:-1, :-1].copy()
    for _ in range(turns):
        other[...] = other[::-1] * 3 + 1
        m[...] = m[:, ::-1] + m[0, 0]
    m[1:, 1:] += other


def run(loop, turns, host, defers):
    with claret.Queue() as queue:
        queue.defers = defers
        array = claret.asarray(host)
        loop(claret, turns, array)
        return array.get()


@pytest.mark.parametrize("turns", [1, 20])
@pytest.mark.parametrize("loop", [with_boundary_rows, with_a_history, on_independent_arrays])
def test_integers_agree_with_numpy(loop, turns):
    host = np.random.default_rng(0).integers(-100, 100, (131, 150))
    got = run(loop, turns, host, True)
    loop(np, turns, host)
    np.testing.assert_array_equal(got, host)


@pytest.mark.parametrize("length", [1024, 1025, 4096, 4097, 8192, 8193, 70001])
def test_floats_have_the_bits_of_a_cut_after_every_call(length):
    def loop(xp, turns, x):
        for _ in range(turns):
            x[...] = x[::-1] / (x * x).sum() + x

    host = np.random.default_rng(length).uniform(-1, 1, length).astype("f4")
    got = run(loop, 20, host, True)
    same(claret.asarray(got), run(loop, 20, host, False))
    loop(np, 20, host)
    np.testing.assert_allclose(got, host, atol=1e-4)


@pytest.mark.parametrize("length", [2**14 - 1, 2**14, 2**17, 2**17 + 1])
def test_long_rows_with_several_totals(length):
    def centre(xp, turns, m):
        m -= m.max(axis=1, keepdims=True)
        m += (m * m).sum(axis=1, keepdims=True) + m.argmin(axis=1, keepdims=True)

    rows = max(claret.get_queue().device.compute_units, 5)
    host = np.random.default_rng(length).integers(-99, 99, (rows, length))
    got = run(centre, 1, host, True)
    centre(np, 1, host)
    np.testing.assert_array_equal(got, host)
