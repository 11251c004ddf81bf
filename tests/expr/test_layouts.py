"""Transfers, copies and elementwise work on any strides, and overlap."""

import claret
import numpy as np
import pytest
from reference import assert_same, cases, numbered, random_layout, random_values, scattered

pytestmark = pytest.mark.shapes


def random_shape(rng):
    """Up to three axes, one of which may be longer than a vector, a tile or a work-group."""
    shape = rng.choice([1, 2, 3, 5, 8], rng.integers(4)).tolist()
    if shape:
        shape[rng.integers(len(shape))] = int(rng.choice([0, 1, 4, 33, 64, 259]))
    return tuple(shape)


def test_download_of_any_view_into_any_strides(rng):
    for _ in cases(15):
        values = random_values(rng, np.int32, random_shape(rng))
        device = scattered(rng, values)
        assert_same(device, values)
        host, _, base, _ = random_layout(rng, np.zeros_like(values))
        before = base.copy()
        device.read(host)
        assert_same(host, values)
        host[...] = 0
        assert_same(base, before, "bytes between the host's elements")


def test_upload_from_any_strides_into_any_view(rng):
    for _ in cases(15):
        values = random_values(rng, np.int32, random_shape(rng))
        host, device, base, device_base = random_layout(rng, np.zeros_like(values))
        source = random_layout(rng, values)[0]
        if values.size and rng.random() < 0.3:
            source = np.broadcast_to(source[(slice(1),) * min(source.ndim, 1)], source.shape)
        device.write(source)
        host[...] = source
        assert_same(device_base, base)


def test_unaligned_host_elements():
    records = np.zeros(9, [("pad", "u1"), ("value", "i4")])
    records["value"] = numbered((9,))
    device = claret.empty((9,), np.int32)
    device.write(records["value"])
    device[::-1].read(records["value"])
    assert records.tolist() == [(0, 8 - i) for i in range(9)]


@pytest.mark.parametrize("dtype", ["uint8", "float16", "complex128"])
def test_copies_keep_every_bit(dtype, rng):
    """Random bytes include signalling NaNs, which a trip through a float register may change."""
    host = np.frombuffer(rng.bytes(67 * 45 * np.dtype(dtype).itemsize), dtype).reshape(67, 45)
    device = claret.asarray(host)
    by_columns = device.copy("F")
    assert by_columns.flags.f_contiguous
    assert by_columns.transpose().get().tobytes() == host.T.tobytes()
    assert device[::-2, 1:].get().tobytes() == host[::-2, 1:].tobytes()


def test_fill_touches_only_the_view(rng):
    for case in cases(10):
        host, device, base, device_base = random_layout(rng, numbered(random_shape(rng)))
        host[...] = case
        if case % 2:
            device.fill(np.int32(case))
        else:
            device[...] = case
        assert_same(device_base, base)


def test_elementwise_on_any_strides_with_broadcasting(rng):
    for _ in cases(10):
        shape = random_shape(rng)
        narrow = tuple(1 if rng.random() < 0.3 else n for n in shape)[rng.integers(2) :]
        x, y = random_values(rng, np.int32, shape), random_values(rng, np.int32, narrow)
        host, device, base, device_base = random_layout(rng, np.zeros_like(x))
        claret.subtract(scattered(rng, x), scattered(rng, y), out=device)
        np.subtract(x, y, out=host)
        assert_same(device_base, base, (shape, narrow))


def test_dense_work_at_every_alignment_and_length(rng):
    x = random_values(rng, np.int8, 70_000)
    device = claret.asarray(x)
    for length in (1, 2, 15, 16, 17, 255, 1024, 1025, 4099, 66_000):
        for source, to in rng.choice([0, 0, 1, 2, 4, 7, 16], (3, 2)).tolist():
            want = np.zeros(length + 40, np.float32)
            got = claret.asarray(want)
            got[to : to + length] = device[source : source + length]
            want[to : to + length] = x[source : source + length]
            assert_same(got, want, (length, source, to))


