"""eigh, eig, svd, qr and what follows from them, against NumPy.

On a CPU, FEW matrices go to LAPACK and MANY to a kernel. In the GPU shape both go to a kernel.
"""

import claret
import numpy as np
import pytest
from claret import asarray, linalg
from claret.linalg import LinAlgError

FEW, MANY = 15, 19
LARGE = 33  # the least size that always goes to LAPACK
COUNTS = pytest.mark.parametrize("count", [FEW, MANY])
KINDS = pytest.mark.parametrize("dtype", ["float64", "complex128"])
RECTANGLES = [(1, 1), (4, 3), (2, 4), (3, 1), (1, 3), (8, 5), (9, 16), (32, 32), (17, 3)]
RECTANGLES += [(LARGE, 4), (5, LARGE), (70, 66)]


def normal(rng, shape, dtype=float):
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return (values * (5 if np.dtype(dtype).kind == "i" else 1)).astype(dtype)


def adjoint(a):
    return a.swapaxes(-1, -2).conj()


def awkward(rng, count, rows, columns, dtype, hermitian=False):
    """Random matrices, of which the first are those that trouble a decomposition."""
    a = normal(rng, (count, rows, columns), dtype)
    u, s, vh = np.linalg.svd(a, full_matrices=False)
    vh = adjoint(u) if hermitian else vh
    k = s.shape[-1]
    a[0] = 0
    a[1] = 1
    a[2] = np.eye(rows, columns)
    a[3] = u[3] * np.logspace(0, -18, k) @ vh[3]
    a[4] = u[4] * (np.arange(k) % 2) @ vh[4]
    a[5] = u[5] * (1 + 1e-15 * np.arange(k)) @ vh[5]
    a[6] *= 1e300
    a[7] *= 1e-300
    a[8] *= np.outer(np.logspace(0, -100, rows), np.logspace(0, -100, columns))
    a[9] = np.eye(rows, columns)[::-1]
    a[10, :, 0] = 0
    return (a + adjoint(a)) / 2 if hermitian else a


def host(results):
    return [np.asarray(result.get()) for result in results]


def assert_close(got, want, of=None, ulps=200):
    """Within rounding of the largest element of each matrix of `of`, or else of 1."""
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    size = np.ones(()) if of is None else np.abs(of).max((-1, -2), initial=0)
    size = size.reshape(size.shape + (1,) * (want.ndim - size.ndim))
    assert (np.abs(got - want) <= ulps * np.finfo(want.dtype).eps * size).all()


def assert_orthonormal(columns):
    gram = adjoint(columns) @ columns
    assert_close(gram, np.broadcast_to(np.eye(gram.shape[-1], dtype=gram.dtype), gram.shape))


def as_list(results):
    return list(results) if isinstance(results, tuple) else [results]


def assert_like_numpy(name, *arrays, up_to_sign=False, **options):
    got = getattr(linalg, name)(*map(asarray, arrays), **options)
    want = getattr(np.linalg, name)(*arrays, **options)
    assert getattr(got, "_fields", None) == getattr(want, "_fields", None)
    for ours, theirs in zip(as_list(got), as_list(want), strict=True):
        if isinstance(ours, int):
            assert ours == theirs
            continue
        found, wanted = np.asarray(ours.get()), np.asarray(theirs)
        assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype)
        if up_to_sign and found.ndim == arrays[0].ndim:
            found, wanted = abs(found), abs(wanted)
        tolerance = 2e-4 if wanted.dtype in ("float32", "complex64") else 1e-9
        np.testing.assert_allclose(found, wanted, rtol=tolerance, atol=tolerance)


@pytest.mark.shapes
@pytest.mark.full(but=r"(3|4|33)-float64-\d+|3-complex128-\d+")
@COUNTS
@KINDS
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 8, 9, 16, 17, 32, LARGE])
def test_eigh_of_awkward_matrices(rng, n, dtype, count):
    a = awkward(rng, count, n, n, dtype, hermitian=True)
    values, vectors = host(linalg.eigh(asarray(a)))
    assert_close(values, np.linalg.eigvalsh(a), of=a, ulps=200 + n * n)
    assert (np.diff(values) >= 0).all()
    assert_orthonormal(vectors)
    assert_close(vectors * values[:, None] @ adjoint(vectors), a, of=a)
    assert_close(linalg.eigvalsh(asarray(a)).get(), values, of=a, ulps=200 + n * n)


