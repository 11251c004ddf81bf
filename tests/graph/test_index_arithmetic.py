"""Operations that only move, fill or number elements. They are recorded like any arithmetic, and
most cost no kernel under it."""

import claret
import numpy as np
import pytest
from checks import kernels_launched, same


def count_kernels(function, **hosts):
    """Also checks the values, and that no part runs at the call. New small work may be fused only
    when it recurs, so it is the last call that counts."""
    arrays = {name: claret.asarray(x) for name, x in hosts.items()}
    before = kernels_launched()
    function(claret, **arrays)
    assert kernels_launched() == before, "a dropped result has launched a kernel"
    for _ in range(2):
        before = kernels_launched()
        result = function(claret, **arrays)
        count = kernels_launched() - before
        same(result, function(np, **hosts))
    return count


def count_in_text(rng, text):
    return count_kernels(
        lambda xp, **arrays: eval(text, {"xp": xp, **arrays}),
        m=rng.uniform(0.5, 2, (17, 33)),
        v=rng.uniform(0.5, 2, 33),
        i=rng.integers(-100, 100, 33),
    )


@pytest.mark.shapes
@pytest.mark.full(but="2d-constant|2d-reflect|3d-wrap")
@pytest.mark.parametrize("mode", ["constant", "edge", "wrap", "reflect"])
@pytest.mark.parametrize(
    "shape", [(1001,), (33, 129), (9, 17, 33)], ids=lambda shape: f"{len(shape)}d"
)
def test_a_stencil_over_a_padded_field(rng, shape, mode):
    def laplacian(xp, u):
        p = xp.pad(u, 1, mode)
        middle = (slice(1, -1),) * u.ndim
        neighbours = [
            p[(*middle[:axis], side, *middle[axis + 1 :])]
            for axis in range(u.ndim)
            for side in (slice(None, -2), slice(2, None))
        ]
        return sum(neighbours[1:], neighbours[0]) - 2 * u.ndim * u

    assert count_kernels(laplacian, u=rng.uniform(0.5, 2, shape)) == 1


FUSED = {
    "pad": "m + xp.pad(m[2:] - m[:-2], [(1, 1), (0, 0)])",
    "pad-constants": "xp.pad(m, [(1, 2), (3, 0)], constant_values=(1, 2)) * 2",
    "concatenate": "xp.concatenate([m[:, 1:], m[:, :1]], 1) - m",
    "stack": "xp.stack([m, -m], -1) * 2",
    "vstack": "xp.vstack([m, v]) * 2",
    "take-wrap": "xp.take(v, i, mode='wrap') * m",
    "take-clip": "xp.take(m, i, 1, mode='clip') * m",
    "arange": "xp.arange(33) * m",
    "linspace": "xp.linspace(0, 1, 33) * m",
    "meshgrid": "xp.multiply(*xp.meshgrid(v, v[:17])) + m",
    "eye": "m - 3 * xp.eye(17, 33, 2)",
    "tril": "xp.tril(m * 2, -1) + 1",
    "triu": "xp.triu(m, 1) + m",
    "tile": "xp.tile(v, (17, 1)) * m",
    "repeat": "xp.repeat(m[:, :1], 33, 1) * m",
    "diff": "xp.diff(m, prepend=0) * m",
}


@pytest.mark.full(but="pad|take-wrap|eye|tril|tile")
@pytest.mark.parametrize("name", FUSED)
def test_under_arithmetic_it_costs_no_kernel(rng, name):
    assert count_in_text(rng, FUSED[name]) == 1


MERGED = {
    "tile": "xp.tile(v, 3) * 2",
    "repeat": "xp.repeat(m, 2, 1) * 2",
    "reshape": "m.T.reshape(-1) * 2",
    "flatten": "m.flatten() * 2",
}


@pytest.mark.full(but="repeat")
@pytest.mark.parametrize("name", MERGED)
def test_a_copy_that_merges_axes_is_deferred(rng, name):
    assert count_in_text(rng, MERGED[name]) <= 2


def test_a_number_assigned_through_a_mask(rng):
    def capped(_, m):
        doubled = m * 2
        doubled[doubled > 3] = 0
        return doubled + 1

    assert count_kernels(capped, m=rng.uniform(0.5, 2, (17, 33))) == 1


def test_the_largest_unsigned_indices_are_clipped_to_the_end():
    indices = claret.asarray([1, 2**63, 2**64 - 1], claret.uint64)
    same(claret.take(claret.arange(5), indices, mode="clip"), [1, 4, 4])