@pytest.mark.parametrize("shape", [(2, 2), (64, 64), (131, 131), (3, 70, 70)], ids=str)
def test_an_array_with_its_own_transpose(shape):
    host = numbered(shape)
    axes = (*range(len(shape) - 2), -1, -2)
    device = claret.asarray(host)
    want = host - host.transpose(axes)
    assert_same(claret.subtract(device, device.transpose(axes)), want)
    claret.subtract(device, device.transpose(axes), out=device)
    assert_same(device, want)


def test_a_result_is_laid_out_as_its_operands_are():
    by_columns = claret.asarray(numbered((5, 7))).transpose()
    assert claret.subtract(by_columns, by_columns).flags.f_contiguous


def test_many_dimensions(rng):
    ndim = 32
    host = numbered((2,) * 16 + (1,) * (ndim - 16))
    axes = rng.permutation(ndim)
    key = tuple(slice(None, None, int(step)) for step in rng.choice([1, -1], ndim))
    device = claret.asarray(host).transpose(axes)
    want = host.transpose(axes) - host.transpose(axes)[key]
    assert_same(claret.subtract(device, device[key]), want)
    every_other = tuple(range(0, ndim, 2))
    want = host.transpose(axes)[key].sum(every_other)
    assert_same(claret.sum(device[key], axis=every_other), want)


def random_window(rng, length, extent):
    step = int(rng.choice([1, 1, -1, 2, -2]))
    span = (length - 1) * abs(step) + 1
    low = int(rng.integers(extent - span + 1))
    return (
        slice(low, low + span, step)
        if step > 0
        else slice(low + span - 1, low - 1 if low else None, step)
    )


@pytest.mark.parametrize("shape", [(5,), (3000,), (20, 20)], ids=str)
def test_overlap_gives_the_answer_of_reading_first(shape, rng):
    host = numbered(tuple(2 * n for n in shape))
    device = claret.asarray(host)
    for case in cases(20):
        to, source = (tuple(random_window(rng, n, 2 * n) for n in shape) for _ in range(2))
        if case % 2:
            device[to] = device[source].transpose()
            host[to] = host[source].T.copy()
        else:
            claret.subtract(device[to], device[source], out=device[to])
            host[to] -= host[source].copy()
        assert_same(device, host, (to, source))


def test_overlap_with_a_broadcast_or_another_dtype():
    host = numbered((50, 50))
    device = claret.asarray(host)
    claret.subtract(device, device[1], out=device)
    host -= host[1].copy()
    assert_same(device, host)
    flat, flat_host = device.reshape((-1,)), host.reshape(-1)
    flat[...] = flat.view(np.int8)[:2500]
    flat_host[...] = flat_host.view(np.int8)[:2500].copy()
    assert_same(device, host)


def test_stores_take_effect_in_order():
    def store(a, b, c):
        a += b
        b[...] = a
        c[...] = b[::-1]
        a[:1] = 7

    a, b, c = (claret.asarray(numbered((100,)) * k) for k in (1, 2, 3))
    store(a, b, c)
    want = numbered((100,)) * 3
    assert_same(b, want)
    assert_same(c, want[::-1])
    want[0] = 7
    assert_same(a, want)


def test_assignment_drops_leading_axes_of_length_one():
    device = claret.zeros((3,), np.int32)
    device[...] = claret.asarray(numbered((1, 1, 3)))
    assert_same(device, numbered((3,)))


def test_shapes_that_do_not_broadcast_are_named():
    with pytest.raises(ValueError, match=r"\(2, 3\).*\(2,\)"):
        claret.add(numbered((2, 3)), numbered((2,)))
    with pytest.raises(ValueError):
        claret.zeros((3,), np.int32)[...] = claret.asarray(numbered((2, 3)))
    with pytest.raises(ValueError):
        claret.add(numbered((1, 3)), 1, out=claret.zeros((3,), np.int32))