@pytest.mark.shapes
@COUNTS
@KINDS
@pytest.mark.parametrize("triangle", "LUu")
def test_eigh_reads_one_triangle(rng, triangle, dtype, count):
    a = normal(rng, (count, 3, 3), dtype)
    a += adjoint(a)
    given = np.where(
        np.tri(3, dtype=bool) if triangle == "L" else np.tri(3, dtype=bool).T, a, np.nan
    )
    if dtype == "complex128":
        given.imag[:, range(3), range(3)] = np.nan
    values, vectors = host(linalg.eigh(asarray(given), UPLO=triangle))
    assert_close(vectors * values[:, None] @ adjoint(vectors), a, of=a)


@pytest.mark.shapes
def test_a_matrix_does_not_depend_on_its_neighbours(rng):
    a = awkward(rng, MANY, 4, 4, float, hermitian=True)
    for function in (linalg.eigh, linalg.svd):
        for ours, alone in zip(function(asarray(a)), function(asarray(a[[3] * MANY])), strict=True):
            np.testing.assert_array_equal(ours.get()[3], alone.get()[0])


@pytest.mark.shapes
@pytest.mark.full(but=r"(4-3|2-4|33-4)-float64-\d+")
@COUNTS
@KINDS
@pytest.mark.parametrize(("rows", "columns"), RECTANGLES)
def test_svd_of_awkward_matrices(rng, rows, columns, dtype, count):
    a = awkward(rng, count, rows, columns, dtype)
    k = min(rows, columns)
    for full in (True, False):
        want = np.linalg.svd(a, full)
        u, s, vh = host(linalg.svd(asarray(a), full))
        assert (u.shape, vh.shape) == (want.U.shape, want.Vh.shape)
        assert_close(s, want.S, of=a, ulps=200 + rows * columns)
        assert (np.diff(s) <= 0).all()
        assert_orthonormal(u)
        assert_orthonormal(adjoint(vh))
        assert_close(u[..., :k] * s[:, None] @ vh[:, :k], a, of=a)
    assert_close(linalg.svdvals(asarray(a)).get(), s, of=a, ulps=200 + rows * columns)


@pytest.mark.shapes
@pytest.mark.full(but=r"(4-3|2-4|33-4)-float64-\d+")
@COUNTS
@KINDS
@pytest.mark.parametrize(("rows", "columns"), RECTANGLES)
def test_qr_of_awkward_matrices(rng, rows, columns, dtype, count):
    a = awkward(rng, count, rows, columns, dtype)
    for mode in ("reduced", "complete"):
        q, r = host(linalg.qr(asarray(a), mode))
        assert_orthonormal(q)
        assert not np.tril(r, -1).any()
        assert_close(q @ r, a, of=a)
        assert_like_numpy("qr", a[[0, 2, 9, *[-1] * (count - 3)]], mode=mode)


@pytest.mark.shapes
@pytest.mark.full(but=r".*-15")
@COUNTS
@KINDS
@pytest.mark.parametrize("mode", ["r", "raw"])
def test_qr_without_q(rng, mode, dtype, count):
    for shape in [(4, 3), (2, 4)]:
        assert_like_numpy("qr", normal(rng, (count, *shape), dtype), mode=mode)


@pytest.mark.full(but="float32-2")
@pytest.mark.parametrize("count", [2, MANY])
@pytest.mark.parametrize("dtype", ["float32", "complex64", "int16"])
def test_dtypes(rng, dtype, count):
    a = normal(rng, (count, 3, 3), dtype) + 30 * np.diag([1, 2, 4]).astype(dtype)
    for name in ("eigh", "eig", "svd", "qr"):
        assert_like_numpy(name, a, up_to_sign=True)
    for name in ("eigvalsh", "eigvals", "svdvals", "pinv", "matrix_rank", "cond"):
        assert_like_numpy(name, a)
    assert_like_numpy("cond", a, p=1)
    assert_like_numpy("lstsq", a[0, :, :2], a[1])


@pytest.mark.shapes
@pytest.mark.parametrize("leading", [(), (2, 3), (4, 5)])
def test_views_give_what_their_copies_do_and_are_unchanged(rng, leading):
    whole = normal(rng, (*leading, 8, 4))
    device = asarray(whole)
    view = device[..., ::-2, :].swapaxes(-1, -2)
    for function in (linalg.eigh, linalg.eig, linalg.svd, linalg.qr):
        for got, want in zip(
            host(function(view)), host(function(asarray(view.get().copy()))), strict=True
        ):
            np.testing.assert_array_equal(got, want)
    np.testing.assert_array_equal(device.get(), whole)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3, 3), (20, 0, 0), (3, 0), (0, 3), (2, 3, 0)])
