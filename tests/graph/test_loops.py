"""A loop is run as one, in few kernels, and gives the bits of one call after another.

Each loop here is a function of the array module, a number of turns and its arrays. It gives the
values that it has made, and its arguments are checked too.
"""

import os

import claret
import numpy as np
import pytest
from checks import kernels_launched, programs_built, same

pytestmark = pytest.mark.shapes

MIB = 1 << 20
GRID = (131, 150)  # More than one group takes, and no multiple of a tile.


@pytest.fixture(autouse=True)
def queue():
    with claret.Queue(pool=claret.Pool()) as queue:
        yield queue


def inputs(*shapes, dtype="i4"):
    """Integers wrap around, so they never forget a mistake. Floats use all their bits."""
    rng = np.random.default_rng(0)
    scale = 1 if np.dtype(dtype).kind == "f" else 100
    return [(rng.uniform(-1, 1, shape) * scale).astype(dtype) for shape in shapes]


def on_numpy(loop, turns, hosts):
    arrays = [x.copy() for x in hosts]
    return [*(loop(np, turns, *arrays) or ()), *arrays]


def on_claret(loop, turns, arrays):
    return [*(loop(claret, turns, *arrays) or ()), *arrays]


def assert_all_same(results, expected):
    for got, want in zip(results, expected, strict=True):
        same(claret.asarray(got), want)


def check(loop, turns, *hosts, upload=claret.asarray):
    """Compares with NumPy, and gives the number of kernels launched."""
    arrays, before = [upload(x) for x in hosts], kernels_launched()
    results = on_claret(loop, turns, arrays)
    kernels = kernels_launched() - before
    assert_all_same(results, on_numpy(loop, turns, hosts))
    return kernels


def bits(loop, turns, hosts, defers):
    with claret.Queue() as queue:
        queue.defers = defers
        results = on_claret(loop, turns, [claret.asarray(x) for x in hosts])
        return [claret.asarray(x).get().tobytes() for x in results]


def is_run_as_a_loop(loop, turns, *hosts):
    with claret.Queue(profile=True) as queue:
        check(loop, turns, *hosts)
        return any(row.name.startswith("loop of") for row in claret.Profile(queue).rows)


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


def cases(*tables, quick=()):
    return pytest.mark.parametrize(
        ("loop", "hosts"),
        [
            pytest.param(
                loop, hosts, id=loop.__name__, marks=[] if loop in quick else pytest.mark.full
            )
            for table in tables
            for loop, hosts in table.items()
        ],
    )


def one_of_each_form(quick):
    tables = [{down_rows: WALKED[down_rows]}, {oscillator: WALKED[oscillator]}]
    tables += [{sliding: IN_ONE_GROUP[sliding]}, {in_place: STENCILS[in_place]}]
    return cases(*tables, {leapfrog: STENCILS[leapfrog]}, quick=quick)


# Forms


@cases(WALKED, IN_ONE_GROUP, quick=(down_rows, oscillator, sliding, coupled_by_a_total))
def test_a_loop_takes_far_fewer_kernels_than_turns(loop, hosts):
    assert check(loop, 220, *hosts) <= 30


def has_gpu_shape():
    usual = "cpu" if claret.get_queue().device.type == "cpu" else "gpu"
    return (os.environ.get("CLARET_KERNEL_SHAPE") or usual).startswith("gpu")


def goes_through_tiles(loop, turns, *hosts):
    """Checks the results too."""
    arrays = [claret.asarray(x) for x in hosts]
    results = loop(claret, turns, *arrays) or ()
    explained = claret.get_queue().explain()
    assert_all_same([*results, *arrays], on_numpy(loop, turns, hosts))
    return "through tiles" in explained


@cases(ALONG_LINES, quick=(along_lines,))
@pytest.mark.parametrize("turns", [32, 33, 47])
def test_a_gpu_walks_contiguous_lines_through_tiles(loop, hosts, turns):
    assert goes_through_tiles(loop, turns, *hosts) == has_gpu_shape()


@pytest.mark.full
@pytest.mark.parametrize("dtype", ["u1", "i2", "f2", "i8", "c8", "c16"])
@pytest.mark.parametrize("lines", [31, 32, 64, 65])
def test_tiles_take_any_dtype_from_32_lines_on(dtype, lines):
    def loop(xp, turns, m):
        for i in range(turns):
            m[:, i + 1] -= m[:, i]

    host = np.random.default_rng(0).uniform(0, 200, (lines, 70)).astype(dtype)
    assert goes_through_tiles(loop, 69, host) == (has_gpu_shape() and lines >= 32)


@pytest.mark.full
@pytest.mark.parametrize("count", [5, 10, 11, 18, 19, 40])
def test_tiles_shrink_and_then_give_way_as_local_memory_fills(count):
    def loop(xp, turns, total, *terms):
        for i in range(turns):
            total[:, i] = sum(term[:, i] for term in terms)

    tiled = goes_through_tiles(loop, 21, *inputs(*[(70, 21)] * count, dtype="f8"))
    assert count > 5 or tiled == has_gpu_shape()


