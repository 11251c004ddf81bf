"""The PyOpenCL layer: copies, fills, maps, images and shared memory."""

import gc

import numpy as np
import pytest
from layer import cl, context, device, queue

mf = cl.mem_flags
RGBA16 = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT16)
needs_images = pytest.mark.skipif(not device.image_support, reason="the device has no images")


def upload(host):
    return cl.Buffer(context, mf.COPY_HOST_PTR, hostbuf=host)


def read(buffer, dtype=np.int32):
    host = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
    cl.enqueue_copy(queue, host, buffer)
    return host


def test_linear_copies_and_fills():
    expected = np.arange(16, dtype=np.int32)
    buffer = upload(expected)
    cl.enqueue_copy(queue, buffer, np.int32([-1, -2]), dst_offset=4)
    expected[1:3] = -1, -2
    cl.enqueue_copy(queue, buffer, buffer, src_offset=0, dst_offset=8, byte_count=16)
    expected[2:6] = expected[:4].copy()
    cl.enqueue_fill_buffer(queue, buffer[28:], np.int32(9), 4, 8)
    expected[8:10] = 9
    cl.enqueue_migrate_mem_objects(queue, [buffer], cl.mem_migration_flags.HOST).wait()
    assert np.array_equal(read(buffer), expected)
    by_columns = np.asfortranarray(expected.reshape(4, 4))
    assert np.array_equal(read(upload(by_columns)), by_columns.ravel("F"))
    for wrong in (np.empty(17, np.int32), expected[::2], bytes(4), np.empty(2, object)):
        with pytest.raises(cl.LogicError):
            cl.enqueue_copy(queue, wrong, buffer)


def test_rectangular_copies():
    grid = np.arange(48, dtype=np.int32).reshape(6, 8)
    source, target, host = upload(grid), upload(0 * grid), np.zeros((4, 5), np.int32)
    box = {"region": (12, 2)}
    pitches = {"src_pitches": (32,), "dst_pitches": (32,)}
    cl.enqueue_copy(queue, target, source, src_origin=(8, 1), dst_origin=(4, 3), **box, **pitches)
    box |= {"buffer_pitches": (32,), "host_pitches": (20,), "host_origin": (8, 2)}
    cl.enqueue_copy(queue, host, target, buffer_origin=(4, 3), **box)
    assert np.array_equal(host[2:, 2:], grid[1:3, 2:5]) and host.sum() == grid[1:3, 2:5].sum()
    cl.enqueue_copy(queue, source, host, buffer_origin=(0, 4), **box)
    grid[4:, :3] = host[2:, 2:]
    assert np.array_equal(read(source), grid.ravel())


def test_buffers_over_the_hosts_memory():
    temporary = cl.Buffer(context, mf.USE_HOST_PTR, hostbuf=np.arange(1 << 16, dtype=np.int32))
    gc.collect()
    assert read(temporary)[-1] == temporary.get_host_array(1 << 16, np.int32)[-1] == 65535
    host = np.arange(64, dtype=np.int32)
    again = [cl.Buffer(context, mf.USE_HOST_PTR, hostbuf=part) for part in (host, host, host[3:])]
    assert again[1].hostbuf is host and read(again[2])[0] == 3
    constant = cl.Buffer(context, mf.READ_ONLY | mf.USE_HOST_PTR, hostbuf=b"abcd")
    assert read(constant, np.uint8).tobytes() == b"abcd"


@pytest.mark.parametrize("flags", [0, mf.ALLOC_HOST_PTR])
def test_maps(flags):
    buffer = cl.Buffer(context, flags | mf.COPY_HOST_PTR, hostbuf=np.arange(8, dtype=np.int32))
    host, event = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.WRITE, 8, (2, 3), "i4", "F")
    event.wait()
    with host.base:
        assert host.tolist() == [[2, 4, 6], [3, 5, 7]]
        host[1] = -1
    with pytest.raises(cl.LogicError):
        host.base.release()
    assert read(buffer).tolist() == [0, 1, 2, -1, 4, -1, 6, -1]
    padded = np.dtype([("a", "i1"), ("b", "i4")], align=True)
    records, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 0, 4, padded)
    assert records.dtype == padded and records["a"].tolist() == [0, 2, 4, 6]
    with pytest.raises(cl.LogicError, match="outside"):
        cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 4, 8, np.int32)