def test_empty_input(shape):
    a = np.zeros(shape)
    if shape[-1] == shape[-2]:
        for name in ("eigh", "eigvalsh", "eig", "eigvals"):
            assert_like_numpy(name, a)
        assert_like_numpy("svd", a, hermitian=True)
    for name in ("svd", "svdvals", "pinv", "matrix_rank"):
        assert_like_numpy(name, a)
    assert_like_numpy("svd", a, full_matrices=False)
    for mode in ("reduced", "complete", "r", "raw"):
        assert_like_numpy("qr", a, mode=mode)


@KINDS
def test_eig(rng, dtype):
    a = normal(rng, (3, 7, 7), dtype)
    values, vectors = host(linalg.eig(asarray(a)))
    assert_close(a @ vectors, vectors * values[:, None], of=a)
    assert_like_numpy("eig", a, up_to_sign=True)
    assert_like_numpy("eigvals", a)
    assert_like_numpy("eig", np.triu(a), up_to_sign=True)  # real, if `a` is


@pytest.mark.full(but="float64")
@KINDS
def test_hermitian_svd(rng, dtype):
    a = awkward(rng, FEW, 4, 4, dtype, hermitian=True)
    u, s, vh = host(linalg.svd(asarray(np.tril(a)), hermitian=True))
    assert_close(s, np.linalg.svdvals(a), of=a)
    assert_orthonormal(adjoint(vh))
    assert_close(u * s[:, None] @ vh, a, of=a)
    assert_like_numpy("svd", a[11:], compute_uv=False, hermitian=True)
    assert_like_numpy("pinv", np.tril(a[[1, 4, 11]]), hermitian=True, rcond=1e-9)
    assert_like_numpy("matrix_rank", np.tril(a[[1, 4, 11]]), hermitian=True, tol=1e-9)


@pytest.mark.full(but=r".*float64")
@KINDS
@pytest.mark.parametrize("shape", [(7, 3), (3, 7), (4, 4), (0, 3), (3, 0), (60, 40)])
def test_lstsq(rng, shape, dtype):
    a = normal(rng, shape, dtype)
    for sides in [(), (2,), (0,)]:
        assert_like_numpy("lstsq", a, normal(rng, (shape[0], *sides)))
    b = normal(rng, shape[0], complex)
    assert_like_numpy("lstsq", a, b, rcond=0.5)
    assert_like_numpy("lstsq", a, b, rcond=-1)
    assert_like_numpy("lstsq", np.hstack([a, a]), b)


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.filterwarnings("ignore:linalg.lstsq runs on the host")
@pytest.mark.parametrize(
    ("rows", "columns", "dtype"),
    [(33, 5, "complex128"), (1500, 16, "float64"), (200, 17, "float64")],
)
def test_lstsq_of_a_tall_matrix(rng, rows, columns, dtype):
    a = normal(rng, (rows, columns), dtype)
    assert_like_numpy("lstsq", a, normal(rng, (rows, 40), dtype))
    a[:, -1] = a[:, 0]
    assert_like_numpy("lstsq", a, normal(rng, rows, dtype))


@pytest.mark.shapes
@pytest.mark.full
def test_lstsq_does_not_square_the_condition(rng):
    a = np.vander(np.linspace(0, 1, 3000), 13)  # Its condition number is near 1e9.
    x = normal(rng, 13)
    found, _, rank, _ = linalg.lstsq(asarray(a), asarray(a @ x))
    assert rank == 13
    np.testing.assert_allclose(found.get(), x, atol=1e-5)
    for bad in np.nan, np.inf:
        a[2999, 12] = bad
        with pytest.raises(LinAlgError, match="infs or NaNs"):
            linalg.lstsq(asarray(a), asarray(a[:, 0]))


def test_lstsq_keeps_a_bad_column_to_itself(rng):
    a, b = normal(rng, (5, 3)), normal(rng, (5, 3))
    b[1, 0], b[2, 2] = np.nan, np.inf
    x = linalg.lstsq(asarray(a), asarray(b))[0].get()
    assert np.isnan(x[:, ::2]).all()
    np.testing.assert_allclose(x[:, 1], np.linalg.lstsq(a, b[:, 1])[0])


@pytest.mark.full(but="float64")
@KINDS
def test_bounds_on_singular_values(rng, dtype):
    u, _, vh = np.linalg.svd(normal(rng, (3, 5, 4), dtype), full_matrices=False)
    a = u * [4, 1, 1e-2, 0] @ vh
    each = np.array([0.5, 0.1, 1e-5])
    for options in [{"rtol": None}, {"rtol": 0.1}, {"rtol": each}]:
        assert_like_numpy("pinv", a, **options)
        assert_like_numpy("matrix_rank", a, **options)
    assert_like_numpy("pinv", adjoint(a), rcond=each)
    assert_like_numpy("matrix_rank", a, tol=each)
    for vector in (np.zeros(3), np.array([0, 2]), np.array(1.0)):
        assert_like_numpy("matrix_rank", vector)