@cases(STENCILS, quick=(in_place,))
def test_a_stencil_is_right(loop, hosts):
    check(loop, 101, *hosts)


@cases(STENCILS_IN_SPACE, quick=(with_corners_and_faces,))
@pytest.mark.parametrize("turns", [48, 49, 50, 51])
def test_a_stencil_in_three_dimensions_runs_several_turns_at_a_time(loop, hosts, turns):
    are_planes_too_large_for_bands = loop is periodic_in_space and not has_gpu_shape()
    assert is_run_as_a_loop(loop, turns, *hosts) != are_planes_too_large_for_bands


@cases(FORMLESS, quick=(mirrored, past_a_fixed_row))
def test_a_loop_that_fits_no_form_is_right(loop, hosts):
    check(loop, 41, *hosts)


@cases(WALKED, IN_ONE_GROUP, STENCILS, quick=(down_rows,))
def test_floats_have_the_bits_of_a_cut_after_every_call(loop, hosts):
    hosts = inputs(*(x.shape for x in hosts), dtype="f8")
    assert bits(loop, 140, hosts, defers=True) == bits(loop, 140, hosts, defers=False)


@pytest.mark.full
def test_totals_functions_and_draws_have_the_bits_of_a_cut_after_every_call():
    def loop(xp, turns, m, x):
        generator = xp.random.default_rng(1)
        for i in range(turns):
            x = xp.sin(x + m[i, 1:].sum()) + generator.random(x.shape, x.dtype)
            x /= xp.sqrt((x * x).sum())
        return x, generator.random(3)

    hosts = inputs((40, 257), 100, dtype="f4")
    assert bits(loop, 40, hosts, defers=True) == bits(loop, 40, hosts, defers=False)


@pytest.mark.full
@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f4", "c8"])
def test_a_carried_value_is_rounded_to_its_dtype_in_each_turn(dtype):
    def loop(xp, turns, m):
        for i in range(turns):
            m[i + 1] = m[i + 1] ^ m[i] if m.dtype == bool else m[i + 1] - m[i]

    rng = np.random.default_rng(0)
    host = rng.random(ROWS) < 0.5 if dtype == "?" else rng.uniform(0, 200, ROWS).astype(dtype)
    assert check(loop, 200, host) <= 3


# Numbers of turns


@one_of_each_form(quick=(down_rows, in_place))
def test_other_numbers_of_turns_build_no_program(loop, hosts):
    for turns in range(140, 146):
        check(loop, turns, *hosts)
    before = programs_built()
    for turns in (146, 147, 149, 160, 167, 255, 256, 257, 401):
        check(loop, turns, *hosts)
    assert programs_built() == before


def of_statements(count):
    """A loop over rows with so many statements in each turn, among which is no shorter loop."""

    def loop(xp, turns, m):
        for i in range(turns):
            for k in range(count):
                (xp.add if k**0.5 % 1 else xp.subtract)(m[i + 1], m[i], out=m[i + 1])

    return loop


@pytest.mark.full(but="1-16|1-15")
@pytest.mark.parametrize(
    ("statements", "turns"), [(1, 15), (1, 16), (9, 14), (9, 15), (30, 5), (30, 6)]
)
def test_a_short_loop_is_left_unrolled(statements, turns):
    is_long = turns >= 6 and (turns >= 16 or statements * turns >= 128)
    assert is_run_as_a_loop(of_statements(statements), turns, *inputs(ROWS)) == is_long


@pytest.mark.full
@pytest.mark.parametrize("turns", [400, 401])
def test_a_loop_over_whole_arrays_is_left_unrolled_for_longer(turns):
    def loop(xp, turns, x, y):
        for _ in range(turns):
            x += y

    assert is_run_as_a_loop(loop, turns, *inputs(33, 33)) == (turns > 400)


