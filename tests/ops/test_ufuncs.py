"""Ufuncs as objects, their keywords, where= and initial= of reductions, and plain numbers."""

import copy
import inspect
import itertools
import math
import os
import pickle

import claret
import numpy as np
import pytest
from checks import programs_built, run_python, same, sample
from reference import failed, outcome
from tool import BUILD

NAMES = sorted({f.__name__ for f in vars(np).values() if isinstance(f, np.ufunc)} - {"isnat"})


@pytest.mark.parametrize("name", NAMES)
def test_attributes(name):
    ours, theirs = getattr(claret, name), getattr(np, name)
    assert type(ours) is claret.ufunc
    for attribute in ("nin", "nout", "nargs", "identity", "signature"):
        assert getattr(ours, attribute) == getattr(theirs, attribute)
    assert getattr(claret, ours.__name__) is ours
    assert pickle.loads(pickle.dumps(ours)) is copy.deepcopy(ours) is ours
    assert ours.__doc__ != claret.ufunc.__doc__
    assert "dtype" in inspect.signature(ours).parameters


@pytest.mark.full(but="add")
@pytest.mark.parametrize("name", ["add", "divide", "less", "sqrt", "gcd", "matmul"])
def test_dtype_and_casting(name):
    """Empty arrays need no kernel."""

    def dtype_of(xp, own, dtype, casting, into):
        function, x = getattr(xp, name), xp.zeros((0, 0), own)
        out = into and xp.zeros((0, 0), into)
        second = xp.zeros((0, 0), "i4")
        return function(*[x, second][: function.nin], out, dtype=dtype, casting=casting).dtype

    for case in itertools.product(
        ["i4", "f8", "c16"],
        [None, "?", "i2", "f4", "f8"],
        ["safe", "same_kind", "unsafe"],
        [None, "i4", "f8"],
    ):
        assert outcome(dtype_of, claret, *case) == outcome(dtype_of, np, *case), case


def test_dtype_is_that_of_the_arithmetic():
    x = np.array([100, 120], np.int8)
    same(claret.add(x, x, dtype="i2"), np.add(x, x, dtype="i2"))
    with pytest.raises(TypeError, match="'no'"):
        claret.add(x, x.astype("i2"), casting="no")


def test_two_results_into_their_own_operands():
    a, b = claret.asarray([7, -7, 9]), claret.asarray([2, 2, -4])
    quotient, rest = claret.divmod(a, b, a, b)
    assert (quotient is a, rest is b) == (True, True)
    assert (a.tolist(), b.tolist()) == ([3, -4, -3], [1, 1, -3])
    new, rest = claret.divmod(a, 2, out=(None, b), where=[True, False, True])
    assert (new.tolist(), rest.tolist()) == ([1, 0, -2], [1, 1, 1])
    for error, out in [(TypeError, a), (ValueError, (a,)), (ValueError, (a, b[:2]))]:
        with pytest.raises(error):
            claret.divmod(a, 2, out=out)
    assert a.tolist() == [3, -4, -3]


def test_numpys_ufuncs_come_here():
    host = np.array([3, 1, 4, 1, 5])
    x = claret.asarray(host)
    same(np.maximum.accumulate(x), np.maximum.accumulate(host))
    same(np.add.reduceat(x, [0, 2]), np.add.reduceat(host, [0, 2]))
    same(np.divmod(x, 2)[1], host % 2)
    np.minimum.at(x, [0, 0], [2, 0])
    same(x, [0, 1, 4, 1, 5])
    np.add.at(host, x[:4], x[:4])
    assert np.negative(x, out=host, where=x > 4) is host
    assert host.tolist() == [3, 3, 4, 1, -5]


@pytest.mark.full(but="sum|max")
@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "any", "all", "mean", "var", "std"])
def test_where_and_initial(name, rng):
    host = sample(rng, (3, 4), np.float64)
    mask = np.array([[True, False, True, True], [False] * 4, [True] * 4])
    for operand, keywords in [
        (host, {"where": mask, "axis": 1}),
        (host, {"where": mask[0], "axis": 1, "keepdims": True}),
        (host, {"where": mask, "axis": 1, "initial": 2}),
        (host, {"where": False}),
        (host, {"where": mask[:2]}),
        (host, {"where": mask.astype(int)}),
        (host[:0], {"axis": 0, "initial": -3}),
        (host.astype(int), {"initial": 20.5}),
    ]:
        want = outcome(getattr(np, name), operand, **keywords)
        got = outcome(getattr(claret.asarray(operand), name), **keywords)
        assert got is want if failed(want) else same(got, want, 1e-14) is None


def test_a_mean_that_is_given():
    x = np.arange(6.0).reshape(2, 3)
    same(claret.var(x, 1, mean=x[:, :1], correction=1), np.var(x, 1, mean=x[:, :1], correction=1))
    with pytest.raises(ValueError, match="shape"):
        claret.var(x[0], mean=x)


@pytest.mark.parametrize(
    "text",
    [
        "exp(-0.5)",
        "sqrt(2)",
        "maximum(1, 7)",
        "ceil(7 / 2)",
        "sin(float32(1))",
        "add(1, 2, dtype='f4')",
        "divmod(7, 2)",
        "absolute(3 + 4j)",
        "clip(5, 0, None)",
        "clip(5, a_min=0, a_max=3)",
        "round(2.567, 1)",
        "angle(1j, deg=True)",
        "sinc(0.5)",
        "real(1j)",
        "prod((3, 4))",
        "max([1, 2.5])",
        "std([1, 2, 4], ddof=1)",
    ],
)
def test_a_function_of_plain_numbers_is_numpys_scalar(text):
    queue = claret.get_queue()
    before = queue.command_count
    assert repr(eval(text, dict(vars(claret)))) == repr(eval(text, dict(vars(np))))
    assert queue.command_count == before


def test_special_functions_of_plain_numbers():
    assert repr(claret.erf(0.5)) == repr(np.float64(math.erf(0.5)))
    assert type(claret.gamma(np.float32(3))) is np.float32
    np.testing.assert_equal([claret.gamma(x) for x in (0, -1, 200)], [np.inf, np.nan, np.inf])


def test_such_a_number_compiles_nothing_new():
    x = claret.asarray(np.ones(8))
    (x * claret.exp(-0.5)).get()
    before = programs_built()
    same(x * claret.exp(-0.25), np.full(8, np.exp(-0.25)))
    assert programs_built() == before
    assert (claret.sqrt(2) * x.astype("f4")).dtype == np.float64


@pytest.mark.full
def test_a_device_without_float64():
    card = BUILD / "tests/libsmall_device.so"
    if not card.exists():
        pytest.skip("the simulated card needs the tests' build")
    program = """
        import claret as np
        x, root = np.arange(1.0, 5), np.sqrt(2)
        x[0] = root
        np.multiply.at(x, [1, 1], root)
        results = [
            x * root, root * x, np.clip(x, root, 3), np.full(2, root), x.std(where=x > 2, ddof=1),
            x.max(initial=root), np.logaddexp.reduce(x, where=x > 2), np.divide.accumulate(x),
            np.add.reduceat(x, [0, 2]), np.ldexp(x, 2), np.frexp(x)[0],
        ]
        print({str(result.get().dtype) for result in results})
    """
    small = {**os.environ, "LD_PRELOAD": str(card), "CLARET_SMALL_DEVICE": "no-fp64"}
    assert run_python(program, env=small) == "{'float32'}\n"
