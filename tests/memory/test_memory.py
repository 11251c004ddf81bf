"""Devices, contexts, pools, allocators, buffers, mappings and images."""

import gc
import sys
import threading
import weakref

import claret
import numpy as np
import pytest
from checks import DTYPES, same, sample

CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002
needs_images = pytest.mark.skipif(not claret.Device().images, reason="the device has no images")


def contents(buffer):
    out = bytearray(buffer.nbytes)
    buffer.read(out)
    return bytes(out)


def test_platforms_and_raw_queries():
    device = claret.Device()
    platform = claret.platforms()[device.platform_index]
    assert (platform.name, platform.devices[device.index_in_platform]) == (device.platform, device)
    units = device.query(CL_DEVICE_MAX_COMPUTE_UNITS)
    assert int.from_bytes(units, "little") == device.compute_units
    with pytest.raises(claret.UnsupportedError, match="0x7"):
        device.query(7)


def test_raw_handles_go_both_ways_and_into_subclasses():
    context = claret.Context([claret.Device()])
    queue = claret.Queue(context=context, out_of_order=True, profile=True)
    assert queue.context == context != claret.get_queue().context
    assert (queue.out_of_order, queue.profiled) == (queue.device.out_of_order, True)
    assert not claret.Queue().out_of_order
    buffer = claret.Buffer(data=b"abcd", queue=queue)
    for original in (queue.device, context, queue, buffer, queue.marker()):
        subclass = type("Mine", (type(original),), {})
        wrapped = subclass.from_handle(original.handle)
        assert (type(wrapped), wrapped.handle) == (subclass, original.handle)
        with pytest.raises(ValueError, match="null"):
            subclass.from_handle(0)
        assert {subclass.from_handle(original)} == {original}
    assert contents(claret.Buffer.from_handle(buffer.handle)) == b"abcd"


def test_a_pool_reuses_counts_and_limits():
    pool = claret.Pool(limit=1 << 20)
    queue = claret.Queue(pool=pool)
    assert queue.pool == pool != queue.context.pool
    claret.asarray(np.zeros(1000, "u1"), device=queue)
    buffer, size = pool.allocate(1000, queue), pool.alloc_size(pool.bin_number(1000))
    assert pool.stats == (1, size, 0, 0, size, 1, 1, 1 << 20)
    with pytest.raises(MemoryError):
        pool.allocate(1 << 20)
    buffer.release()
    assert pool.stats.held_bytes == size
    pool.free_held()
    pool.reset_peak()
    pool.set_limit(0)
    pool.stop_holding()
    pool.allocate(1 << 21)
    assert pool.stats.held_blocks == pool.stats.active_blocks == 0


def test_a_late_write_does_not_land_in_a_reused_block():
    pool, gate = claret.Pool(), claret.Event()
    first, second = claret.Queue(pool=pool), claret.Queue(pool=pool)
    pool.allocate(8, first).write(b"old old!", after=gate, wait=False)
    new = pool.allocate(8, second)
    new.write(b"new new!", wait=False)
    gate.complete()
    first.finish()
    assert contents(new) == b"new new!"


def test_too_much_memory_is_an_error_and_the_next_call_works():
    with pytest.raises(MemoryError):
        claret.Buffer(claret.Device().max_allocation * 4)
    assert contents(claret.Buffer(data=b"ok")) == b"ok"


def test_an_allocator_in_python():
    class Allocator:
        def __call__(self, nbytes, queue):
            log.append(nbytes)
            return Mine(nbytes, queue=queue)

        def release(self, buffer):
            log.append(type(buffer))

    class Mine(claret.Buffer):
        pass

    log, allocator = [], Allocator()
    x = claret.asarray([1, 2], device=claret.Queue(allocator=allocator))
    allocator = weakref.ref(allocator)
    same(x, [1, 2])
    assert (log, x.queue.pool) == ([16], None)
    del x
    assert (log, allocator()) == ([16, Mine], None)


@pytest.mark.parametrize(
    ("allocator", "error"),
    [
        (lambda nbytes, queue: 1 / 0, ZeroDivisionError),
        (lambda nbytes, queue: None, TypeError),
        (lambda nbytes, queue: claret.Buffer(1), ValueError),
    ],
)
def test_an_allocators_fault_is_raised_by_the_call_that_needed_memory(allocator, error):
    with pytest.raises(error):
        claret.asarray([1, 2], device=claret.Queue(allocator=allocator))