@pytest.mark.full(but="512")
@pytest.mark.parametrize("statements", [512, 2048, 2560, 4096, 9000])
def test_a_loop_may_end_anywhere_around_a_review_of_the_tape(statements):
    hosts = inputs((statements // 2 + 10, 33))
    for turns in range(statements // 2 - 3, statements // 2 + 8):
        assert check(down_rows, turns, *hosts) <= 20


# What the program does around its turns


@pytest.mark.full(but="100")
@pytest.mark.parametrize("turn", [0, 1, 100, 217, 218, 219])
def test_a_value_is_kept_from_any_turn(turn):
    def loop(xp, turns, x, v):
        for i in range(turns):
            x = x + v * 3
            if i == turn:
                kept = x
            v = v - x + i
        return kept, x, v

    check(loop, 220, *WALKED[oscillator])


@pytest.mark.full
def test_a_loop_is_left_in_the_middle_of_a_turn():
    def loop(xp, turns, x, scratch, other):
        for i in range(turns):
            scratch[1:] = x[:-1] * 3
            if i == turns - 1:
                break
            other[1:] = scratch[1:] + i
            x[1:] += other[1:]

    assert check(loop, 100, *inputs(33, 33, 33)) <= 20


@one_of_each_form(quick=(down_rows,))
def test_a_loop_is_read_between_its_turns(loop, hosts):
    arrays, mirrors = [claret.asarray(x) for x in hosts], [x.copy() for x in hosts]
    for turns in (140, 141, 142):
        arrays = list(loop(claret, turns, *arrays) or arrays)
        mirrors = list(loop(np, turns, *mirrors) or mirrors)
        same(arrays[0], mirrors[0])
    assert_all_same(arrays, mirrors)


@pytest.mark.full
def test_loops_within_a_loop():
    def loop(xp, turns, m):
        for _ in range(turns):
            down_rows(xp, 32, m)
            back_along_columns(xp, 31, m)

    assert check(loop, 40, *inputs((33, 33))) <= 40 * 8


# Memory and queues


@one_of_each_form(quick=(in_place,))
def test_a_loop_on_a_queue_that_an_event_holds_back(queue, loop, hosts):
    """Held commands keep buffers from trading memory, so the results must be copied home."""
    for turns in (140, 141, 142):
        arrays, gate = [claret.asarray(x) for x in hosts], claret.Event()
        queue.barrier(after=gate)
        results = on_claret(loop, turns, arrays)
        done = queue.marker()
        assert not done.done
        gate.complete()
        assert_all_same(results, on_numpy(loop, turns, hosts))


@one_of_each_form(quick=(in_place,))
def test_a_loop_leaves_each_array_in_its_own_pool(queue, loop, hosts):
    other = claret.Queue(pool=claret.Pool())
    for turns in (140, 141, 142):
        arrays = [claret.asarray(x, device=other).to_device(queue) for x in hosts]
        before = other.pool.stats.active_bytes
        results = on_claret(loop, turns, arrays)
        assert_all_same(results, on_numpy(loop, turns, hosts))
        assert other.pool.stats.active_bytes == before > 0
        del arrays, results


@one_of_each_form(quick=(in_place,))
def test_a_loop_on_memory_that_others_can_see(loop, hosts):
    arrays = [claret.asarray(x) for x in hosts]
    aliases = [
        claret.Buffer.from_handle(x.buffer.handle).as_array(x.dtype).reshape(x.shape)
        for x in arrays
    ]
    results, expected = on_claret(loop, 20, arrays), on_numpy(loop, 20, hosts)
    assert_all_same(aliases, expected[-len(hosts) :])
    assert_all_same(results, expected)


@pytest.mark.full
def test_a_text_that_is_a_loop_on_memory_that_others_can_see():
    (host,) = inputs(GRID)
    u = claret.asarray(host)
    alias = claret.Buffer.from_handle(u.buffer.handle).as_array(u.dtype).reshape(GRID)
    step = "u[1:-1, 1:-1] = u[2:, 1:-1] + u[:-2, 1:-1] * 3 - u[1:-1, 2:] + u[1:-1, :-2]\n"
    claret.eval_all(step * 41, u=u)
    assert_all_same([alias], on_numpy(in_place, 41, [host]))


@pytest.mark.full
def test_a_loop_on_a_queue_that_runs_out_of_order():
    with claret.Queue(out_of_order=True):
        check(in_place, 141, *STENCILS[in_place])
        check(leapfrog, 141, *STENCILS[leapfrog])


def least_room(loop, turns, hosts):
    """The most memory that the loop has at once, with a cut after every call."""
    with claret.Queue(pool=claret.Pool()) as queue:
        queue.defers = False
        check(loop, turns, *hosts)
        return queue.pool.stats.peak_active_bytes


@one_of_each_form(quick=(in_place,))
def test_a_loop_fits_where_one_call_after_another_does(loop, hosts):
    with claret.Queue(pool=claret.Pool(limit=least_room(loop, 6, hosts))):
        check(loop, 140, *hosts)


@pytest.mark.full
def test_a_loop_without_room_fails_and_leaves_the_queue_working(queue):
    x, v = (claret.asarray(host) for host in WALKED[oscillator])
    queue.pool.set_limit(queue.pool.stats.active_bytes + x.nbytes // 2)
    with pytest.raises(MemoryError, match="cannot compute"):
        oscillator(claret, 110, x, v)[0].get()
    queue.pool.set_limit(0)
    assert_all_same([x, v], WALKED[oscillator])
    check(oscillator, 110, *WALKED[oscillator])


@one_of_each_form(quick=(oscillator,))
def test_a_loop_gives_its_memory_back(queue, loop, hosts):
    check(loop, 141, *hosts)
    queue.finish()
    assert queue.pool.stats.active_bytes == 0
