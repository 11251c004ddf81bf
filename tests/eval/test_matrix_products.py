"""The operators @ and @= in texts, tables and plans."""

import claret
import numpy as np
import pytest
from checks import same
from reference import assert_expressions, assert_like_exec, evaluate, numbered

A, B, V = numbered((3, 3)) - 4, numbered((3, 3)).T % 5 + 1, numbered((3,)) + 1


def test_it_binds_as_multiplication_does():
    texts = ["a @ b * a", "a * b @ a", "a + b @ a", "a @ b ** 2", "a @ -b // b", "v @ a.T @ v"]
    assert_expressions(texts, a=A, b=B, v=V)


@pytest.mark.full(but="a @= a.*")
@pytest.mark.parametrize(
    "text",
    [
        "a @= a; t = a + 1",
        "t = a @ b; a += 1; u = t + a",
        "a[1:] @= b; v @= a",
        "a[[2, 0]] @= b",
        "s = v @ v; t = s; s += 1",
    ],
)
def test_statements(text):
    assert_like_exec(text, a=A.copy(), b=B.copy(), v=V.copy())


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        ("a @ 2", ValueError, "column 3: @ does not take a single number"),
        ("s = 2; s @= a", ValueError, "single number"),
        ("a[a > 0] @= 2", ValueError, "single number"),
        ("a @ v[1:]", ValueError, r"column 3: matmul of shapes \(3, 3\) and \(2,\)"),
        ("a @= v", ValueError, r"shape \(3,\) here, which cannot go in place into \(3, 3\)"),
        ("a @= a[:, :1]", ValueError, "cannot go in place"),
        ("a @= a / 2", TypeError, "float64 here, which cannot go in place into int32"),
        ("@ a", SyntaxError, "expected a value"),
        ("a @@ a", SyntaxError, "expected a value"),
    ],
)
def test_mistakes(text, error, cause):
    with pytest.raises(error, match=cause):
        evaluate(text, a=A, v=V)


def test_a_later_mistake_undoes_the_product():
    a = claret.asarray(A)
    with pytest.raises(NameError):
        claret.eval("a @= a; a + missing", a=a)
    same(a, A)


def test_in_tables_and_plans():
    space = claret.Workspace()
    space["p"], space["turn"] = claret.ParticleTable({"x": V, "y": V * 0}), claret.asarray(A)
    space["p"].eval("y = a @ x", a=claret.asarray(A))
    same(space["p.y"], A @ V)
    claret.Plan(space).eval("x @= turn; y = y + x @ x", table="p").run()
    same(space["p.x"], V @ A)
    same(space["p.y"], A @ V + (V @ A) @ (V @ A))
