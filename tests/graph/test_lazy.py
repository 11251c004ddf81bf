"""Deferring work changes nothing that a program can see."""

import contextlib
import gc
import operator
import threading
from concurrent.futures import ThreadPoolExecutor

import claret
import numpy as np
import pytest
from checks import kernels_launched, same
from reference import assert_same

HOST = np.arange(100.0)


@pytest.fixture
def x(queue):
    return claret.asarray(HOST)


@contextlib.contextmanager
def cutting_after_every_call():
    queue = claret.get_queue()
    queue.defers = False
    try:
        yield
    finally:
        queue.defers = True


def on_another_thread(function):
    with ThreadPoolExecutor(1) as threads:
        return threads.submit(function).result()


def active_bytes(queue):
    queue.finish()
    return queue.pool.stats.active_bytes


# Operands are taken at the call


def test_host_memory_may_change_after_the_call(x):
    host, number = HOST.copy(), np.array(3.0)
    uploaded, total, scaled = claret.asarray(host), x + host, x * number
    doubled = uploaded * 2
    x[...] = host[::-1]
    host[...] = number[...] = -1
    same(doubled, HOST * 2)
    same(total, HOST * 2)
    same(scaled, HOST * 3)
    same(uploaded, HOST)
    same(x, HOST[::-1])


def test_a_file_may_change_after_the_call(queue, tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, HOST)
    y = claret.load(path) * 2
    np.save(path, -HOST)
    same(y, HOST * 2)


def test_an_element_is_a_value(x):
    x *= 2
    element = x[3]
    x *= 2
    same(x, HOST * 4)
    assert float(element) == 6


def test_random_draws_do_not_depend_on_their_use(queue):
    def draws():
        generator = claret.random.default_rng(5)
        return [generator.random(100) for _ in range(4)]

    def shifted(xp, r):
        return r[1:] - xp.roll(r, 3)[:-1]

    with cutting_after_every_call():
        expected = [draw.get() for draw in draws()]
    for _ in range(2):
        same(draws()[2], expected[2])
        for got, want in zip(draws()[::-1], expected[::-1], strict=True):
            same(got, want)
        same(shifted(claret, draws()[1]), shifted(np, expected[1]))


# The same meaning


@pytest.mark.parametrize("text", ["a * 3", "a.copy()", "+a", "xp.zeros(100)"])
def test_equal_values_are_separate_arrays(x, text):
    expected = eval(text, {"xp": np, "a": HOST})
    for cut in (False, False, True):
        first, second, third = (eval(text, {"xp": claret, "a": x}) for _ in range(3))
        if cut:
            x.queue.flush()
        assert not claret.may_share_memory(first, second)
        assert not claret.may_share_memory(first, x)
        first += 1
        second[10:] += 2
        same(first, expected + 1)
        same(second, expected + 2 * (HOST >= 10))
        same(third, expected)
        same(x, HOST)


def test_a_copy_keeps_its_values_when_the_original_changes(x):
    old = x.copy()
    x[1:-1] = x[2:] * 2 + x[:-2]
    same(x[1:-1], HOST[2:] * 2 + HOST[:-2])
    same(old, HOST)


def test_a_replay_notices_overlap_and_shifts(queue):
    def step(a, to, left, right):
        a[to : to + 32] = a[left : left + 32] * 2 + a[right : right + 32]

    apart = [(0, 32, 64)] * 3
    for starts in [
        *apart,
        (1, 33, 65),
        (32, 32, 64),
        (33, 32, 64),
        (31, 32, 32),
        (8, 7, 9),
        *apart,
    ]:
        host, a = HOST.copy(), claret.asarray(HOST)
        step(host, *starts)
        step(a, *starts)
        same(a, host)


def test_a_replay_notices_that_two_arrays_are_one(queue):
    def step(a, b):
        a += 1
        return a * b

    for are_one in (False, False, False, True, True, False):
        a = claret.asarray(HOST)
        same(step(a, a if are_one else claret.asarray(HOST)), (HOST + 1) * (HOST + are_one))


