"""einsum against NumPy's. Values are small whole numbers, so sums are exact in any order."""

import itertools

import claret
import numpy as np
import pytest
from checks import kernels_launched, random_view, same, sample
from claret import asarray, einsum
from reference import cases, failed, outcome, random_values, traced_type, type_of

DTYPES = ["?", "i1", "u1", "i2", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]


def check(rng, subscripts, *shapes, dtype="f8"):
    hosts = [sample(rng, shape, dtype) for shape in shapes]
    same(einsum(subscripts, *map(asarray, hosts)), np.einsum(subscripts, *hosts, optimize=True))


def random_equation(rng, count, choices):
    """Subscripts and shapes, with repeats, ellipses, broadcasting and either kind of result."""
    lengths = {letter: rng.choice(choices) for letter in "abcdXY"}
    stack = rng.choice([1, 2, 3], rng.integers(3))
    words, shapes = [], []
    for _ in range(count):
        own = {k: 1 if rng.random() < 0.1 else n for k, n in lengths.items()}
        word = list(rng.choice(list(lengths), rng.integers(5)))
        shape = [own[letter] for letter in word]
        if rng.random() < 0.3:
            place, axes = rng.integers(len(word) + 1), stack[rng.integers(len(stack) + 1) :]
            word.insert(place, "...")
            shape[place:place] = [n if rng.random() < 0.8 else 1 for n in axes]
        words.append("".join(word))
        shapes.append(shape)
    subscripts = ",".join(words)
    if rng.random() < 0.7:
        result = [k for k in rng.permutation(list(lengths)) if k in subscripts and rng.random() < 0.6]
        result.insert(rng.integers(len(result) + 1), "..." * ("..." in subscripts))
        subscripts += "->" + "".join(result)
    return subscripts, shapes


def check_random(rng, count, choices, dtypes):
    subscripts, shapes = random_equation(rng, count, choices)
    hosts, arrays = zip(*(random_view(rng, x, rng.choice(dtypes))[:2] for x in shapes), strict=True)
    got, want = einsum(subscripts, *arrays).get(), np.asarray(np.einsum(subscripts, *hosts))
    np.testing.assert_array_equal(got, want, f"{subscripts} of {shapes}", strict=True)


@pytest.mark.shapes
@pytest.mark.full(but="2")
@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_random_equations(rng, count):
    for _ in cases(25):
        check_random(rng, count, [1, 2, 3, 4, 5], ["?", "i1", "u2", "i8", "f8", "c16"])


@pytest.mark.full
@pytest.mark.parametrize("count", [10, 11, 14])
def test_many_operands(rng, count):
    for _ in cases(3):
        check_random(rng, count, [2, 3], ["i8"])


def test_more_operands_than_numpy_takes():
    x = asarray([1.0, -1.0, 2.0])
    same(einsum(",".join("i" * 100), *[x] * 100), 2.0**100)


def test_shapes_and_errors_of_random_subscripts(rng):
    """Each is a valid equation with one character changed. Nothing is computed."""
    for _ in cases(3000):
        subscripts, shapes = random_equation(rng, rng.integers(1, 4), [0, 1, 2, 3])
        place = rng.integers(len(subscripts) + 1)
        change = rng.choice(["", "", " ", "a", "X", "z", ",", ".", "...", "->", "1"])
        subscripts = subscripts[:place] + change + subscripts[place + rng.integers(2) :]
        want = type_of(outcome(np.einsum, subscripts, *map(np.empty, shapes)))
        if not failed(want) and any(0 in shape for shape in shapes) and change not in ("", " "):
            continue  # NumPy lets a repeated letter have the length 0 and then another.
        got = traced_type(einsum, subscripts, *map(claret.empty, shapes))
        assert got == want, (subscripts, shapes)


def test_result_dtypes():
    for dtypes in itertools.chain(itertools.product(DTYPES, repeat=2), itertools.permutations("bBe")):
        subscripts = ",".join("i" * len(dtypes))
        want = np.einsum(subscripts, *(np.ones(2, dtype) for dtype in dtypes))
        assert einsum(subscripts, *(claret.empty(2, dtype) for dtype in dtypes)).dtype == want.dtype


@pytest.mark.full(but="i1")
@pytest.mark.parametrize("dtype", ["i1", "u2", "?"])
def test_integers_wrap_and_bools_are_any_of_all(rng, dtype):
    a, b = (random_values(rng, dtype, shape) for shape in [(40, 3), (3, 90)])
    same(einsum("ij,jk", asarray(a), asarray(b)), np.einsum("ij,jk", a, b))
    same(einsum("ij->i", asarray(a)), np.einsum("ij->i", a))


@pytest.mark.full
def test_float16_is_summed_as_float32():
    x = claret.ones(5000, "f2")
    same(einsum("i,i,j,j", x, x, x / 4096, x / 4096), np.float16(5000**2 / 4096**2))


