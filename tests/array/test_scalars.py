"""Scalars are values, host copies take no writes, and what NumPy refuses is refused."""

import collections
import copy
import fractions
import math
import operator
import pickle
import warnings

import claret
import numpy as np
import pytest
from checks import same

MODULES = [collections, copy, fractions, math, operator, pickle]

# Each runs with `np` as NumPy and as Claret, and leaves its result in `r`. `host` is always NumPy.
VALUES = """
x = np.arange(3.0); x[0], x[2] = x[2], x[0]; r = x
x = np.arange(3.0); items = list(x); x[:] = 0; r = items[2]
x = np.arange(3.0); first = x[1]; x *= 5; r = first
x = np.arange(3.0); x[1] += 1; r = x
x = np.arange(3.0); view = x[0, ...]; view += 1; r = x
dt = np.ones(4).min(); t = dt; t += dt; t += dt; r = 10 * t + dt
dt = np.ones(4).min() * 2; t = dt; t **= 3; r = dt
s = np.arange(4).sum(); s /= 4; r = s
s = np.ones(4).sum(); s += np.ones(2); r = s
s = np.ones(4).sum(); a = np.asarray(s); a += 1; r = s
s = np.ones(4).sum(); a = s[...]; a += 1; r = s
s = np.ones(4).sum(); a = s.reshape(1); a += 1; r = s
s = np.ones(4).sum(); a = s[None]; a += 1; r = a
s = np.ones(4).sum(); s[...] = 1
s = np.ones(4).sum(); np.add(s, 1, out=s)
a = np.asarray(1.0); b = a; b += 1; r = a
m = np.arange(6.0).reshape(3, 2); row = m[m[:, 0].argmax()]; row[:] = -1; r = m
m = np.arange(6.0).reshape(3, 2); column = m[:, np.arange(2)[1]]; column[:] = -1; r = m
m = np.arange(6.0).reshape(3, 2); row = m[np.asarray(1)]; row[:] = -1; r = m
p = np.zeros(2, [("a", "f8")]); p[1]["a"] = 1; p[0]["a"], p[1]["a"] = p[1]["a"], 0; r = p["a"]
p = np.zeros(2, [("a", "f8")]); r = p[0]["a"]; p["a"] = 1
x = np.arange(3.0); x.imag[:] = 1
x = np.arange(3.0); x.conj()[0] = 9; np.conj(x)[1] = 9; np.diff(x, 0)[2] = 9; r = x
z = np.arange(3.0) * 1j; w = z * 2; part = np.real(w); part += 1; r = w
z = np.sort(np.arange(6.0).reshape(3, 2), axis=0); z.ravel()[0] = 9; r = z
"""
KINDS = """
r = np.asarray(1.0)
r = np.asarray(1.0) + 1
r = np.asarray(1.0)[()]
r = np.asarray(1.0).copy()
r = np.sqrt(2.0)
r = np.ones(3) @ np.ones(3)
r = np.vdot(np.ones(3), np.ones(3))
r = np.tensordot(np.ones(3), np.ones(3), 1)
r = np.trace(np.eye(2))
r = np.ones(3).sum(keepdims=True)
r = np.take(np.arange(3), 1)
r = np.arange(3)[np.asarray(1)]
r = np.arange(3)[np.asarray(1), ...]
r = np.searchsorted(np.arange(3), 1)
r = np.ones(4).sum().astype(int)
r = np.ones(4).sum().copy()
r = np.ones(4).sum().T
r = np.ones(4).sum().imag
r = np.copy(np.ones(4).sum())
r = np.where(np.ones(4).sum() > 0, 1, 0)
r = np.clip(np.ones(4).sum(), 0, 1)
r = pickle.loads(pickle.dumps(np.ones(4).sum()))
r = copy.deepcopy(np.ones(4).sum())
"""
AS_NUMBERS = """
r = [0.0] * (np.arange(4) > 0).sum()
r = (np.arange(4) > 0).sum() * (1,)
r = [1]; r *= np.arange(3).sum()
r = [1] * np.ones(2).sum()
r = [1] * np.asarray(2)
r = "a" * np.arange(3).sum()
r = round(np.asarray([1.26, 2]).sum(), 1)
r = round(np.asarray([1.26, 2]).sum())
r = {3: "found"}[np.arange(3).sum()]
r = {np.arange(3.0).sum(): "found"}[3]
nan = np.full(1, np.nan).sum(); r = {nan: "found"}[nan]
r = len(set(np.asarray([1, 1, 2])))
r = math.trunc(np.asarray([2.5]).sum()), math.ceil(np.asarray([2.5]).sum())
r = np.asarray([2.5]).sum().as_integer_ratio(), np.ones(2).sum().is_integer()
r = list(range(np.arange(3).sum()))
r = f"{np.arange(3).sum():03d}"
r = np.arange(3)[np.ones(1).sum()]
r = operator.index(np.ones(2).any())
r = host.isscalar(np.arange(3).sum())
r = np.arange(3) == range(3)
r = np.arange(3) == collections.deque([0, 1, 1])
r = np.arange(3) != None
r = bool(np.arange(3).sum() == fractions.Fraction(3))
"""
TYPES = """
r = np.sum(np.asarray([1e8, 1], "f4"), out=np.zeros(()))
r = np.mean(np.asarray([1e8, 1], "f4"), out=np.zeros(()))
r = np.cumsum(np.asarray([1e8, 1], "f4"), out=np.zeros(2))
r = np.prod(np.asarray([2**40, 2**40]), out=np.zeros(()))
r = np.trace(np.asarray([[1e8, 0], [0, 1]], "f4"), out=np.zeros(()))
r = host.add.reduce(np.asarray([1e8, 1], "f4"), out=host.zeros(()))
r = np.concatenate([np.asarray([2**53 + 1]), np.ones(1, "u8")], out=np.zeros(2, "i8"))
r = np.zeros(2, "u1"); np.copyto(r, 300, where=np.asarray([True, False]))
r = np.zeros(2, "u1"); np.copyto(r, 3, where=[1, 0])
r = np.zeros(2, "u1"); np.copyto(r, 3, where=np.asarray([1, 0]))
r = np.zeros(2); np.add(r, 1, out=r, where=np.asarray([1, 0]))
r = np.zeros(2, "i1"); r[0] = np.asarray([300]).sum()
r = np.zeros(2, "i1"); r[0] = host.int64(300)
r = np.zeros(2, "i1"); r[0] = 3; r[1] = 2.5
r = np.zeros(2, "i1"); r[0] = np.asarray([2.5]).sum()
r = np.zeros(2, "i8"); r.fill(np.asarray([np.nan]).sum())
r = np.zeros(3); r.fill(np.arange(3))
r = np.zeros(3); r[0] = [1, 2]
r = np.zeros((2, 2)); r[r == 0] = np.ones((1, 4))
r = np.dot(np.ones(2, "f4"), np.ones((2, 2), "f4"), out=np.zeros(2))
r = np.argmax(np.arange(3), out=np.zeros((), "f4"))
r = np.sum(np.ones((2, 2)), True)
r = np.fft.fftfreq(2.5)
r = 10 ** np.arange(-2, 2)
r = 10 ** np.arange(4)
r = 2 ** (np.arange(3) - 2).min()
r = np.arange(4); r **= r - 1
r = np.arange(4); np.power(r, r - 1, out=r, where=r > 0)
r = np.zeros(0, int) ** np.asarray([-1])
"""
SHARING = """
x = np.arange(12.0); r = host.shares_memory(x, x[1:])
x = np.arange(12.0); r = host.shares_memory(x, x[1]), host.shares_memory(x, x + 0)
x = np.arange(12.0); r = host.shares_memory(x[::5], x[1::3][:3])
x = np.arange(12.0); r = host.shares_memory(x[::5], x[1::3])
x = np.arange(3.0); host.array(x)[:] = 1; host.asarray(x, "f4")[:] = 1; r = x
"""


