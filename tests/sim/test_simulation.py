"""Particle tables, workspaces and plans, against NumPy."""

import gc
import signal
import sys
import threading
import weakref

import claret
import numpy as np
import pytest
from checks import same

ADD = """
kernel void add(uint n, int amount, global int *a)
{
    if (get_global_id(0) < n) a[get_global_id(0)] += amount;
}
"""


def holds(table, columns):
    assert table.names == tuple(columns)
    for name, column in columns.items():
        same(table[name], column)


@pytest.fixture
def space():
    space = claret.Workspace()
    space["p"] = claret.ParticleTable({"a": np.int32([1, 2, 3])})
    space["amount"] = 1
    return space


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "f4", ">f8"])
@pytest.mark.parametrize("real", ["f4", "f8"])
def test_a_matrix_of_any_order_and_dtype(rng, dtype, real):
    whole = rng.uniform(0, 100, (10, 6)).astype(dtype)
    for matrix in (whole[:6], whole.T, whole[::-2].T, whole[:0].T):
        names = ("x", "px", "y", "py", "theta", "gamma")
        expected = dict(zip(names, matrix.astype(real), strict=True))
        holds(claret.ParticleTable.from_matrix(matrix, real=real), expected)
    with pytest.raises(ValueError, match="a row for each of 6"):
        claret.ParticleTable.from_matrix(whole)


def test_a_run_of_changes_matches_numpy(rng):
    table = claret.ParticleTable.zeros({"a": "i4", "b": "i4"})
    host = np.zeros((2, 0), "i4")
    for _ in range(120):
        new = rng.integers(0, 9, (2, rng.integers(0, 200)), "i4")
        start, stop = sorted(rng.integers(0, host.shape[1] + 1, 2))
        match rng.integers(6):
            case 0 | 1:
                table.append(a=new[0], b=new[1])
                host = np.hstack([host, new])
            case 2:
                table.merge(table[start:stop])
                host = np.hstack([host, host[:, start:stop]])
            case 3:
                k = int(rng.integers(9))
                assert table.remove("a == k", k=k) == (host[0] == k).sum()
                host = host[:, host[0] != k]
            case 4:
                table.sort("a")
                host = host[:, np.argsort(host[0], kind="stable")]
            case 5:
                table[start:stop] = {"b": table["a"][start:stop]}
                host[1, start:stop] = host[0, start:stop]
                table.resize(stop + 3)
                host = np.hstack([host, np.zeros((2, 3), "i4")])[:, : stop + 3]
        holds(table, {"a": host[0], "b": host[1]})


def test_columns_by_name():
    table = claret.ParticleTable({"a": np.int32([1, 2])}, real="f4")
    table["w"] = 0
    table["a"] = np.int32([5, 6])
    table["b"] = table["a"]
    table["b"] += 1
    del table["a"]
    holds(table, {"w": np.float32([0, 0]), "b": np.int32([6, 7])})
    assert repr(table) == "<claret.ParticleTable of 2 rows; w: float32, b: int32>"
    with pytest.raises(KeyError, match="no column a; it has w, b"):
        table["a"]
    with pytest.raises(TypeError, match="b holds int32"):
        table["b"] = 0.5


def test_numpy_reads_and_writes_saved_tables(rng, tmp_path):
    columns = {name: rng.integers(0, 9, 5).astype(name) for name in ("u1", "f4", "c8", "bool")}
    claret.ParticleTable(columns).save(tmp_path / "ours.npz")
    with np.load(tmp_path / "ours.npz") as saved:
        assert list(saved) == list(columns)
        for name, column in columns.items():
            np.testing.assert_array_equal(saved[name], column, strict=True)
    np.savez(tmp_path / "theirs.npz", **columns)
    holds(claret.ParticleTable.load(tmp_path / "theirs.npz"), columns)
    np.savez(tmp_path / "ragged.npz", x=[1, 2], y=[1])
    with pytest.raises(ValueError, match="y has 1 rows, and x has 2"):
        claret.ParticleTable.load(tmp_path / "ragged.npz")


