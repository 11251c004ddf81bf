"""cg and lsqr beside SciPy's: the same iterate, after the same number of iterations."""

import signal

import claret
import numpy as np
import pytest
import scipy.sparse as host
import scipy.sparse.linalg as theirs
from checks import same
from claret.scipy import sparse
from claret.scipy.sparse import linalg as ours

pytestmark = pytest.mark.shapes


def normal(rng, shape, dtype):
    parts = rng.normal(size=(2, *np.atleast_1d(shape)))
    return (parts[0] + 1j * parts[1] if dtype[0] == "c" else parts[0]).astype(dtype)


def rectangular(rng, rows=150, columns=90, dtype="f8"):
    """It is well conditioned, so that rounding does not grow over the iterations."""
    places = rng.integers(0, [[rows], [columns]], (2, 3 * rows))
    noise = host.csr_array((normal(rng, 3 * rows, dtype), tuple(places)), (rows, columns))
    return (0.15 * noise + host.eye_array(rows, columns)).astype(dtype).tocsr()


def definite(rng, n=120, dtype="f8"):
    a = rectangular(rng, n, n, dtype)
    return (a.conj().T @ a).tocsr()


def as_functions(a):
    a = sparse.csr_array(a)
    return ours.LinearOperator(a.shape, a.dot, a.conj().T.dot, dtype=a.dtype)


FORMS = {
    "sparse": sparse.csr_array,
    "functions": as_functions,
    "dense": lambda a: claret.asarray(a.toarray()),
    "columns": sparse.csc_matrix,
    "scipy": lambda a: a,
    "scipy_operator": theirs.aslinearoperator,
}


def check_cg(form, a, b, rtol_of_x=1e-10, **options):
    expected, info = theirs.cg(a, b, **options)
    if "M" in options:
        options["M"] = form(options["M"])
    x, our_info = ours.cg(form(a), b, **options)
    assert our_info == info
    same(x, expected, rtol_of_x)


def check_lsqr(form, a, b, tolerance=1e-8, **options):
    expected, results = theirs.lsqr(a, b, **options), ours.lsqr(form(a), b, **options)
    assert results[1:3] == expected[1:3]
    np.testing.assert_allclose(results[3:9], expected[3:9], rtol=1000 * tolerance, atol=tolerance)
    same(results[0], expected[0], tolerance)
    same(results[9], expected[9], tolerance)
    return results[1]


@pytest.mark.full(but="sparse|functions")
@pytest.mark.parametrize("form", FORMS)
def test_cg_stops_where_scipy_does(rng, form):
    a, b = definite(rng), rng.normal(size=120)
    jacobi = host.diags_array(1 / a.diagonal()).tocsr()
    for options in [
        {},
        {"rtol": 1e-2},
        {"rtol": 0, "atol": 1e-3},
        {"atol": 1e3},
        {"M": jacobi},
        {"M": jacobi, "x0": "Mb"},
        {"x0": rng.normal(size=(120, 1))},
        *({"maxiter": limit} for limit in (0, 1, 4, 5, 13)),
    ]:
        check_cg(FORMS[form], a, b, **options)
    check_cg(FORMS[form], a, 0 * b, x0=b)


def test_cg_shows_each_iterate_and_counts_its_last_as_scipy_does(rng):
    a, b, expected, seen = definite(rng), rng.normal(size=120), [], []
    theirs.cg(a, b, callback=lambda x: expected.append(x.copy()))
    ours.cg(sparse.csr_array(a), b, callback=lambda x: seen.append(x.copy()))
    same(claret.stack(seen), expected, 1e-10)
    for limit in len(seen), len(seen) + 1:
        check_cg(sparse.csr_array, a, b, maxiter=limit)
    ours.cg(a, b, atol=1e3, callback=pytest.fail)


@pytest.mark.full(but="sparse")
@pytest.mark.parametrize("form", FORMS)
def test_lsqr_stops_where_scipy_does(rng, form):
    a, b, x = rectangular(rng), rng.normal(size=150), rng.normal(size=90)
    stops = [
        check_lsqr(FORMS[form], a, right, **options)
        for right, options in [
            (0 * b, {}),
            (b, {"iter_lim": 0}),
            (a @ x, {}),
            (b, {}),
            (b, {"damp": 0.5, "calc_var": True, "x0": x}),
            (b, {"conlim": 4}),
            (b[:, None], {"iter_lim": 5, "calc_var": True}),
        ]
    ]
    assert stops == [0, 0, 1, 2, 2, 3, 7]
    limits = {"atol": 0, "btol": 0, "conlim": 0}
    assert [ours.lsqr(FORMS[form](a), right, **limits)[1] for right in (a @ x, b)] == [4, 5]


