"""A pool holds little beside what is in use, but enough for a loop. No block here is written."""

import time

import claret
import pytest

MIB = 1 << 20
FLOOR = 256 * MIB


@pytest.fixture
def queue():
    if claret.get_queue().device.global_memory < 8 << 30:
        pytest.skip("the device is small")
    queue = claret.Queue(pool=claret.Pool())
    yield queue
    queue.pool.free_held()


def block(queue, mebibytes):
    return claret.empty(int(mebibytes * MIB), "u1", device=queue)


def allocations_in_turns(queue, turn, count):
    counts = []
    for _ in range(count):
        before = queue.pool.stats.driver_allocations
        turn()
        counts.append(queue.pool.stats.driver_allocations - before)
    return counts


@pytest.mark.parametrize("lengths", [range(1, 151), range(150, 0, -1)])
def test_an_array_that_grows_or_shrinks_leaves_little_behind(queue, lengths):
    for length in lengths:
        x = block(queue, length * 0.76)
        assert queue.pool.stats.held_bytes <= FLOOR + 3 * x.nbytes


def test_jobs_of_different_sizes_leave_no_more_than_the_floor(queue, rng):
    for size in rng.permutation([130 * 1.13**i for i in range(12)]):
        job = [block(queue, size) for _ in range(3)]
        del job
        assert queue.pool.stats.held_bytes <= FLOOR


@pytest.mark.parametrize("kept", [0, 1, 300])
@pytest.mark.parametrize(
    "temporaries", [[[700]], [[400] * 4], [[600, 1], [300, 500], [900], [0.1]]]
)
def test_a_steady_loop_stops_asking_the_driver(queue, kept, temporaries):
    def turn():
        for sizes in temporaries:
            alive = [block(queue, size) for size in sizes]
            del alive

    inputs = block(queue, kept)
    assert allocations_in_turns(queue, turn, 12)[3:] == [0] * 9
    del inputs
    if kept:  # which shows that the loop is over
        assert queue.pool.stats.held_bytes <= FLOOR


def test_idle_blocks_go_without_any_call_and_a_slow_loop_then_keeps_them(queue):
    def wait_until_freed():
        deadline = time.monotonic() + 30
        while queue.pool.stats.held_bytes > FLOOR and time.monotonic() < deadline:
            time.sleep(0.05)
        assert queue.pool.stats.held_bytes <= FLOOR

    inputs = block(queue, 400)
    block(queue, 500)
    assert queue.pool.stats.held_bytes > FLOOR
    began = time.monotonic()
    wait_until_freed()
    pause = time.monotonic() - began
    block(queue, 500)
    time.sleep(1.2 * pause)
    assert allocations_in_turns(queue, lambda: block(queue, 500), 1) == [0]
    del inputs


def test_half_of_what_is_not_in_use_is_always_left(queue):
    memory = queue.device.global_memory
    if queue.device.type != "cpu" or memory > 32 << 30:
        pytest.skip("only a CPU device gives its whole memory for nothing, and not under a cgroup")
    for _ in range(4):
        job = [block(queue, memory / 10 / MIB) for _ in range(7)]
        del job
        assert queue.pool.stats.held_bytes <= memory / 2
    assert queue.pool.stats.held_bytes > memory / 4