# Sides of 64 rows are stacked and those of 63 are copied; against 4 columns nothing is copied.
@pytest.mark.shapes
@pytest.mark.full(but="ij,jk->ki.*")
@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ij,jk->ki", [(33, 40), (40, 50)]),
        ("bhid,bhjd->bhij", [(2, 3, 20, 30), (2, 3, 25, 30)]),
        ("ijb,jkb->ikb", [(20, 30, 3), (30, 25, 3)]),
        ("aji,jk->aik", [(3, 20, 64), (20, 30)]),
        ("aji,jk->aik", [(3, 20, 63), (20, 30)]),
        ("aji,jk->aik", [(3, 20, 63), (20, 4)]),
        ("aji,jk->aik", [(3, 20, 63), (20, 5)]),
        ("aji,bjk->kaib", [(3, 20, 64), (2, 20, 70)]),
        ("ijkl,klmn->minj", [(5, 6, 7, 8), (7, 8, 4, 9)]),
        ("ijkl,lmkn->ijmn", [(5, 6, 7, 8), (8, 4, 7, 9)]),
        ("kilj,lmkn->ijmn", [(7, 5, 8, 6), (8, 4, 7, 9)]),
        ("iij,jkk->ik", [(30, 30, 20), (20, 25, 25)]),
        ("pi,qj,ijkl,rk,sl->pqrs", [(9, 8), (9, 8), (8, 8, 8, 8), (9, 8), (9, 8)]),
    ],
)
def test_contractions_that_are_matrix_products(rng, subscripts, shapes):
    check(rng, subscripts, *shapes)
    hosts, arrays = zip(*(random_view(rng, x, "f8")[:2] for x in shapes), strict=True)
    same(einsum(subscripts, *arrays), np.einsum(subscripts, *hosts, optimize=True))


def test_a_transposed_product_is_in_c_order():
    assert einsum("ij,jk->ki", claret.empty((30, 40)), claret.empty((40, 50))).flags.c_contiguous


def test_a_good_order_is_chosen():
    """From the left, the first product would need 8 TB."""
    x = claret.ones((10**6, 2))
    same(einsum("ia,ja,jb,ib", x, x, x, x), 4e12)


def test_a_sum_of_products_is_one_kernel(rng):
    host = sample(rng, (300, 7), "f8")
    x = asarray(host)
    for _ in range(2):
        before = kernels_launched()
        result = einsum("ij,ij,ij->i", x, x + 1, x) * 2
        count = kernels_launched() - before
    same(result, (host * (host + 1) * host).sum(1) * 2)
    assert count == 1


def test_one_operand_with_no_sum_is_a_writable_view():
    x = claret.zeros((3, 3))
    einsum("ii->i", x)[...] = 1
    einsum("ji", x)[0, 2] = 5
    same(x, [[1.0, 0, 0], [0, 1, 0], [5, 0, 1]])
    for subscripts, operand in [("ij->j", x[:1]), ("", x[0, 0, ...]), ("ii", x[:1, :1])]:
        assert not claret.may_share_memory(einsum(subscripts, operand), x)
    assert not einsum("ij", claret.broadcast_to(x[0], (2, 3))).flags.writeable


def test_empty_sums_are_zero(rng):
    check(rng, "ij,jk", (2, 0), (0, 3))
    check(rng, "ij,jk", (0, 2), (2, 3))
    same(einsum("ij,j", asarray([[np.nan]]), claret.empty(0)), [0.0])


def test_other_forms_and_options(rng):
    a, b = sample(rng, (2, 3), "i4"), sample(rng, (3, 4), "i4")
    x = asarray(a)
    same(einsum(x, [27, 1], b, [1, 0]), (a @ b).T)
    same(einsum(x, [..., 1], b, [1, 2], [..., 2]), a @ b)
    same(np.einsum(b"ij,jk", x, b, optimize="greedy"), a @ b)
    same(einsum("ij,", x, 2.5), a * 2.5)
    same(einsum("ij,jk", x, b, dtype="i1", casting="same_kind"), (a @ b).astype("i1"))
    assert einsum("ij,jk", x, b, order="F").flags.f_contiguous
    assert einsum("ij,ij->ji", x, x, order="C").flags.c_contiguous
    assert einsum("ij,jk", x.copy("F"), b.copy("F"), order="A").flags.f_contiguous


def test_out_takes_part_in_the_dtype_and_may_overlap():
    out = claret.empty((), "i8")
    assert einsum("i,i", *[claret.full(3, 100, "i1")] * 2, out=out) is out
    same(out, 30000)
    host = np.arange(9.0).reshape(3, 3)
    x = asarray(host)
    same(einsum("ij,jk->ki", x, x, out=x), (host @ host).T)


@pytest.mark.parametrize(
    ("arguments", "options", "error", "cause"),
    [
        (["ij,jk"], {}, ValueError, "for 2 operands, not 1"),
        (["ijk"], {}, ValueError, r"operand 0 has shape \(2, 3\), but 3 subscripts"),
        (["ii"], {}, ValueError, "repeats 'i' for lengths 2 and 3"),
        (["ij,ij", np.ones((2, 4))], {}, ValueError, "'j' has length 3 in operand 1 and 4"),
        (["ij->k"], {}, ValueError, "'k', which no operand has"),
        (["ij->ii"], {}, ValueError, "'i' more than once"),
        (["i...->i"], {}, ValueError, "needs an ellipsis"),
        (["i1"], {}, ValueError, "letters, not '1'"),
        (["ié"], {}, ValueError, "ASCII"),
        (["i" * 33], {}, ValueError, "32 dimensions"),
        (["ij"], {"dtype": "f4"}, TypeError, "cannot cast operand 0"),
        (["ij"], {"order": "Z"}, ValueError, "order must be"),
        (["ij"], {"casting": "any"}, ValueError, "casting must be"),
        (["ij"], {"out": np.empty((2, 3), "i4")}, TypeError, "[Cc]annot cast"),
        (["ij"], {"out": np.empty((1, 2, 3))}, ValueError, "out has shape"),
    ],
)
def test_errors_name_their_cause(arguments, options, error, cause):
    with pytest.raises(error, match=cause):
        einsum(*arguments, claret.ones((2, 3)), **options)


def test_bad_sublists_and_operands():
    with pytest.raises(ValueError, match="52"):
        einsum(claret.ones(2), [52])
    with pytest.raises(TypeError):
        einsum(claret.ones(2), [0.5])
    with pytest.raises(TypeError, match="takes numbers"):
        einsum("i", claret.empty(2, claret.vector_dtype("f4", 4)))
