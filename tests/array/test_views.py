"""Views: their shapes, strides and offsets, and what they refuse."""

import ctypes
import math

import binding
import numpy as np
import pytest
from binding import Status
from reference import assert_same, cases, numbered, outcome, raises, random_layout


def random_shape(rng):
    return tuple(
        rng.choice([0, 1, 2, 3, 4, 6], rng.integers(5), p=[0.02, 0.18, *[0.2] * 4]).tolist()
    )


def random_index_item(rng):
    def bound():
        return None if rng.random() < 0.5 else int(rng.integers(-7, 8))

    part = slice(bound(), bound(), [None, 1, -1, 2, -2, 5][rng.integers(6)])
    choices = [part, slice(None), int(rng.integers(-4, 4)), None, ...]
    return choices[rng.choice(5, p=[0.4, 0.2, 0.2, 0.1, 0.1])]


def random_factors(rng, size):
    shape = []
    for _ in range(rng.integers(4)):
        shape.append(int(rng.choice([n for n in range(1, 13) if size % n == 0])))
        size //= shape[-1]
    shape.insert(
        rng.integers(len(shape) + 1), int(rng.choice([size, -1, size + 1], p=[0.6, 0.35, 0.05]))
    )
    return shape


def numpy_view(host, method, argument):
    if method == "broadcast_to":
        return np.broadcast_to(host, argument)
    if method == "transpose":
        return host.transpose(argument)
    if method == "reshape":
        return np.reshape(host, argument, copy=False)
    return host[argument if ... in argument else (*argument, ...)]  # a view, never a scalar


def random_step(rng, shape):
    """A method of Array and its argument, which is sometimes one that must be refused."""
    choice = rng.random()
    if choice < 0.5:
        return "__getitem__", tuple(
            random_index_item(rng) for _ in range(rng.integers(len(shape) + 2))
        )
    if choice < 0.7:
        axes = rng.permutation(len(shape)) - len(shape) * rng.integers(2, size=len(shape))
        return "transpose", None if rng.random() < 0.3 else axes.tolist()
    if choice < 0.9:
        return "reshape", random_factors(rng, math.prod(shape))
    wider = [3 if n == 1 or rng.random() < 0.05 else n for n in shape]
    return "broadcast_to", [2] * rng.integers(2) + wider


def assert_same_layout(device, host, base, note):
    assert device.shape == host.shape, note
    assert device.writable == host.flags.writeable, note
    for order in "CF":
        assert device.is_contiguous(order) == host.flags[order], note
    if host.size:  # strides along an axis of length 1 lead nowhere, so they may be anything
        moving = np.array(host.shape) > 1
        assert list(np.compress(moving, device.strides)) == list(
            np.compress(moving, host.strides)
        ), note
        assert device.offset == host.ctypes.data - base.ctypes.data, note


def test_chains_of_views_match_numpy(rng):
    for _ in cases(1500):
        host = base = numbered(random_shape(rng))
        device, history = binding.upload(base), [base.shape]
        for _ in range(5):
            method, argument = random_step(rng, host.shape)
            want = outcome(numpy_view, host, method, argument)
            keywords = {"copy": False} if method == "reshape" else {}
            got = outcome(getattr(device, method), argument, **keywords)
            if isinstance(want, Status):
                assert got is want, (history, method, argument)
                continue
            history.append((method, argument))
            assert not isinstance(got, Status), history
            host, device = want, got
            assert_same_layout(device, host, base, history)


def test_every_slice_of_a_short_array():
    host = numbered((4,))
    device = binding.upload(host)
    bounds = [None, *range(-6, 7), 2**63 - 1, -(2**63) + 1]
    for step in (1, 2, 3, -1, -2, 2**63 - 1, -(2**63) + 1):
        for key in (slice(start, stop, step) for start in bounds for stop in bounds):
            assert_same_layout(device[key], host[key], host, key)


