"""Views: their shapes, strides and offsets, and what they refuse."""

import math

import claret
import numpy as np
import pytest
from reference import assert_same, cases, evaluate, failed, numbered, outcome, random_layout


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


def view_by(module, array, method, argument):
    if method == "broadcast_to":
        return module.broadcast_to(array, argument)
    if method == "transpose":
        return array.transpose(argument)
    if method == "reshape":
        return module.reshape(array, argument, copy=False)
    return array[argument if ... in argument else (*argument, ...)]  # a view, never a scalar


def random_step(rng, shape):
    """A way to make a view and its argument, which is sometimes one that must be refused."""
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
    assert device.flags.writeable == host.flags.writeable, note
    assert device.flags.c_contiguous == host.flags.c_contiguous, note
    assert device.flags.f_contiguous == host.flags.f_contiguous, note
    if host.size:  # strides along an axis of length 1 lead nowhere, so they may be anything
        moving = np.array(host.shape) > 1
        assert list(np.compress(moving, device.strides)) == list(
            np.compress(moving, host.strides)
        ), note
        assert device.offset == host.ctypes.data - base.ctypes.data, note


def test_chains_of_views_match_numpy(rng):
    for _ in cases(1500):
        host = base = numbered(random_shape(rng))
        device, history = claret.asarray(base), [base.shape]
        for _ in range(5):
            method, argument = random_step(rng, host.shape)
            want = outcome(view_by, np, host, method, argument)
            got = outcome(view_by, claret, device, method, argument)
            if failed(want):
                assert got is want, (history, method, argument)
                continue
            history.append((method, argument))
            assert not failed(got), history
            host, device = want, got
            assert_same_layout(device, host, base, history)


def test_every_slice_of_a_short_array():
    host = numbered((4,))
    device = claret.asarray(host)
    bounds = [None, *range(-6, 7), 2**63 - 1, -(2**63) + 1]
    for step in (1, 2, 3, -1, -2, 2**63 - 1, -(2**63) + 1):
        for key in (slice(start, stop, step) for start in bounds for stop in bounds):
            assert_same_layout(device[key], host[key], host, key)


def test_overlap_is_never_missed(rng):
    for _ in cases(500):
        host = numbered((6, 6))
        device = claret.asarray(host)
        a, b = (
            (
                slice(*rng.integers(6, size=2).tolist(), int(rng.choice([1, 2, -1]))),
                int(rng.integers(6)),
            )
            for _ in range(2)
        )
        if np.shares_memory(host[a], host.T[b]):
            assert claret.may_share_memory(device[a], device.transpose()[b]), (a, b)
    assert not claret.may_share_memory(device[:3], device[3:])
    assert not claret.may_share_memory(device, claret.asarray(host))


@pytest.mark.parametrize("key", [2, -3, (0, 3), (0, 0, 0), (..., ...), 2**63 - 1], ids=str)
def test_bad_indices_are_index_errors(key):
    with pytest.raises(IndexError):
        claret.empty((2, 3), np.int32)[key]


@pytest.mark.parametrize(
    ("error", "method", "argument"),
    [
        (ValueError, "__getitem__", (slice(None, None, 0),)),
        (ValueError, "transpose", (0, 0)),
        (ValueError, "transpose", (0,)),
        (IndexError, "transpose", (0, 2)),
        (ValueError, "reshape", (-1, -1)),
        (ValueError, "reshape", (4, -1)),
        (ValueError, "reshape", (0, -1)),
        (ValueError, "broadcast_to", (3,)),
        (ValueError, "broadcast_to", (-1, 2, 3)),
        (ValueError, "reshape", (1,) * 32 + (6,)),
        (ValueError, "__getitem__", (None,) * 31),
        (ValueError, "broadcast_to", (2**40, 2**40, 2, 3)),
    ],
    ids=str,
)
def test_impossible_views_are_refused(error, method, argument):
    with pytest.raises(error):
        view_by(claret, claret.empty((2, 3), np.int32), method, argument)


def test_a_broadcast_is_read_only():
    wide = claret.broadcast_to(claret.zeros((3,), np.int32), (2, 3))
    with pytest.raises(ValueError, match="read-only"):
        wide[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        wide.write(numbered((2, 3)))
    with pytest.raises(ValueError, match="read-only"):
        evaluate("a += 1", a=wide)


def test_reshape_copies_only_when_it_must():
    host = numbered((4, 6))
    device = claret.asarray(host)
    assert claret.may_share_memory(device[:, ::2].reshape((12,)), device)
    assert_same(device.transpose().reshape((3, -1)), host.T.reshape(3, -1))


def test_the_same_bytes_as_another_dtype(rng):
    for _ in cases(200):
        host, device, base, _ = random_layout(rng, numbered((2, 4)))
        for dtype in (np.float32, np.uint8):
            want, got = outcome(host.view, dtype), outcome(device.view, dtype)
            if failed(want):
                assert got is want
            else:
                assert_same_layout(got, want, base, (host.strides, dtype))
    host = numbered((3, 4))
    assert_same(claret.asarray(host).view(np.int64), host.view(np.int64))


def test_fields_of_complex_numbers_vectors_and_structs():
    z = numbered((5,), np.complex64) * (1 + 2j)
    assert_same(claret.asarray(z)["imag"], z.imag)

    float3 = claret.vector_dtype("f4", 3)
    lanes = numbered((5, 4), np.float32)
    assert_same(claret.asarray(lanes.view(float3)[:, 0])["z"], lanes[:, 2])

    fields = [("tag", "u1"), ("mass", "f8"), ("cell", "i4", 3)]
    host = np.zeros(5, claret.struct_dtype("grain", fields))
    host["mass"], host["cell"] = np.arange(5) / 3, numbered((5, 3))
    device = claret.asarray(host)
    assert_same(device["cell"], host["cell"])
    device["mass"][1:] = device["mass"][:-1]
    host["mass"][1:] = host["mass"][:-1]
    np.testing.assert_array_equal(device[::-2].copy().get(), host[::-2])
    with pytest.raises(ValueError, match="charge"):
        device["charge"]
    with pytest.raises(TypeError):
        claret.add(device, 1)
