"""A loop is run as one, in few kernels, and gives the bits of one call after another."""

import os

import claret
import numpy as np
import pytest
from checks import kernels_launched, programs_built, same

from .sample_loops import (
    ALONG_LINES,
    FORMLESS,
    GRID,
    IN_ONE_GROUP,
    ROWS,
    STENCILS,
    STENCILS_IN_SPACE,
    WALKED,
    along_lines,
    back_along_columns,
    coupled_by_a_total,
    down_rows,
    in_place,
    inputs,
    leapfrog,
    mirrored,
    oscillator,
    past_a_fixed_row,
    periodic_in_space,
    sliding,
    with_corners_and_faces,
)

pytestmark = [pytest.mark.shapes, pytest.mark.usefixtures("queue")]

MIB = 1 << 20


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
    device = claret.get_queue().device
    usual = "cpu" if device.type == "cpu" and "llvmpipe" not in device.name else "gpu"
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