def test_pinv_has_numpys_two_defaults():
    a = np.diag(np.array([1, 1e-10], "float32"))
    assert_like_numpy("pinv", a)
    assert_like_numpy("pinv", a, rtol=None)


@pytest.mark.full(but=r"(None|1)-float64-15")
@COUNTS
@KINDS
@pytest.mark.parametrize("p", [None, 2, -2, 1, -1, np.inf, -np.inf, "fro", "nuc"])
def test_cond(rng, p, dtype, count):
    a = normal(rng, (count, 3, 3), dtype)
    if p != "nuc":  # for which NumPy raises
        a[1] = 0
        a[2] = np.diag([1, 0, 1])
    if p not in (None, 2, -2, "nuc"):
        a[3, 1, 1] = np.nan
    assert_like_numpy("cond", a, p=p)
    assert_like_numpy("cond", a[0], p=p)
    assert linalg.cond(claret.zeros((3, 3), dtype), p) == np.inf


@pytest.mark.shapes
@COUNTS
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_input_that_is_not_finite(rng, bad, count):
    a = normal(rng, (count, 3, 3))
    a[[5, 9], 2, 1] = bad
    others = np.isfinite(a).all((1, 2))
    refusing = [linalg.eigh, linalg.eigvalsh, linalg.eig, linalg.eigvals]
    if np.isnan(bad):
        refusing += [linalg.svd, linalg.svdvals, linalg.pinv, linalg.matrix_rank, linalg.cond]
    for function in refusing:
        with pytest.raises(LinAlgError, match=r"matrix at \(5,\)"):
            function(asarray(a))
    with pytest.raises(LinAlgError, match="infs or NaNs"):
        linalg.lstsq(asarray(a[5]), asarray(a[0]))
    results = host(linalg.eigh(asarray(a[:, 1:, 1:])))
    for result in results + ([] if np.isnan(bad) else host(linalg.svd(asarray(a)))):
        assert np.isnan(result[~others]).all()
        assert np.isfinite(result[others]).all()
    r = linalg.qr(asarray(a)).R.get()
    np.testing.assert_array_equal(np.isfinite(r), np.isfinite(np.linalg.qr(a).R))


SQUARE = ["eigh", "eigvalsh", "eig", "eigvals"]


@pytest.mark.parametrize("name", [*SQUARE, "svd", "svdvals", "qr", "pinv", "cond"])
def test_unfit_arrays(name):
    function = getattr(linalg, name)
    with pytest.raises(LinAlgError, match="two dimensions"):
        function(claret.zeros(3))
    with pytest.raises(TypeError, match="float16"):
        function(claret.zeros((2, 2), "float16"))
    if name in SQUARE:
        with pytest.raises(LinAlgError, match="square"):
            function(claret.zeros((2, 3)))


def test_unfit_arguments():
    a, wide = claret.zeros((2, 2)), claret.zeros((2, 3))
    for error, words, call in [
        (ValueError, "UPLO", lambda: linalg.eigh(a, "X")),
        (ValueError, "reduced", lambda: linalg.qr(a, "thin")),
        (ValueError, "both", lambda: linalg.pinv(a, 1, rtol=1)),
        (ValueError, "both", lambda: linalg.matrix_rank(a, 1, rtol=1)),
        (ValueError, "NaN", lambda: linalg.lstsq(a, a, np.nan)),
        (ValueError, "order", lambda: linalg.cond(a, 3)),
        (LinAlgError, "square", lambda: linalg.svd(wide, hermitian=True)),
        (LinAlgError, "square", lambda: linalg.cond(wide, 1)),
        (LinAlgError, "empty", lambda: linalg.cond(a[:0])),
        (LinAlgError, "as many rows", lambda: linalg.lstsq(a, wide.T)),
        (LinAlgError, "one matrix", lambda: linalg.lstsq(a[None], a)),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_sizes_past_lapacks_integers_are_refused():
    zero = claret.zeros(())
    with pytest.raises(ValueError, match="32 bits"):
        linalg.eigvals(claret.broadcast_to(zero, (46341, 46341)))
    for function in (linalg.eigh, linalg.svd):
        with pytest.raises(ValueError, match="workspace"):
            function(claret.broadcast_to(zero, (33000, 33000)))