@pytest.mark.full
def test_lsqr_of_degenerate_systems(rng):
    identity, b = host.eye_array(4, format="csr"), np.array([2.0, 0, 0, 0])
    check_lsqr(sparse.csr_array, identity, b)
    check_lsqr(sparse.csr_array, identity, b, x0=b)
    check_lsqr(sparse.csr_array, host.csr_array((4, 3)), b)
    check_lsqr(sparse.csr_array, rectangular(rng).T, rng.normal(size=90))


@pytest.mark.full
@pytest.mark.parametrize("form", ["sparse", "dense"])
@pytest.mark.parametrize("dtypes", ["f4 f4", "c16 c16", "f4 f8"])
def test_dtypes(rng, form, dtypes):
    first, second = dtypes.split()
    tolerance = 1e-4 if second == "f4" else 1e-9
    check_cg(
        FORMS[form], definite(rng, dtype=first), normal(rng, 120, second), tolerance, rtol=1e-3
    )
    a, b = rectangular(rng, dtype=first), normal(rng, 150, second)
    check_lsqr(FORMS[form], a, b, tolerance, atol=1e-3, calc_var=True)


@pytest.mark.full
@pytest.mark.parametrize("n", [5000, 70_001])
def test_long_vectors(rng, n):
    check_cg(sparse.csr_array, definite(rng, n), rng.normal(size=n), rtol=1e-2)
    check_lsqr(sparse.csr_array, rectangular(rng, n, n // 2), rng.normal(size=n), atol=1e-3)


def test_an_operator_may_return_its_argument_and_its_exception_comes_through():
    b = claret.arange(1.0, 5)
    same(ours.cg(ours.LinearOperator((4, 4), lambda x: x), b)[0], b.get())
    with pytest.raises(ZeroDivisionError):
        ours.cg(ours.LinearOperator((4, 4), lambda x: 1 / 0), b)
    with pytest.raises(KeyError):
        ours.cg(sparse.eye_array(4), b, callback=lambda x: {}[0])
    with pytest.raises(NotImplementedError, match="rmatvec"):
        ours.lsqr(ours.LinearOperator((4, 4), lambda x: x), b)
    with pytest.raises(TypeError, match="complex"):
        ours.cg(ours.LinearOperator((4, 4), lambda x: 1j * x, dtype=float), b)


def test_a_signal_ends_a_long_solve():
    def stop(*_):
        raise TimeoutError

    earlier = signal.signal(signal.SIGALRM, stop)
    try:
        with pytest.raises(TimeoutError):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            ours.cg(sparse.eye_array(4), [1, np.nan, 3, 4], maxiter=2**60)
    finally:
        signal.signal(signal.SIGALRM, earlier)


@pytest.mark.full
def test_operators_combine(rng):
    a, x, y = rectangular(rng, dtype="c16"), normal(rng, (90, 3), "c16"), normal(rng, 150, "c16")

    def results(linalg, a):
        class Doubled(linalg.LinearOperator):
            def _matvec(self, x):
                return 2 * x

            _rmatvec = _matvec

        op, doubled = linalg.aslinearoperator(a), Doubled(float, (90, 90))
        normal_matrix = op.H @ op - 0.5j * doubled
        return [
            op @ x,
            op.rmatvec(y),
            op.T * y,
            y @ op,
            normal_matrix(x),
            normal_matrix.H @ x[:, :1],
        ]

    for pair in zip(results(ours, sparse.csr_array(a)), results(theirs, a), strict=True):
        same(*pair, 1e-12)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda a, b: ours.cg(a[:2], b[:2]), "square"),
        (lambda a, b: ours.cg(a, b[:2]), "b has shape"),
        (lambda a, b: ours.lsqr(a, b, x0=b[:2]), "x0 has shape"),
        (lambda a, b: ours.cg(a, b, M=a[:2, :2]), "preconditioner"),
        (lambda a, b: ours.cg(a, b, atol=-1), "atol"),
        (lambda a, b: ours.cg(a, b, maxiter=-1), "limit on iterations"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call(np.eye(3), np.ones(3))
