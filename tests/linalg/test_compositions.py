"""Norms and the other calls of claret.linalg that are made of others, against NumPy's."""

import itertools

import claret
import numpy as np
import pytest
from checks import kernels_launched, random_view, same, sample
from claret import asarray, linalg
from reference import outcome, traced_type, type_of

VECTOR_ORDERS = [2, 1, 0, np.inf, -np.inf, -1, 3, 0.5]
SUM_ORDERS = ["fro", 1, -1, np.inf, -np.inf]
SINGULAR_ORDERS = ["nuc", 2, -2]


def agree(name, *hosts, rtol=1e-12, **options):
    """Through NumPy's own function, which must dispatch to ours."""
    function = getattr(np.linalg, name)
    arrays = [asarray(x) if isinstance(x, np.ndarray) else x for x in hosts]
    same(function(*arrays, **options), function(*hosts, **options), rtol)


def agree_in_type(name, *hosts, **options):
    """The dtype and shape, or the class of the error. Deferred work is never computed."""
    arrays = [asarray(x) if isinstance(x, np.ndarray) else x for x in hosts]
    want = type_of(outcome(getattr(np.linalg, name), *hosts, **options))
    assert traced_type(getattr(linalg, name), *arrays, **options) == want, (hosts, options)


def test_the_module_has_all_of_numpys_names():
    assert [name for name in np.linalg.__all__ if not hasattr(linalg, name)] == []
    assert linalg.LinAlgError is np.linalg.LinAlgError


@pytest.mark.full(but="c16-(2|3)")
@pytest.mark.parametrize("order", VECTOR_ORDERS)
@pytest.mark.parametrize("dtype", ["i1", "f4", "c16"])
def test_vector_norms(rng, dtype, order):
    host, x = random_view(rng, (4, 5, 6), dtype)[:2]
    for axis, keepdims in [(None, False), ((2, 0), True)]:
        options = {"ord": order, "axis": axis, "keepdims": keepdims}
        same(linalg.vector_norm(x, **options), np.linalg.vector_norm(host, **options), 1e-5)


@pytest.mark.full(but="f8-(1|nuc)")
@pytest.mark.parametrize("order", SUM_ORDERS + SINGULAR_ORDERS)
@pytest.mark.parametrize("dtype", ["i4", "f8", "c8"])
def test_matrix_norms(rng, dtype, order):
    host = sample(rng, (4, 5, 6), dtype)
    agree("matrix_norm", host, ord=order, rtol=1e-5)
    agree("norm", host, order, (2, 0), keepdims=True, rtol=1e-5)


def test_types_and_errors_of_norms():
    shapes = [(), (3,), (0,), (2, 3), (0, 3), (3, 0), (2, 1, 3)]
    axes = [None, 0, -1, 2, (0,), (0, 1), (-1, 0), (0, 0), (0, 3), (0, 1, 2)]
    orders = [None, "fro", *VECTOR_ORDERS[1:]]
    for shape, axis, order, keepdims in itertools.product(shapes, axes, orders, [False, True]):
        is_doubly_wrong = order in (0, 3, 0.5) and np.size(axis) == 2 and max(axis) >= len(shape)
        if not is_doubly_wrong:
            agree_in_type("norm", np.ones(shape), order, axis, keepdims)
    for shape in shapes:
        agree_in_type("norm", np.ones(shape), "other")
    for dtype, order in itertools.product("?bHqefdFD", VECTOR_ORDERS):
        agree_in_type("vector_norm", np.ones((2, 3), dtype), ord=order, axis=1)
    for shape, order in itertools.product(shapes, SINGULAR_ORDERS):
        agree_in_type("matrix_norm", np.ones(shape), ord=order, keepdims=True)


@pytest.mark.full
def test_norms_of_empty_and_extreme_values():
    for order in [2, 1, np.inf, 0]:
        agree("norm", np.ones((2, 0)), order, 1)
        agree("norm", np.array([[1, np.nan], [-np.inf, 0], [0, 0]]), order, 1)
    for order in ["fro", "nuc", 1, 2, np.inf]:
        agree("norm", np.ones((0, 3)), order)
    agree("norm", np.int8([-128, 127]), 1)
    same(linalg.norm(asarray(np.float16([300, 400]))), np.float16(500))


@pytest.mark.parametrize("axis", [None, 1])
def test_a_norm_is_fused_as_its_formula_is(rng, axis):
    x = asarray(sample(rng, (300, 3), "f8"))

    def launches(function):
        for _ in range(2):
            before = kernels_launched()
            result = function(x - 1) + 2
            count = kernels_launched() - before
        return count, result

    count, result = launches(lambda y: linalg.norm(y, axis=axis))
    most, plain = launches(lambda y: claret.sqrt((abs(y) ** 2).sum(axis)))
    same(result, plain.get())
    assert count <= most and (count == 1 or axis is None)


