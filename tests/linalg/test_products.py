"""matmul, tensordot and vecdot against NumPy."""

import os

import claret
import numpy as np
import pytest
from checks import kernels_launched, run_python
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


@pytest.mark.shapes
def test_real_matrices(rng):
    a, b = whole(rng, np.float32, (37, 50)), whole(rng, np.float32, (50, 41))
    assert_equal(matmul(asarray(a), asarray(b)), a @ b)
    assert_equal(matmul(asarray(a)[3:, 5:], asarray(b)[5:, :-2]), a[3:, 5:] @ b[5:, :-2])
    assert_equal(matmul(asarray(a)[::-1], asarray(b)[:, ::2]), a[::-1] @ b[:, ::2])
    assert_equal(matmul(transposed(a), asarray(b)), a @ b)
    stack = whole(rng, np.float32, (3, 20, 50))
    assert_equal(matmul(asarray(stack), asarray(b)), stack @ b)


@pytest.mark.shapes
def test_a_long_inner_axis_goes_in_blocks(rng):
    for depth in 1023, 1024, 8192, 8193, 20_001:
        a, b = whole(rng, np.float32, (18, depth)), whole(rng, np.float32, (depth, 17))
        assert_equal(matmul(asarray(a)[1:], transposed(b)), a[1:] @ b)
        assert_equal(matmul(transposed(a), asarray(b)), a @ b)
    # From the left, these terms would stop counting once the sum has reached 2**24.
    terms = np.ones((17, 3 * 4096), np.float32)
    terms[:, :4096] = 64
    assert_equal(
        matmul(asarray(terms), asarray(terms.T.copy())), np.full((17, 17), 2**24 + 8192, np.float32)
    )


@pytest.mark.shapes
@pytest.mark.full
def test_stacks_of_complex_matrices(rng):
    a, b = whole(rng, np.complex64, (3, 20, 29)), whole(rng, np.complex64, (3, 29, 30))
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


@pytest.mark.shapes
@pytest.mark.full(but="f8")
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "i4", "i8"])
def test_sizes_around_the_tiles_in_both_orders(rng, dtype):
    sizes = [(17, 33, 16), (33, 8, 65), (128, 64, 128), (129, 37, 255), (700, 130, 650)]
    for place, (rows, depth, columns) in enumerate(sizes):
        a, b = whole(rng, dtype, (rows, depth)), whole(rng, dtype, (depth, columns))
        left, right = (asarray, transposed)[place % 2], (asarray, transposed)[place // 2 % 2]
        assert_equal(left(a) @ right(b), a @ b)


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((40, 1, 30), (30, 50)),
        ((50, 30), (40, 30, 1)),
        ((3, 40, 1, 30), (3, 1, 30, 50)),
        ((3, 1, 50, 30), (3, 40, 30, 1)),
        ((40, 1, 30), (40, 30, 50)),
        ((2, 1, 3, 5, 40), (40, 20)),
        ((2, 1, 20, 40), (3, 40, 20)),
        ((4, 600), (600, 4)),
        ((4, 600), (600, 5)),
        ((50, 16, 16), (50, 16, 40)),
        ((50, 16, 17), (50, 17, 40)),
        ((20, 20), (20, 20)),
        ((20, 21), (21, 20)),
    ],
)
def test_stacks_of_vectors_and_both_sides_of_thin(rng, left, right):
    a, b = whole(rng, np.float32, left), whole(rng, np.float32, right)
    assert_equal(asarray(a) @ asarray(b), a @ b)


@pytest.mark.shapes
@pytest.mark.full(but="f8")
@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_a_matrix_times_its_own_transpose(rng, dtype):
    host = whole(rng, dtype, (2, 70, 45))
    x = asarray(host)
    assert_equal(x.mT @ x, host.mT @ host)
    assert_equal(x[1] @ x[1].T, host[1] @ host[1].T)
    assert_equal(x[0] @ x[1].T, host[0] @ host[1].T)
    assert_equal(x[0, :45] @ x[0, :45], host[0, :45] @ host[0, :45])


def scaled_and_added(xp, a, b, c):
    return 1.5 * a @ b - 0.5 * c


def layer(xp, a, b, c):
    return xp.maximum(a @ b + c[0], 0)


def updated_in_place(xp, a, b, c):
    c[30:, 30:] -= c[30:, :30] @ c[:30, 30:]
    return c


def with_a_long_conclusion(xp, a, b, c):
    y = xp.roll(a, 3, 1) @ b
    for k in range(20):
        y = y * 0.5 + c * k
    return y


def overwriting_its_operand(xp, a, b, c):
    c[...] = c @ c + 1
    return c


FUSED = [scaled_and_added, layer, updated_in_place, with_a_long_conclusion]


def run_on_device(function, hosts, defers=True):
    with claret.Queue() as queue:
        queue.defers = defers
        arrays = [asarray(x) for x in hosts]
        before = kernels_launched()
        result = function(claret, *arrays)
        return kernels_launched() - before, result.get()


@pytest.mark.shapes
@pytest.mark.parametrize("function", [*FUSED, overwriting_its_operand])
def test_arithmetic_around_a_product(rng, function):
    hosts = [whole(rng, np.float32, shape) for shape in ((90, 50), (50, 90), (90, 90))]
    with claret.Queue():
        pending = asarray(hosts[0]) @ asarray(hosts[1])
        uses_blas = "OpenBLAS" in pending.queue.explain()
    kernels, got = run_on_device(function, hosts)
    np.testing.assert_allclose(got, function(np, *(x.copy() for x in hosts)), rtol=1e-6, atol=1e-5)
    assert kernels <= (3 if uses_blas or function not in FUSED else 1)


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize("depth", [50, 3000])
@pytest.mark.parametrize("function", FUSED)
def test_the_bits_do_not_depend_on_what_is_fused(rng, function, depth):
    hosts = [rng.normal(size=shape) for shape in ((90, depth), (depth, 90), (90, 90))]
    fused, apart = (run_on_device(function, hosts, defers)[1] for defers in (True, False))
    assert fused.tobytes() == apart.tobytes()


@pytest.mark.shapes
def test_products_in_a_loop_over_slices(rng):
    def run(xp, states, step):
        for i in range(len(states) - 1):
            states[i + 1] = (states[i] @ step + states[i + 1]) % 5
        return states

    hosts = whole(rng, np.float32, (60, 25, 31)), whole(rng, np.float32, (31, 31))
    assert_equal(run(claret, *map(asarray, hosts)), run(np, hosts[0].copy(), hosts[1]))


def test_a_long_chain_on_an_out_of_order_queue(rng):
    host = whole(rng, np.float32, (30, 30))
    with claret.Queue(out_of_order=True):
        x, shift = asarray(host), asarray(np.roll(np.eye(30, dtype=np.float32), 1, 0))
        for _ in range(1000):
            x = shift @ x
        assert_equal(x, np.roll(host, 1000, 0))


def test_without_openblas_our_own_kernel_runs(tmp_path):
    program = """
        import claret, numpy as np
        a = np.arange(70 * 150.0).reshape(70, 150) % 7
        x = claret.asarray(a)
        product = x @ x.T
        assert "OpenBLAS" not in x.queue.explain()
        assert (product.get() == a @ a.T).all()
        """
    run_python(program, env={**os.environ, "CLARET_OPENBLAS": str(tmp_path / "none.so")})
