"""Products of sparse matrices with dense ones. Most use whole numbers, whose sums are exact."""

import claret
import numpy as np
import pytest
import scipy.sparse as host
from checks import kernels_launched, same, sample
from claret.scipy import sparse

pytestmark = pytest.mark.shapes

COLUMNS = 301
ROW_LENGTHS = {
    "short": lambda rng: rng.integers(0, 7, 20_000),
    "power_law": lambda rng: np.minimum(rng.pareto(0.8, 4000), 150_000).astype(int),
    "one_long": lambda rng: np.r_[3, 0, 700_000, 1, 0, 0, 2],
    "mostly_empty": lambda rng: np.r_[np.zeros(70_000, int), 900, np.zeros(70_000, int), 5, 0],
    "each_length": lambda rng: rng.permutation(600),
    "near_tiles": lambda rng: (2 ** np.arange(4, 18)[:, None] + [-1, 0, 1]).ravel(),
    **{f"up_to_{n}": lambda rng, n=n: np.r_[rng.integers(0, n, 6000), n] for n in (384, 385)},
    "one_entry": lambda rng: np.array([1]),
}


def matrices(rng, lengths, dtype="f8", columns=COLUMNS):
    indptr = np.r_[0, np.cumsum(ROW_LENGTHS[lengths](rng))]
    parts = sample(rng, indptr[-1], dtype), rng.integers(0, columns, indptr[-1]), indptr
    shape = len(indptr) - 1, columns
    return sparse.csr_array(parts, shape), host.csr_array(parts, shape)


@pytest.mark.full(but="power_law")
@pytest.mark.parametrize("lengths", ROW_LENGTHS)
def test_rows_of_any_lengths(rng, lengths):
    ours, theirs = matrices(rng, lengths)
    for width in (), (3,), (7,):
        x, y = sample(rng, (COLUMNS, *width), "f8"), sample(rng, (*width, ours.shape[0]), "f8")
        same(ours @ claret.asarray(x), theirs @ x)
        same(y @ ours, y @ theirs)
        same(ours.T @ y.T, theirs.T @ y.T)
    same(ours.sum(1), theirs.sum(1))


@pytest.mark.full
def test_a_matrix_of_full_tiles(rng):
    lengths = np.r_[rng.integers(0, 9, 300_000), rng.integers(0, 5000, 600)]
    indptr = np.r_[0, np.cumsum(rng.permutation(lengths))]
    parts = sample(rng, indptr[-1], "f8"), rng.integers(0, 5000, indptr[-1]), indptr
    ours, theirs = sparse.csr_array(parts), host.csr_array(parts)
    x, y = sample(rng, (5000, 5), "f8"), sample(rng, len(lengths), "f8")
    same(ours @ x[:, 0], theirs @ x[:, 0])
    same(ours @ x, theirs @ x)
    same(y @ ours, y @ theirs)


@pytest.mark.full
def test_long_rows_over_a_long_vector(rng):
    ours, theirs = matrices(rng, "each_length", columns=1 << 19)
    x = sample(rng, 1 << 19, "f8")
    same(ours @ x, theirs @ x)


@pytest.mark.full
@pytest.mark.parametrize("columns", [COLUMNS, 100_000])
@pytest.mark.parametrize("width", [1, 2, 4, 5, 32, 63])
def test_dense_operands_of_any_layout(rng, columns, width):
    ours, theirs = matrices(rng, "each_length", columns=columns)
    x = sample(rng, (columns + 1, width + 1), "f8")
    keys = np.s_[1:, 1:], np.s_[:0:-1, 1:], np.s_[1:, :0:-1]
    for on_device in claret.asarray(x), claret.asarray(x.T.copy()).T:
        for key in keys:
            same(ours @ on_device[key], theirs @ x[key])
        same(ours @ on_device[1:, 0], theirs @ x[1:, 0])
    same(
        ours @ claret.broadcast_to(x[0, 1:], (columns, width)), theirs @ (x[0, 1:] + 0 * x[1:, 1:])
    )


