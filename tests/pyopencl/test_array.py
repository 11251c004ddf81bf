"""pyopencl.array, against NumPy."""

import copy
import gc
import subprocess
import sys
import threading

import claret
import numpy as np
import pytest
from layer import cl, queue
from numpy.testing import assert_array_equal
from pyopencl import array as cla

F32 = np.float32


def put(values, dtype=F32):
    return cla.to_device(queue, np.array(values, dtype))


def test_layouts():
    d = put([[0, 1], [2, 3]])
    assert (d + d.T).get().tolist() == [[0, 3], [3, 6]]
    host = np.arange(8, dtype=F32).reshape(2, 4)
    d = put(host)
    assert_array_equal((d[:, :3] + 1).get(), host[:, :3] + 1)
    assert_array_equal(d[::-1].get(), host[::-1])
    assert_array_equal((d + d[0]).get(), host + host[0])
    assert d.T.get().flags.f_contiguous and d.T.flags.forc and not d[:, :3].flags.forc
    assert cla.empty_like(d.T).strides == put(host.T).strides == host.T.strides
    assert cla.as_strided(d, (2, 2), (16, 8)).get().tolist() == [[0, 2], [4, 6]]
    assert d.T.view(np.uint8).shape == (16, 2)


def test_offsets():
    assert cla.cumsum(put(range(8))[5:]).get().tolist() == [5, 11, 18]
    source = "kernel void sevens(global float *x) { x[get_global_id(0)] = 7; }"
    sevens = cl.Program(queue.context, source).build().sevens
    for argument in (lambda view: view, lambda view: view.data):
        d = put([0, 0, 0, 0])
        sevens(queue, (2,), None, argument(d[2:]))
        assert d.get().tolist() == [0, 0, 7, 7]
    with pytest.raises(cla.ArrayHasOffsetError):
        _ = d[1::2].data


def test_overlap_and_slices():
    d = put(range(5))
    d[1:] = d[:-1]
    assert d.get().tolist() == [0, 0, 1, 2, 3]
    assert len(d[5:2]) == 0 and d[5:2].data is None
    assert d[3].shape == () and d[3].get() == 2


def test_a_bad_index_touches_nothing():
    d, indices = put(range(8)), put([1, 8], np.int32)
    for attempt in (
        lambda: d[indices],
        lambda: cla.take(d, indices),
        lambda: d.setitem(indices, 9),
    ):
        with pytest.raises(IndexError):
            attempt()
    assert d.get().tolist() == list(range(8))


def test_truth_values_are_int8_and_select():
    d = put([10, 20, 30, 40])
    mask = d > 25
    assert mask.dtype == np.int8 and mask.get().tolist() == [0, 0, 1, 1]
    assert d[mask].get().tolist() == [30, 40]
    assert d[~mask].get().tolist() == [10, 20]
    assert d[1:][(mask & mask)[1:]].get().tolist() == [30, 40]
    assert d[put([0, 0, 1, 1], np.int8)].get().tolist() == [10, 10, 20, 20]
    assert cla.sum(put(np.full(300, 30)) > 25).get() == 300
    assert (mask.any().get(), mask.all().get(), mask.any().dtype) == (1, 0, np.int8)
    assert cla.if_positive(mask, d, 0).get().tolist() == [0, 0, 30, 40]
    assert (d == None) is False  # noqa: E711


def test_types_and_rounding():
    d = put([1, 2, 3], np.int32)
    with pytest.raises(TypeError):
        d += 0.5
    assert (d < 2.5).get().tolist() == [1, 1, 0]
    assert (d**2).dtype == np.int32 and (d**2).get().tolist() == [1, 4, 9]
    assert cla.sum(d).dtype == np.int32
    if d.queue.device.double_fp_config:
        assert (put([49], np.float64) / 49.0).get() == 1.0


