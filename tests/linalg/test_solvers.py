"""solve, inv, det, slogdet and cholesky against NumPy, on each of their three paths."""

import os
import subprocess
import sys

import claret
import numpy as np
import pytest
from claret import asarray, linalg
from claret.linalg import LinAlgError
from reference import scattered

full = pytest.mark.full
EPSILON = np.finfo(float).eps
REAL_AND_COMPLEX = [np.float64, pytest.param(np.complex128, marks=full)]
# Counts and sizes that take the small kernels, and the blocked ones or LAPACK.
PATHS = [(19, 3), (2, 45)]
SIZES = [
    *PATHS,
    (19, 1),
    (19, 4),
    (15, 4),
    *(pytest.param(17, n, marks=full) for n in [5, 8, 9, 16, 17, 32, 33]),
    *(pytest.param(1, n, marks=full) for n in [64, 65, 256, 257, 1100]),
]


def normal(rng, shape, dtype=np.float64):
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return values.astype(dtype)


def definite(rng, count, n, dtype=np.float64):
    root = normal(rng, (count, n, n + 2), dtype)
    return root @ root.conj().mT


def ill_conditioned(rng, count, n):
    """Symmetric and positive definite, with a condition number of 1e13."""
    basis = np.linalg.qr(normal(rng, (count, n, n))).Q
    return basis * np.logspace(0, -13, n) @ basis.mT


def largest(matrices):
    return abs(matrices).max(axis=(-2, -1))


def assert_solves(a, x, b):
    """The backward error is about as small as LAPACK's."""

    def error(x):
        return (largest(a @ x - b) / (largest(a) * largest(x))).max()

    want = np.linalg.solve(a, b)
    assert (x.shape, x.dtype) == (want.shape, want.dtype)
    assert error(x.get()) <= 8 * max(error(want), EPSILON)


def assert_factors(a, lower):
    def error(lower):
        return (largest(lower @ lower.conj().mT - a) / largest(a)).max()

    assert not np.triu(lower, 1).any()
    assert (lower.diagonal(0, -2, -1).real > 0).all()
    assert error(lower) <= 8 * max(error(np.linalg.cholesky(a)), EPSILON)


def assert_close(got, want, tolerance=1e-9):
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    np.testing.assert_allclose(got.get(), want, rtol=tolerance, atol=0)


@pytest.mark.shapes
@pytest.mark.parametrize("dtype", REAL_AND_COMPLEX)
@pytest.mark.parametrize(("count", "n"), SIZES)
class TestSizes:
    def test_solve(self, rng, count, n, dtype):
        a = normal(rng, (count, n, n), dtype)
        for sides in [1, 16, 17]:
            b = normal(rng, (count, n, sides), dtype)
            assert_solves(a, linalg.solve(asarray(a), asarray(b)), b)

    def test_inv(self, rng, count, n, dtype):
        a = normal(rng, (count, n, n), dtype)
        assert_solves(a, linalg.inv(asarray(a)), np.eye(n))

    def test_determinants(self, rng, count, n, dtype):
        a = normal(rng, (count, n, n), dtype) / n**0.5 * 1.5
        assert_close(linalg.det(asarray(a)), np.linalg.det(a))
        got, want = linalg.slogdet(asarray(a)), np.linalg.slogdet(a)
        assert_close(got.sign, want.sign)
        assert_close(got.logabsdet, want.logabsdet)

    def test_cholesky_uses_one_triangle(self, rng, count, n, dtype):
        a = definite(rng, count, n, dtype)
        rubbish = np.triu(np.full((n, n), np.nan), 1)
        assert_factors(a, linalg.cholesky(asarray(a + rubbish)).get())
        assert_factors(a, linalg.cholesky(asarray(a + rubbish.T), upper=True).get().conj().mT)


