"""Columns, and values made for each row, keep their meaning or fail."""

import claret
import numpy as np
import pytest
from checks import same

TIMES_TEN = """
kernel void times_ten(global const int *x, global int *w)
{
    w[get_global_id(0)] = 10 * x[get_global_id(0)];
}
"""


@pytest.fixture
def table():
    columns = {"x": np.int32([3, 2, 1]), "y": np.int32([4, 5, 6]), "f": np.float32([2.5, 1.5, 0.5])}
    table = claret.ParticleTable(columns)
    table.set_grid("f", cells=3, width=1.0)
    return table


@pytest.fixture
def space(table):
    space = claret.Workspace()
    space["p"] = table
    return space


def contents(table):
    return {name: column.tolist() for name, column in table.get().items()}


def run_eval(table, text):
    """The same text as a plan's step, whose new names are then made columns."""
    space = claret.Workspace()
    space["p"] = table
    claret.Plan(space).eval(text, table="p").run()
    for name in set(space) - {"p"}:
        table[name] = space[name]


BY_TEXT = pytest.mark.parametrize("run", [claret.ParticleTable.update, run_eval])


@BY_TEXT
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a = x; x += 1", {"a": [3, 2, 1], "x": [4, 3, 2]}),
        ("a = x; a += 1", {"a": [4, 3, 2]}),
        ("x = y; x += 1", {"x": [5, 6, 7]}),
        ("a = x[::-1]; x += 1", {"a": [1, 2, 3], "x": [4, 3, 2]}),
        ("a = x + 1; b = a; b += 1", {"a": [4, 3, 2], "b": [5, 4, 3]}),
        ("_old = x; x += 1; y = _old", {"x": [4, 3, 2], "y": [3, 2, 1]}),
        ("_part = x[1:]; _part += 1", {"x": [3, 3, 2]}),
        ("x, y = y, x", {"x": [4, 5, 6], "y": [3, 2, 1]}),
        ("x = 1; y = sum(x)", {"x": [1, 1, 1], "y": [3, 3, 3]}),
        ("f = x; y = f / 2 == f // 2", {"f": [3, 2, 1], "y": [0, 1, 0]}),
    ],
)
def test_statements_mean_what_they_would_one_at_a_time(table, run, text, expected):
    before = contents(table)
    run(table, text)
    assert contents(table) == before | expected


def test_a_number_becomes_a_whole_column_at_once(table):
    table.update("w = 1.0; w /= sum(w)")
    same(table["w"], np.full(3, 1 / 3, "f4"))


