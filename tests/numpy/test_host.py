"""What NumPy does on the host: files that only it reads, and functions that Claret lacks."""

import builtins
import os
from collections.abc import Iterable

import claret
import numpy as np
import pytest
import scipy.ndimage
from checks import run_python, same
from claret.scipy import ndimage, sparse, special


def test_save_adds_the_extension_as_numpy_does(tmp_path):
    for name in "run", "run_0.25", "t=1.5e-3":
        claret.save(tmp_path / name, claret.arange(3))
        same(claret.load(tmp_path / f"{name}.npy"), np.arange(3))


def test_an_archive_reads_as_numpys(tmp_path):
    claret.savez(tmp_path / "plain", x=claret.arange(3))
    claret.savez(tmp_path / "mixed", x=claret.arange(3), title="run 7")
    for name, files in ("plain", ["x"]), ("mixed", ["x", "title"]):
        with claret.load(tmp_path / f"{name}.npz") as archive:
            assert archive.files == files
            same(archive["x"], np.arange(3))
    assert archive["title"] == "run 7"


def test_a_pickle_in_a_file_is_not_run_unless_allowed(tmp_path):
    np.save(tmp_path / "settings.npy", {"steps": 3})
    with pytest.raises(ValueError, match="allow_pickle"):
        claret.load(tmp_path / "settings.npy")
    assert claret.load(tmp_path / "settings.npy", allow_pickle=True).item() == {"steps": 3}


class Degrees(np.ndarray):
    def __array_ufunc__(self, ufunc, method, *inputs):
        return ufunc(*(np.radians(np.asarray(x)) if x is self else np.asarray(x) for x in inputs))


def in_place(xp):
    host, places = np.zeros(3), xp.asarray([0, 0, 2])
    assert xp.add(places, 1, out=host) is host
    xp.add.at(host, places, 1)
    xp.cumsum(host, out=host)
    xp.clip(host, 4, 6, host)
    return host


@pytest.mark.filterwarnings("ignore::claret.FallbackWarning")
@pytest.mark.parametrize(
    "call",
    [
        lambda xp: xp.array(["H", "He", "Li"])[xp.asarray([2, 0])],
        lambda xp: xp.unique(["b", "a", "b"], return_inverse=True)[1],
        lambda xp: xp.where(xp.asarray([True, False]), "up", "down"),
        lambda xp: xp.isin(["a", "b"], ["b"]),
        lambda xp: xp.zeros(2, object),
        lambda xp: xp.asarray([1, 2]).astype(str),
        lambda xp: xp.asarray([1.5]).astype(">f4").tobytes(),
        lambda xp: xp.array([1, 2], ">i2").tobytes(),
        lambda xp: xp.ones(2, ">f4").tobytes(),
        lambda xp: xp.arange(3, dtype=">i2").tobytes(),
        lambda xp: xp.asarray([1, 2], "u1").view(">u2"),
        lambda xp: xp.zeros(2, [("tensor", "f4", (2, 2))])["tensor"],
        in_place,
        lambda xp: xp.mean(xp.ma.masked_where(xp.asarray([False, True]), xp.asarray([1.0, 9.0]))),
        lambda xp: (xp.asarray([1, 2]) * np.ma.array([3, 4], mask=[0, 1])).sum(),
        lambda xp: xp.ma.isMaskedArray(xp.asarray([1])),
        lambda xp: xp.mean(pytest.importorskip("pandas").Series([1, np.nan])),
        lambda xp: xp.sin(np.array([90.0]).view(Degrees)),
        lambda xp: xp.asarray([2.0]) * np.array([90.0]).view(Degrees),
    ],
)
def test_numpy_makes_the_calls_that_no_device_can(call):
    np.testing.assert_array_equal(np.asarray(call(claret)), call(np), strict=True)


def test_strings_are_refused_where_the_host_is_forbidden(monkeypatch):
    monkeypatch.setenv("CLARET_FALLBACK", "error")
    with pytest.raises(claret.UnsupportedError, match="array runs on the host"):
        claret.array(["a"])


@pytest.mark.filterwarnings("ignore::claret.FallbackWarning")
def test_scipy_makes_the_calls_that_claret_lacks(monkeypatch):
    mask = np.pad(np.ones((3, 3), bool), 1)
    found = ndimage.distance_transform_edt(claret.asarray(mask))
    same(found, scipy.ndimage.distance_transform_edt(mask))
    assert special.comb(5, 2, exact=True) == 10
    doubled = sparse.kron(sparse.csr_array(claret.asarray([[2.0]])), np.eye(2))
    same(sparse.linalg.spsolve(sparse.csr_array(doubled), claret.asarray([2.0, 4.0])), [1.0, 2.0])
    assert not hasattr(special, "no_such_function")
    monkeypatch.setenv("CLARET_FALLBACK", "error")
    with pytest.raises(claret.UnsupportedError, match=r"scipy\.special\.ellipk"):
        special.ellipk(found)


def test_records_with_a_vector_sort_by_a_field():
    host = np.array([(2, (0, 0)), (1, (5, 2)), (1, (5, 1))], [("x", "i8"), ("v", "i8", 2)])
    same(claret.argsort(claret.asarray(host), order="x"), [2, 1, 0])


def test_a_scalar_does_not_pass_for_a_sequence():
    x = claret.asarray([1.5])[0]
    assert not isinstance(x, Iterable)
    assert not hasattr(x, "__len__")
    assert not hasattr(x, "__iter__")
    same(claret.asarray([x, x]), [1.5, 1.5])


def test_a_star_import_hides_only_the_builtins_that_numpys_does():
    names = {}
    exec("from claret import *", names)
    assert {"zeros", "polynomial", "Queue"} <= names.keys()
    assert names.keys() & vars(builtins).keys() <= set(np.__all__)


CALLS = """
    import warnings, claret, numpy as np, scipy.special
    x = claret.asarray([[0.5, 0.25], [0.0, 0.125]])
    calls = (
        lambda x: np.polynomial.polynomial.polyval2d(x, x, [[1, 2]]),
        scipy.special.ellipk,
        lambda x: np.sort(np.linalg.eigvals(x)),
        np.median,
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for call in calls * 2:
            try:
                np.testing.assert_allclose(call(x), call(x.get()))
            except claret.UnsupportedError as error:
                print("refused", str(error).split()[0])
    for warning in caught:
        assert (warning.category, warning.filename) == (claret.FallbackWarning, "<string>")
        print("warned", str(warning.message).split()[0])
    """
NAMES = ["numpy.polynomial.polynomial.polyval2d", "ellipk", "linalg.eigvals"]


@pytest.mark.full
@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", [f"warned {name}" for name in NAMES]),
        ("error", [f"refused {name}" for name in NAMES] * 2),
    ],
)
def test_work_on_the_host_is_announced_once_or_refused(setting, expected):
    environment = {**os.environ, "CLARET_KERNEL_SHAPE": "gpu", "CLARET_FALLBACK": setting}
    assert run_python(CALLS, env=environment).splitlines() == expected


def test_records_are_not_written_with_padding_that_was_not_asked_for(tmp_path):
    packed, snug = [("id", "u1"), ("x", "f8")], [("id", "i8"), ("x", "f8")]
    with pytest.raises(ValueError, match="padding"):
        claret.zeros(2, packed).tofile(tmp_path / "packed")
    assert not (tmp_path / "packed").exists()
    for dtype in snug, claret.struct_dtype("Labelled", packed):
        claret.asarray(np.ones(2, dtype)).tofile(tmp_path / "records")
        np.testing.assert_array_equal(np.fromfile(tmp_path / "records", dtype), np.ones(2, dtype))