def test_a_replay_notices_that_an_intermediate_is_kept(x):
    for keep in (False, False, False, True):
        middle = x * 2
        y = middle + 1
        if not keep:
            del middle
        same(y, HOST * 2 + 1)
    same(middle, HOST * 2)


def test_no_identity_of_real_numbers_is_applied(queue):
    def results(a, s):
        return a * s, a + s, a - a, a / a

    host = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, 1.5, -1.5])
    a = claret.asarray(host)
    for s in (0.0, 0.0, -0.0, np.nan):
        for got, want in zip(results(a, s), results(host, s), strict=True):
            assert_same(got, want, f"s = {s}")
    plus, minus = a * 0.0, a * -0.0
    assert_same(plus, host * 0.0)
    assert_same(minus, host * -0.0)


def test_casts_are_kept_and_nothing_is_contracted(rng, queue):
    def results(a, b):
        return a.astype("f4").astype("f8") - a, a * b - b * a, (a + 1e17) - 1e17

    a, b = rng.random((2, 100))
    for _ in range(2):
        ours = results(claret.asarray(a), claret.asarray(b))
        for got, want in zip(ours, results(a, b), strict=True):
            assert_same(got, want)


@pytest.mark.shapes
def test_a_value_that_is_computed_twice_is_the_same_twice(rng, queue):
    def weights(m):
        e = m * 3.7e11
        return claret.exp(e - e.max(1, keepdims=True))

    m = claret.asarray(rng.random((17, 129), np.float32))
    for _ in range(2):
        assert (weights(m).get().max(1) == 1).all()


@pytest.mark.shapes
def test_keeping_an_intermediate_changes_no_bit(rng, queue):
    m = claret.asarray(rng.normal(size=(33, 131)).astype("f4"))
    stored, dense = m[:, 1:-1] * 2, m[:, ::3].copy()
    queue.finish()
    for _ in range(2):
        assert_same(claret.sum(m[:, 1:-1] * 2).get(), claret.sum(stored).get())
        assert_same(claret.exp(m[:, ::3]).get(), claret.exp(dense).get())


@pytest.mark.shapes
@pytest.mark.parametrize("text", ["m[:] = m - m[:, :1] * m[:1]", "m[:] = m / m[3, 3]"])
def test_the_right_side_is_read_first(rng, queue, text):
    host = rng.uniform(1, 2, (129, 129))
    m = claret.asarray(host)
    for _ in range(2):
        exec(text, {"m": host})
        exec(text, {"m": m})
        same(m, host)


def test_a_text_that_fails_leaves_its_arguments(x):
    x += 1
    with pytest.raises(IndexError):
        claret.eval("x += 5; x[i]", x=x, i=claret.asarray([100]))
    same(x, HOST + 1)


# Errors


def test_mistakes_are_raised_at_their_line(x):
    y = x * 2
    whole = y.astype("i4")
    for error, mistake in [
        (ValueError, lambda: y + y[1:]),
        (ValueError, lambda: y.reshape(7, -1)),
        (ValueError, lambda: claret.max(y[:0])),
        (ValueError, lambda: y.__setitem__(slice(3), y)),
        (np.exceptions.AxisError, lambda: y.sum(1)),
        (TypeError, lambda: y & y),
        (TypeError, lambda: whole.__iadd__(0.5)),
        (OverflowError, lambda: whole + 2**40),
        (IndexError, lambda: y[100]),
        (MemoryError, lambda: claret.zeros(1 << 50)),
        (MemoryError, lambda: claret.broadcast_to(y, (1 << 44, 100)) + 1),
    ]:
        with pytest.raises(error):
            mistake()
    same(y, HOST * 2)
    same(whole, (HOST * 2).astype("i4"))