def test_arithmetic_runs_no_python():
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    for allocator in (None, pool):
        a = cla.to_device(queue, np.ones(5, F32), allocator)
        calls = []
        sys.setprofile(lambda frame, event, _, calls=calls: calls.append(event))
        total = F32(1) + (a + a)
        sys.setprofile(None)
        assert "call" not in calls
        assert type(total) is cla.Array and isinstance(total, claret.Array)
        assert total.queue is queue and total.allocator is allocator
        assert total.context == queue.context and total.get().tolist() == [3] * 5
    assert pool.active_blocks == 2 and isinstance(total.data, cl.tools.PooledBuffer)


@pytest.mark.parametrize("start", ["flush", "finish", "marker"])
def test_a_pools_arrays_are_fused(start):
    own = cl.CommandQueue(queue.context)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(own))
    a = cla.to_device(own, np.arange(5, dtype=F32), allocator=pool)
    assert own.defers
    ((a + a) * a + 1).get()  # New small work may be fused only when it recurs.
    before = own.kernel_count
    total = (a + a) * a + 1
    assert "1 launch" in claret.Array.queue.__get__(total).explain()
    cl.enqueue_marker(own) if start == "marker" else getattr(own, start)()
    assert claret.Array.queue.__get__(total).explain() == "nothing is pending\n"
    assert own.kernel_count == before + 1 and pool.active_blocks == 2
    assert total.get().tolist() == [1, 3, 9, 19, 33]


def test_only_an_allocators_own_arrays_are_eager():
    own = cl.CommandQueue(queue.context)
    a = cla.to_device(own, np.ones(5, F32), cl.tools.ImmediateAllocator(own))
    before = own.kernel_count
    total = (a + a) * a
    assert own.kernel_count == before + 2 and own.defers
    assert total.get().tolist() == [2] * 5


def test_a_raw_queue_stops_a_pools_arrays_deferring():
    own = cl.CommandQueue(queue.context)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(own))
    a = cla.to_device(own, np.ones(5, F32), allocator=pool)
    total = a + a
    assert own.int_ptr
    pooled = claret.Array.queue.__get__(total)
    assert pooled.explain() == "nothing is pending\n" and not pooled.defers


def test_any_callable_allocates():
    live = []

    class Block(cl.Buffer):
        def __del__(self):
            live.pop()

    def allocator(nbytes):
        live.append(nbytes)
        return Block(queue.context, cl.mem_flags.READ_WRITE, nbytes)

    a = cla.to_device(queue, np.ones(5, F32), allocator)
    b = a + a
    assert live == [20, 20] and type(a.data) is Block and a[:2].data is a.data
    assert b.get().tolist() == [2] * 5
    del a, b
    gc.collect()
    assert not live


def test_a_pool_waits_for_another_queue():
    other, gate = cl.CommandQueue(queue.context), cl.UserEvent(queue.context)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    cla.empty(queue, 1000, F32, allocator=pool).fill(1, wait_for=[gate])
    new = cla.empty(other, 1000, F32, allocator=pool).fill(2)
    gate.set_status(cl.command_execution_status.COMPLETE)
    queue.finish()
    assert (new.get() == 2).all()


def test_a_shortage_is_an_error_that_passes():
    with pytest.raises(cl.MemoryError):
        cla.zeros(queue, 2**45, np.uint8)
    assert cla.zeros(queue, 2, F32).get().tolist() == [0, 0]


UNDER_A_LIMIT = """
import resource, numpy as np, pyopencl as cl, pyopencl.array as cla
queue = cl.CommandQueue(cl.create_some_context(False))
pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
def last(mebibytes):
    return cla.zeros(queue, mebibytes << 20, np.uint8, allocator=pool)[-1].get()
last(1)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (700 << 20),) * 2)
assert not any(last(mebibytes) for mebibytes in (300, 350, 400, 450))
try:
    last(1000)
except cl.MemoryError:
    print("refused, and then", last(1))
"""


@pytest.mark.skipif(not queue.device.type & cl.device_type.CPU, reason="limits the host's memory")
def test_a_pool_gives_way_under_a_limit():
    command = [sys.executable, "-m", "claret.compat", "-c", UNDER_A_LIMIT]
    assert subprocess.check_output(command, text=True) == "refused, and then 0\n"


