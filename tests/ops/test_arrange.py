"""Joining, repeating and moving elements."""

import claret
import numpy as np
import pytest
from checks import kernels_launched
from reference import Mirrored, agree, assert_same, cases, numbered, random_values


def random_shape(rng):
    """Few axes, since each rank and kind of stride is a kernel of its own."""
    return rng.choice([0, 1, 2, 3, 5, 7], rng.integers(1, 3), p=[0.05, *[0.19] * 5]).tolist()


def random_array(rng, shape):
    return Mirrored(rng, random_values(rng, np.int32, tuple(shape)))


def random_axis(rng, ndim):
    return int(rng.integers(-ndim, ndim))


def test_concatenate(rng):
    for _ in cases(40):
        shape = random_shape(rng)
        axis = random_axis(rng, len(shape))
        parts = []
        for length in rng.choice([0, 1, 2, 37], rng.integers(1, 4)).tolist():
            shape[axis] = length
            parts.append(random_array(rng, shape))
        agree("concatenate", parts, axis=axis)
        agree("concatenate", parts, axis=None)


def test_stack(rng):
    for _ in cases(30):
        shape = random_shape(rng)[: rng.integers(3)]
        parts = [random_array(rng, shape) for _ in range(rng.integers(1, 4))]
        agree("stack", parts, axis=random_axis(rng, len(shape) + 1))


def test_joins_promote_and_fuse():
    small, large = numbered((5,), np.uint8), numbered((3,), np.int32)
    agree("concatenate", [small, large])
    agree("concatenate", [small, large.astype(float)], dtype="int32")
    device = claret.asarray(large)
    before = kernels_launched()
    stacked = claret.stack([device + device] * 2)
    assert_same(stacked, np.stack([2 * large] * 2))
    assert kernels_launched() == before + 2


def test_joins_refuse_parts_that_do_not_match():
    a = numbered((2, 3))
    with pytest.raises(
        ValueError, match=r"part 1, of shape \(3, 2\), cannot be joined to shape \(2, 3\)"
    ):
        claret.concatenate([a, a.T])
    for parts in ([], [a, a[0]], [a[0, 0, ...]] * 2):
        agree("concatenate", parts)
    agree("stack", [a, a[:1]])
    agree("concatenate", [a, a], axis=2)
    agree("stack", [a, a], axis=-4)


def test_repeat_by_one_count(rng):
    for _ in cases(25):
        a = random_array(rng, random_shape(rng))
        axis = random_axis(rng, a.host.ndim) if rng.random() < 0.7 else None
        agree("repeat", a, int(rng.choice([0, 1, 2, 5])), axis)
    agree("repeat", numbered((3,)), np.array([2]))
    agree("repeat", numbered(()), 3)


@pytest.mark.shapes
def test_repeat_by_a_count_for_each(rng):
    for _ in cases(25):
        a = random_array(rng, random_shape(rng))
        axis = random_axis(rng, a.host.ndim) if rng.random() < 0.7 else None
        length = a.host.size if axis is None else a.host.shape[axis]
        agree("repeat", a, rng.choice([0, 0, 1, 2, 9], length), axis)
    agree("repeat", numbered((3000,)), rng.integers(0, 4, 3000))


def test_repeat_refuses_bad_counts():
    a = numbered((3,))
    for counts in (-1, np.array([1, 2]), np.ones((3, 1), int), np.ones(3)):
        agree("repeat", a, counts)
    with pytest.raises(ValueError, match="repeated -2 times"):
        claret.repeat(a, np.array([5, -2, 1]))
    for counts in (2**62, np.full(3, 2**62)):
        with pytest.raises(ValueError, match="too large"):
            claret.repeat(a, counts)


def test_tile(rng):
    for shape, counts in [
        ((3,), (2,)),
        ((3,), (2, 1, 2)),
        ((2, 3), (2,)),
        ((2, 3), (3, 2)),
        ((2, 3), (0, 2)),
        ((0, 3), (2, 2)),
        ((), (4,)),
        ((5,), ()),
        ((2,), (-1,)),
        ((1,) * 31 + (2,), (1,) * 30 + (2, 1)),
    ]:
        agree("tile", random_values(rng, np.int32, shape), counts)
    agree("tile", random_array(rng, (4, 3)), (2, 1))


def test_roll(rng):
    for _ in cases(40):
        a = random_array(rng, random_shape(rng))
        axes = tuple(random_axis(rng, a.host.ndim) for _ in range(rng.integers(1, 4)))
        shifts = tuple(rng.integers(-9, 9, len(axes)).tolist())
        agree("roll", a, shifts, axes)
        agree("roll", a, shifts[0], axes)
        agree("roll", a, shifts[0])
    agree("roll", numbered((2,) * 6), 1, tuple(range(6)))
    agree("roll", numbered((7,)), -(2**63))
    agree("roll", numbered((2, 3)), (1, 2, 3), (0, 1))
    agree("roll", numbered((2, 3)), 1, 2)


def test_flip_is_a_view():
    a = numbered((2, 3))
    for axis in (None, 0, -1, (0, 1), (), (0, 0), 2):
        agree("flip", a, axis)
    device = claret.asarray(a)
    claret.flip(device)[0, 0] = 9
    assert device.get()[-1, -1] == 9


def test_diff(rng):
    a = random_values(rng, np.int32, (4, 6))
    for n in (0, 1, 2, 3, 4, 6, 2**40):
        for axis in (0, -1):
            assert_same(claret.diff(a, n, axis), np.diff(a, min(n, 9), axis))
    agree("diff", a, prepend=np.int32(7), append=a[:, :2])
    agree("diff", a[0] > 0)
    agree("diff", a, -1)
    agree("diff", a[0, 0, ...])
    agree("diff", a, append=a[:1])
