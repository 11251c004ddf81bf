"""What test_mpi.py runs on every rank. All draw the same data, and NumPy judges the whole of it."""

import claret
import numpy as np
import pytest
from checks import same
from claret.mpi import Group, Slabs
from mpi4py import MPI

group = Group(chunk=1001, always_stage=MPI.COMM_WORLD.rank % 2)
claret.set_default_queue(group.queue)
rank, size = group.rank, group.size
is_last = rank == size - 1
rng = np.random.default_rng(9)
# Uneven, and none for the first of three ranks.
CUTS = {1: [], 3: [0, 70]}[size]


def own(whole):
    return np.split(whole, CUTS)[rank]


def arrays():
    whole = rng.normal(size=(200, 3))
    x = claret.asarray(own(whole))
    same(group.gather(x, None), whole)
    assert (group.gather(x, size - 1) is None) != is_last
    out = claret.empty(x.shape)
    group.scatter(None if rank else -whole, out)
    same(out, own(-whole))
    pairs = np.zeros(300, claret.struct_dtype("pair", [("a", "i1"), ("b", "f8")]))
    pairs["b"] = np.arange(300) * (1 + rank)
    y = claret.asarray(pairs)
    group.exchange(y, (rank + 1) % size, y, (rank - 1) % size)
    group.broadcast(y)
    assert list(y.get()["b"]) == list(np.arange(300) * size)


def totals():
    whole = 1e6 + rng.normal(size=(200, 3))
    whole[[30, 150], 0] = 2e6  # the first of equal values counts
    whole[[140, 170], 1] = np.nan
    x = claret.asarray(own(whole))
    for op in "max", "argmax", "mean":
        same(group.reduce(x, op, 0), getattr(np, op)(whole, axis=0), 1e-13)
    spread = group.reduce(x, "std", 0, ddof=1, keepdims=True)
    same(spread, whole.std(0, ddof=1, keepdims=True), 1e-9)
    same(group.allreduce(whole[:2] * rank), whole[:2] * sum(range(size)), 1e-13)
    with pytest.raises(ValueError, match="max"):
        group.reduce(x[:0], "max", 0)
    with pytest.raises(ValueError, match="first axis"):
        group.reduce(x, "sum", 1)

    values = rng.normal(size=200)
    same(group.cumsum(own(values)), own(values.cumsum()), 1e-12)
    found = group.histogram(own(values), 7, density=True)
    for ours, numpys in zip(found, np.histogram(values, 7, density=True), strict=True):
        same(ours, numpys, 1e-13)


def tables():
    x, ids = rng.random(200), np.arange(200)
    table = claret.ParticleTable({"x": own(x), "id": own(ids)})
    group.migrate(table, "id % size", size=size)
    assert sorted(table["id"].get()) == list(ids[rank::size])
    slabs = Slabs("x", np.linspace(0, 1, size + 1))
    group.rebalance(table, slabs)
    mine = np.array_split(np.argsort(x), size)[rank]
    low, high = slabs.edges[rank : rank + 2]
    with group.add_halo(table, slabs, 0.1) as halo:
        table.update("id[...] = where(halo < 0, -id, 99999)")
        halo.update("id")
        assert sorted(-table["id"].get()) == list(ids[(x >= low - 0.1) & (x <= high + 0.1)])
    assert sorted(-table["id"].get()) == sorted(mine)
    assert table.names == ("x", "id")


def failures():
    x = claret.asarray([1.0, 2.0])
    with pytest.raises(TypeError if is_last else claret.Error, match="must be an Array"):
        group.broadcast("text" if is_last else x)
    with pytest.raises(TypeError if is_last else claret.Error, match="device must be"):
        Group(device=1.5 if is_last else None)
    for calls in 0, 1:
        expected = pytest.raises(KeyError if is_last else claret.Error, match="lost")
        with expected, group.together():
            if is_last:
                raise KeyError("lost")
            for _ in range(calls):
                group.broadcast(x)
    if size > 1:
        with pytest.raises(ValueError, match="do not match"), group.together():
            group.broadcast(x[is_last:])
        if rank < 2:
            with pytest.raises(ValueError if rank else TypeError):
                group.send(x, 0) if rank else group.receive("text", 1)
    half = Group(MPI.COMM_WORLD.Split(rank % 2))
    same(half.gather([rank], None), np.arange(rank % 2, size, 2))


for part in arrays, totals, tables, failures:
    part()
if group.gather([rank]) is not None:
    print("passed on", size)