def outcome(program, library):
    names = {"np": library, "host": np} | {module.__name__: module for module in MODULES}
    try:
        exec(program, names)
    except (IndexError, OverflowError, TypeError, ValueError) as error:
        return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    result = names["r"]
    if isinstance(result, claret.Scalar | np.generic):
        return "scalar", result.dtype, result.item()
    if isinstance(result, claret.Array | np.ndarray):
        return "array", result.dtype, result.tolist()
    return type(result), result


@pytest.mark.parametrize(
    "program",
    [line for line in (VALUES + KINDS + AS_NUMBERS + TYPES + SHARING).split("\n") if line],
)
def test_as_numpy(program):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = outcome(program, np)
    assert outcome(program, claret) == expected


@pytest.mark.parametrize(
    "to_host",
    [
        np.asarray,
        np.ma.asarray,
        np.lib.stride_tricks.as_strided,
        lambda x: np.asarray(x, x.dtype),
        lambda x: np.from_dlpack(x, device="cpu"),
    ],
)
def test_a_write_to_a_host_copy_fails(to_host):
    with pytest.raises(ValueError, match="read-only"):
        to_host(claret.arange(3.0))[...] = 1


def test_a_write_after_unmapping_fails():
    with claret.arange(3.0).map() as host:
        host[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        host[1] = 1


def test_copies_that_were_asked_for_are_writable():
    x = claret.arange(3.0)
    for host in x.get(), claret.asnumpy(x), np.array(x), np.from_dlpack(x, device="cpu", copy=True):
        host[...] = 1
    same(x, np.arange(3.0))


def test_a_scalar_waits_for_nothing():
    x = claret.arange(3.0)
    gate = claret.Event()
    x.queue.marker(after=[gate])
    t = x.sum()
    t += x[1]
    x[0], x[2] = x[2], t
    gate.complete()
    same(x, [2.0, 1.0, 4.0])


def test_scalars_in_kernels_patterns_tables_and_workspaces():
    x = claret.arange(3.0)
    source = """kernel void scale(global double *x, double by, global const double *less)
                { x[get_global_id(0)] = x[get_global_id(0)] * by - *less; }"""
    claret.Program(source).scale(x, x.max(), x[1])
    same(x, [-1.0, 1.0, 3.0])
    total = claret.Reduce("double *x", "f8", "x[i]")(x)
    assert type(total) is type(claret.ParticleTable({"x": x}).eval("sum(x)")) is claret.Scalar
    space = claret.Workspace()
    space["t"] = total
    claret.Plan(space).eval("t += 1").run()
    assert (float(space["t"]), float(total)) == (4, 3)


def test_one_random_number_is_a_scalar():
    g = claret.random.default_rng(1)
    for number in (
        g.random(),
        g.normal(),
        g.integers(3),
        g.choice(3, replace=False),
        g.choice([1, 2]),
    ):
        assert type(number) is claret.Scalar
    assert (type(claret.random.rand()), type(g.random(()))) == (claret.Scalar, claret.Array)


def test_an_element_of_a_subclass_is_a_scalar():
    class Field(claret.Array):
        pass

    x = Field(claret.arange(3.0))
    assert (type(x[1]), type(x[1, ...]), type(x * x[1])) == (claret.Scalar, Field, Field)


def test_a_power_fails_at_its_line_and_changes_nothing():
    x, reached = claret.arange(4), []

    def step():
        claret.power(2, x - 1, out=x)
        reached.append(True)

    with pytest.raises(ValueError, match="negative powers"):
        step()
    with pytest.raises(ValueError, match="negative powers"):
        claret.eval("x -= 1; x[1:] = 2 ** x[:-1]", x=x)
    with pytest.raises(ValueError, match="negative powers"):
        claret.eval("cumsum(2 ** (x - 1))", x=x)
    assert not reached
    same(x, np.arange(4))
    same(claret.eval("x += 1; 2 ** (x - 1)", x=x), [1, 2, 4, 8])


TEXTS = """
y = ravel(m[:, :1]); y += 10
y = ravel(m); y += 10
s = sum(m); m += 1; t = s; t += 1
s = m[0, 1]; v = reshape(s, 1); v += 1; w = s[...]; w += 2
t = dt; t += dt; t += dt
t = a; t += a
row = m[argmax(m[:, 0])]; row[:] = -1
row = m[a]; row[:] = -1
z = m * 1j; r = z.real; r += 1; i = imag(z); z *= 2
r = real(m); r += 1
c = m.conj(); c += 1; d = conj(m); d += 1
z = sort(m, axis=0); v = ravel(z); v[0] = 9
c = copy(m.T); v = ravel(c); v[0] = 9; d = m.T.copy(); w = ravel(d); w[0] = 9
s = p[0]["a"]; p["a"][:] = 3
"""


@pytest.mark.parametrize("text", TEXTS.strip().split("\n"))
def test_text_as_numpy(text):
    hosts = {"m": np.arange(6.0).reshape(2, 3), "a": np.asarray(1), "p": np.zeros(2, [("a", "f8")])}
    arrays = {name: claret.asarray(host) for name, host in hosts.items()}
    arrays["dt"] = claret.ones(2).sum()
    names = vars(np) | hosts | {"dt": np.float64(2)}
    results = claret.eval_all(text, **arrays)
    exec(text, names)
    for name, result in (arrays | results).items():
        if name != "p":
            same(result, names[name])


def test_text_keeps_scalars_and_views_apart():
    x = claret.arange(3.0)
    assert type(claret.eval("x[0]", x=x)) is claret.Scalar
    assert type(claret.eval("x[0, ...]", x=x)) is claret.Array
    with pytest.raises(TypeError, match="single number"):
        claret.eval("s = sum(x); s[...] = 0", x=x)


def test_a_forgotten_e_is_not_eulers_number():
    field = claret.ones(2)
    with pytest.raises(NameError, match=r"np\.e"):
        claret.eval("e * E", E=field)
    same(claret.eval("np.e * E", E=field), [np.e, np.e])
    same(claret.eval("e * E", E=field, e=3), [3.0, 3.0])
