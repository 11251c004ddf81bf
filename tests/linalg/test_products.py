"""matmul, tensordot and vecdot against NumPy.

CLBlast takes many seconds to build each routine on a CPU, so two stand for the eight.
"""

import os
import subprocess
import sys

import claret
import numpy as np
import pytest
from claret import asarray, matmul, tensordot, vecdot
from reference import assert_same, cases, random_values, scattered


def whole(rng, dtype, shape):
    """Small enough that sums of products are exact in any order."""
    values = rng.integers(-3, 4, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.integers(-3, 4, shape)
    return values.astype(dtype)


def assert_equal(got, want):
    assert_same(got, want, signed_zeros=False)


def transposed(host):
    """These values on the device, with the last two axes swapped in memory."""
    order = [*range(host.ndim - 2), -1, -2]
    return asarray(host.transpose(order).copy()).transpose(order)


@pytest.mark.shapes
def test_integers_wrap_in_any_layout(rng):
    for _ in cases(12):
        rows, depth, columns = rng.choice([17, 63, 64, 65, 130], 3)
        a = random_values(rng, np.int16, (rows, depth))
        b = random_values(rng, np.int16, (depth, columns))
        assert_equal(matmul(scattered(rng, a), scattered(rng, b)), a @ b)


@pytest.mark.shapes
@pytest.mark.parametrize(
    ("left", "right"), [((3,), (3,)), ((3,), ()), ((), (2, 3)), ((2, 1), (3,)), ((0,), ())]
)
def test_batches_broadcast(rng, left, right):
    a = random_values(rng, np.int16, (*left, 20, 33))
    b = random_values(rng, np.int16, (*right, 33, 70))
    assert_equal(matmul(asarray(a), asarray(b)), a @ b)


def test_other_dtypes_of_our_own(rng):
    a, b = rng.random((40, 70)) < 0.1, rng.random((70, 30)) < 0.1
    assert_equal(matmul(asarray(a), asarray(b)), a @ b)
    a, b = random_values(rng, np.int64, (40, 70)), random_values(rng, np.uint8, (70, 30))
    assert_equal(matmul(asarray(a), asarray(b)), a @ b)
    # Summed as float16, these would stop growing at 2048.
    a, b = np.ones((17, 3000), np.float16), abs(whole(rng, np.float16, (3000, 17)))
    assert_equal(matmul(asarray(a), asarray(b)), a @ b)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((50,), (50,)),
        ((30, 50), (50,)),
        ((50,), (2, 50, 30)),
        ((9, 3, 3), (9, 3, 3)),
        ((30, 0), (0, 30)),
        ((0, 5), (5, 30)),
    ],
)
def test_vectors_and_small_matrices(rng, left, right):
    a, b = whole(rng, np.float32, left), whole(rng, np.float32, right)
    assert_equal(matmul(asarray(a), asarray(b)), a @ b)


def test_real_matrices(rng):
    a, b = whole(rng, np.float32, (37, 50)), whole(rng, np.float32, (50, 41))
    assert_equal(matmul(asarray(a), asarray(b)), a @ b)
    assert_equal(matmul(asarray(a)[3:, 5:], asarray(b)[5:, :-2]), a[3:, 5:] @ b[5:, :-2])
    assert_equal(matmul(asarray(a)[::-1], asarray(b)[:, ::2]), a[::-1] @ b[:, ::2])
    assert_equal(matmul(transposed(a), asarray(b)), a @ b)
    stack = whole(rng, np.float32, (3, 20, 50))
    assert_equal(matmul(asarray(stack), asarray(b)), stack @ b)


def test_a_long_inner_axis_goes_in_blocks(rng):
    for depth in 4096, 4097, 9000:
        a, b = whole(rng, np.float32, (18, depth)), whole(rng, np.float32, (depth, 17))
        assert_equal(matmul(asarray(a)[1:], transposed(b)), a[1:] @ b)
        assert_equal(matmul(transposed(a), asarray(b)), a @ b)
    # From the left, these terms would stop counting once the sum has reached 2**24.
    terms = np.ones((17, 3 * 4096), np.float32)
    terms[:, :4096] = 64
    assert_equal(
        matmul(asarray(terms), asarray(terms.T.copy())), np.full((17, 17), 2**24 + 8192, np.float32)
    )


@pytest.mark.full
def test_stacks_of_complex_matrices(rng):
    a, b = whole(rng, np.complex64, (3, 20, 9)), whole(rng, np.complex64, (3, 9, 30))
    assert_equal(matmul(asarray(a), asarray(b)), a @ b)
    assert_equal(matmul(asarray(a)[1], asarray(b)), a[1] @ b)


def test_tensordot(rng):
    a, b = random_values(rng, np.int16, (6, 4, 5, 3)), random_values(rng, np.int16, (5, 3, 20, 4))
    assert_equal(tensordot(asarray(a), asarray(b)), np.tensordot(a, b))
    axes = ([-1, 1], [1, 3])
    assert_equal(tensordot(asarray(a), asarray(b), axes), np.tensordot(a, b, axes))
    assert_equal(tensordot(asarray(a), asarray(b), ([], [])), np.tensordot(a, b, 0))


def test_vecdot_conjugates_and_broadcasts(rng):
    a, b = whole(rng, np.complex64, (4, 7, 1)), whole(rng, np.complex64, (7, 5))
    assert_equal(vecdot(asarray(a), asarray(b), axis=-2), np.vecdot(a, b, axis=-2))


def test_refusals():
    a = claret.empty((2, 3, 4), np.float32)
    with pytest.raises(ValueError, match=r"shapes \(2, 3, 4\) and \(2, 3, 4\): the rows"):
        matmul(a, a)
    with pytest.raises(ValueError, match="cannot be broadcast"):
        matmul(a, claret.empty((3, 4, 1), np.float32))
    with pytest.raises(ValueError, match="needs an axis"):
        matmul(a, a[0, 0, 0])
    with pytest.raises(ValueError, match="differ in length"):
        tensordot(a, a)
    with pytest.raises(ValueError, match="as many axes"):
        tensordot(a, a, ([0], [0, 1]))
    with pytest.raises(ValueError, match="differ in length"):
        vecdot(a, a[..., :1])
    with pytest.raises(IndexError):
        vecdot(a, a[0], axis=-3)


def test_a_missing_clblast_is_named(tmp_path):
    program = "import claret; a = claret.empty((20, 20), 'f4'); a @ a"
    done = subprocess.run(
        [sys.executable, "-c", program],
        env={**os.environ, "CLARET_CLBLAST": str(tmp_path / "none.so")},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert "UnsupportedError: this matrix product needs CLBlast" in done.stderr
    assert "apt install libclblast1" in done.stderr
