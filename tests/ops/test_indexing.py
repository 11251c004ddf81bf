"""Reading, writing and adding by index arrays and masks."""

import operator

import claret
import numpy as np
import pytest
from reference import (
    Mirrored,
    agree,
    assert_outcome,
    assert_same,
    cases,
    failed,
    numbered,
    outcome,
    random_values,
    sides,
)

pytestmark = pytest.mark.shapes

PARTICLE = claret.struct_dtype("Grain", [("id", "i4"), ("place", "f4", (3,)), ("mass", "f4")])
MODES = ["raise", "wrap", "clip"]
LONG = 20_011  # past the kernel for short walks, and enough for several work-items


def random_array(rng):
    shape = rng.choice([0, 1, 2, 3, 4, 5], rng.integers(1, 5), p=[0.02, 0.18, *[0.2] * 4])
    return Mirrored(rng, random_values(rng, np.int32, tuple(shape.tolist())))


def random_indices(rng, extent, shape):
    return Mirrored(rng, np.asarray(rng.integers(-extent, max(extent, 1), shape)))


def broadcastable(rng, shape):
    """A shape that broadcasts to this one."""
    kept = shape[rng.integers(len(shape) + 1) :] if rng.random() < 0.5 else shape
    return tuple(1 if rng.random() < 0.2 else extent for extent in kept)


def random_item(rng, extents, common):
    """A subscript for the next axes, and how many of them it takes."""
    kind = rng.choice(["slice", "integer", "array", "mask"], p=[0.35, 0.15, 0.35, 0.15])
    if kind == "mask":
        taken = extents[: rng.integers(1, 3)]
        mask = np.zeros(taken, bool)
        mask.flat[rng.permutation(mask.size)[: common[-1] if common else 1]] = True
        return mask, len(taken)
    if kind == "array":
        return random_indices(rng, extents[0], broadcastable(rng, common)), 1
    if kind == "integer" and extents[0]:
        return int(rng.integers(-extents[0], extents[0])), 1
    return [slice(None), slice(1, None), slice(None, None, -2)][rng.integers(3)], 1


def random_key(rng, shape):
    common = tuple(rng.choice([0, 1, 2, 3, 6], rng.integers(3), p=[0.04, *[0.24] * 4]).tolist())
    key, ellipsis = [], False
    while shape and (ellipsis or rng.random() < 0.85):
        if not ellipsis and rng.random() < 0.15:
            item, taken, ellipsis = ..., rng.integers(len(shape)), True
        elif rng.random() < 0.12:
            item, taken = [None, None, True, np.array(True), False][rng.integers(5)], 0
        else:
            item, taken = random_item(rng, shape, common)
        key.append(item)
        shape = shape[taken:]
    return tuple(key)


def random_advanced_key(rng, shape):
    """Leaves out views and lone masks, which would compile a map for each kind of layout."""
    while True:
        key = random_key(rng, shape)
        kinds = [type(item) for item in key]
        if kinds != [np.ndarray] and {Mirrored, np.ndarray, bool} & set(kinds):
            return key


def random_valid_key(rng, shape):
    """Also gives the place in C order of each element that it selects."""
    while True:
        key = random_advanced_key(rng, shape)
        places = outcome(operator.getitem, numbered(shape), sides(key)[1])
        if not failed(places):
            return key, places


def test_any_subscripts_read_as_in_numpy(rng):
    sizes = []
    for _ in cases(500):
        a = random_array(rng)
        ours, theirs = sides(random_advanced_key(rng, a.host.shape))
        want = outcome(operator.getitem, a.host, theirs)
        assert_outcome(outcome(operator.getitem, a.device, ours), want, f"{a.host.shape} {theirs}")
        sizes.append(np.size(want))
    assert np.median(sizes) > 1, "most cases should select something"


def test_any_subscripts_write_as_in_numpy(rng):
    """Through `flat`, since NumPy's own order among repeated indices follows their strides."""
    for _ in cases(400):
        a = random_array(rng)
        key, places = random_valid_key(rng, a.host.shape)
        value = Mirrored(rng, random_values(rng, np.int32, broadcastable(rng, places.shape)))
        a.device[sides(key)[0]] = value.device
        a.host.flat[places.ravel()] = np.broadcast_to(value.host, places.shape).ravel()
        a.assert_equal(f"{a.host.shape} {sides(key)[1]}")


