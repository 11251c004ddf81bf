"""A mask that is used again is remembered, but only for as long as that is true of it."""

import claret
import numpy as np
import pytest
from checks import kernels_launched, same

pytestmark = pytest.mark.shapes


def agree(program, *hosts):
    arrays, hosts = [claret.asarray(x) for x in hosts], [x.copy() for x in hosts]
    results = [*program(*arrays), *arrays]
    for got, want in zip(results, [*program(*hosts), *hosts], strict=True):
        same(got, want)


def make(shape, masked, share=0.3):
    rng = np.random.default_rng(0)
    return rng.integers(-99, 99, shape), rng.random(shape[:masked]) < share


def update_often(x, mask):
    for i in range(4):
        x[mask] = x[mask][::-1] + i
    return (x[mask],)


@pytest.mark.parametrize("share", [0, 0.3, 1])
@pytest.mark.parametrize(("shape", "masked"), [((7, 9), 2), ((7, 9, 3), 2)])
def test_reads_and_writes(shape, masked, share):
    agree(update_often, *make(shape, masked, share))


@pytest.mark.full
@pytest.mark.parametrize("size", [2**power + more for power in (15, 20, 22) for more in (0, 1)])
def test_sizes_around_each_limit(size):
    agree(update_often, *make((size,), 1))


def test_a_view_whose_rows_are_apart():
    agree(
        lambda x, mask: update_often(x[1:-1, 1:-1], mask), make((9, 11), 2)[0], make((7, 9), 2)[1]
    )


def test_a_write_to_the_mask_is_seen():
    def program(x, mask):
        update_often(x, mask)
        mask[...] = mask[::-1].copy()  # The count stays the same.
        return update_often(x, mask)

    agree(program, *make((7, 9), 2))


def test_another_view_of_the_mask_has_other_places():
    def program(x, mask):
        return [*update_often(x, mask), *update_often(x, mask[::-1]), *update_often(x, mask.T)]

    agree(program, *make((8, 8), 2))


def test_a_kernel_that_writes_the_mask_is_seen():
    x, mask = map(claret.asarray, make((50,), 1))
    update_often(x, mask)
    claret.Kernel("kernel void k(global uchar *m) { m[get_global_id(0)] ^= 1; }")(mask.view("u1"))
    same(x[mask], x.get()[mask.get()])


def test_values_that_do_not_fit_are_still_refused():
    x, mask = map(claret.asarray, make((50,), 1))
    (picked,) = update_often(x, mask)
    with pytest.raises(ValueError, match="does not fit"):
        x[mask] = picked[1:]


def test_a_loop_with_a_mask_takes_fewer_kernels_than_turns():
    x, mask = map(claret.asarray, make((7, 9), 2))
    update_often(x, mask)
    before = kernels_launched()
    for _ in range(100):
        x[mask] += 1
    assert kernels_launched() - before < 10
