"""Moving bytes: to and from the host, between contexts, through files and over MPI."""

import claret
import numpy as np
import pytest
from sizes import GIB, check, each_view, ladder, need_memory, placed
from tool import needs_mpi4py, python_on_ranks


@each_view
def test_host_and_other_contexts(rng, view):
    device = claret.get_queue().device
    other = claret.Queue(device, context=claret.Context(device))
    for size in ladder(27)[20:]:
        host = np.frombuffer(rng.bytes(size + 1), "u1")[1:]
        x = placed(host, view)
        check(x.get(), host, f"down {size}")
        backwards = np.empty(size, "u1")[::-1]
        check(x.get(backwards), host, f"down into a view {size}")
        check(claret.asarray(backwards).get(), host, f"up from a view {size}")
        check(x.to_device(other), host, f"across {size}")
        x.fill(5)
        check(x, np.full(size, 5, "u1"), f"fill {size}")


def test_printing():
    for size in 2**19, 2**19 + 1:
        assert str(claret.arange(size)[::-1]) == str(np.arange(size)[::-1])


@pytest.mark.parametrize("size", [2**30 + 1, 2**31 + 1])
def test_archives(rng, size, tmp_path):
    need_memory(3 * GIB, 6 * GIB)
    host = np.resize(rng.integers(0, 256, 4099, "u1"), size)
    claret.save(tmp_path / "large.npz", {"x": claret.asarray(host), "after": claret.arange(3)})
    with np.load(tmp_path / "large.npz") as archive:
        check(archive["x"], host, "saved")
        check(archive["after"], np.arange(3), "the next member")
    check(claret.load(tmp_path / "large.npz")["x"], host, "loaded")
    (tmp_path / "large.npz").unlink()


def test_more_commands_than_a_queue_holds():
    x = claret.zeros(8, "i4")
    for _ in range(50_000):
        x = x + 1
    check(x, np.full(8, 50_000, "i4"), "sum")


@pytest.mark.parametrize("rows", [2**19 - 1, 2**19, 2**21 + 1])
@pytest.mark.parametrize("columns", [2, 3, 9])
def test_particle_tables(rng, rows, columns):
    hosts = {f"c{k}": rng.random(rows) for k in range(columns)}
    table = claret.ParticleTable(hosts)
    table.sort("c0")
    order = np.argsort(hosts["c0"], stable=True)
    for name, host in hosts.items():
        check(table[name], host[order], name)


def test_users_kernels():
    source = "kernel void number(global int *x) { x[get_global_id(0)] = get_global_id(0); }"
    number = claret.Program(source).number
    for size in 63, 64, 257, 65535, 65536, 65537, 2**24 + 1:
        for view in "dense", "offset":
            x = placed(np.zeros(size, "i4"), view)
            number(x)
            check(x, np.arange(size, dtype="i4"), f"{size} {view}")


@needs_mpi4py
def test_mpi():
    source = """
import claret, claret.mpi, numpy as np
from sizes import check, ladder, placed
group = claret.mpi.Group()
claret.set_default_queue(group.queue)
for size in ladder(21)[30:]:
    hosts = np.random.default_rng(size).integers(0, 1000, (3, size))
    x = placed(hosts[group.rank], "strided")
    check(group.allreduce(x), hosts.sum(0), size)
    check(group.gather(x, None), hosts.ravel(), size)
    group.broadcast(x)
    check(x, hosts[0], size)
print("checked")
"""
    assert python_on_ranks(3, "-c", source).count("checked") == 3