@pytest.mark.full(but="f8")
@pytest.mark.parametrize("dtype", ["u1", "f8", "c8"])
def test_cross(rng, dtype):
    agree("cross", sample(rng, (4, 1, 3), dtype), sample(rng, (5, 3), "i1"))
    agree("cross", sample(rng, (3, 4), dtype), sample(rng, 3, dtype), axis=0)


def test_types_and_errors_of_rearrangements():
    shapes = [(), (3,), (2,), (3, 3), (2, 3), (3, 2), (0, 3), (2, 3, 3)]
    for a, b in itertools.product(map(np.ones, shapes), repeat=2):
        agree_in_type("outer", a, b)
        if a.ndim and b.ndim:
            for axis in [0, -1]:
                agree_in_type("cross", a, b, axis=axis)
                agree_in_type("vecdot", a, b, axis=axis)
    agree_in_type("cross", np.ones(3, bool), np.ones(3, bool))
    for a in map(np.ones, shapes):
        for exponent in [0, 1, 5, 2.0]:
            if a.ndim > 1 and a.shape[-1] == a.shape[-2] or exponent != 2.0:
                agree_in_type("matrix_power", a, exponent)


def test_diagonals_and_products_are_of_the_last_axes(rng):
    a, b = sample(rng, (2, 3, 4), "i2"), sample(rng, (4, 3), "i2")
    agree("diagonal", a, offset=1)
    agree("trace", a, offset=-1)
    agree("trace", a, dtype="f4")
    agree("matrix_transpose", a)
    with pytest.raises(ValueError):
        linalg.matrix_transpose(b[0])
    agree("matmul", a, b)
    agree("tensordot", a, b, axes=1)


@pytest.mark.full(but="(0|5|-2)")
@pytest.mark.parametrize("exponent", [0, 1, 2, 3, 5, 8, 2**63 - 1, -1, -2, -7])
def test_matrix_power(rng, exponent):
    agree("matrix_power", sample(rng, (2, 3, 3), "i8") + 30 * np.eye(3, dtype="i8"), exponent, rtol=1e-9)


def test_powers_are_new_arrays_and_singular_matrices_have_no_negative_ones():
    x = claret.ones((2, 2))
    assert not claret.may_share_memory(linalg.matrix_power(x, 1), x)
    assert linalg.matrix_power(x[None], 0).flags.writeable
    with pytest.raises(linalg.LinAlgError, match="[Ss]ingular"):
        linalg.matrix_power(x, -3)


@pytest.mark.full(but="shapes1")
@pytest.mark.parametrize(
    "shapes",
    [
        [(2, 3, 4), (4, 2)],
        [(3,), (3, 4), (4, 5), (5,)],
        [(9, 2), (2, 30), (30, 3), (3, 20), (20,)],
        [(3,), (3, 0), (0, 4)],
    ],
)
def test_multi_dot(rng, shapes):
    hosts = [sample(rng, shape, "f8") for shape in shapes]
    same(np.linalg.multi_dot([asarray(x) for x in hosts]), np.linalg.multi_dot(hosts))


@pytest.mark.full
@pytest.mark.parametrize("count", [256, 257, 600])
def test_long_chains(rng, count):
    hosts = [rng.integers(0, 2**62, (24, 24)) * 2 + np.eye(24, dtype="i8") for _ in range(count)]
    want = hosts[0]
    for host in hosts[1:]:
        want = want @ host
    same(linalg.multi_dot(hosts), want)


def test_multi_dot_chooses_its_order_and_checks_its_operands():
    tall, out = claret.ones((10**6, 2)), claret.empty((2, 2))
    assert linalg.multi_dot([tall.T, tall, tall.T, tall], out=out) is out
    same(out, np.full((2, 2), 2e12))
    assert linalg.multi_dot([tall, tall.T, tall]).shape == tall.shape
    with pytest.raises(ValueError, match="at least two"):
        linalg.multi_dot([out])
    with pytest.raises(ValueError, match="operands 1 and 2"):
        linalg.multi_dot([out, out, tall])
    with pytest.raises(linalg.LinAlgError, match="operand 1"):
        linalg.multi_dot([out, out[0], out])


def test_tensorsolve_and_tensorinv(rng):
    a, b = rng.normal(size=(2, 3, 6)), rng.normal(size=(2, 3))
    agree("tensorsolve", a, b, rtol=1e-9)
    agree("tensorsolve", a.transpose(2, 0, 1), b, axes=(0,), rtol=1e-9)
    agree("tensorinv", a, rtol=1e-9)
    agree("tensorinv", a.T, ind=1, rtol=1e-9)
    agree_in_type("tensorsolve", a, b[:, 0])
    agree_in_type("tensorinv", a, ind=0)
    agree_in_type("tensorinv", a * 0)
