"""Sparse matrices beside SciPy's: making them, reading them, their arithmetic, and bad input."""

import copy
import pickle

import claret
import numpy as np
import pytest
import scipy.sparse as host
from checks import same, sample
from claret.scipy import sparse

pytestmark = pytest.mark.shapes


def scattered(rng, shape=(37, 23), dtype="f8"):
    return sample(rng, shape, dtype) * (rng.random(shape) < 0.3)


def same_matrix(actual, expected):
    """The class, and the three arrays as they are stored."""
    assert (type(actual).__name__, actual.shape) == (type(expected).__name__, expected.shape)
    same(actual.data, expected.data)
    same(actual.indices, expected.indices.astype("i4"))
    same(actual.indptr, expected.indptr.astype("i4"))


def with_repeats(rng):
    """Its rows are in no order, and some are empty."""
    indptr = np.r_[0, np.cumsum(rng.integers(0, 4, 30) ** 2)]
    parts = sample(rng, indptr[-1], "f8"), rng.integers(0, 11, indptr[-1]), indptr
    return sparse.csr_array(parts, (30, 11)), host.csr_array(parts, (30, 11))


@pytest.mark.full(but="f8")
@pytest.mark.parametrize("dtype", ["f8", "f4", "c16", "i1", "?"])
def test_triplets_of_one_place_are_summed(rng, dtype):
    rows, columns = rng.integers(0, 40, 900), rng.integers(0, 30, 900)
    rows[100:], columns[100:600] = rows[100:] // 4, 7
    given = sample(rng, 900, dtype), (rows, columns)
    same_matrix(sparse.csr_array(given, (45, 30)), host.csr_array(given, (45, 30)))
    same_matrix(sparse.csc_array(given), host.csc_array(given))


@pytest.mark.full
def test_a_place_may_have_more_triplets_than_a_tile(rng):
    rows = np.r_[np.zeros(200_000, int), 1, 2]
    given = sample(rng, rows.size, "f8"), (rows, rows)
    same_matrix(sparse.csr_array(given), host.csr_array(given))


@pytest.mark.full
def test_indices_are_wide_only_where_they_must_be():
    wide = sparse.csr_array(([1.0, 2, 4], ([1, 0, 1], [2**33, 5, 2**33])), (3, 2**34))
    same(wide.indices, np.int64([5, 2**33]))
    same(wide.sum(axis=1), [2.0, 5, 0])
    same(wide.diagonal(5), [2.0, 0, 0])
    same(wide @ claret.broadcast_to(claret.ones(1), (2**34,))[:, None][:, :0], np.zeros((3, 0)))
    narrow = sparse.csr_array(([1.0, 2], ([70_000, 3], [70_000, 69_999])))
    same(narrow.indices, np.int32([69_999, 70_000]))


@pytest.mark.full(but="csr")
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "dia", "lil", "dok", "bsr"])
def test_any_of_scipys_formats_comes_and_goes(rng, form):
    given = host.coo_matrix(scattered(rng)).asformat(form)
    ours = sparse.csr_matrix(given)
    same(ours.toarray(), given.toarray())
    back = ours.T.get()
    assert type(back) is host.csc_matrix
    np.testing.assert_array_equal(back.toarray(), given.toarray().T)
    assert sparse.issparse(given)
    assert sparse.issparse(ours)
    assert not sparse.issparse(ours.data)


@pytest.mark.full(but="f8")
@pytest.mark.parametrize("dtype", ["f8", "c8", "u2"])
def test_dense_matrices_and_their_diagonals(rng, dtype):
    dense = scattered(rng, dtype=dtype)
    ours = sparse.csr_array(dense)
    same_matrix(ours, host.csr_array(dense))
    same(ours.toarray(), dense)
    same(ours.T.toarray(), dense.T)
    for k in -40, -36, -3, 0, 5, 22, 23:
        same(ours.diagonal(k), dense.diagonal(k))
        same(ours.T.diagonal(k), dense.T.diagonal(k))


@pytest.mark.parametrize("columns", [1, 32, 33])
def test_dense_matrices_with_short_and_long_rows(rng, columns):
    dense = rng.choice([0, -0.0, 0, 0.5, -2], (columns, 300)).T
    same_matrix(sparse.csr_array(dense), host.csr_array(dense))


@pytest.mark.full
@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (3, 4)])
def test_a_matrix_may_have_no_entries(shape):
    dense = np.zeros(shape)
    made = [shape, dense, ([], ([], [])), host.csr_array(shape)]
    for ours in (sparse.csr_array(given, shape) for given in made):
        same_matrix(ours, host.csr_array(shape))
        same_matrix(ours.T.tocsr(), host.csr_array(shape[::-1]))
        same(ours.toarray(), dense)
        same(ours.diagonal(), dense.diagonal())
        same(ours @ np.ones(shape[1]), dense.sum(1))
        same(np.ones((2, shape[0])) @ ours, np.zeros((2, shape[1])))
        same(ours.sum(0), dense.sum(0))
        same_matrix(ours + ours, host.csr_array(shape))
        same((ours @ ours.T).toarray(), dense @ dense.T)


@pytest.mark.full
def test_repeats_within_rows_count_everywhere(rng):
    ours, theirs = with_repeats(rng)
    same_matrix(ours, theirs)
    same_matrix(ours.tocsc(), theirs.tocsc())
    same(ours.toarray(), theirs.toarray())
    same(ours.diagonal(-2), theirs.diagonal(-2))
    same(abs(ours).toarray(), abs(theirs.toarray()))
    same_matrix((ours * 0.3).astype("i4"), (theirs * 0.3).astype("i4"))
    for method in "sum_duplicates", "eliminate_zeros":
        getattr(ours, method)(), getattr(theirs, method)()
        same_matrix(ours, theirs)


