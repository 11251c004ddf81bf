"""Views with chosen strides, and the launches and waits that composed routines cost."""

import claret
import numpy as np
import pytest
from checks import kernels_launched, same
from claret.lib.array_utils import byte_bounds
from claret.lib.stride_tricks import as_strided, sliding_window_view

numpys_windows = np.lib.stride_tricks.sliding_window_view


@pytest.mark.parametrize(
    ("start", "shape", "strides", "message"),
    [
        (0, (9,), (8,), "outside its buffer"),
        (2, (4,), (-8,), "outside its buffer"),
        (0, (3, 3), (2**62, 2**62), "outside its buffer"),
        (0, (2,), (4,), "multiples of 8"),
        (0, (-1,), (8,), "negative"),
    ],
)
def test_a_view_is_checked_against_the_buffer(start, shape, strides, message):
    with pytest.raises(ValueError, match=message):
        as_strided(claret.arange(8)[start:], shape, strides)


def test_a_view_may_reach_the_rest_of_the_buffer():
    same(as_strided(claret.arange(8)[2:3], (2, 2), (-16, 40)), [[2, 7], [0, 5]])
    assert byte_bounds(claret.arange(8)[6:1:-2]) == (16, 56)


def test_only_views_without_overlap_are_written():
    x = claret.zeros(6, int)
    for view in (
        as_strided(x, (4, 3), (8, 8)),
        as_strided(x, (2,), (0,)),
        as_strided(x, writeable=False),
        as_strided(claret.broadcast_to(x, (1, 6))),
        sliding_window_view(x, 1),
        sliding_window_view(x, 2, writeable=True),
    ):
        with pytest.raises(ValueError, match="read-only"):
            view[...] = 1
    as_strided(x, (2, 2), (24, 8))[...] = 7
    sliding_window_view(x, 6, writeable=True)[0, 2] = 1
    same(x, [7, 7, 1, 7, 7, 0])


@pytest.mark.shapes
@pytest.mark.full(but="3")
@pytest.mark.parametrize("width", [3, 40])
def test_windows_of_pending_work_and_of_their_own_target(rng, width):
    host = rng.integers(-9, 10, (50, 60))
    results = []
    for xp, windows in (claret, sliding_window_view), (np, numpys_windows):
        x = xp.array(host)
        padded = windows(xp.pad(x * 2, 1), (width, 2)).sum((2, 3))
        rolled = windows(xp.roll(x + 1, 7), width, 1).max(-1)
        x[: 1 - width] = windows(x, width, 0).sum(-1)
        flat = windows((x - 1).ravel(), width)[::7] + 1
        results.append([padded, rolled, x, flat])
    for pair in zip(*results, strict=True):
        same(*pair)


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize("shape", [(300,), (200_000,), (300, 700)])
def test_a_loop_may_make_a_stencil_of_windows(rng, shape):
    host = rng.integers(0, 1000, shape)
    inside, axes = (slice(1, -1),) * len(shape), tuple(range(-len(shape), 0))
    results = []
    for xp, windows in (claret, sliding_window_view), (np, numpys_windows):
        u = xp.array(host)
        for _ in range(24):
            u[inside] = windows(u, (3,) * len(shape)).sum(axes) & 1023
        results.append(u)
    same(*results)


ONE_LAUNCH = {
    "moving mean": lambda x: sliding_window_view(x * 2, 5).mean(-1),
    "grid": lambda x: claret.hypot(*claret.ogrid[:90, 0:1:100j]),
    "gradient": lambda x: claret.gradient(x, 0.5) + x,
    "polyval": lambda x: claret.polyval([1, 2, 3], x),
    "select": lambda x: claret.select([x < 9, x < 90], [x, -x]),
    "append": lambda x: claret.append(x, 0),
    "nan_to_num": claret.nan_to_num,
    "triangle": lambda x: x.reshape(90, 100)[claret.triu_indices(90)],
    "unravel": lambda x: claret.unravel_index(claret.arange(9000), (90, 100)),
    "choose": lambda x: claret.choose(x > 9, [x, 0]),
}


@pytest.mark.shapes
@pytest.mark.full(but="moving mean")
@pytest.mark.parametrize("name", ONE_LAUNCH)
def test_routines_are_deferred_and_fuse(name):
    x = claret.asarray(np.arange(9000.0))
    x.queue.finish()
    before = kernels_launched()
    result = ONE_LAUNCH[name](x)
    assert " in 1 launch" in x.queue.explain().splitlines()[0]
    x.queue.flush()
    del result
    assert kernels_launched() > before
