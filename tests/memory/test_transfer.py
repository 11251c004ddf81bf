"""Host data to the device and back; devices, queues and subclasses."""

import array
import ctypes
import inspect
import threading
import weakref

import claret
import numpy as np
import pytest
from checks import DTYPES, same, sample


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_round_trip_of_any_layout(rng, dtype):
    host = sample(rng, (4, 5, 6), dtype)
    swapped = host.astype(dtype.newbyteorder())
    for view in host, host.T, host[::-1, 1:, ::2], host[1, 2, 3], host[:0], swapped[:, ::-1]:
        same(claret.asarray(view), np.asarray(view, dtype))
    assert claret.asarray(host.T).flags.f_contiguous


def test_any_buffer_or_sequence():
    same(claret.asarray(b"ab"), np.uint8([97, 98]))
    same(claret.asarray(array.array("h", [1, -2])), np.int16([1, -2]))
    same(claret.asarray(memoryview(bytearray(range(6)))[::-2]), np.uint8([5, 3, 1]))
    same(claret.asarray((ctypes.c_float.__ctype_be__ * 2)(1.5, 2)), np.float32([1.5, 2]))
    same(claret.asarray([[1, 2.5]]), [[1, 2.5]])
    same(claret.asarray(3, dtype="u2"), np.uint16(3))
    unaligned = np.frombuffer(bytes(1) + np.arange(3.0).tobytes(), offset=1)
    same(claret.asarray(unaligned), [0.0, 1, 2])


@pytest.mark.parametrize(
    "host", [["a"], [None], np.longdouble([1]), np.zeros(1, "M8[s]"), np.ma.array([1], mask=True)]
)
def test_what_a_device_cannot_hold(host):
    with pytest.raises(TypeError, match="cannot hold|mask"):
        claret.asarray(host, device=claret.get_queue())


def test_structs_take_the_devices_layout():
    host = np.array([(1, 2.5, (3, 4))], [("id", "u1"), ("mass", ">f8"), ("p", "f4", 2)])
    back = claret.asarray(host).get()
    assert [back.dtype.fields[name][1] for name in back.dtype.names] == [0, 8, 16]
    assert (back["id"], back["mass"], back["p"].tolist()) == (1, 2.5, [[3, 4]])
    float3 = claret.vector_dtype("f4", 3)
    assert claret.asarray(np.zeros(2, float3)).strides == (16,)
    pair = claret.struct_dtype("pair", [("key", "u1"), ("at", float3)])
    assert (pair.itemsize, claret.asarray(np.zeros(1, pair)).dtype) == (32, pair)


def test_get_into_a_view():
    host = np.zeros((3, 2))
    x = claret.asarray([1.0, 2, 3])
    x.get(out=host[::-1, 1])
    assert host.tolist() == [[0, 3], [0, 2], [0, 1]]
    with pytest.raises(ValueError, match="shape"):
        x.get(np.zeros(4))
    with pytest.raises(TypeError, match="float64, not int64"):
        x.get(np.zeros(3, int))


def test_asarray_copies_only_when_it_must():
    x = claret.asarray([1.0])
    assert claret.asarray(x) is x
    assert claret.asarray(x, device=x.device, copy=False) is x
    for source, options in (x, {"dtype": "f4"}), ([1], {}):
        with pytest.raises(ValueError, match="copy"):
            claret.asarray(source, copy=False, **options)


def test_the_default_queue():
    outer, queue, seen = claret.get_queue(), claret.Queue(), []
    assert outer.device == claret.Device() == claret.Device(outer.device.index)
    assert outer.device in claret.devices()
    with queue:
        x = claret.asarray([1])
        other = threading.Thread(target=lambda: seen.append(claret.get_queue()))
        other.start()
        other.join()
    assert (x.queue, claret.get_queue(), seen) == (queue, outer, [outer])
    assert x.to_device(outer).queue == outer
    claret.set_default_queue(queue)
    assert claret.asarray([1]).queue == queue
    claret.set_default_queue(None)
    assert claret.get_queue() == outer
    with pytest.raises(claret.NoDeviceError, match="no such thing"):
        claret.Device("no such thing")


def test_a_subclass_can_be_rebound():
    class Mine(claret.Array):
        pass

    with pytest.raises(ValueError, match="not bound"):
        Mine.__new__(Mine).get()
    mine = Mine(claret.asarray([1, 2]))
    mine.rebind(claret.asarray([3.0]))
    same(mine, [3.0])
    assert type(mine.to_device(claret.Queue())) is Mine
    reference = weakref.ref(mine)
    del mine
    assert reference() is None


def test_arguments_are_bound_as_python_does():
    assert str(inspect.signature(claret.cumulative_sum)).startswith("(x, /, *, axis=None, dtype=")
    for call, message in [
        (claret.asarray, "missing required argument 'a'"),
        (lambda: claret.asarray(1, int, None, None), "at most 3 positional"),
        (lambda: claret.asarray(1, int, dtype=int), "multiple values for argument 'dtype'"),
        (lambda: claret.cumulative_sum(x=1), "unexpected keyword argument 'x'"),
        (lambda: claret.Queue(device=1.5), r"Queue\(\): device must be a Device"),
    ]:
        with pytest.raises(TypeError, match=message):
            call()