@pytest.mark.full
@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix"])
@pytest.mark.parametrize("dtype", ["f8", "i1"])
def test_sums(rng, kind, dtype):
    dense = scattered(rng, dtype=dtype) * 10
    ours, theirs = getattr(sparse, kind)(dense), getattr(host, kind)(dense)
    for axis in None, 0, 1, -1:
        same(ours.sum(axis), theirs.sum(axis))
        same(ours.mean(axis), theirs.mean(axis), 1e-13)
    same(ours.sum(1, "f8"), theirs.sum(1, "f8"))


@pytest.mark.full
@pytest.mark.parametrize(
    "text",
    [
        "2 * a", "a * np.float32(2)", "a.astype('f4') / 4", "-a", "a.conj()", "a.astype('c16')",
        "(1j * a).conj()", "a + b", "a - b.T.tocsr().T", "a - a", "a @ b.T", "a.T @ b", "a + 0",
        "a.multiply(d[0])", "a + d", "d - a", "a[3:9]", "a[:, ::-2]", "a[[5, 5, -1], 2:]",
        "a.T[d[0] > 0]", "a[4:4]", "a.copy()", "a.toarray('F')",
    ],
)  # fmt: skip
def test_arithmetic_and_selection(rng, text):
    a, b, d = scattered(rng), scattered(rng), sample(rng, (37, 23), "f8")
    ours, theirs = (
        eval(text, {"a": each.csr_array(a), "b": each.csr_array(b), "d": d, "np": np})
        for each in (sparse, host)
    )
    if host.issparse(theirs):
        assert ours.nnz == theirs.nnz
        ours, theirs = ours.toarray(), theirs.toarray()
    same(ours, theirs)


@pytest.mark.full
def test_the_star_is_the_product_only_for_a_matrix(rng):
    dense, x, y = scattered(rng), sample(rng, 23, "f8"), sample(rng, 37, "f8")
    same(sparse.csr_matrix(dense) * x, dense @ x)
    same(y * sparse.csr_matrix(dense), y @ dense)
    same((sparse.csr_array(dense) * x).toarray(), dense * x)


@pytest.mark.full
def test_copies_and_pickles_share_nothing(rng):
    dense = scattered(rng)
    ours = sparse.csr_array(dense).T
    others = [ours.copy(), copy.deepcopy(ours), pickle.loads(pickle.dumps(ours))]
    others.append(sparse.csc_array(ours, copy=True))
    ours.data[...] = ours.indices[...] = 0
    for other in others:
        same_matrix(other, host.csr_array(dense).T)


@pytest.mark.full
def test_diagonals_make_matrices():
    for arguments in (4,), (3, 5), (5, 3):
        for k in -2, 0, 1:
            same_matrix(sparse.eye_array(*arguments, k=k), host.eye_array(*arguments, k=k).tocsr())
    for diagonals, options in [
        ([1.0, 2, 0, 4], {}),
        ([1.0, -2, 1], {"offsets": [1, 0, -1], "shape": (6, 5)}),
        ([[1.0, 2], [3.0, 4, 5]], {"offsets": [2, -1], "format": "csc"}),
    ]:
        theirs = host.diags_array(diagonals, **options).asformat(options.get("format", "csr"))
        same_matrix(sparse.diags_array(diagonals, **options), theirs)
    with pytest.raises(ValueError, match="needs 3 elements"):
        sparse.diags_array([[1.0, 2, 3, 4], [1, 2]], offsets=[0, 1])


@pytest.mark.parametrize(
    ("given", "shape", "words"),
    [
        (([1.0, 2], [0, 3], [0, 1, 2]), (2, 3), "index 3 is out of range"),
        (([1.0, 2], [0, -1], [0, 1, 2]), (2, 3), "index -1 is out of range"),
        (([1.0, 2], [0, 2**32], [0, 1, 2]), (2, 3), "index 4294967296 is out of range"),
        (([1.0, 2], [0, 1], [0, 2, 1]), (2, 3), "never decrease"),
        (([1.0, 2], [0, 1], [1, 1, 2]), (2, 3), "start at 0"),
        (([1.0, 2], [0, 1], [0, 1, 3]), (2, 3), "only 2 entries"),
        (([1.0, 2], [0, 1], [0, 2]), (2, 3), "needs 3"),
        (([1.0, 2], [0], [0, 1, 2]), (2, 3), "1 indices for 2"),
        (([[1.0, 2]], [0, 1], [0, 1, 2]), (2, 3), "one dimension"),
        (([1.0, 2], ([0, 2], [0, 1])), (2, 3), "row 2 is out of range"),
        (([1.0, 2], ([0, 1], [0, -1])), None, "column -1 is out of range"),
        (([], ([], [])), None, "needs a shape"),
        ((np.float16([1]), [0], [0, 1]), None, "float16"),
        ((2, -3), None, "cannot have shape"),
        ([[1.0, 2]], (2, 1), "and not"),
        ([1.0, 2], None, "two dimensions"),
    ],
)
def test_bad_input_is_named(given, shape, words):
    with pytest.raises(ValueError, match=words):
        sparse.csr_array(given, shape)


def test_indices_must_be_integers_and_may_have_room_to_spare():
    with pytest.raises(TypeError, match="integers"):
        sparse.csr_array(([1.0], [0.5], [0, 1]))
    same(sparse.csr_array(([1.0, 2], [1, 99], [0, 1]), (1, 2)).data, [1.0])


def test_what_is_missing_raises():
    a = sparse.csr_array((2, 2))
    for use in list, np.asarray, lambda a: a == a.copy(), lambda a: a != 0, lambda a: a * a:
        with pytest.raises(TypeError):
            use(a)
    with pytest.raises(IndexError, match="slice"):
        a[0, 1]