@pytest.mark.shapes
@pytest.mark.parametrize(("count", "n"), PATHS)
class TestEachPath:
    def test_ill_conditioned(self, rng, count, n):
        a, b = ill_conditioned(rng, count, n), normal(rng, (count, n, 2))
        assert_solves(a, linalg.solve(asarray(a), asarray(b)), b)
        assert_factors(a, linalg.cholesky(asarray(a)).get())

    def test_permutations_are_exact(self, rng, count, n):
        a = np.stack([rng.permutation(np.eye(n)) for _ in range(count)])
        assert_close(linalg.inv(asarray(a)), a.mT, 0)
        assert_close(linalg.det(asarray(a)), np.linalg.det(a), 0)

    def test_a_tie_takes_the_first_row(self, count, n):
        # Wilkinson's matrix. Without exchanges its last column doubles at each step, and overflows.
        a = np.eye(n) - np.tril(np.ones((n, n)), -1)
        a[:, -1] = 2.0 ** (1025 - n)
        got = linalg.slogdet(asarray(np.stack([a] * count))).logabsdet.get()
        assert not np.isfinite(got).any()

    def test_singular(self, rng, count, n):
        a = normal(rng, (count, 2, n, n))
        a[1, 0, :, n // 2] = a[-1, 1, 0] = 0
        for call in [linalg.inv, lambda a: linalg.solve(a, np.ones(n))]:
            with pytest.raises(LinAlgError, match=r"at \(1, 0\) is singular"):
                call(asarray(a))
        assert_close(linalg.det(asarray(a)), np.linalg.det(a))
        for got, want in zip(linalg.slogdet(asarray(a)), np.linalg.slogdet(a), strict=True):
            assert_close(got, want)

    @pytest.mark.parametrize("pivot", [0, -1])
    def test_indefinite(self, rng, count, n, pivot):
        a = definite(rng, count, n)
        a[1, -1] = a[1, :, -1] = 0
        a[1, -1, -1] = pivot
        with pytest.raises(LinAlgError, match=r"at \(1,\) is not positive definite"):
            linalg.cholesky(asarray(a))

    def test_a_determinant_does_not_overflow_on_the_way(self, count, n):
        for scale in [1e200, 1e-200]:
            diagonal = np.ones((count, n))
            diagonal[:, :3] = scale, scale, 1 / scale
            a = diagonal[..., None] * np.eye(n)
            assert_close(linalg.det(asarray(a)), np.full(count, scale))
            a[:, 2, 2] = scale
            assert_close(linalg.slogdet(asarray(a)).logabsdet, np.full(count, 3 * np.log(scale)))

    def test_nan_stays_in_its_matrix(self, rng, count, n):
        a = definite(rng, count, n)
        a[1, 1, 1] = np.nan
        for name in ["inv", "det", "cholesky"]:
            got = getattr(linalg, name)(asarray(a)).get()
            assert np.isnan(got[1]).any()
            others = getattr(np.linalg, name)(np.delete(a, 1, 0))
            np.testing.assert_allclose(np.delete(got, 1, 0), others, rtol=1e-6)

    def test_infinity(self, count, n):
        a = np.stack([np.eye(n) + 1] * count)
        a[:, 0, 0] = np.inf
        for name in ["inv", "det", "cholesky"]:
            got = getattr(linalg, name)(asarray(a)).get()
            np.testing.assert_allclose(got, getattr(np.linalg, name)(a), rtol=1e-9)

    def test_views_are_read_and_left_alone(self, rng, count, n):
        a, b = normal(rng, (count, n, n)), normal(rng, (count, n, 3))
        on_device = asarray(a)
        assert_solves(a.mT, linalg.solve(on_device.mT, asarray(b)[::-1]), b[::-1])
        assert_close(on_device, a, 0)
        assert_solves(a, linalg.solve(scattered(rng, a), scattered(rng, b)), b)

    def test_stacks_broadcast(self, rng, count, n):
        a, b = normal(rng, (count, 1, n, n)), normal(rng, (2, n, 3))
        assert_solves(a, linalg.solve(asarray(a), asarray(b)), b)
        vector = normal(rng, n)
        assert_close(linalg.solve(asarray(a), asarray(vector)), np.linalg.solve(a, vector), 1e-7)

    @pytest.mark.parametrize(
        ("left", "right"),
        [("f4", "f4")]
        + [
            pytest.param(*pair, marks=full)
            for pair in [("c8", "f4"), ("f4", "i1"), ("i4", "?"), ("f8", "c8")]
        ],
    )
    def test_dtypes(self, rng, count, n, left, right):
        a = (rng.integers(-3, 4, (count, n, n)) + 12 * np.eye(n)).astype(left)
        b = rng.integers(1, 4, (count, n, 2)).astype(right)
        got, want = linalg.solve(asarray(a), asarray(b)), np.linalg.solve(a, b)
        assert got.dtype == want.dtype
        np.testing.assert_allclose(got.get(), want, rtol=3e-7, atol=1e-12)
        for got, want in zip(linalg.slogdet(asarray(a)), np.linalg.slogdet(a), strict=True):
            assert_close(got, want, 3e-7)


@pytest.mark.shapes
@pytest.mark.parametrize("sides", [32, 33])
def test_many_right_hand_sides_of_one_small_matrix(rng, sides):
    a, b = normal(rng, (3, 3)), normal(rng, (3, sides))
    assert_solves(a, linalg.solve(asarray(a), asarray(b)), b)


@pytest.mark.parametrize("shape", [(0, 0), (2, 0, 0), (0, 3, 3)])
def test_empty(shape):
    a = np.ones(shape, np.float32)
    for name in ["inv", "det", "cholesky"]:
        assert_close(getattr(linalg, name)(asarray(a)), getattr(np.linalg, name)(a))
    assert_close(linalg.slogdet(asarray(a)).logabsdet, np.linalg.slogdet(a).logabsdet)
    assert_close(linalg.solve(asarray(a), np.ones(shape[-1])), np.zeros(shape[:-1]))
    assert linalg.solve(claret.eye(3), claret.ones((3, 0))).shape == (3, 0)


def test_one_matrix_gives_scalars():
    a = [[1.0, 2.0], [3.0, 4.0]]
    for got, want in zip([linalg.det(a), *linalg.slogdet(a)], [-2, -1, np.log(2)], strict=True):
        assert isinstance(got, claret.Scalar)
        assert float(got) == pytest.approx(want)


@pytest.mark.parametrize("name", ["inv", "det", "slogdet", "cholesky"])
def test_bad_matrices(name):
    call = getattr(linalg, name)
    with pytest.raises(LinAlgError, match="two dimensions"):
        call(claret.ones(3))
    with pytest.raises(LinAlgError, match=r"square matrices, not shape \(2, 3\)"):
        call(claret.ones((2, 3)))
    with pytest.raises(TypeError, match="float16"):
        call(claret.ones((2, 2), np.float16))


@pytest.mark.parametrize("shape", [(), (2,), (4, 3), (5, 3, 1)])
def test_bad_right_hand_sides(shape):
    with pytest.raises(ValueError, match="solve"):
        linalg.solve(claret.ones((4, 3, 3)), claret.ones(shape))


@full
def test_a_cpu_needs_no_lapack():
    script = """
import numpy as np
from claret import linalg
rng = np.random.default_rng(1)
for n in [3, 300]:
    a = rng.standard_normal((2, n, n)) / n**0.5 + 3 * np.eye(n)
    a = a @ a.mT / 9
    for name in ["inv", "det", "cholesky"]:
        assert np.allclose(getattr(linalg, name)(a).get(), getattr(np.linalg, name)(a)), name
    assert np.allclose(linalg.solve(a, a[0, 0]).get(), np.linalg.solve(a, a[0, 0]))
"""
    environment = {**os.environ, "CLARET_OPENBLAS": "/nonexistent"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