def test_any_subscripts_add_as_in_numpy(rng):
    for _ in cases(100):
        base = random_array(rng).host.copy()
        d, order = claret.asarray(base), rng.permutation(base.ndim)
        key, places = random_valid_key(rng, base.transpose(order).shape)
        ours, theirs = sides(key)
        values = random_values(rng, np.int32, places.shape)
        claret.scatter_add(d.transpose(order), ours, values)
        np.add.at(base.transpose(order), theirs, values)
        assert_same(d, base, f"{base.shape} {order} {theirs}")


def test_scatter_add_into_a_strided_view():
    want, indices = numbered((9,)), np.array([0, -1, 0])
    d = claret.asarray(want)
    claret.scatter_add(d[::-2], indices, want[:3] + 1)
    np.add.at(want[::-2], indices, want[:3] + 1)
    assert_same(d, want)


def test_a_mask_over_rows():
    want, mask = numbered((4, 3)), np.array([True, False, False, True])
    d = claret.asarray(want)
    assert_same(d[mask], want[mask])
    for value in (-numbered((3,)), -numbered((2, 1))):
        d[mask] = value
        want[mask] = value
        assert_same(d, want)


def test_where_the_new_axes_go():
    a, i = numbered((2, 3, 4, 5)), np.zeros((7, 1), int)
    for key, shape in [
        (np.s_[:, i, i], (2, 7, 1, 5)),
        (np.s_[:, i, :, i], (7, 1, 2, 4)),
        (np.s_[:, i, 0], (2, 7, 1, 5)),
        (np.s_[:, 0, :, i], (7, 1, 2, 4)),
        (np.s_[:, i, None, i], (7, 1, 2, 1, 5)),
        (np.s_[:, i, ..., i, :], (7, 1, 2, 5)),
    ]:
        assert claret.asarray(a)[key].shape == shape == a[key].shape


def test_basic_subscripts_give_a_view_and_others_a_copy():
    d = claret.asarray(numbered((3, 2)))
    d[np.int8(1), ::-1][0] = 70
    d[np.array(2)][0] = 80
    assert d.get().tolist() == [[0, 1], [2, 70], [4, 5]]


@pytest.mark.parametrize("bad", [8, -9, 2**40, -(2**63)])
def test_an_index_out_of_range_is_named_and_nothing_is_written(bad):
    values = numbered((8,))
    d, indices = claret.asarray(values), np.array([0, 7, bad, 99, -8])
    for attempt in (
        lambda: claret.take(d, indices),
        lambda: d[indices],
        lambda: claret.take_along_axis(d, indices, 0),
        lambda: operator.setitem(d, indices, 5),
        lambda: operator.setitem(d, indices, values[:5]),
        lambda: claret.put(d, indices, values),
        lambda: claret.put_along_axis(d, indices, values[:5], 0),
        lambda: claret.scatter_add(d, indices, values[:5]),
    ):
        with pytest.raises(
            IndexError, match=f"index {bad} is out of range for axis 0, of length 8"
        ):
            attempt()
        assert_same(d, values)


def test_each_index_array_is_checked_against_its_own_axis():
    a, fine = claret.asarray(numbered((3, 2, 9))), np.array([0, 1])
    with pytest.raises(IndexError, match="index 9 is out of range for axis 2, of length 9"):
        a[fine, None, :, fine + 8]
    with pytest.raises(IndexError, match="index 3 is out of range for axis 0"):
        a[fine + 2, :0]
    with pytest.raises(IndexError, match="index 3 is out of range for axis 0"):
        a[np.array(3), fine[:0]]
    assert a[np.array([3]), False].shape == (0, 2, 9)
    with pytest.raises(IndexError, match="index 0 is out of range for axis 0, of length 0"):
        claret.take(a[:0], fine, 0, mode="wrap")
    with pytest.raises(IndexError, match=f"index {2**64 - 1} is out of range"):
        claret.take(a, np.array([2**64 - 1], "uint64"))


