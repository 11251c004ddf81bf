"""Deferred work stays within bounds of memory, stack, time and programs built."""

import os

import claret
import numpy as np
import pytest
from checks import programs_built, run_python, same

MIB = 1 << 20
HANDFUL = 8
HOST = np.arange(100.0)


def active_bytes(queue):
    queue.finish()
    return queue.pool.stats.active_bytes


def in_a_new_process(source, *arguments):
    """The numbers that a program prints. No other test has compiled or allocated for it."""
    start = "import claret, numpy as np, resource, sys, threading\nif True:"
    return [int(word) for word in run_python(start + source, *arguments).split()]


@pytest.mark.parametrize("read", [False, True])
def test_memory_is_given_back_when_all_arrays_are_dropped(queue, read):
    def work():
        u = claret.asarray(np.ones((256, 256)))
        old = u.copy()
        u[1:-1] = u[2:] + u[:-2]
        change = (u - old).max(1)
        if read:
            change.get()

    for _ in range(3):
        work()
        assert active_bytes(queue) == 0


def test_what_fits_without_deferring_still_fits():
    with claret.Queue(pool=claret.Pool(limit=6 * MIB)):
        total = claret.zeros(MIB // 8)
        for _ in range(40):
            total = total + claret.asarray(np.ones(MIB // 8))
        same(total, np.full(MIB // 8, 40.0))


def test_a_sum_of_600_arrays(rng, queue):
    hosts = rng.random((600, 33))
    arrays = [claret.asarray(host) for host in hosts]
    same(sum(arrays), sum(hosts))


@pytest.mark.parametrize("ending", ["read", "dropped"])
def test_a_long_chain_on_a_small_stack(ending):
    source = """
        def chain():
            x = claret.zeros(17, "i8")
            for _ in range(25_000):
                x = (x + 3) - 2
            print(25_000 if sys.argv[1] == "dropped" else x.get().min())

        threading.stack_size(1 << 20)
        threading.Thread(target=chain).start()
    """
    assert in_a_new_process(source, ending) == [25_000]


def test_repeated_rolls_take_work_in_proportion(rng, queue):
    def smooth(xp, a):
        for _ in range(40):
            a = (xp.roll(a, 1, 0) + xp.roll(a, -1, 1)) / 2
        return a

    # Computing each use again would take 2⁴⁰ loads for an element, and never end.
    host = rng.random((17, 33))
    for _ in range(2):
        before = queue.kernel_count
        same(smooth(claret, claret.asarray(host)), smooth(np, host))
        count = queue.kernel_count - before
    assert count <= 40


@pytest.mark.full
def test_pending_work_pins_a_bounded_number_of_bytes(queue):
    host = np.ones(4 * MIB // 8)
    total = claret.zeros(host.shape)
    for _ in range(600):
        total = total + claret.asarray(host)
    assert queue.pool.stats.peak_active_bytes < 600 * MIB
    same(total, host * 600)


def test_a_loop_that_reads_only_its_error_compiles_a_handful_of_programs(queue):
    def relax(xp):
        x, target, errors = xp.zeros(100), xp.asarray(HOST), []
        for _ in range(100):
            x = x + 0.125 * (target - x)
            errors.append(float(abs(x - target).max()))
        return errors

    before = programs_built()
    assert relax(claret) == relax(np)
    assert programs_built() - before <= HANDFUL


def test_a_slice_that_moves_compiles_a_handful_of_programs(rng, queue):
    host = rng.random((300, 33))
    m, before = claret.asarray(host), programs_built()
    for a in (m, host):
        for row in range(1, len(a)):
            a[row] += a[row - 1] * 0.5
    same(m, host)
    assert programs_built() - before <= HANDFUL


@pytest.mark.full
def test_code_that_never_repeats_compiles_few_programs():
    source = """
        steps = [lambda x, y: x + y, lambda x, y: x * 0.5, lambda x, y: y - x, lambda x, y: abs(x)]
        rng, host = np.random.default_rng(1), np.arange(100.0)
        want, got, y = host, claret.asarray(host), claret.asarray(host)
        for _ in range(100):
            for step in rng.integers(0, 4, 8):
                got, want = steps[step](got, y), steps[step](want, host)
            assert (got.get() == want).all()
        print(claret.cache_info().compiled + claret.cache_info().loaded)
    """
    assert in_a_new_process(source)[0] < 20


@pytest.mark.parametrize("steps", [20_000, pytest.param(1_000_000, marks=pytest.mark.full)])
def test_a_long_loop_compiles_a_handful_of_programs_in_constant_memory(steps):
    source = """
        def run(steps):
            x = claret.zeros(17, "i8")
            for step in range(steps):
                x = (x + step) % 1001
            assert (x.get() == steps * (steps - 1) // 2 % 1001).all()
            with open("/proc/self/statm") as sizes:
                resident = int(sizes.read().split()[1]) * resource.getpagesize()
            print(resident, claret.get_queue().context.pool.stats.peak_active_bytes)

        run(10_000)
        run(int(sys.argv[1]))
        print(claret.cache_info().compiled + claret.cache_info().loaded)
    """
    host, device, host_after, device_after, built = in_a_new_process(source, steps)
    assert built <= HANDFUL
    assert device_after - device < MIB
    # NVIDIA's driver itself grows by 70 MiB, and the sanitizer holds on to freed memory.
    most = (64 if claret.Device().type == "cpu" else 128) * MIB
    assert host_after - host < most or "ASAN_OPTIONS" in os.environ
