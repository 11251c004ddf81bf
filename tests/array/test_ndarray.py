"""The class ndarray: its constructor, base, flags, flat and the methods that concern memory."""

import gc
import weakref

import claret
import numpy as np
import pytest
from checks import same
from reference import failed, outcome


def check(program):
    """The program gives the same with either library, or raises the same."""
    want, got = (outcome(program, xp, xp.arange(12).reshape(3, 4).copy()) for xp in (np, claret))
    if failed(want) or not isinstance(want, np.ndarray | np.generic):
        assert got == want
    else:
        same(got, want)


def run(text):
    """Checks some statements over xp and a, and the expression that follows them."""

    def program(xp, a):
        statements, _, last = text.rpartition("; ")
        scope = {"xp": xp, "a": a}
        exec(statements, scope)
        return eval(last, scope)

    check(program)


@pytest.mark.parametrize(
    "text",
    [
        "xp.ndarray(3).shape",
        "xp.ndarray(shape=(2, 3), dtype='i2', order='F').strides",
        "xp.ndarray((2, 2), int, strides=(8, 16)).strides",
        "xp.ndarray((2, 2), int, strides=(8, 24))",
        "b = xp.ndarray((2, 2), int, a, 8, order='F'); b[1] = -1; a",
        "xp.ndarray(3, int, a[1], 24, (-8,))",
        "xp.ndarray(3, int, a[1], 8, (-8,))",
        "xp.ndarray(5, int, a[1])",
        "xp.ndarray(2, int, a[:, 0])",
        "xp.ndarray(2, int, a).base is a",
        "xp.ndarray(2, 'u2', b'abcdef', 2)",
        "xp.ndarray(-1)",
    ],
)
def test_constructor(text):
    run(text)


@pytest.mark.parametrize(
    "view",
    ["a[1:]", "a.T[1:][::2]", "a.reshape(-1)", "a.T.ravel()", "a.view('u8')", "a + 1", "a[[0]]"],
)
def test_base_and_flags(view):
    run(
        f"b = {view}; b.base is a, repr(b.flags.writeable), b.flags['C'], b.flags.forc, b.flags.fnc"
    )
    run("repr(a[1:].flags), repr(a.flags), a.flags == a.copy().flags")


@pytest.mark.parametrize(
    "text",
    [
        "a.flags.writeable = False; a[0] = 1; a",
        "a.setflags(write=False); a += 1; a",
        "a.setflags(write=False); a.T.flags.writeable, a.copy().flags.writeable",
        "a.flags['W'] = False; a.flags.writeable = True; a[0] = 1; a",
        "a.setflags(False); a[1].setflags(True); a",
        "b = a[1]; b.setflags(False); b.setflags(True); b[:] = 0; a",
        "b = a[1]; b.setflags(False); b.base is a",
        "a.shape = 2, -1; a",
        "a.shape = 5; a",
        "b = a[1:]; b.shape = -1; b[0] = 99; a",
        "a.dtype = 'i4'; a",
        "a.resize(2, 6); a",
        "a.resize((2, 7), refcheck=False); a",
        "b = a.copy('F'); b.resize(2, 4, refcheck=False); b",
        "b = a[1:]; b.resize(3); b",
        "b = a[:, 1]; b.resize(3); b",
        "a.resize(-1); a",
        "a.item(5), a.item(-1), a.item(1, 2), a.item((2, 0)), a.T.item(1)",
        "a.item(12)",
        "a.item(1, 1, 1)",
        "a.getfield('i4', 8)",
        "a.T.setfield(1, 'i4', 4); a",
        "a.T[::2].byteswap(True); a",
        "(a * (1 + 2j)).astype('c8').byteswap().view('u4')",
    ],
)
def test_changes_in_place(text):
    run(text)


def test_a_shape_that_needs_a_copy():
    with pytest.raises(AttributeError, match="reshape"):
        claret.ones((3, 4)).T.shape = 12


@pytest.mark.parametrize("key", ["5", "-1", "12", "2:9:3", "...", "[[1, 11]]", "a.ravel() > 6"])
@pytest.mark.parametrize("view", ["a", "a.T"])
def test_flat(view, key):
    run(f"{view}.flat[{key}]")
    run(f"{view}.flat[{key}] = -1; a")
    if not key.lstrip("-").isdigit():
        run(f"{view}.flat[{key}] = [-1, -2]; a")
        run(f"b = {view}.flat[{key}]; b[...] = 0; a")


def test_flat_as_an_iterator():
    run("f = a.T.flat; next(f), next(f); f.index, f.coords, len(f), [int(e) for e in f], f.coords")
    run("a.T.flat > 4")
    run("xp.asarray(a.T.flat)")


class Tagged(claret.ndarray):
    """A subclass as NumPy's manual writes them."""

    def __new__(cls, shape, tag):
        self = super().__new__(cls, shape, np.int32)
        self.tag = tag
        return self


def test_subclasses():
    class Plain(claret.ndarray):
        pass

    x = claret.arange(3)
    for view in (Plain(x), x.view(Plain), x.view(type=Plain)):
        assert (type(view), view.base is x, type(view + 1)) == (Plain, True, Plain)
        assert type(view.view(claret.ndarray)) is type(claret.array(view, subok=False)) is type(x)
    tagged = Tagged((2, 3), "a")
    assert (tagged.shape, tagged.dtype, tagged.tag) == ((2, 3), np.int32, "a")
    assert claret.ndarray[tuple[int], np.dtype[np.float64]].__origin__ is claret.ndarray


def test_an_array_that_keeps_its_own_view_is_collected():
    x = Tagged(4, "a")
    x.tail = x[1:]
    alive = weakref.ref(x)
    del x
    gc.collect()
    assert alive() is None
