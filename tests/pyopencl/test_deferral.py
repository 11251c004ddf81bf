"""The layer's arithmetic goes through the graph, and whatever reads its memory sees it in order."""

import numpy as np
import pytest
from layer import cl, context
from numpy.testing import assert_array_equal
from pyopencl import array as cla
from pyopencl import tools
from sizes import need_memory

SOURCE = """
kernel void negate(global float *x) { x[get_global_id(0)] *= -1; }
kernel void deposit(global const float *x, global int *cells)
{
    atomic_inc(cells + ((int)x[get_global_id(0)] & 255));
}
kernel void push(global float *x, global const float *v)
{
    x[get_global_id(0)] += v[get_global_id(0)];
}
"""
HOST = np.random.default_rng(1).integers(-9, 9, (2, 1 << 16)).astype("f4")


@pytest.fixture(scope="module")
def program():
    return cl.Program(context, SOURCE).build()


@pytest.fixture
def queue():
    """A new one, since taking a queue's raw handle ends its deferral."""
    return cl.CommandQueue(context)


def chain(a, b):
    return ((a + b) * 2 - a * b + 3) * (a - b) / 4 + (-b)


def through_data(result, queue, program):
    host = np.empty(result.shape, result.dtype)
    cl.enqueue_copy(queue, host, result.data)
    return host


def through_events(result, queue, program):
    other, host = cl.CommandQueue(context), np.empty(result.shape, result.dtype)
    cl.enqueue_copy(other, host, result.base_data, wait_for=result.events)
    return host


def through_a_kernel(result, queue, program):
    program.negate(queue, result.shape, None, result.data)
    return -result.get()


@pytest.mark.parametrize("is_pooled", [False, True])
@pytest.mark.parametrize("read", [through_data, through_events, through_a_kernel])
def test_ten_operators_are_one_kernel(queue, program, read, is_pooled):
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue)) if is_pooled else None
    a, b = (cla.to_device(queue, row, allocator=pool) for row in HOST)
    for _ in range(3):  # New small work may be fused only when it recurs.
        before = queue.kernel_count
        assert_array_equal(read(chain(a, b), queue, program), chain(*HOST))
    assert queue.kernel_count - before == 1 + (read is through_a_kernel)


def test_a_kernel_that_overwrites_an_operand_comes_after_the_chain(queue, program):
    a, b = (cla.to_device(queue, row) for row in HOST)
    memory = a.data
    first = chain(a, b)
    program.negate(queue, a.shape, None, memory)
    second = chain(a, b)
    assert_array_equal(second.get(), chain(-HOST[0], HOST[1]))
    assert_array_equal(first.get(), chain(*HOST))


@pytest.mark.full(but="20000-.*")
@pytest.mark.parametrize(("count", "steps"), [(20_000, 200), (300_000, 1000)])
def test_particles_that_grow_at_every_step_stay_in_bounded_memory(queue, program, count, steps):
    need_memory(4 * count, 200 * count)
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    added = count // steps
    x, v = (cla.zeros(queue, count, "f4", allocator=pool) + start for start in (0, 1))
    cells, most = cla.zeros(queue, 256, "i4"), 0
    for _ in range(steps):
        injected = cla.zeros(queue, added, "f4", allocator=pool)
        x, v = cla.concatenate([x, injected]), cla.concatenate([v, injected + 1])
        kick = pool.allocate(v.nbytes)
        cl.enqueue_copy(queue, kick, (2 * v - 1).data, byte_count=v.nbytes)
        program.push(queue, x.shape, None, x.data, kick)
        program.deposit(queue, x.shape, None, x.data, cells.data)
        most = max(most, pool.managed_bytes)
    ages = np.concatenate([np.full(count, steps), np.repeat(np.arange(steps, 0, -1), added)])
    assert_array_equal(x.get(), ages)
    assert cells.get().sum(dtype="i8") == ages.sum()
    # The pool holds a few blocks of each size class that the arrays have grown through.
    assert most < 64 * x.nbytes