def test_binning_matches_numpy(rng):
    x, y = rng.integers(-8, 72, (2, 5000)).astype("f4") / 8
    x[7] = np.nan
    table = claret.ParticleTable({"x": x, "y": y})
    table.set_grid(["x", "y"], cells=(16, 8), width=(0.5, 1), periodic=(False, True))
    table.bin()
    inside = (x >= 0) & (x < 8)
    cell = np.where(inside, x // 0.5 + 16 * (y // 1 % 8), 128).astype("u4")
    order = np.argsort(cell, kind="stable")
    holds(table, {"x": x[order], "y": y[order]})
    same(table["cell_counts"], np.bincount(cell)[:128].astype("u4"))
    assert table.outside == (~inside).sum()


def test_a_workspace_names_things(space):
    zeros = space.array("w", 3, "i4")
    zeros[...] = np.int32([1, 2, 3])
    same(space.array("w", 3, "i4"), np.int32([1, 2, 3]))
    same(space.array("w", 2, "i4"), np.int32([0, 0]))
    same(space["p.a"], space["p"].get()["a"])
    assert space.kernel(ADD) == space.kernel(ADD, "add")
    assert space.c_name("u1") == "uchar"
    del space["w"]
    assert list(space) == ["p", "amount"]
    queue = claret.Queue()
    assert claret.Workspace(queue).queue == queue
    assert claret.Workspace(queue.context).queue.context == queue.context
    assert claret.Workspace(profile=True).queue.profiled


def test_a_plan_with_a_group_and_a_host_function(space):
    def emit(space):
        space["p"].append(a=np.int32([0]))
        space["amount"] *= 2

    body = claret.Plan(space).kernel(space.kernel(ADD), table="p").host(emit)
    body.reduce("top", "max(a)", table="p")
    plan = claret.Plan(space).group(body, until="top > 10", counter="done")
    del body
    plan.kernel(space.kernel(ADD), table="p", args={"amount": 100}).run()
    same(space["p.a"], np.int32([116, 117, 118, 114, 112, 108, 100]))
    assert (space["done"], space["top"]) == (4, 18)


def test_kernel_steps_run_no_python(space):
    plan = claret.Plan(space).kernel(space.kernel(ADD), table="p")
    events = []
    sys.setprofile(lambda frame, event, _: events.append(event))
    plan.run(50)
    sys.setprofile(None)
    assert "call" not in events
    same(space["p.a"], np.int32([51, 52, 53]))


def test_an_exception_keeps_its_type_and_names_its_step(space):
    plan = claret.Plan(space).host(lambda _: 1 / 0, name="divide")
    with pytest.raises(ZeroDivisionError) as caught:
        plan.run()
    assert "step 1 (divide)" in caught.value.__notes__[0]
    with pytest.raises(NameError, match=r"step 1 \(add\): parameter amount: .* nothing named k"):
        claret.Plan(space).kernel(space.kernel(ADD), table="p", bind={"amount": "k"}).check()


def test_a_plan_that_its_function_refers_to_is_collected(space):
    def build():
        plan = claret.Plan(space)
        return weakref.ref(plan.host(lambda _: plan))

    plan = build()
    gc.collect()
    assert plan() is None


def test_threads_take_turns(space):
    plan = claret.Plan(space).kernel(space.kernel(ADD), table="p")
    runner = threading.Thread(target=lambda: [plan.run(10) for _ in range(50)])
    runner.start()
    for capacity in range(4, 200):
        space["p"].reserve(capacity)
    runner.join()
    same(space["p.a"], np.int32([501, 502, 503]))


def test_a_signal_ends_a_long_run(space):
    plan = claret.Plan(space).group(claret.Plan(space), least=1 << 62)
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        plan.run()
    signal.signal(signal.SIGALRM, earlier)