CHANGES = {
    "sort": lambda t: t.sort("x"),
    "bin": lambda t: t.bin(),
    "remove": lambda t: t.remove("x == 2"),
    "append": lambda t: t.append(x=0, y=0, f=0),
    "resize": lambda t: t.resize(9),
    "reserve": lambda t: t.reserve(9),
    "assign": lambda t: t.__setitem__("x", 7),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_replaced_column_refuses_every_write(table, change):
    old, kernel = table["x"], claret.Kernel(TIMES_TEN)
    part = old[::2]
    CHANGES[change](table)
    before = contents(table)
    for write in [
        lambda: old.__iadd__(10),
        lambda: part.fill(0),
        lambda: old[1:].write(np.int32([0, 0])),
        lambda: old.buffer.fill(b"\0"),
        lambda: old.map("w"),
        lambda: claret.eval("x[[0]] = 0", x=old),
        lambda: kernel(old, old),
        lambda: kernel(part, part),
        lambda: claret.Map("int *x", "x[i] = 0")(old),
    ]:
        with pytest.raises(ValueError, match="its table has replaced"):
            write()
    assert not old.flags.writeable
    same(old, np.int32([3, 2, 1]))
    assert contents(table) == before


def test_a_column_that_was_not_replaced_takes_writes(table):
    table.reserve(9)
    x = table["x"]
    table.append(x=0, y=0, f=0)
    table["y"] = 1
    table["x"] += 1
    x += 10
    same(table["x"], np.int32([14, 13, 12, 1]))


def test_an_old_column_is_not_read_behind_the_callers_back(space, table):
    kernel = claret.Kernel(TIMES_TEN, defaults={"x": table["x"]})
    space["kept"] = table["x"]
    table.sort("x")
    with pytest.raises(ValueError, match="its table has replaced"):
        kernel(w=table["y"])
    with pytest.raises(ValueError, match="kept: .* its table has replaced"):
        claret.Plan(space).eval("y += kept", table="p").run()


def test_swapping_by_tuple_assignment(space, table):
    table["x"], table["y"] = table["y"], table["x"]
    assert (contents(table)["x"], contents(table)["y"]) == ([4, 5, 6], [3, 2, 1])
    space["p.x"], space["p.y"] = -space["p.y"], space["p.x"]
    assert (contents(table)["x"], contents(table)["y"]) == ([-3, -2, -1], [4, 5, 6])
    space["a"], space["b"] = [1, 2], [3, 4]
    space["a"], space["b"] = space["b"], space["a"]
    same(space["a"], [3, 4])
    claret.Plan(space).eval("a, b = b, a").run()
    same(space["a"], [1, 2])
    same(space["b"], [3, 4])


@pytest.mark.parametrize(
    ("text", "error"), [("argmax(x)", TypeError), ("x", TypeError), ("max(x) > 2", ValueError)]
)
def test_a_condition_is_a_truth_for_each_row(space, table, text, error):
    before = contents(table)
    plan = claret.Plan(space).remove(text, table="p")
    for call in (table.remove, table.select, lambda _: plan.run()):
        with pytest.raises(error, match="not a condition|one for each row"):
            call(text)
    with pytest.raises(ValueError, match="one for each row"):
        table.sort("argmax(x)")
    assert contents(table) == before
    assert table.remove("t > 1", t=2) == 3


BIG = np.int64([1, 2**40 + 5, 1])


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.append(x=[2**40 + 5], y=0, f=0),
        lambda t: t.append(x=np.int64(2**31), y=0, f=0),
        lambda t: t.append(x=0, y=0, f=1e39),
        lambda t: t.append(x=0, y=0, f=[1, 1e39]),
        lambda t: t.__setitem__(slice(0, 3), {"y": 0, "x": BIG}),
        lambda t: t.__setitem__("x", BIG),
        lambda t: t.add_column("k", BIG, "i4"),
        lambda t: t.add_column("k", -t["x"], "u4"),
        lambda t: t.add_column("k", t["x"], "?"),
        lambda t: t.add_column("k", 70000, "f2"),
        lambda t: t.update("y += 1; x = big", big=BIG),
        lambda t: t.update("y += 1; x += big", big=BIG),
        lambda t: t.update("y += 1; x[...] = big", big=BIG),
        lambda t: t.update("y += 1; x[[1]] = big[1]", big=BIG),
        lambda t: t.update("y += 1; x[x > 1] = big[1]", big=BIG),
        lambda t: run_eval(t, "y += 1; x = 2**40"),
        lambda t: run_eval(t, "y += 1; x = int64(y) << 40"),
        lambda t: t.from_matrix([[1e39]], ["a"], real="f4"),
        lambda t: t.from_matrix([[65520]], ["a"], real="f2"),
    ],
)
def test_a_value_that_does_not_fit_changes_nothing(table, change):
    before = contents(table)
    with pytest.raises(OverflowError, match="outside its range|does not fit"):
        change(table)
    assert contents(table) == before


def test_the_last_values_that_fit(table):
    table["x"] = np.int64([-(2**31), 0, 2**31 - 1])
    table["f"] = [np.inf, 3.4028235e38, np.nan]
    table.add_column("k", [1.0, 2.0, -3.0], "i4")
    same(table["x"], np.int32([-(2**31), 0, 2**31 - 1]))
    same(table["f"], np.float32([np.inf, 3.4028235e38, np.nan]))
    same(table["k"], np.int32([1, 2, -3]))
    for change in (lambda: table.add_column("j", 0.5, "i4"), lambda: table.update("k[:] = f")):
        with pytest.raises(TypeError, match="not a whole number"):
            change()


def test_a_workspace_array_refuses_what_does_not_fit(space):
    space["k"], space["big"] = np.int32([1, 2, 3]), BIG
    with pytest.raises(OverflowError, match="k holds int32"):
        claret.Plan(space).eval("k = big").run()
    same(space["k"], np.int32([1, 2, 3]))


