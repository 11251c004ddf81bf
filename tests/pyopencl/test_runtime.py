"""The PyOpenCL layer: queries, handles, errors, events, types and pools."""

import gc
import mmap
import os
import signal
import threading
import time
import weakref
from queue import SimpleQueue

import claret
import numpy as np
import pytest
from layer import cl, context, device, queue

mf = cl.mem_flags


def test_constants_have_names():
    assert cl.status_code.to_string(-30) == "INVALID_VALUE"
    assert cl.mem_flags.to_string(mf.READ_ONLY | mf.USE_HOST_PTR) == "READ_ONLY | USE_HOST_PTR"
    assert cl.device_type.to_string(cl.device_type.GPU) == "GPU"
    assert cl.channel_type.to_string(7, "<%d>") == "<7>"
    with pytest.raises(ValueError):
        cl.channel_type.to_string(7)


def test_every_query_is_an_attribute_and_agrees_with_claret():
    for owner, keys in ((device, cl.device_info), (device.platform, cl.platform_info)):
        for name in filter(str.isupper, dir(keys)):
            try:
                answer = owner.get_info(getattr(keys, name))
            except cl.LogicError:
                with pytest.raises(cl.LogicError):
                    getattr(owner, name.lower())
            else:
                assert getattr(owner, name.lower()) == answer
    own = claret.Device(queue)
    assert (device.name.strip(), device.global_mem_size) == (own.name, own.global_memory)
    assert len(device.max_work_item_sizes) == device.max_work_item_dimensions
    assert device in device.platform.get_devices(device.type)
    assert device.platform in cl.get_platforms()


def test_handles_compare_by_value():
    buffer = cl.Buffer(context, mf.READ_ONLY, 8192)
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.LINEAR)
    event = cl.enqueue_marker(queue)
    for one in (device.platform, device, context, queue, buffer, buffer[4096:], sampler, event):
        other = type(one).from_int_ptr(one.int_ptr)
        assert other == one and hash(other) == hash(one) and other.int_ptr == one.int_ptr
    assert queue != cl.CommandQueue(context, properties=None)
    assert buffer.context is queue.context is sampler.context is event.context is context
    assert (event.command_queue, event.command_type) == (queue, cl.command_type.MARKER)
    assert (sampler.addressing_mode, sampler.normalized_coords) == (cl.addressing_mode.CLAMP, 0)
    twin = cl.Buffer.from_int_ptr(buffer.int_ptr)
    twin.release()
    assert (buffer.size, buffer.flags) == (8192, mf.READ_ONLY)


@pytest.mark.parametrize("flags", range(4))
def test_a_queue_reports_the_properties_it_was_given(flags):
    flags &= device.queue_properties
    assert cl.CommandQueue(context, properties=flags).properties == flags


def test_sub_devices():
    equally = cl.device_partition_property.EQUALLY
    if equally not in device.partition_properties or device.max_compute_units < 2:
        pytest.skip("the device cannot be divided")
    parts = device.create_sub_devices([equally, 1])
    assert len(set(parts)) == device.max_compute_units
    assert (parts[0].parent_device, parts[0].max_compute_units) == (device, 1)
    assert cl.CommandQueue(cl.Context(parts[:1])).device == parts[0]


def test_choosing_devices(monkeypatch):
    first = cl.get_platforms()[0].get_devices()[0]
    platform = device.platform
    index = cl.get_platforms().index(platform), platform.get_devices().index(device)
    assert cl.choose_devices(answers=index) == [device]
    assert cl.choose_devices(answers=[platform.name[:6].upper(), device.name[2:9]]) == [device]
    monkeypatch.setenv("PYOPENCL_CTX", ":0")
    assert cl.create_some_context().devices == [first]
    monkeypatch.setattr(cl.Device, "name", "gfx90a:sramecc+:xnack-")
    monkeypatch.setenv("PYOPENCL_CTX", ":gfx90a:sramecc+:xnack-")
    assert cl.choose_devices() == [first]
    monkeypatch.setenv("PYOPENCL_CTX", "no such platform")
    with pytest.raises(cl.RuntimeError, match="no such platform"):
        cl.create_some_context()


def test_errors():
    for kind in (cl.LogicError, cl.RuntimeError, cl.MemoryError):
        assert kind.__bases__ == (cl.Error,) and getattr(cl._cl, kind.__name__) is kind
    with pytest.raises(cl.LogicError) as caught:
        cl.Buffer(context, mf.READ_WRITE, 0)
    assert (caught.value.code, caught.value.routine) == (-61, "clCreateBuffer")
    with pytest.raises(cl.LogicError, match="OpenGL is not supported"):
        cl.GLBuffer(context, mf.READ_ONLY, 1)
    buffer = cl.Buffer(context, mf.READ_WRITE, 8)
    buffer.release()
    with pytest.raises(cl.LogicError):
        buffer.release()
    with pytest.raises(cl.LogicError, match="INVALID_MEM_OBJECT"):
        cl.enqueue_copy(queue, bytearray(8), buffer)


def test_user_events_hold_commands_and_dropping_a_held_event_never_waits():
    own, gate, host = cl.CommandQueue(context), cl.UserEvent(context), np.zeros(4, np.int32)
    buffer = cl.Buffer(context, mf.COPY_HOST_PTR, hostbuf=np.arange(4, dtype=np.int32))
    cl.enqueue_copy(own, host, buffer, wait_for=[gate], is_blocking=False)
    done, statuses = threading.Event(), []
    marker = cl.enqueue_marker(own)
    marker.set_callback(0, lambda status: (statuses.append(status), done.set()))
    assert marker.command_execution_status > 0 and not host.any()
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert done.wait(60)
    assert (statuses, host.tolist()) == ([0], [0, 1, 2, 3])