def test_a_check_of_pending_indices_is_raised_at_its_line(x):
    y, index = x * 2, claret.arange(10) * 12
    with pytest.raises(IndexError):
        y[index]
    with pytest.raises(IndexError):
        y[index] = 0
    same(y, HOST * 2)


def test_indices_that_wrap_around_are_checked(x):
    index = (claret.arange(100, dtype="i1") % 100) * 2
    with pytest.raises(IndexError):
        x[index]


# Observing


def test_a_dropped_value_is_never_computed(queue, x):
    before = queue.kernel_count, queue.command_count
    queue.pool.reset_peak()
    peak = queue.pool.stats.peak_active_bytes
    y = claret.exp(x[:, None] * x)
    y[1:] += y.sum(0)
    del y
    queue.finish()
    assert (queue.kernel_count, queue.command_count) == before
    assert queue.pool.stats.peak_active_bytes == peak


@pytest.mark.parametrize(
    "way",
    ["flush", "finish", "marker", "kernel_count", "command_count", "byte_count", "pool.stats"],
)
def test_observing_a_queue_runs_its_work(queue, x, way):
    y = x[:, None] + x
    assert "add" in queue.explain()
    if callable(observer := operator.attrgetter(way)(queue)):
        observer()
    assert "add" not in queue.explain()
    before = queue.kernel_count
    same(y, HOST[:, None] + HOST)
    assert queue.kernel_count == before > 0


def test_a_read_stores_the_live_values_on_its_way(x):
    for _ in range(2):
        before = kernels_launched()
        middle = x * 2
        same(middle + 1, HOST * 2 + 1)
        same(middle, HOST * 2)
        count = kernels_launched() - before
    assert count == 1


def test_explain_names_pending_work_and_does_not_run_it(queue, x):
    before = queue.kernel_count
    y = claret.tanh(x) + 1
    assert "tanh" in queue.explain()
    del y
    assert "tanh" not in queue.explain()
    assert queue.kernel_count == before


def test_a_queue_that_does_not_defer_cuts_after_every_call(queue, x):
    assert queue.defers is True
    queue.defers = False
    assert (queue.defers, claret.Queue().defers) == (False, True)
    for _ in range(2):
        before = queue.kernel_count
        (x * 2 + 1) * x
        assert queue.kernel_count - before == 3


def test_a_profile_names_the_operations_of_a_kernel():
    with claret.Queue(profile=True) as queue:
        x = claret.asarray(HOST)
        for _ in range(2):
            queue.reset_profile()
            y = claret.sqrt(x * x)
            names = [row.name for row in claret.Profile(queue).rows]
    assert any("sqrt" in name and "multiply" in name for name in names), names
    same(y, HOST)


def test_saving_runs_pending_work(x, tmp_path):
    x += 1
    claret.save(tmp_path / "x.npy", x * 2)
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), (HOST + 1) * 2)


def test_a_users_kernel_is_in_order_with_pending_work(x):
    negate = claret.Kernel("kernel void negate(global double *x) { x[get_global_id(0)] *= -1; }")
    x += 1
    earlier = x * 2
    negate(x)
    same(x * 2, (HOST + 1) * -2)
    same(earlier, (HOST + 1) * 2)


def test_a_kernels_unchanged_argument_follows_a_stencil(x):
    negate = claret.Kernel("kernel void negate(global double *x) { x[get_global_id(0)] *= -1; }")
    host = HOST.copy()
    for _ in range(4):
        for u in (x, host):
            u[1:-1] = u[2:] * 2 + u[:-2]
        negate(x)
        host *= -1
    same(x, host)


def test_an_upload_and_a_buffers_commands_are_in_order_with_pending_work(x):
    first = x * 2
    x.write(-HOST)
    second = x * 2
    x.buffer.fill(np.float64(7))
    x += 1
    out = np.empty(100)
    x.buffer.read(out)
    assert (out == 8).all()
    same(first, HOST * 2)
    same(second, -HOST * 2)


# Memory that others can see


