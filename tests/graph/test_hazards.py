"""Work that reads what it, or its neighbour in one kernel, overwrites or reinterprets."""

import claret
import numpy as np
import pytest
from checks import same


def assert_as_numpy(function, *hosts):
    """New small work may be fused only when it recurs, so it runs twice."""
    for _ in range(2):
        mirrors, arrays = [x.copy() for x in hosts], [claret.asarray(x) for x in hosts]
        results = function(claret, *arrays)
        claret.get_queue().finish()
        for got, want in zip([*results, *arrays], [*function(np, *mirrors), *mirrors], strict=True):
            same(got, want)


@pytest.mark.shapes
def test_a_row_goes_on_with_a_total_that_was_added_in_place():
    def work(xp, m, totals):
        totals[1:] += m.sum(1)
        return (m + totals[1:, None],)

    assert_as_numpy(work, np.ones((8, 256)), np.zeros(9))


@pytest.mark.parametrize(
    ("dtype", "first", "second"),
    [
        ("f4", np.greater, lambda xp, h, a: h.view(np.uint8) + h.view(np.uint8)),
        ("u1", np.bitwise_and, lambda xp, h, a: xp.where(h.view(bool), a, 9)),
        ("u2", np.add, lambda xp, h, a: h.view(np.float16) * 2),
        ("f2", np.add, lambda xp, h, a: h.view(np.uint16) + 1),
    ],
)
def test_a_kept_value_is_reinterpreted_beside_a_transposed_read(rng, dtype, first, second):
    def work(xp, a, b):
        h = getattr(xp, first.__name__)(b, a.T)
        return h, second(xp, h, a)

    assert_as_numpy(work, *rng.integers(0, 100, (2, 128, 128)).astype(dtype))


def test_a_short_sum_lies_between_the_parts_of_a_write(rng):
    def work(xp, m):
        m[::2, 4:] = 0
        return (m.reshape(-1, 3, 8)[:, :, :4].sum(1),)

    assert_as_numpy(work, rng.integers(0, 100, (192, 8)))


def test_the_sums_of_columns_go_into_one_of_them(rng):
    def work(xp, m):
        xp.sum(m, axis=0, out=m[:3, 1])
        return ()

    assert_as_numpy(work, rng.integers(0, 100, (200, 3)))


@pytest.mark.parametrize(("bits", "seen_as"), [(np.uint8(7), bool), (np.uint16(0x7C01), "f2")])
def test_a_shift_in_place_leaves_the_bits_of_the_rest(bits, seen_as):
    for _ in range(2):
        array = claret.asarray(np.full(100, bits))
        view = array.view(seen_as)
        view[1:] = view[:-1]
        same(array, np.full(100, bits))


def test_a_shortage_runs_other_pending_work_to_free_what_that_holds():
    with claret.Queue(pool=claret.Pool(limit=10 << 20)) as queue:
        a, b = claret.ones(1 << 19), claret.ones(1 << 19)
        queue.finish()
        total = a.sum()
        del a
        assert float((b + 1)[0]) == 2
        assert float(total) == 1 << 19