def test_subscripts_that_make_no_sense():
    d, i = claret.asarray(numbered((3, 4))), np.array([0, 1])
    for key, words in [
        (np.array([0.0]), "must be an integer or a bool, not float64"),
        (1.0, "an index holds integers"),
        ((i, i, i), "too many indices: 3"),
        ((True,) * 200, "too many indices"),
        ((..., i, ...), "only one ellipsis"),
        ((i, np.array([0, 1, 2])), r"\(2,\) and \(3,\) do not broadcast"),
        (np.ones(4, bool), r"mask of shape \(4,\) does not match \(3,\), from axis 0"),
        (np.ones((3, 1), bool), "does not match"),
    ]:
        with pytest.raises(IndexError, match=words):
            d[key]
    with pytest.raises(
        ValueError, match=r"value of shape \(3,\) does not fit a selection of shape \(2, 4\)"
    ):
        d[i] = numbered((3,))
    with pytest.raises(ValueError, match="read-only"):
        claret.broadcast_to(d, (2, 3, 4))[i] = 1
    with pytest.raises(OverflowError):
        d[i] = 2**40
    with pytest.raises(TypeError, match="cannot go in place into int32"):
        claret.scatter_add(d, i, 0.5)


def test_operands_that_overlap_the_target_are_read_first(rng):
    for length in (50, LONG):
        order = rng.permutation(length)
        d = claret.asarray(order)
        d[d] = d[::-1]
        want = order.copy()
        want[order] = order[::-1]
        assert_same(d, want)
        claret.scatter_add(d, d, d)
        np.add.at(want, want.copy(), want.copy())
        assert_same(d, want)


