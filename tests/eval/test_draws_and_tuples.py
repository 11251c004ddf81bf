"""Random numbers and tuple assignment in texts, tables, plans and the tool."""

import subprocess

import claret
import numpy as np
import pytest
from checks import same
from claret.random import default_rng
from tool import TOOL


@pytest.mark.parametrize(
    "text",
    [
        "x, v = x + 2*v, v - 2*x",
        "(x, v) = (v, x + 1)",
        "[x, v] = v, x",
        "x[0], x[1] = x[1], x[0]",
        "x[:], v[:] = x + 2*v, v - 2*x",
        "x[1:], s, v[[0, 2]] = x[:-1] + 0, x.sum(), (x[3], 7); v = v + s",
        "a, b, c, d = x; x[0], v = 9, v + a*d",
        "x, v = np.stack([v, x]) + 1",
    ],
)
def test_a_tuple_is_assigned_as_in_python(text):
    expected = {"x": np.arange(1, 5), "v": np.arange(10, 50, 10)}
    given = {name: claret.asarray(value) for name, value in expected.items()}
    exec(text, {"np": np}, expected)
    found = given | claret.eval_all(text, **given)
    same(found["x"], expected["x"])
    same(found["v"], expected["v"])


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("x[:], x[9] = 0, 1", IndexError),
        ("x[:], b = 0, 1, 2", ValueError),
        ("a, b = x", ValueError),
        ("a, b = x[0]", TypeError),
        ("x[0], b += 1, 2", SyntaxError),
        ("(a, b = 1, 2", SyntaxError),
        ("a, sum(x) = 1, 2", SyntaxError),
        ("x[:] = 0; rng.nothing()", NameError),
        ("x[:] = 0; rng + 1", TypeError),
        ("x[:] = 0; poisson(-1)", ValueError),
        ("rng.beta(1)", TypeError),
        ("x.normal()", NameError),
    ],
)
def test_a_mistake_leaves_the_arguments(text, error):
    x = claret.arange(1, 5)
    with pytest.raises(error):
        claret.eval(text, x=x, rng=default_rng(0))
    assert x.tolist() == [1, 2, 3, 4]


def test_tables_and_plans_take_the_right_sides_first():
    x, v = np.arange(4.0), np.ones(4)
    space = claret.Workspace()
    space["p"] = table = claret.ParticleTable({"x": x, "v": v})
    text = "x, v = x + v/2, v - x/2"
    table.update(text)
    claret.Plan(space).eval(text, table="p").run(2)
    for _ in range(3):
        x, v = x + v / 2, v - x / 2
    same(table["x"], x)
    same(table["v"], v)


@pytest.mark.parametrize(
    "call",
    [
        "normal(1, scale=2, size=(2, 3))",
        "random(5, dtype='float32')",
        "randn(2, 3)",
        "randint(7, size=4)",
        "exponential()",
        pytest.param("poisson(x)", marks=pytest.mark.full),
        pytest.param("standard_gamma(x + 1)", marks=pytest.mark.full),
    ],
)
def test_a_text_draws_what_python_does(call):
    x, twin = claret.arange(4.0), claret.random.RandomState(3)
    expected = [eval("twin." + call, {"twin": twin, "x": x}).get() for _ in range(3)]
    claret.random.seed(3)
    rng = default_rng(3)
    for prefix, values in zip(["", "np.random.", "random."], expected, strict=True):
        same(claret.eval(prefix + call, x=x), values)
        same(claret.eval("rng." + call, x=x, rng=rng), values)


def test_each_step_of_a_plan_draws_anew_and_its_check_draws_nothing():
    space, twin = claret.Workspace(), default_rng(5)
    space["p"] = table = claret.ParticleTable({"x": np.zeros(6)})
    space["rng"] = rng = default_rng(5)
    assert space["rng"] is rng
    plan = claret.Plan(space).eval("x += rng.normal(size=n)", table="p")
    plan.check()
    plan.run(3)
    table.update("x += rng.normal(size=n)", rng=rng)
    same(table["x"], sum(twin.normal(size=6).get() for _ in range(4)))


@pytest.mark.full
def test_a_draw_for_each_row_follows_the_rows():
    space = claret.Workspace()
    space["p"] = table = claret.ParticleTable({"x": np.zeros(50)})
    claret.Plan(space).eval("w = random(n); x = w", table="p").sort("x", table="p").run(1)
    same(space["w"], table["x"].get())


def test_the_tool_takes_a_seed():
    def run(*options):
        command = [TOOL, "eval", "randint(1000000, size=4)", *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return done.returncode or [int(word) for word in done.stdout.split()]

    assert run("--seed", "3") == default_rng(3).integers(10**6, size=4).tolist()
    assert run() != run()
    assert run("--seed", "-3") == run("--seed", str(2**64)) == 2
