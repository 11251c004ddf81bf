"""Creation, views and indexing, against NumPy."""

import claret
import numpy as np
import pytest
from checks import DTYPES, random_view, same, sample


def same_layout(ours, theirs, base):
    """Without a kernel: the same elements of the same memory."""
    assert ours.shape == theirs.shape
    if theirs.size:
        assert ours.offset == theirs.ctypes.data - base.ctypes.data
        long = np.array(ours.shape, int) > 1
        assert np.array(ours.strides)[long].tolist() == np.array(theirs.strides)[long].tolist()


def agree(change, host, x):
    """Both give the same view, or the same kind of error. True for a view."""
    try:
        expected = change(np, host)
    except (IndexError, ValueError) as error:
        with pytest.raises(
            (IndexError, ValueError) if isinstance(error, ValueError) else IndexError
        ):
            change(claret, x)
        return False
    same_layout(change(claret, x), expected, host)
    return True


def random_item(rng):
    def bound():
        return rng.choice(np.array([None, -(2**70), 2**70, *range(-6, 7)], object))

    step = rng.choice(np.array([None, 1, 2, -1, -3, 2**70, -(2**70)], object))
    items = [slice(bound(), bound(), step)] * 3 + [None, int(rng.integers(-5, 5)), np.int8(1)]
    return items[rng.integers(len(items))]


def test_basic_indexing(rng):
    host, x, views = np.empty((4, 5, 3), "f4"), claret.empty((4, 5, 3), "f4"), 0
    for _ in range(2000):
        key = [random_item(rng) for _ in range(rng.integers(5))]
        key.insert(rng.integers(len(key) + 1), ...)
        views += agree(lambda xp, a, key=tuple(key): a[key], host, x)
    assert 1500 < views < 2000


def test_views_of_axes(rng):
    views = 0
    for _ in range(300):
        shape = tuple(rng.integers(1, 4, rng.integers(5)))
        host, x = np.empty(shape, "f4"), claret.empty(shape, "f4")
        i, j, k, n = (int(value) for value in rng.integers(-4, 4, 4))
        for change in [
            lambda xp, a, i=i, j=j: xp.swapaxes(a, i, j),
            lambda xp, a, i=i, j=j, k=k, n=n: xp.moveaxis(a, (i, j), (k, n)),
            lambda xp, a, i=i, j=j: xp.moveaxis(a, i, j),
            lambda xp, a: xp.squeeze(a),
            lambda xp, a, i=i: a.squeeze((i,)),
            lambda xp, a, i=i, j=j: xp.expand_dims(a, (i, j)),
            lambda xp, a, i=i, j=j, k=k: a.diagonal(k, i, j),
            lambda xp, a, i=i: xp.flip(a, i),
            lambda xp, a: a.T,
            lambda xp, a: a.mT,
            lambda xp, a, i=i, j=j: a.transpose(i, j),
            lambda xp, a: a.reshape(1, -1),
            lambda xp, a: a.T.reshape(-1, order="F"),
            lambda xp, a: a.ravel(),
            lambda xp, a, shape=shape: xp.broadcast_to(a, (2, *shape)),
            lambda xp, a, i=i: xp.unstack(a, axis=i)[-1] if a.ndim > 1 else a,
        ]:
            views += agree(change, host, x)
    assert 2500 < views < 4500


def test_reshape_copies_only_when_it_must():
    host = np.arange(6, dtype="f4").reshape(2, 3)
    x = claret.asarray(host)
    for ours, theirs in [
        (x.T.reshape(6), host.T.reshape(6)),
        (x.reshape((3, 2), order="F"), host.reshape((3, 2), order="F")),
        (claret.reshape(x, 6, copy=True), host.ravel()),
        (x.flatten(), host.ravel()),
        (x.ravel("F"), host.ravel("F")),
        (x[0, ::2].ravel(), host[0, ::2]),
    ]:
        same(ours, theirs)
        assert not claret.may_share_memory(ours, x)
    with pytest.raises(ValueError, match="without a copy"):
        x.T.reshape(6, copy=False)
    with pytest.raises(ValueError, match="reshape|become"):
        x.reshape(4)
    same(x.view("u2"), host.view("u2"))


