"""Every call that NumPy's signature allows is one that Claret's allows, with the same meaning."""

import inspect
from inspect import Parameter

import claret
import numpy as np
import pytest
from checks import same

OWNERS = {
    "claret": (claret, np),
    "fft": (claret.fft, np.fft),
    "linalg": (claret.linalg, np.linalg),
    "ndarray": (claret.ndarray, np.ndarray),
    "ufunc": (claret.ufunc, np.ufunc),
}
# Claret's name at the same position, where the array API standard has fixed that name.
SYNONYMS = {("clip", "a_min"): "min", ("clip", "a_max"): "max"}
# NumPy's signatures show `out` where these take the first of two arrays.
SYNONYMS |= {(name, "out"): "out1" for name in ("divmod", "frexp", "modf")}
# NumPy's own internals, and the ways to name a ufunc's loop and a product's axes.
LEFT_OUT = {"einsum_call", "signature", "axes", "axis", "keepdims"}


def parameters(function):
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:
        return None


def gaps(name, ours, theirs):
    places = [p.name for p in ours if p.kind <= Parameter.POSITIONAL_OR_KEYWORD]
    names = {p.name for p in ours if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    kinds = {p.kind for p in ours}
    for place, wanted in enumerate(theirs):
        if wanted.kind <= Parameter.POSITIONAL_OR_KEYWORD and Parameter.VAR_POSITIONAL not in kinds:
            own = places[place] if place < len(places) else None
            same_name = own in (wanted.name, SYNONYMS.get((name, wanted.name)))
            if own is None or not (same_name or wanted.kind == Parameter.POSITIONAL_ONLY):
                yield f"{name}: position {place} is {own}, not {wanted.name}"
        is_named = wanted.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
        is_rest = wanted.name in (p.name for p in ours if p.kind == p.VAR_POSITIONAL)
        if is_named and not (wanted.name in names or is_rest or Parameter.VAR_KEYWORD in kinds):
            yield f"{name}: no keyword {wanted.name}"


@pytest.mark.parametrize("owner", OWNERS)
def test_arguments_go_by_numpys_names_and_positions(owner):
    found, compared = [], 0
    for name in (name for name in dir(OWNERS[owner][1]) if not name.startswith("_")):
        ours, theirs = (getattr(module, name, None) for module in OWNERS[owner])
        if ours is theirs or not callable(ours) or not (wanted := parameters(theirs)):
            continue
        if isinstance(theirs, np.ufunc) or name == "einsum_path":
            wanted = [p for p in wanted if p.name not in LEFT_OUT]
        found += gaps(name, parameters(ours), wanted)
        compared += 1
    assert found == []
    assert compared >= 5 or np.lib.NumpyVersion(np.__version__) < "2.4.0"


def test_orders_of_new_arrays():
    host = np.arange(24.0).reshape(2, 3, 4)
    for view in (lambda a: a, lambda a: a.T, lambda a: a.transpose(1, 2, 0)[::-1]):
        want, got = view(host), view(claret.asarray(host))
        for order in "CFAKf":
            same(got.ravel(order), want.ravel(order))
            same(got.flatten(order), want.flatten(order))
            for make in (
                lambda xp, a, o: a.copy(o),
                lambda xp, a, o: a.astype("f4", o),
                lambda xp, a, o: xp.asarray(a, order=o),
                lambda xp, a, o: xp.zeros_like(a, order=o),
                lambda xp, a, o: xp.add(a, 1, order=o),
            ):
                assert make(claret, got, order).strides == make(np, want, order).strides
        same(got.reshape(4, 6, order="A"), want.reshape(4, 6, order="A"))
    for call in (lambda: got.reshape(-1, order="K"), lambda: claret.zeros(2, order="A")):
        with pytest.raises(ValueError, match="order"):
            call()


def test_rules_for_casts():
    x = claret.arange(3.0)
    for call in (
        lambda: x.astype("f4", casting="safe"),
        lambda: claret.concatenate([x, x.astype("f4")], casting="no"),
        lambda: claret.vstack([x, x], dtype=int),
    ):
        with pytest.raises(TypeError):
            call()


def test_a_transform_into_out():
    out = claret.empty(4, complex)
    assert claret.fft.fft(a=claret.ones(4), out=out) is out
    same(out, np.fft.fft(np.ones(4)))
    with pytest.raises(ValueError, match="shape"):
        claret.fft.fft(claret.ones(1), out=out)


@pytest.mark.full
def test_structs_sort_by_their_fields(rng):
    host = np.zeros(30, [("a", "i4"), ("b", "i4"), ("c", "i4")])
    for name in "abc":
        host[name] = rng.integers(0, 3, 30)
    x = claret.asarray(host)
    assert claret.sort(x, order="b").tolist() == np.sort(host, order="b").tolist()
    same(x.argsort(order=["c", "b"]), host.argsort(order=["c", "b"], kind="stable"))
    with pytest.raises(ValueError, match="fields"):
        claret.sort(x, order="d")


def test_files_by_numpys_names(tmp_path):
    claret.save(file=tmp_path / "a.npy", arr=claret.arange(3), allow_pickle=False)
    same(claret.load(file=tmp_path / "a.npy", mmap_mode="r", allow_pickle=True), np.arange(3))
    with pytest.raises(ValueError, match="r\\+"):
        claret.load(tmp_path / "a.npy", "r+")