def slowly_seven():
    source = """kernel void slow(global float *x) {
        float value = *x;
        for (int i = 0; i < 200000000; i++) value = value / 2 + 3.5f;
        *x = value;
    }"""
    buffer = cl.Buffer(context, mf.COPY_HOST_PTR, hostbuf=np.ones(1, np.float32))
    cl.Program(context, source).build().slow(queue, (1,), None, buffer)
    return buffer


def test_dropping_the_event_of_a_transfer_loses_neither_a_failure_nor_a_signal(request):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    own, gate, host = cl.CommandQueue(context), cl.UserEvent(context), np.zeros(1, np.float32)
    event = cl.enqueue_copy(own, host, slowly_seven(), wait_for=[gate], is_blocking=False)
    gate.set_status(-5)
    del event
    with pytest.raises(cl.RuntimeError, match="user event"):
        own.finish()
    event = cl.enqueue_copy(queue, host, slowly_seven(), is_blocking=False)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        del event
        time.sleep(30)
    assert host[0] == 7


def test_dropping_the_event_of_a_transfer_waits_for_the_device():
    buffer = slowly_seven()
    with mmap.mmap(-1, 4) as host:  # which cannot close while the transfer has it
        cl.enqueue_copy(queue, host, buffer, is_blocking=False)
        assert host[:] == np.float32(7).tobytes()


def test_a_wait_does_not_wait_for_a_callback():
    waited, seen, marker = threading.Event(), SimpleQueue(), cl.enqueue_marker(queue)
    marker.set_callback(0, lambda status: seen.put(waited.wait(10)))
    marker.wait()
    waited.set()
    assert seen.get(timeout=60)


def test_arrays_that_their_queue_or_allocator_refers_to_are_collected():
    class Solver:
        def __init__(self):
            self.x = cl.array.zeros(queue, 4, np.float32, allocator=self.allocate) + 1

        def allocate(self, nbytes):
            return cl.Buffer(context, mf.READ_WRITE, nbytes)

    class Queue(cl.CommandQueue):
        pass

    own, solver = Queue(context), Solver()
    own.scratch = cl.array.zeros(own, 4, np.float32)
    gc.collect()
    assert (solver.x + own.scratch).get().tolist() == [1] * 4
    references = weakref.ref(own.scratch), weakref.ref(solver)
    del own, solver
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_a_failed_user_event_fails_what_waits():
    gate = cl.UserEvent(context)
    marker = cl.enqueue_barrier(cl.CommandQueue(context), wait_for=[gate])
    gate.set_status(-5)
    with pytest.raises(cl.RuntimeError):
        marker.wait()
    assert gate.command_execution_status == -5 and marker.command_execution_status < 0


def test_profiling():
    buffer = cl.Buffer(context, mf.READ_WRITE, 1 << 16)
    with cl.CommandQueue(context, None, cl.command_queue_properties.PROFILING_ENABLE) as timed:
        times = cl.enqueue_copy(timed, buffer, bytes(1 << 16)).profile
    assert 0 < times.queued <= times.start <= times.end
    with pytest.raises(cl.RuntimeError, match="PROFILING_INFO_NOT_AVAILABLE"):
        cl.enqueue_copy(queue, buffer, bytes(8)).profile.start  # noqa: B018


def test_types_and_declarations():
    assert cl.cltypes.float3.itemsize == 16
    assert cl.cltypes.make_int3(1, 2, 3).tobytes() == np.int32([1, 2, 3, 0]).tobytes()
    assert cl.cltypes.make_float2(1, 2)["y"] == cl.cltypes.filled_float8(2)["s7"] == 2
    tools = cl.tools
    assert tools.parse_arg_list(
        "__global const unsigned int * restrict x, float4 y, uchar z[3]"
    ) == [
        tools.VectorArg(np.uint32, "x"),
        tools.ScalarArg(cl.cltypes.float4, "y"),
        tools.VectorArg(np.uint8, "z"),
    ]
    assert tools.dtype_to_ctype(np.complex64) == "cfloat_t"
    with pytest.raises(tools.TypeNameNotKnown):
        tools.get_or_register_dtype("nothing")
    with pytest.raises(RuntimeError, match="different dtype"):
        tools.get_or_register_dtype("float", np.int8)


def test_pools():
    for pool in (
        cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue)),
        cl.tools.SVMPool(cl.tools.SVMAllocator(context, queue=queue)),
    ):
        block = pool(1000)
        assert (block.size, pool.active_blocks, pool.held_blocks) == (1000, 1, 0)
        block.release()
        assert (pool.active_blocks, pool.held_blocks) == (0, 1)
        pool(999)
        assert (pool.held_blocks, pool.active_bytes) == (1, 0)
        assert pool.managed_bytes == pool.alloc_size(pool.bin_number(1000))
        pool.stop_holding()
        pool(8)
        assert pool.managed_bytes == 0


def test_memoizing():
    made = cl.tools.first_arg_dependent_memoize(lambda owner, size: object())
    first = made(context, 1)
    assert first is made(queue.context, 1) is not made(context, 2)
    cl.tools.clear_first_arg_caches()
    assert first is not made(context, 1)


def test_bank_conflicts(monkeypatch):
    from pyopencl import characterize

    monkeypatch.setattr(characterize, "nv_compute_capability", lambda dev: (9, 0))
    conflicts = characterize.why_not_local_access_conflict_free
    assert conflicts(device, 4, (32, 32))[0] == 32
    assert conflicts(device, 4, (32, 32), (32, 33)) == (1, None)