def test_creation_types_and_layouts():
    for dtype in DTYPES:
        same(claret.zeros((2, 3), dtype), np.zeros((2, 3), dtype))
        same(claret.ones(0, dtype), np.ones(0, dtype))
    for value in True, 1, 2**63, 1.0, 1j, np.float16(1):
        same(claret.full(0, value), np.full(0, value))
    same(claret.full((2, 2), [1, 2], "f4"), np.float32([[1, 2], [1, 2]]))
    x = claret.empty((2, 3, 4), "f4").transpose(1, 2, 0)
    host = np.empty((2, 3, 4), "f4").transpose(1, 2, 0)
    for make in [
        lambda xp, a: xp.empty_like(a),
        lambda xp, a: xp.empty_like(a, "i2"),
        lambda xp, a: xp.empty_like(a, order="F"),
        lambda xp, a: xp.empty_like(a, shape=(5,)),
        lambda xp, a: xp.empty([np.int8(2), 3], int, "F"),
    ]:
        ours, theirs = make(claret, x), make(np, host)
        assert (ours.dtype, ours.shape, ours.strides) == (
            theirs.dtype,
            theirs.shape,
            theirs.strides,
        )
    same(claret.full_like(x, 2.5), np.full_like(host, 2.5))
    same(claret.ones_like(x), np.ones_like(host))
    assert x.astype("f4", copy=False) is x
    assert (x.copy().flags.c_contiguous, claret.copy(x).strides) == (True, x.strides)
    for shape, error in (
        (-1, ValueError),
        (2.0, TypeError),
        (None, TypeError),
        ((1,) * 33, ValueError),
    ):
        with pytest.raises(error):
            claret.empty(shape)
    with pytest.raises(MemoryError):
        claret.empty(2**50)


def test_an_array_is_a_sequence():
    x = claret.asarray(np.float32([[1, 2], [3, 4], [5, 6]]))
    assert [row.tolist() for row in reversed(x)] == [[5, 6], [3, 4], [1, 2]]
    first, *_ = x
    assert (len(x), 2 in first, 3 in first, "a" in x) == (3, True, False, False)
    for call in len, iter:
        with pytest.raises(TypeError, match="no dimensions|not iterable"):
            call(x[0, 0])


def test_assignment_of_host_data():
    host = np.zeros((2, 3), "f4")
    x = claret.asarray(host)
    for key, value in [
        (0, [1, 2, 3]),
        ((1, slice(None, None, -1)), np.array([4, 5, 6], ">i2")),
        ((..., 1), np.float32([7])),
        ((0, 0), np.float32(8)),
    ]:
        host[key] = x[key] = value
        same(x, host)
    for key, value, error in (0, [1, 2], ValueError), (0, 1j, TypeError), (2, 1, IndexError):
        with pytest.raises(error):
            x[key] = value
    with pytest.raises(ValueError, match="delete"):
        del x[0]
    same(x, host)


def test_fields():
    host = np.zeros(3, claret.struct_dtype("particle", [("id", "i4"), ("mass", "f4")]))
    x = claret.zeros_like(host)
    host["mass"] = x["mass"] = [1, 2, 3]
    host[0] = x[0] = (7, 0.5)
    same(x, host)
    with pytest.raises(ValueError, match="no field"):
        x["charge"]


def test_index_arrays_and_masks(rng):
    for _ in range(5):
        host, x = random_view(rng, (5, 4), "f4")
        rows, columns = rng.permutation(5)[:3] - 5, rng.integers(0, 4, 3)
        for key in [
            (rows,),
            (rows, columns),
            (slice(1, None), columns[:1]),
            (host > 0,),
            (host[:, 0] > 0, 1),
        ]:
            on_device = tuple(claret.asarray(k) if isinstance(k, np.ndarray) else k for k in key)
            same(x[on_device], host[key])
            value = sample(rng, host[key].shape, "f4")
            host[key] = x[on_device] = value
            same(x, host)


def test_indices_from_the_host():
    host = np.arange(6, dtype="f4").reshape(3, 2)
    x = claret.asarray(host)
    for key in [2, 0], [], [True, False, True], range(2), np.array([1]), ((0, 1),), True, np.False_:
        same(x[key], host[key])
    for key in 1.0, [0.5], [True], "name", (0, 0, 0), 2**70, {}, (None,) * 70:
        with pytest.raises(IndexError):
            x[key]