@pytest.mark.parametrize("kind", ["device", "pinned", "host", "shared", "shared_fine"])
def test_each_kind_of_buffer(kind):
    device = claret.Device()
    if not {"shared": device.shared_virtual_memory, "shared_fine": device.fine_shared_memory}.get(
        kind, True
    ):
        pytest.skip("the device has no such memory")
    buffer = claret.Buffer(data=bytearray(b"0123456789"), kind=kind)
    part = buffer.sub(3, 4)
    assert (buffer.kind, part.base, part.offset, contents(part)) == (kind, buffer, 3, b"3456")
    part.fill(b"ab")
    buffer.copy_from(buffer, 1, 3, 3)
    buffer.write(b"!", 9, event=True).wait()
    with buffer.map("r", 1) as host:
        assert (host.tobytes(), buffer.map_count) == (b"ababab78!", 1)
    assert (buffer.host is None) == (kind not in ("host", "shared_fine"))
    assert buffer.host is None or buffer.host.ctypes.data == buffer.address


def test_a_buffer_keeps_its_host_memory_and_may_be_released_under_an_array():
    host, freed, told = np.arange(4), threading.Event(), threading.Event()
    weakref.finalize(host, freed.set)
    buffer = claret.Buffer(data=host, kind="host")
    buffer.on_free(lambda event, *, word: word == "w" and event.set(), told, word="w")
    x = buffer.as_array("i8")
    del host
    buffer.release()
    buffer.release()
    with pytest.raises(ValueError, match="released"):
        buffer.sub()
    same(x, np.arange(4))
    assert not freed.is_set()
    del x
    assert freed.wait(60)
    assert told.wait(60)


def test_boxes(rng):
    host = rng.integers(0, 256, (3, 4, 5), "u1")
    buffer, other, out = claret.Buffer(data=host), claret.Buffer(data=bytes(12)), np.zeros(12, "u1")
    box = {"extent": (3, 2, 2), "origin": (1, 2, 1), "pitches": (5, 20)}
    buffer.read_rect(out, **box, wait=False).wait()
    other.copy_rect_from(buffer, (3, 2, 2), other_origin=(1, 2, 1), other_pitches=(5, 20))
    assert out.tobytes() == contents(other) == host[1:, 2:, 1:4].tobytes()
    buffer.write_rect(bytes(12), **box)
    host[1:, 2:, 1:4] = 0
    assert contents(buffer) == host.tobytes()
    for place in ({"other_origin": [1]}, {"other_pitches": [4]}, {"other_origin": [0, 2**63]}):
        with pytest.raises(ValueError, match="end of the host"):
            buffer.read_rect(out, **box, **place)


def test_unsuitable_host_memory_is_refused():
    buffer, x = claret.Buffer(16), claret.asarray([1, 2])
    for error, action in [
        (ValueError, lambda: buffer.read(b"read-only")),
        (ValueError, lambda: buffer.read(np.zeros(4, "u1")[::2])),
        (ValueError, lambda: buffer.write(bytes(17))),
        (TypeError, lambda: buffer.read(np.zeros(2, object))),
        (TypeError, lambda: buffer.write([1])),
        (TypeError, lambda: buffer.fill(0)),
        (ValueError, lambda: buffer.as_array("i8", 3)),
        (ValueError, lambda: buffer.as_array("i8", (1, 1), strides=[8])),
        (ValueError, lambda: claret.Buffer(5, data=b"four")),
        (TypeError, claret.Buffer),
        (TypeError, lambda: x.read(np.zeros(2))),
        (ValueError, lambda: x.write(np.array([1, 2, 3]))),
    ]:
        with pytest.raises(error):
            action()


@pytest.mark.parametrize("copy", [None, True, False])
@pytest.mark.parametrize("dtype", DTYPES)
def test_a_mapping_is_a_buffer_like_numpys(rng, dtype, copy):
    host = sample(rng, (4, 6), dtype)
    whole, view = claret.asarray(host), host[::-1, 1::2]
    x = whole.buffer.as_array(dtype, view.shape, offset=19 * dtype.itemsize, strides=view.strides)
    for access in ("r", "rw"):
        mapping = x.map(access, copy=copy)
        with mapping as mapped, memoryview(mapping) as seen, memoryview(view) as wanted:
            assert (seen.format, seen.shape) == (wanted.format, wanted.shape)
            assert (seen.strides, seen.readonly) == (wanted.strides, access == "r")
            np.testing.assert_array_equal(mapped, view, strict=True)
            if access == "rw":
                mapped[...] = view[...] = sample(rng, view.shape, dtype)
    same(whole, host)