def test_overlap_is_never_missed(rng):
    for _ in cases(500):
        host = numbered((6, 6))
        device = binding.upload(host)
        a, b = (
            (
                slice(*rng.integers(6, size=2).tolist(), int(rng.choice([1, 2, -1]))),
                int(rng.integers(6)),
            )
            for _ in range(2)
        )
        if np.shares_memory(host[a], host.T[b]):
            assert binding.lib.claret_array_may_overlap(device[a], device.transpose()[b]), (a, b)
    assert not binding.lib.claret_array_may_overlap(device[:3], device[3:])
    assert not binding.lib.claret_array_may_overlap(device, binding.upload(host))


@pytest.mark.parametrize("key", [2, -3, (0, 3), (0, 0, 0), (..., ...), 2**63 - 1], ids=str)
def test_bad_indices_are_index_errors(key):
    with raises(Status.INDEX):
        binding.empty((2, 3), np.int32)[key]


@pytest.mark.parametrize(
    ("status", "method", "argument"),
    [
        (Status.VALUE, "__getitem__", slice(None, None, 0)),
        (Status.VALUE, "transpose", (0, 0)),
        (Status.VALUE, "transpose", (0,)),
        (Status.INDEX, "transpose", (0, 2)),
        (Status.VALUE, "reshape", (-1, -1)),
        (Status.VALUE, "reshape", (4, -1)),
        (Status.VALUE, "reshape", (0, -1)),
        (Status.VALUE, "broadcast_to", (3,)),
        (Status.VALUE, "broadcast_to", (-1, 2, 3)),
        (Status.LIMIT, "reshape", (1,) * 32 + (6,)),
        (Status.LIMIT, "__getitem__", (None,) * 31),
        (Status.LIMIT, "broadcast_to", (2**40, 2**40, 2, 3)),
    ],
    ids=str,
)
def test_impossible_views_are_refused(status, method, argument):
    with raises(status):
        getattr(binding.empty((2, 3), np.int32), method)(argument)


def test_a_broadcast_is_read_only():
    wide = binding.zeros((3,), np.int32).broadcast_to((2, 3))
    with raises(Status.VALUE, "read-only"):
        wide[0] = 1
    with raises(Status.VALUE, "read-only"):
        wide.write_from(numbered((2, 3)))
    with raises(Status.VALUE, "read-only"):
        binding.execute("a += 1", a=wide)


def test_reshape_copies_only_when_it_must():
    host = numbered((4, 6))
    device = binding.upload(host)
    assert binding.lib.claret_array_may_overlap(device[:, ::2].reshape((12,)), device)
    assert_same(device.transpose().reshape((3, -1)), host.T.reshape(3, -1))


def test_the_same_bytes_as_another_dtype(rng):
    for _ in cases(200):
        host, device, base, _ = random_layout(rng, numbered((2, 4)))
        for dtype in (np.float32, np.uint8):
            want, got = outcome(host.view, dtype), outcome(device.view, dtype)
            if isinstance(want, Status):
                assert got is want
            else:
                assert_same_layout(got, want, base, (host.strides, dtype))
    host = numbered((3, 4))
    assert_same(binding.upload(host).view(np.int64), host.view(np.int64))


def test_fields_of_complex_numbers_vectors_and_structs():
    z = numbered((5,), np.complex64) * (1 + 2j)
    assert_same(binding.upload(z).field("imag"), z.imag)

    float3 = binding.get(
        ctypes.c_int32, "dtype_vector", binding.dtype_code("f4"), binding.size_t(3)
    )
    lanes = numbered((5, 4), np.float32)
    assert_same(binding.upload(lanes.view("V16")[:, 0], float3).field("z"), lanes[:, 2])

    fields = [("tag", "u1"), ("mass", "f8"), ("cell", "i4", 3)]
    host = np.zeros(5, np.dtype(fields, align=True, metadata={"name": "grain"}))
    host["mass"], host["cell"] = np.arange(5) / 3, numbered((5, 3))
    device = binding.upload(host, binding.register(host.dtype))
    assert_same(device.field("cell"), host["cell"])
    device.field("mass")[1:] = device.field("mass")[:-1]
    host["mass"][1:] = host["mass"][:-1]
    np.testing.assert_array_equal(device[::-2].copy().get(host.dtype), host[::-2])
    with raises(Status.NAME, "charge"):
        device.field("charge")
    with raises(Status.TYPE):
        binding.apply("add", device, 1)
