"""claret.eval and plain array code give NumPy's results, in few kernels."""

import contextlib

import claret
import numpy as np
import pytest
from checks import same, sample


@contextlib.contextmanager
def kernels(count):
    before = claret.get_queue().kernel_count
    yield
    assert claret.get_queue().kernel_count - before == count


@pytest.fixture
def hosts(rng):
    return sample(rng, 100, "f4"), sample(rng, 100, "f4")


def check(function, hosts, count):
    """Fused, it gives and writes what it does on NumPy's arrays."""
    # New work may be fused only on its second run.
    arrays = [claret.asarray(host) for host in hosts]
    results = function(*arrays)
    claret.get_queue().flush()
    arrays = [claret.asarray(host) for host in hosts]
    with kernels(count) if count is not None else contextlib.nullcontext():
        results = function(*arrays)
    for ours, theirs in zip([*results, *arrays], [*function(*hosts), *hosts], strict=True):
        same(ours, theirs, 1e-6)


def test_eval(hosts):
    a, b = map(claret.asarray, hosts)
    with kernels(1):
        result = claret.eval("sqrt(k + a*a + b*b)", a=a, b=b, k=1)
    same(result, np.sqrt(1 + hosts[0] ** 2 + hosts[1] ** 2), 1e-6)
    named = claret.eval_all("_t = text[::-1]; r = _t[:2]", text=a)
    assert list(named) == ["r"]
    same(named["r"], hosts[0][:-3:-1])
    for text, error in ("a +", SyntaxError), ("c", NameError), ("a & 1", TypeError):
        with pytest.raises(error, match="line 1"):
            claret.eval(text, a=a)
    with pytest.raises(TypeError, match="'a' must be a claret.Array"):
        claret.eval("a += 1", a=hosts[0])


def test_one_kernel_for_an_expression(hosts):
    check(lambda a, b: [np.sqrt(1 + a * a + b * b)], hosts, 1)


def test_one_kernel_for_several_results_and_writes(hosts):
    def step(x, v):
        force = -x
        force *= 0.5
        v += force
        x += v
        return [force]

    check(step, hosts, 1)


def test_views_and_captured_arrays_fuse(hosts):
    captured = claret.asarray(hosts[1])

    def stencil(u, *, scale):
        if u.ndim == 1 and len(u * 2) == 100:
            u[1:-1] += scale * (captured[2:] - captured[:-2])

    stencil(first := claret.asarray(hosts[0]), scale=0.5)
    first.get()
    x = claret.asarray(hosts[0])
    with kernels(1):
        stencil(x, scale=0.5)
    hosts[0][1:-1] += 0.5 * (hosts[1][2:] - hosts[1][:-2])
    same(x, hosts[0])


def test_a_reduction_absorbs_its_operand(hosts):
    a, b = map(claret.asarray, hosts)
    with kernels(1):
        claret.eval("sum((a - b)**2)", a=a, b=b).get()
    check(lambda a, b: [((a - b) ** 2).sum()], hosts, 1)


def test_values_are_those_of_their_moment(hosts):
    def program(a, b):
        before = a - b
        a[...] = b[::-1]
        alias = before
        part = before[10:]
        part[...] = 7
        earlier = a - b
        a.put([0], 5)
        seen = float(a[0]) + float(alias[10])
        return [before, earlier, a - b, a - seen]

    check(program, hosts, None)


def test_a_long_loop(hosts):
    def count(x):
        for _ in range(2500):
            x = x + 1
        return x

    same(count(claret.empty(0, "f4")), np.float32([]))


def test_errors_come_at_their_line_and_keep_earlier_effects(hosts):
    kept = []

    def fails(a, b):
        kept.append(a - b)
        with pytest.raises(ValueError, match="does not fit"):
            a[...] = b[:3]
        a[...] = b
        raise KeyError

    a, b = map(claret.asarray, hosts)
    with pytest.raises(KeyError):
        fails(a, b)
    same(kept[0], hosts[0] - hosts[1])
    same(a, hosts[1])


def test_the_decorator_changes_nothing():
    assert claret.fuse(check) is check