def test_mappings_of_odd_arrays():
    pair = claret.struct_dtype("pair", [("a", "i1"), ("b", "f4")])
    for host in (np.array(5), np.zeros((0, 3)), np.array([(1, 2)], pair)):
        with claret.asarray(host).map() as mapped:
            np.testing.assert_array_equal(mapped, host, strict=True)
    with claret.asarray(np.zeros(10, claret.vector_dtype("f4", 2))).map() as mapped:
        assert (mapped.shape, mapped.dtype) == ((10, 2), np.float32)
    repeated = claret.asarray([7]).buffer.as_array("i8", 3, strides=[0])
    with repeated.map() as mapped:
        assert (mapped.tolist(), mapped.flags.writeable) == ([7, 7, 7], False)
    with pytest.raises(ValueError, match="read-only"):
        repeated.map("w")


@pytest.mark.parametrize("copy", [None, True])
def test_a_view_may_outlive_its_block_and_its_array(copy):
    pool = claret.Pool()
    x = claret.asarray(np.zeros(1 << 18), device=claret.Queue(pool=pool))
    mapping = x.map(copy=copy)
    with mapping as host:
        host[:] = 3
        view = memoryview(host)
        with pytest.raises(ValueError, match="mapped"):
            x.get()
    assert x.get().min() == 3
    with pytest.raises(ValueError, match="unmapped"):
        memoryview(mapping)
    del x, host, mapping
    pool.free_held()
    assert view[-1] == 3
    view[0] = 4
    del view
    assert pool.stats.active_blocks == 0


@pytest.mark.parametrize("copy", [None, True, False])
def test_without_a_block_the_last_reference_unmaps(copy):
    x = claret.asarray([1, 2])
    host = x.map(copy=copy).array
    host[0] = 5
    del host
    same(x, [5, 2])


def test_the_calls_leak_nothing():
    x, host = claret.asarray([1, 2]), np.array([3, 4])

    def everything():
        with x.map(copy=True), claret.Buffer(data=host).sub(1).map():
            pass
        x.write(host, wait=False).wait()
        x.queue.call(np.copyto, host, writes=x).wait()
        claret.asarray(host, device=claret.Queue(allocator=x.queue.pool.allocate))
        return claret.platforms(), x.queue.context.pool.stats, x.buffer.queue

    def counts():
        for _ in range(200):
            everything()
        gc.collect()
        sys._clear_type_cache()  # it holds the names of attributes that were looked up
        stats = x.queue.pool.stats
        return sys.getallocatedblocks(), sys.getrefcount(x), sys.getrefcount(host), stats[0]

    before, after = counts(), counts()
    assert after[0] - before[0] < 100
    assert after[1:] == before[1:]


@needs_images
def test_pixels_move_between_host_arrays_and_images(rng):
    host = rng.integers(0, 256, (3, 5, 4), "u1")
    image, other = claret.Image((3, 5), "RGBA", np.uint8), claret.Image((2, 2), "RGBA", "uint8")
    assert (image.channels, image.type) in claret.image_formats()
    assert (image.shape, image.kind, image.dtype.names) == ((3, 5), "2d", tuple("rgba"))
    image.write(host[::-1], wait=False)
    host = host[::-1].copy()
    image.fill((1, 2, 3, 4), (1, 1), (1, 2))
    host[1, 1:3] = 1, 2, 3, 4
    image.write(claret.asarray(np.full((1, 1, 4), 9, "u1")), (2, 4))
    host[2, 4] = 9
    with image.map(origin=(0, 2)) as mapped:
        mapped["g"] = host[:, 2:, 1] = 7
    np.testing.assert_array_equal(image.get(), host, strict=True)
    other.copy_from(image, source_origin=(1, 3))
    x = claret.asarray(np.zeros((2, 2, 4), "u1"))
    other.read(x)
    same(x, host[1:, 3:])
    for error, data in [
        (TypeError, host.view("i1")),
        (ValueError, host[..., :3]),
        (ValueError, host[..., ::-1]),
        (ValueError, host[0, 0]),
        ((ValueError, IndexError), np.zeros((4, 5, 4), "u1")),
    ]:
        with pytest.raises(error):
            image.write(data)


@needs_images
def test_a_kernel_samples_an_image():
    look = claret.Kernel("""
        kernel void look(global float *out, read_only image2d_t image, sampler_t sampler)
        { out[get_global_id(0)] = read_imagef(image, sampler, (float2)(get_global_id(0), 0.5f)).x; }
    """)
    image, out = claret.Image((1, 2), access="r"), claret.asarray(np.zeros(3, "f4"))
    image.write(np.float32([[2, 4]]))
    sampler = claret.Sampler(linear=True)
    assert (sampler.addressing, sampler.linear, sampler.normalized) == ("edge", True, False)
    look(out, image, sampler)
    same(out, np.float32([2, 3, 4]))
    look(out, image, claret.Sampler("border"))
    same(out, np.float32([2, 4, 0]))