@pytest.mark.parametrize("extent", [1, 7, LONG, 40 * LONG])
def test_the_last_of_repeated_indices_wins(extent, rng):
    """The longest array is too sparse for a table without hashing."""
    indices = rng.choice(rng.integers(-extent, extent, LONG // 2), LONG)
    values, want = numbered((LONG,)), np.full(extent, -1, "int32")
    d = claret.asarray(want)
    d[indices] = values
    np.maximum.at(want, indices, values)
    assert_same(d, want)


def test_the_last_of_repeated_rows_wins(rng):
    rows, values = rng.integers(0, 90, 300), numbered((300, 40))
    for extent in (90, 5000):
        d, want = claret.zeros((extent, 40), "int32"), np.zeros((extent, 40), "int32")
        d[::-1][rows] = values
        want[::-1][rows] = values
        assert_same(d, want)


def test_take(rng):
    for _ in cases(100):
        a = random_array(rng)
        if not a.host.size:
            continue
        axis = int(rng.integers(-a.host.ndim, a.host.ndim))
        mode = str(rng.choice(MODES))
        extent = a.host.shape[axis] * (1 if mode == "raise" else 3)
        indices = random_indices(rng, extent, rng.choice([0, 1, 2, 5], rng.integers(3)))
        agree("take", a, indices, axis, mode=mode)
        agree("take", a.host.copy(), indices, None, mode=mode)
    agree("take", numbered((0,)), numbered((0,)))
    agree("take", numbered(()), np.array([0, -1]))
    agree("take", numbered((3,)), np.ones(2))
    agree("take", numbered((3,)), np.array([0]), 1)


@pytest.mark.parametrize("dtype", ["int8", "uint16"])
def test_narrow_indices(dtype):
    agree("take", numbered((2**16,)), np.array([0, 1, -1, 127, -128]).astype(dtype))


def test_take_of_many_elements_and_rows(rng):
    agree("take", numbered((999,)), rng.integers(-999, 999, LONG))
    whole = numbered((50, 64))
    device, rows = claret.asarray(whole), rng.integers(-50, 50, LONG // 4)
    for columns in (np.s_[:], np.s_[2:6], np.s_[1:5], np.s_[::-2]):
        assert_same(claret.take(device[:, columns], rows, 0), whole[rows, columns])


def test_put(rng):
    for _ in cases(60):
        a = Mirrored(rng, random_values(rng, np.int32, rng.choice([1, 2, 5], rng.integers(3))))
        mode = str(rng.choice(MODES))
        extent = a.host.size * (1 if mode == "raise" else 3)
        indices = rng.integers(-extent, extent, rng.choice([0, 1, 3], rng.integers(3)))
        values = random_values(rng, np.int32, rng.choice([0, 1, 2, 20], 1))
        claret.put(a.device, np.asarray(indices), values, mode=mode)
        np.put(a.host, indices, values, mode=mode)
        a.assert_equal(f"{indices} {values} {mode}")
    with pytest.raises(IndexError, match="of length 0"):
        claret.put(claret.empty((0,), "int32"), np.array([0]), 1)


def test_along_an_axis(rng):
    for _ in cases(100):
        a = random_array(rng)
        axis = int(rng.integers(-a.host.ndim, a.host.ndim))
        shape = [1 if rng.random() < 0.2 else n + (n == 1) for n in a.host.shape]
        shape[axis] = int(rng.choice([0, 1, 4])) if a.host.shape[axis] else 0
        indices = random_indices(rng, a.host.shape[axis], shape)
        agree("take_along_axis", a, indices, axis)

        places = np.take_along_axis(numbered(a.host.shape), indices.host, axis)
        values = random_values(rng, np.int32, places.shape)
        claret.put_along_axis(a.device, indices.device, values, axis)
        a.host.flat[places.ravel()] = values.ravel()
        a.assert_equal()
    a = numbered((3, 4))
    for indices, axis in [(a[0], None), (a[0], 0), (a[:2], 1), (a * 0.0, 0), (a, None)]:
        agree("take_along_axis", a, indices, axis)


@pytest.mark.full
def test_indices_past_two_gibibytes():
    d = outcome(claret.empty, (2**31 + 8,), "uint8")
    if failed(d):
        pytest.skip("the device cannot hold 2 GiB in one piece")
    indices, values = np.array([2**31 + 3, -1, 3, 2**31 - 1]), numbered((4,), np.uint8) + 1
    d[indices] = values
    assert_same(claret.take(d, indices), values)
    assert [d[index].get() for index in indices.tolist()] == values.tolist()


@pytest.mark.parametrize("dtype", ["uint8", PARTICLE], ids=["bytes", "structs"])
def test_elements_of_any_size_keep_every_bit(dtype, rng):
    dtype = np.dtype(dtype)
    host = np.frombuffer(rng.bytes(24 * dtype.itemsize), dtype).reshape(6, 4).copy()
    d = claret.asarray(host)
    rows = np.array([5, 0, -2, 0])
    assert d[rows, ::-1].get().tobytes() == host[rows, ::-1].tobytes()
    d[rows, 1] = d[:4, 0]
    host[rows, 1] = host[:4, 0].copy()
    assert d.get().tobytes() == host.tobytes()


def test_structs_by_mask():
    host = np.zeros(5, PARTICLE)
    host["id"] = range(5)
    d, mask = claret.asarray(host), host["id"] % 2 == 1
    assert d[mask].get()["id"].tolist() == [1, 3]
    one = np.array((9, (1, 2, 3), 4), PARTICLE)
    d[mask] = one[()]
    host[mask] = one
    assert d.get().tobytes() == host.tobytes()


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_scatter_add_in_any_dtype(dtype, rng):
    """Whole numbers, whose sums no order can round."""
    want = rng.integers(-9, 9, 300).astype(dtype)
    d, indices = claret.asarray(want), rng.integers(-300, 300, 900)
    values = rng.integers(-100, 100, 900).astype(dtype)
    claret.scatter_add(d, indices, values)
    np.add.at(want, indices, values)
    assert_same(d, want)


def test_scatter_add_of_vectors(rng):
    lanes = claret.vector_dtype("int32", 3)
    want, values = numbered((5, 4)), numbered((9, 4))
    d, indices = claret.asarray(want.view(lanes)[:, 0]), rng.integers(-5, 5, 9)
    claret.scatter_add(d, indices, claret.asarray(values.view(lanes)[:, 0]))
    np.add.at(want[:, :3], indices, values[:, :3])
    assert_same(d.view(np.int32).reshape(5, 4), want)
