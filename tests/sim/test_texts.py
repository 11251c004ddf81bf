"""The texts of tables and plans cost what the same statements do in Python."""

import claret
import numpy as np
import pytest
from checks import kernels_launched, same

HOST = np.arange(1024, dtype="f4")


@pytest.fixture
def space():
    space = claret.Workspace(claret.Queue(pool=claret.Pool()))
    with space.queue:
        space["p"] = claret.ParticleTable({"x": HOST, "v": HOST})
        space["dt"] = 0.5
        space.queue.finish()
        yield space


def schedule(queue):
    """The pending work's launches, each with its shape and the bytes that it moves."""
    return [
        line.partition(", over ")[2] for line in queue.explain().splitlines() if " over " in line
    ]


@pytest.mark.parametrize("text", ["x += v*dt; v = v - x*dt", "x = x + v*dt; v -= x*dt"])
@pytest.mark.parametrize("in_plan", [False, True])
def test_a_step_is_the_kernel_that_python_gives(space, text, in_plan):
    x, v = claret.asarray(HOST), claret.asarray(HOST)
    x += v * 0.5
    v[...] = v - x * 0.5
    wanted = schedule(space.queue)
    before, stats = kernels_launched(), space.queue.pool.stats
    if in_plan:
        claret.Plan(space).eval(text, table="p").run()
    else:
        space["p"].update(text, dt=0.5)
    assert schedule(space.queue) == wanted
    assert kernels_launched() - before == len(wanted) == 1
    assert space.queue.pool.stats == stats
    same(space["p.x"], x.get())
    same(space["p.v"], v.get())


def test_a_step_is_one_kernel_on_a_queue_that_does_not_defer(space):
    space.queue.defers = False
    before = kernels_launched()
    claret.Plan(space).eval("x = x + v*dt; v = v - x*dt; e = v*v", table="p").run()
    assert kernels_launched() - before == 1
    same(space["e"], (HOST / 4) ** 2)


def test_numbers_stay_on_the_host(space):
    space["t"] = 0.0
    before = kernels_launched()
    claret.Plan(space).group(claret.Plan(space).eval("t += dt"), until="t >= 2").run()
    assert (space["t"], kernels_launched()) == (2, before)


def test_a_check_computes_nothing(space):
    plan = claret.Plan(space).eval("x += v*dt; w = 2*x", table="p").reduce("top", "max(w)")
    before = kernels_launched()
    plan.sort("w", table="p").remove("x > top", table="p").check()
    assert kernels_launched() == before


@pytest.mark.parametrize(
    "text", ["x[[1]] = 7", "_t = x[1:]; _t += 1; w = cumsum(x)", "x[::-1].sort()"]
)
def test_a_check_writes_nothing_even_if_it_has_to_run(space, text):
    claret.Plan(space).eval(text, table="p").check()
    same(space["p.x"], HOST)


def test_a_mistake_of_syntax_is_left_to_the_check(space):
    plan = claret.Plan(space).eval("x += k +", table="p", args={"k": 1})
    for call in (plan.check, plan.run):
        with pytest.raises(SyntaxError, match="step 1 .* column 9: expected a value"):
            call()


def test_an_output_that_is_refused_undoes_the_last_write(space):
    with pytest.raises(NameError, match="dt is a number here"):
        space["p"].update("v = 0; dt = 1; x[[1]] = 7", dt=0.5)
    same(space["p.x"], HOST)
    same(space["p.v"], HOST)


def test_rows_are_set_from_their_values_before_the_call(space):
    table = space["p"]
    table.update("v = -v")
    table[0:1024] = {"x": table["v"], "v": table["x"][::-1]}
    same(table["x"], -HOST)
    same(table["v"], HOST[::-1])


def test_names_that_share_a_number_get_arrays_of_their_own(space):
    claret.Plan(space).eval("a = max(x); b = a", table="p").eval("b += 1").run()
    assert (space["a"].item(), space["b"].item()) == (1023, 1024)