def test_a_forgotten_map_for_reading_blocks_nothing():
    buffer = upload(np.int32([1]))
    for value in (2, 3):
        cl.enqueue_fill(queue, buffer, np.int32(value), 4)
        host, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 0, 1, np.int32)
        assert host[0] == value


@needs_images
@pytest.mark.parametrize("flag", [mf.COPY_HOST_PTR, mf.USE_HOST_PTR])
def test_images(flag, rng):
    pixels = rng.integers(0, 1000, (4, 6, 4), np.uint16)
    image = cl.create_image(context, flag, RGBA16, (6, 4), hostbuf=pixels.copy())
    assert (image.shape, image.width, image.format, image.flags) == ((6, 4), 6, RGBA16, flag)
    cl.enqueue_fill_image(queue, image, np.uint32([1, 2, 3, 4]), (1, 2), (2, 1))
    pixels[2, 1:3] = 1, 2, 3, 4
    other = cl.Image(context, mf.READ_WRITE, RGBA16, shape=(3, 2))
    cl.enqueue_copy(queue, other, image, src_origin=(0, 1), dest_origin=(0, 0), region=(3, 2))
    buffer = upload(np.zeros(28, np.uint16))
    cl.enqueue_copy(queue, buffer, other, offset=8, origin=(0, 0), region=(3, 2, 1))
    assert np.array_equal(read(buffer, np.uint16)[4:], pixels[1:3, :3].ravel())
    cl.enqueue_copy(queue, image, buffer, offset=8, origin=(3, 2), region=(3, 2))
    pixels[2:, 3:] = pixels[1:3, :3].copy()

    box = {"origin": (4, 0), "region": (2, 2), "shape": (4,), "dtype": np.uint16}
    mapped, _, row_pitch, _ = cl.enqueue_map_image(queue, image, cl.map_flags.WRITE, **box)
    assert row_pitch >= 16
    mapped[:] = pixels[0, 4] = 7
    mapped.base.release(queue)
    wide = np.zeros((4, 9, 4), np.uint16)
    cl.enqueue_copy(queue, wide, image, origin=(0, 0), region=(6, 4), pitches=(72,))
    assert np.array_equal(wide[:, :6], pixels) and not wide[:, 6:].any()
    with pytest.raises(cl.LogicError, match="192 bytes"):
        cl.enqueue_copy(queue, pixels[:3], image, origin=(0, 0), region=(6, 4))
    with pytest.raises(cl.LogicError, match="192 bytes"):
        cl.create_image(context, flag, RGBA16, (6, 4), hostbuf=pixels[:3])


@needs_images
def test_kinds_of_image():
    volume = np.arange(96, dtype=np.float32).reshape(2, 3, 4, 4)
    image = cl.image_from_array(context, volume, 4)
    layers = cl.create_image(context, mf.READ_WRITE, image.format, (4, 3, 2), is_array=True)
    assert (image.shape, image.depth, layers.array_size) == ((4, 3, 2), 2, 2)
    cl.enqueue_copy(queue, layers, volume, origin=(0, 0, 0), region=(4, 3, 2))
    for source in (image, layers):
        host = np.empty(4, np.float32)
        cl.enqueue_copy(queue, host, source, origin=(3, 2, 1), region=(1, 1, 1))
        assert np.array_equal(host, volume[1, 2, 3])


def test_shared_memory():
    array = cl.csvm_empty(context, (2, 4), np.int32, alignment=4096)
    assert isinstance(array.base, cl.SVMAllocation) and array.ctypes.data % 4096 == 0
    with cl.SVM(array).map_rw(queue) as mapped:
        mapped[:] = 5
    cl.enqueue_svm_memfill(queue, array[1], np.int32(6), 8)
    other = cl.SVMAllocation(context, 32, 0, cl.svm_mem_flags.READ_WRITE, queue)
    cl.enqueue_copy(queue, other, cl.SVM(array))
    cl.enqueue_copy(queue, other, np.int32([7]), byte_count=4)
    assert read(other.as_buffer(context)).tolist() == [7, 5, 5, 5, 6, 6, 5, 5]
    with pytest.raises(cl.LogicError, match="sizes differ"):
        cl.enqueue_copy(queue, bytearray(8), other)
    other.enqueue_release().wait()
    with pytest.raises(cl.LogicError, match="released"):
        other.release()