@pytest.mark.parametrize("maker", ["text", "in place", "two steps", "kernel", "pattern"])
@pytest.mark.parametrize("change", ["sort", "bin", "remove"])
def test_a_value_for_each_row_follows_its_row(space, table, maker, change):
    plan = claret.Plan(space)
    if maker not in ("text", "two steps"):
        space.array("w", 3, "i4")
    match maker:
        case "text":
            plan.eval("w = 10*x", table="p")
        case "in place":
            plan.eval("w[...] = 10*x", table="p")
        case "two steps":
            plan.eval("v = u", bind={"u": "p.x"}).eval("w = 10*v")
        case "kernel":
            plan.kernel(space.kernel(TIMES_TEN), table="p")
        case "pattern":
            plan.pattern(claret.Map("const int *x, int *w", "w[i] = 10 * x[i]"), table="p")
    plan.host(lambda _: CHANGES[change](table)).eval("x += w", table="p").run()
    same(table["x"], np.int32([33, 11] if change == "remove" else [11, 22, 33]))
    assert table.names == ("x", "y", "f")


@pytest.mark.parametrize(
    ("text", "follows"),
    [
        ("arange(n)", True),
        ("arange(len(x))", True),
        ("field[x - 1]", True),
        ("stack((x, y), 1)", True),
        ("sum(x[:, None] * y, axis=1)", True),
        ("bincount(x // 2, minlength=3)", False),
        ("field * n + x.sum() + (x * y).max() + np.min(y) + x.size + x[0]", False),
        ("linspace(min(x), max(x), 3)", False),
    ],
)
def test_an_array_that_only_has_the_tables_length_stays(space, table, text, follows):
    space["field"] = np.int32([7, 8, 9])
    claret.Plan(space).eval(f"w = {text}", table="p").run()
    before = space["w"].get()
    claret.Plan(space).sort("x", table="p").run()
    same(space["w"], before[::-1] if follows else before)


def test_values_follow_any_run_of_changes(rng):
    space = claret.Workspace()
    table = space["p"] = claret.ParticleTable({"x": rng.integers(0, 999, 3000, "i4")})
    make = claret.Plan(space).eval("w = 10*x", table="p")
    make.run()
    for _ in range(40):
        k = int(rng.integers(2, 40))
        match rng.integers(4):
            case 0:
                table.sort("x % k", k=k)
            case 1:
                table.remove("x % k == 1", k=k)
            case 2:
                table.resize(max(len(table) - k, 0))
            case 3:
                table.append(x=rng.integers(0, 999, 10 * k, "i4"))
                make.run()
        same(space["w"], 10 * table["x"].get())


def test_new_rows_have_no_value_until_it_is_made_again(space, table):
    make = claret.Plan(space).eval("w = 10*x", table="p")
    use = claret.Plan(space).eval("y = w", table="p")
    make.run()
    table.resize(2)
    use.run()
    table.resize(3)
    same(space["w"], np.int32([30, 20]))
    for _ in range(2):
        with pytest.raises(NameError, match="w was made for each row"):
            use.run()
        table.sort("x")
    make.run()
    table.remove("x >= 0")
    use.run()
    assert space["w"].shape == (0,)


def test_a_name_with_two_meanings(space, table):
    def refused(name):
        return pytest.raises(NameError, match=f"{name} (is both|has a meaning both)")

    space["x"] = space["max"] = 1
    table["max"] = 0
    with refused("x"):
        claret.Plan(space).eval("y += 1", table="p").eval("y += x", table="p").run()
    with refused("x"):
        claret.Plan(space).kernel(space.kernel(TIMES_TEN), table="p", bind={"w": "y"}).run()
    with refused("x"):
        table.update("x += 1", x=table["y"])
    claret.Plan(space).eval("y = max(x)", table="p", bind={"x": "p.x"}).run()
    same(table["y"], np.int32([3, 3, 3]))
    table.bin()
    with pytest.raises(NameError, match="cell is a result of binning"):
        table.update("cell = x")
    for name in ("n", "cell"):
        table[name] = table["x"]
        with refused(name):
            table.eval(f"x / {name}")
        with refused(name):
            claret.Plan(space).eval(f"y = {name}", table="p").run()
        same(table.eval("2 * own", own=table[name]), np.int32([2, 4, 6]))