def test_a_mapping_sees_earlier_writes_and_is_not_seen_by_earlier_reads(x):
    x += 1
    earlier = x * 2
    with x.map("rw") as mapped:
        np.testing.assert_array_equal(mapped, HOST + 1)
        mapped[...] = 7
    same(x * 2, np.full(100, 14.0))
    same(earlier, (HOST + 1) * 2)


def over_host_memory(x):
    return claret.Buffer(data=x.get(), kind="host").as_array(x.dtype)


def wrapped(x):
    buffer = claret.Buffer(data=x.get())
    return claret.Buffer.from_handle(buffer.handle).as_array(x.dtype)


def exported(x):
    x.__dlpack__()
    return x


def with_its_handle_given_out(x):
    assert x.buffer.handle
    return x


@pytest.mark.parametrize("expose", [over_host_memory, wrapped, exported, with_its_handle_given_out])
def test_visible_memory_is_read_and_written_at_the_call(queue, x, expose):
    seen = expose(x + 0)
    before = queue.kernel_count
    # Work that waited would be dropped here, since nothing refers to its results.
    seen * 2
    seen += 1
    del seen
    assert queue.kernel_count - before == 2


def test_memory_whose_handle_was_given_out_is_never_swapped(x):
    u, host = x + 0, HOST.copy()
    handle = u.buffer.handle
    alias = claret.Buffer.from_handle(handle).as_array(u.dtype)
    for _ in range(3):
        for field in (u, host):
            field[1:-1] = field[2:] * 2 + field[:-2]
        same(alias, host)
    assert u.buffer.handle == handle


def test_a_queue_whose_handle_was_given_out_runs_each_call(queue, x):
    y = x * 2
    other = claret.Queue.from_handle(queue.handle)
    before = queue.kernel_count
    y + 1
    assert queue.kernel_count - before == 1
    same(y.to_device(other), HOST * 2)


def test_host_memory_is_written_without_a_read(queue):
    host = HOST.copy()
    x = claret.Buffer(data=host, kind="host").as_array(host.dtype)
    x += 1
    if queue.device.host_memory:
        del x
        queue.finish()
        np.testing.assert_array_equal(host, HOST + 1)
    else:
        same(x, HOST + 1)


def test_a_users_allocator_is_called_at_the_call():
    def allocate(nbytes, queue):
        sizes.append(nbytes)
        return claret.Buffer(nbytes, queue=queue)

    sizes = []
    x = claret.asarray(HOST, device=claret.Queue(allocator=allocate))
    y = x * 2
    assert sizes == [HOST.nbytes] * 2
    same(y, HOST * 2)


# Threads and queues


def test_another_thread_reads_a_pending_value(x):
    y = x * 2 + 1
    np.testing.assert_array_equal(on_another_thread(y.get), HOST * 2 + 1)


def test_a_value_outlives_the_thread_that_recorded_it(x):
    same(on_another_thread(lambda: x * 2 + 1), HOST * 2 + 1)


def test_threads_read_one_pending_value_at_once(x):
    def read(y):
        together.wait(60)
        return (y + 1).get()

    together = threading.Barrier(4)
    with ThreadPoolExecutor(4) as threads:
        for turn in range(20):
            for got in threads.map(read, [x * turn] * 4):
                np.testing.assert_array_equal(got, HOST * turn + 1)


def test_queues_take_turns_with_one_array(x):
    there = x.to_device(claret.Queue())
    x += 1
    first = there * 2
    x += 1
    second = x * 2
    there += 1
    same(x, HOST + 3)
    same(second, (HOST + 2) * 2)
    same(first, (HOST + 1) * 2)


def test_a_pending_value_goes_to_another_context(x):
    same((x * 2).to_device(claret.Queue(context=claret.Context([x.device]))), HOST * 2)


def test_a_value_outlives_its_queues_name():
    y = claret.asarray(HOST, device=claret.Queue()) * 2
    gc.collect()
    same(y, HOST * 2)