def test_threads_add_scalars():
    wrong = []

    def work(number):
        a = cla.zeros(cl.CommandQueue(queue.context), 4, F32)
        wrong.extend(k for k in range(300) if (a + (number + k)).get()[0] != number + k)

    threads = [threading.Thread(target=work, args=(1000 * k,)) for k in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert not wrong


def test_queues_and_events():
    other, gate = cl.CommandQueue(queue.context), cl.UserEvent(queue.context)
    d = put([1, 2])
    assert (d.with_queue(other) + 1).queue is other and d.copy(None).queue is None
    assert "without queue" in repr(cla.empty(queue.context, 2, F32))
    assert repr(d) == "cl.Array([1., 2.], dtype=float32)"
    d.fill(5, other, [gate])
    events = d.events
    assert events[-1].command_execution_status != cl.command_execution_status.COMPLETE
    host, event = d.get_async()
    gate.set_status(cl.command_execution_status.COMPLETE)
    event.wait()
    d.finish()
    assert host.tolist() == [5, 5]
    d.set(np.array([6, 7], F32), async_=True)
    assert d[1:].map_to_host().tolist() == [7]
    with pytest.raises(TypeError, match="float64"):
        d.set(np.zeros(2))


def test_assigning_memory_and_shape():
    for size in (2, 12):
        d, host = put(np.zeros((2, 3))), np.arange(size, dtype=F32)
        d.base_data = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host)
        d.shape = (2, size // 2)
        assert_array_equal(d.get(), host.reshape(2, -1))
    twin = copy.copy(d)
    d.base_data.release()
    assert twin.get()[1, 0] == 6


@pytest.mark.parametrize(
    "dtype",
    [cl.cltypes.float3, [("a", "u1"), ("b", "f8")], [("a", "i4"), ("b", "f4", 2)], "S3", ">i4"],
)
def test_other_dtypes_keep_their_bytes(dtype):
    dtype = np.dtype(dtype)
    host = (np.arange(4 * dtype.itemsize, dtype=np.uint8) + 1).view(dtype)
    d = cla.to_device(queue, host)
    assert d.dtype == d[1:].dtype == d.get().dtype == dtype
    assert d[1:].get().tobytes() == host[1:].tobytes()
    assert cla.zeros_like(d).get().tobytes() == bytes(host.nbytes)


class Owned(cla.Array):
    def __init__(self, owner, shape, dtype, **options):
        super().__init__(owner["queue"], shape, dtype, _fast=False, **options)
        self.owner, self.nbytes = owner, 1234

    def _new_like_me(self, dtype=None, queue=None):
        self.owner["made"].append(Owned(self.owner, self.shape, dtype or self.dtype))
        return self.owner["made"][-1]


class Tagged(cla.Array):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.tag = "mine"


def test_subclasses():
    owner = {"queue": queue, "made": []}
    a = Owned(owner, 3, F32).fill(2)
    kernels = queue.kernel_count
    total = a + a
    assert queue.kernel_count == kernels + 1
    assert total is owner["made"][0] and total.get().tolist() == [4] * 3
    assert a.nbytes == 1234 and a[1:].nbytes == 8 and a[1:].owner is owner
    assert a[a > 25].size == 0
    b = Tagged(queue, 3, F32).fill(2)
    assert (b + b).tag == b[1:].tag == b.copy().tag == cla.zeros_like(b).tag == "mine"


def test_reductions():
    host = np.array([3, -1, 4, 1, -5], F32)
    d, subset = put(host), put([0, 3], np.int32)
    assert (cla.sum(d, initial=10).get(), cla.sum(d, slice=slice(1, 3)).get()) == (12, 3)
    assert (cla.min(d).get(), cla.max(d).get(), cla.max(d[:0], initial=7).get()) == (-5, 4, 7)
    assert cla.dot(d, d).get() == cla.vdot(d, d).get() == host @ host
    assert (cla.subset_dot(subset, d, d).get(), cla.subset_min(subset, d).get()) == (10, 1)
    event, sums = cla.cumsum(d, return_event=True)
    assert isinstance(event, cl.Event) and sums.get().tolist() == host.cumsum().tolist()
    with pytest.raises(ValueError):
        cla.min(d[:0])
