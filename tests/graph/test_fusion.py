"""Plain statements that must become one kernel, with NumPy's values."""

import claret
import numpy as np
import pytest
from checks import kernels_launched, same


def launches(function, *arguments):
    """The kernels that a call takes, and its results, which must live to be computed."""
    before = kernels_launched()
    results = function(*arguments)
    return kernels_launched() - before, results


def assert_kernels(function, hosts, most=1, rtol=0.0):
    """Checks the results and the arguments. New small work may be fused only when it recurs, so
    it is the second call that counts."""
    for _ in range(2):
        mirrors, arrays = [x.copy() for x in hosts], [claret.asarray(x) for x in hosts]
        count, results = launches(function, claret, *arrays)
        for got, want in zip([*results, *arrays], [*function(np, *mirrors), *mirrors], strict=True):
            same(got, want, rtol)
    assert 1 <= count <= most


def inputs(rng, *shapes):
    return [rng.uniform(0.5, 2, shape) for shape in shapes]


def test_a_chain_of_hundreds_of_operations_with_several_results(rng):
    def chain(xp, x, y):
        for step in range(60):
            x = x * 0.75 + y
            y = y - x / 8
            if step == 30:
                halfway = x
        return halfway, x, y

    assert_kernels(chain, inputs(rng, 1001, 1001))


@pytest.mark.shapes
@pytest.mark.full(but="2d")
@pytest.mark.parametrize(
    "shape", [(1001,), (33, 129), (9, 17, 33), (5, 6, 7, 9)], ids=lambda shape: f"{len(shape)}d"
)
def test_a_stencil(rng, shape):
    def sweep(xp, a, b):
        middle = (slice(1, -1),) * a.ndim
        total = -2 * a.ndim * a[middle]
        for axis in range(a.ndim):
            for side in (slice(None, -2), slice(2, None)):
                total = total + a[(*middle[:axis], side, *middle[axis + 1 :])]
        b[middle] = a[middle] + 0.1 * total
        return ()

    assert_kernels(sweep, inputs(rng, shape, shape))


def test_views_of_a_computed_value(rng):
    def diffuse(xp, k, u):
        flux = k[1:] * xp.diff(u)
        return [u[1:-1] + flux[1:] - flux[:-1]]

    assert_kernels(diffuse, inputs(rng, 1001, 1001))


@pytest.mark.shapes
def test_rolls(rng):
    def neighbours(xp, c):
        return [xp.roll(c, 1, 0) + xp.roll(c, -1, 2) - 2 * c]

    assert_kernels(neighbours, inputs(rng, (9, 17, 33)))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("join", ["concatenate", "stack"])
def test_a_join_under_arithmetic(rng, join, axis):
    def joined(xp, a, b):
        return [getattr(xp, join)([a * 2, b, a - b], axis) * 3 + 1]

    assert_kernels(joined, inputs(rng, (17, 33), (17, 33)))


def test_a_border_of_zeros_under_arithmetic(rng):
    def padded(xp, u):
        wide = xp.concatenate([xp.zeros(1), u, xp.zeros(1)])
        return [wide[2:] + wide[:-2] - 2 * u]

    assert_kernels(padded, inputs(rng, 1001))


def test_arange_under_arithmetic(rng):
    assert_kernels(
        lambda xp, a: [a * xp.arange(33) + xp.arange(17)[:, None]], inputs(rng, (17, 33))
    )


def test_meshgrid_under_arithmetic(rng):
    def bowl(xp, x):
        across, down = xp.meshgrid(x, xp.arange(17.0))
        return [across * across + down * 0.5]

    assert_kernels(bowl, inputs(rng, 33))


def test_take_under_arithmetic(rng):
    def gathered(xp, a, index):
        # The remainder shows that the indices are in range, so they need no check.
        return [xp.take(a * 2, index % len(a)) + 1]

    assert_kernels(gathered, [*inputs(rng, 129), rng.integers(-1000, 1000, 1001)])


@pytest.mark.parametrize("draw", ["random", "standard_normal"])
def test_random_draws_under_arithmetic(draw):
    def numbers():
        return getattr(claret.random.default_rng(7), draw)(1001)

    for _ in range(2):
        count, result = launches(lambda: numbers() * 2 + 1)
        same(result, numbers().get() * 2 + 1)
    assert count == 1


@pytest.mark.shapes
@pytest.mark.parametrize("kind", ["fixed", "mirrored", "periodic"])
def test_four_boundary_rows(rng, kind):
    def bound(xp, u):
        if kind == "fixed":
            u[0], u[-1], u[:, 0], u[:, -1] = 1, 2, 3, 4
            return ()
        first, last = (1, -2) if kind == "mirrored" else (-2, 1)
        u[0] = u[first]
        u[-1] = u[last]
        u[:, 0] = u[:, first]
        u[:, -1] = u[:, last]
        return ()

    assert_kernels(bound, inputs(rng, (33, 129)))


def softmax(xp, m):
    e = xp.exp(m - m.max(1, keepdims=True))
    return [e / e.sum(1, keepdims=True)]


@pytest.mark.shapes
@pytest.mark.full(but="129")
@pytest.mark.parametrize("length", [3, 129, 4000])
def test_rows_are_reduced_and_then_used(rng, length):
    assert_kernels(softmax, inputs(rng, (70, length)), rtol=1e-12)


@pytest.mark.full
def test_many_rows_are_reduced_and_then_used(rng):
    assert_kernels(softmax, inputs(rng, (3001, 129)), most=2, rtol=1e-12)


@pytest.mark.full
def test_long_rows_may_take_two_passes_for_each_reduction(rng):
    assert_kernels(softmax, inputs(rng, (3, 100_003)), most=5, rtol=1e-12)


def distances(xp, p):
    return [xp.sqrt(((p[:, None] - p) ** 2).sum(2)).sum(1)]


@pytest.mark.shapes
def test_a_short_inner_axis_is_unrolled(rng):
    assert_kernels(distances, inputs(rng, (129, 3)), rtol=1e-12)


def test_distances_store_nothing_of_the_square_size(rng):
    count = 1000
    with claret.Queue(pool=claret.Pool()) as queue:
        p = claret.asarray(rng.random((count, 3)))
        for _ in range(2):
            queue.pool.reset_peak()
            distances(claret, p)[0].get()
        assert queue.pool.stats.peak_active_bytes < count**2


# A long array takes a second small pass.
each_length = pytest.mark.parametrize(
    ("length", "most"), [(4000, 1), pytest.param(300_007, 2, marks=pytest.mark.full)]
)


@pytest.mark.shapes
@each_length
def test_sibling_reductions(rng, length, most):
    assert_kernels(lambda xp, x: [x.min(), x.max(), x.mean()], inputs(rng, length), most, 1e-12)


@each_length
def test_arithmetic_after_a_reduction(rng, length, most):
    def norm(xp, r):
        return [xp.sqrt(xp.sum(r * r)) / length]

    assert_kernels(norm, inputs(rng, length), most, 1e-12)


@each_length
def test_a_product_with_a_vector(rng, length, most):
    def gemv(xp, a, x, y):
        return [(1.5 * a) @ x + 0.25 * y]

    rows = 65 if most == 1 else 3
    assert_kernels(gemv, inputs(rng, (rows, length), length, rows), most, 1e-12)