@pytest.mark.full
@pytest.mark.parametrize(
    "dtypes",
    ["f4 f4", "f4 u2", "f4 f8", "c16 c16", "f8 c8", "i4 f4", "i1 i1", "i8 u1", "? ?", "f4 f2"],
)
def test_dtypes_promote(rng, dtypes):
    first, second = dtypes.split()
    ours, theirs = matrices(rng, "power_law", first)
    for shape in (COLUMNS,), (COLUMNS, 6):
        x = sample(rng, shape, second)
        same(ours @ x, theirs @ x)


def test_nan_reaches_only_the_rows_that_use_it(rng):
    ours, theirs = matrices(rng, "power_law")
    x = sample(rng, (COLUMNS, 6), "f8")
    x[0], x[-1] = np.nan, np.inf
    same(ours @ x[:, 0], theirs @ x[:, 0])
    same(ours @ x, theirs @ x)


def test_bits_repeat(rng):
    ours, theirs = matrices(rng, "power_law")
    x, y = rng.normal(size=COLUMNS), rng.normal(size=ours.shape[0])
    forward, back = (ours @ x).get(), (y @ ours).get()
    np.testing.assert_allclose(forward, theirs @ x, rtol=1e-9, atol=1e-9)
    for again in [ours] * 5 + [sparse.csr_array(theirs)]:
        same(again @ x, forward)
        same(y @ again, back)


def test_products_follow_writes_to_the_arrays(rng):
    ours, theirs = matrices(rng, "each_length")
    x, y, transposed = sample(rng, COLUMNS, "f8"), sample(rng, 600, "f8"), ours.T

    def scale(a):
        a.data *= 2

    def upload(a):
        a.data[5:8] = np.array([1.0, 2, 3])

    def scatter(a):
        a.data[[9, 99]] = 77

    def move_columns(a):
        a.indices[:1000] = 4

    def move_rows(a):
        a.indptr[1:300] = 0

    for write in None, scale, upload, scatter, move_columns, move_rows:
        if write:
            write(ours), write(theirs)
        same(ours @ x, theirs @ x)
        same(transposed @ y, theirs.T @ y)


@pytest.mark.parametrize(
    ("name", "place", "value", "words"),
    [
        ("indices", 1, 2**30, "out of range"),
        ("indices", 1, -1, "out of range"),
        ("indptr", 1, 2**30, "never decrease"),
        ("indptr", 2, 2**30, "only 3 entries"),
        ("indptr", 2, 2, "now ends at 2"),
    ],
)
def test_a_bad_write_is_found_at_the_next_use(name, place, value, words):
    a, x = sparse.csr_array([[1.0, 2], [0, 3]]), claret.ones(2)
    same(x @ a, [1.0, 5])
    array = getattr(a, name)
    good = int(array[place])
    array[place] = value
    for use in a.toarray, a.diagonal, a.get, a.tocsc, lambda: a @ x, lambda: x @ a:
        with pytest.raises(ValueError, match=words):
            use()
    array[place] = good
    same(a @ x, [3.0, 3])


def test_an_iteration_takes_a_launch_for_each_product_and_each_update(rng):
    a = sparse.csr_array(sample(rng, (60, 50), "f8") * (rng.random((60, 50)) < 0.1))
    b, x = claret.ones(60), claret.zeros(50)
    for _ in range(5):  # New small work may be fused only when it recurs.
        before = kernels_launched()
        x += 1e-3 * (a.T @ (b - a @ x))
        launches = kernels_launched() - before
    assert launches == 4


def test_shapes_must_fit():
    a = sparse.csr_array((2, 3))
    for x in np.ones(2), np.ones((2, 3)), np.ones((3, 3, 3)), 2.0:
        with pytest.raises(ValueError, match="do not fit"):
            a @ x
    with pytest.raises(ValueError, match=r"\(3,\) and \(2, 3\)"):
        claret.ones(3) @ a
