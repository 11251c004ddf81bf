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
        return [2 * xp.take(a, index % len(a)) + a[(index + 1) % len(a)]]

    assert_kernels(gathered, [*inputs(rng, 129), rng.integers(-1000, 1000, 1001)])


@pytest.mark.shapes
def test_a_gather_reads_its_array_as_it_was(rng):
    def shuffle(xp, m, index):
        rows, columns = index % len(m), index[::-1] % m.shape[1]
        picked = m[rows, columns]
        m[:20] = m[rows[:20]] + 1
        return [picked * 2, xp.roll(m[:, columns], 1, 1)]

    assert_kernels(shuffle, [*inputs(rng, (37, 23)), rng.integers(-1000, 1000, 101)], most=6)


LIMITED = {
    "remainder": lambda xp, i: i % 11,
    "mask": lambda xp, i: i & 7,
    "clip": lambda xp, i: xp.clip(i, 0, 10),
    "argmax": lambda xp, i: i.reshape(-1, 11).argmax(1),
    "argsort": lambda xp, i: xp.argsort(i[:11], kind="stable"),
    "arange": lambda xp, i: xp.arange(1, 11, 3),
    "sum": lambda xp, i: i % 3 * 4 + i % 3,
    "quotient": lambda xp, i: (i % 22 // 2).astype("i1"),
}


@pytest.mark.parametrize("name", LIMITED)
def test_indices_with_known_limits_need_no_check(rng, name):
    host, values = rng.permutation(np.arange(-99, 99)), np.arange(11.0) * 3
    for _ in range(2):  # New small work may be fused only when it recurs.
        index, table = LIMITED[name](claret, claret.asarray(host)), claret.asarray(values)
        before = claret.get_queue().command_count
        picked = table[index]
        commands = claret.get_queue().command_count - before
        same(picked, values[LIMITED[name](np, host)])
    assert commands == 1
    with pytest.raises(IndexError):
        table[: LIMITED[name](np, host).max()][index]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda i: i.__setitem__(3, 11),
        lambda i: i.__iadd__(1),
        lambda i: i.put([2], 12),
        lambda i: i.__setitem__(..., np.full(i.shape, 11)),
        lambda i: i.view("u1").__setitem__(1, 1),
    ],
)
def test_a_write_forgets_the_limits(spoil):
    table = claret.arange(11.0)
    for index in claret.arange(30) % 11, claret.asarray(np.arange(30) % 11):
        same(table[index], np.arange(30.0) % 11)
        same(claret.bincount(index, minlength=11), np.bincount(np.arange(30) % 11))
        spoil(index)
        with pytest.raises(IndexError):
            table[index]
        same(claret.bincount(index, minlength=11), np.bincount(index.get()))


def test_a_mask_that_is_used_again_is_not_counted_again(rng):
    host = rng.random((30, 40))
    with claret.Queue(profile=True) as queue:
        x, mask = claret.asarray(host), claret.asarray(host > 0.5)
        picked = [x[mask] for _ in range(3)]
        assert [row.calls for row in claret.Profile(queue).rows if row.name == "download"] == [1]
    same(picked[-1], host[host > 0.5])
    same(x.T[mask.T], host.T[host.T > 0.5])
    same(x[0][mask[0]], host[0][host[0] > 0.5])
    same(x[mask], host[host > 0.5])


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda m: m.__setitem__(4, ~m[4]),
        lambda m: m.__ixor__(True),
        lambda m: m.put([2], ~m[2:3]),
        lambda m: m.__setitem__(..., np.arange(30) < 7),
        lambda m: m.view("u1").__setitem__(slice(1, 4), [1, 0, 1]),
        lambda m: m.view("u1").__ixor__(1),
    ],
)
def test_a_write_forgets_a_masks_count(spoil, first):
    x, mask = claret.arange(30), claret.full(30, first)
    assert len(x[mask]) == 30 * first
    spoil(mask)
    same(x[mask], np.flatnonzero(mask.get()))
    assert len(x[mask]) != 30 * first


def test_limits_mind_wrap_around():
    small = (claret.arange(200) % 100).astype("i1")
    with pytest.raises(IndexError, match="-128"):
        claret.arange(127)[small + small]
    with pytest.raises(ValueError, match="no bin"):
        claret.bincount(small * 2, minlength=256)


@pytest.mark.shapes
@pytest.mark.parametrize(
    "draw",
    [
        lambda generator, shape: generator.random(shape, np.float32),
        lambda generator, shape: generator.standard_normal(shape),
        lambda generator, shape: generator.integers(-3, 2**62 + 2**61, shape),
    ],
    ids=["uniform", "normal", "integers"],
)
@pytest.mark.full(but="uniform|normal")
def test_random_draws_under_arithmetic(draw):
    def uses(x):
        return x * 2 + 1, x[1:, 3:] - x[:-1, :-3], x.T[::2] * 3, x[5, 7] + x[2], x.max(1)

    for shape in (33, 129), (12, 640):
        stored = draw(claret.random.default_rng(7), shape).get()
        for which, want in enumerate(uses(stored)):
            for _ in range(2):
                count, got = launches(
                    lambda i, shape: uses(draw(claret.random.default_rng(7), shape))[i],
                    which,
                    shape,
                )
                same(got, want)
            # A draw that is used twice may be worth storing.
            assert count == 1 or (count == 2 and which == 1)


def test_random_integers_index_without_a_check(rng):
    values = claret.asarray(np.arange(50.0) * 3)
    for _ in range(2):
        count, got = launches(lambda: values[claret.random.default_rng(7).integers(50, size=99)])
        same(got, 3.0 * claret.random.default_rng(7).integers(50, size=99).get())
    assert count == 1
    with pytest.raises(IndexError):
        values[claret.random.default_rng(7).integers(51, size=999)]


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


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_exp_is_within_an_ulp_or_so_over_its_whole_range(rng, dtype):
    reach = 1.2 * np.log(np.finfo(dtype).max)
    host = np.r_[rng.uniform(-reach, reach, 50_000), 0, -np.inf, np.inf, np.nan].astype(dtype)
    with np.errstate(all="ignore"):
        want = np.exp(host.astype(np.longdouble)).astype(dtype)
    got = claret.exp(claret.asarray(host)).get()
    finite = np.isfinite(want)
    np.testing.assert_array_max_ulp(got[finite], want[finite], 3)
    np.testing.assert_array_equal(got[-4:], want[-4:])
    np.testing.assert_array_equal(np.isinf(got), np.isinf(want))
