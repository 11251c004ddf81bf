"""NumPy's own calls on an Array; DLPack; pickles, files and printing."""

import copy
import ctypes
import pickle
import sys
import time

import claret
import numpy as np
import pytest
from checks import DTYPES, same, sample

HOST = np.float32([[1, 0, 4], [2, 5, 0]])


class Tagged(claret.Array):
    pass


@pytest.fixture
def x():
    return claret.asarray(HOST)


def test_numpy_stays_on_the_device(x):
    for call in [
        lambda a: np.subtract(a, a),
        lambda a: HOST - a,
        lambda a: np.float32(2) - a,
        lambda a: np.subtract(a, a, out=a.copy()),
        np.add.reduce,
        lambda a: np.subtract.outer(a[0], a[1, :0]),
        lambda a: np.sum(a, axis=0),
        lambda a: np.clip(a, a_min=1, a_max=None),
        lambda a: np.concatenate([HOST, a]),
        lambda a: np.add.at(b := a[0].copy(), [0, 0], 1) or b,
    ]:
        same(call(x), call(HOST))
    same(np.zeros(2, like=x), np.zeros(2))


def _halve(number):
    return number / 2


def test_what_claret_lacks(x):
    with pytest.warns(claret.FallbackWarning, match="halve"):
        assert np.frompyfunc(_halve, 1, 1)(x).tolist() == (HOST / 2).tolist()
    with pytest.warns(claret.FallbackWarning, match="polygrid2d"):
        assert np.polynomial.polynomial.polygrid2d(x[0], x[0], [[2]]).tolist() == [[2] * 3] * 3


def test_back_to_numpy(x):
    host = HOST.copy()
    host -= x
    assert (type(host), host.any()) == (np.ndarray, False)
    np.testing.assert_array_equal(np.asarray(x, "f8"), HOST.astype("f8"), strict=True)
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(x, copy=False)


class Producer:
    """Offers a capsule, as a library from before DLPack 1.0 does."""

    def __init__(self, capsule, device):
        self.capsule, self.device = capsule, device

    def __dlpack__(self, stream=None):
        return self.capsule

    def __dlpack_device__(self):
        return self.device


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_dlpack_with_numpy(rng, dtype):
    host = sample(rng, (3, 4), dtype)[::-1, ::2]
    references = sys.getrefcount(host)
    x = claret.from_dlpack(host)
    same(x, host)
    same(claret.from_dlpack(Producer(host.__dlpack__(), (1, 0))), host)
    assert sys.getrefcount(host) == references
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), host, strict=True)


def test_dlpack_on_the_device_shares_memory(x):
    assert x.__dlpack_device__() == (4, x.device.index)
    for shared in (
        claret.from_dlpack(x[::-1]),
        claret.from_dlpack(Producer(x[::-1].__dlpack__(), (4, 0))),
    ):
        assert claret.may_share_memory(shared, x)
        same(shared, HOST[::-1])
    assert not claret.may_share_memory(claret.from_dlpack(x, copy=True), x)
    assert not claret.from_dlpack(claret.broadcast_to(x, (2, 2, 3))).flags.writeable


def test_dlpack_from_another_opencl_library(x):
    """With another deleter, a tensor is no more than a cl_mem and a layout."""
    capsule = x[1, ::-1].__dlpack__()
    pointer_of = ctypes.pythonapi.PyCapsule_GetPointer
    pointer_of.restype, pointer_of.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    deleter = ctypes.c_void_p.from_address(pointer_of(capsule, b"dltensor") + 56)
    Deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
    original, deleted = Deleter(deleter.value), []
    theirs = Deleter(lambda tensor: deleted.append(original(tensor)))
    deleter.value = ctypes.cast(theirs, ctypes.c_void_p).value

    y = claret.from_dlpack(Producer(capsule, (4, 0)), copy=False)
    y[0] = 9
    same(y, np.float32([9, 5, 2]))
    assert (x[1, 2].item(), deleted) == (9, [])
    del y
    deadline = time.monotonic() + 60
    while not deleted and time.monotonic() < deadline:
        time.sleep(0.01)
    assert len(deleted) == 1


def test_dlpack_refusals(x):
    used = Producer(x.__dlpack__(), (4, 0))
    claret.from_dlpack(used)
    for call in [
        lambda: claret.from_dlpack(used),
        lambda: claret.from_dlpack(HOST, copy=False),
        lambda: x.__dlpack__(dl_device=(1, 0), copy=False),
        lambda: x.__dlpack__(dl_device=(2, 0)),
        lambda: claret.broadcast_to(x, (2, 2, 3)).__dlpack__(copy=False),
        claret.empty(1, [("a", "f4")]).__dlpack__,
    ]:
        with pytest.raises(BufferError):
            call()


def test_pickles_and_copies(x):
    tagged = Tagged(x.T)
    tagged.units = ["m"]
    for twin in pickle.loads(pickle.dumps(tagged)), copy.copy(tagged), copy.deepcopy(tagged):
        same(twin, HOST.T)
        assert (type(twin), twin.units, twin.strides) == (Tagged, ["m"], tagged.strides)
        assert not claret.may_share_memory(twin, x)
    assert copy.deepcopy(tagged).units is not tagged.units


def test_a_stored_pickle_loads_and_a_later_format_is_refused():
    stored = b"cclaret._pickling\nrestore\n(I1\ncclaret\nArray\ncnumpy\narange\n(I3\ntRtR."
    same(pickle.loads(stored), [0, 1, 2])
    assert pickle.dumps(claret.empty(0), 0).startswith(
        b"cclaret._pickling\nrestore\np0\n(I1\ncclaret\nArray\n"
    )
    with pytest.raises(pickle.UnpicklingError, match="format 2"):
        pickle.loads(stored.replace(b"(I1", b"(I2"))


def test_files(x, tmp_path):
    claret.save(tmp_path / "x.npy", x)
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), HOST, strict=True)
    same(claret.load(tmp_path / "x.npy"), HOST)
    claret.save(tmp_path / "two.npz", {"é": x, "b": [1, 2]}, compress=True)
    assert (
        list(np.load(tmp_path / "two.npz")) == list(claret.load(tmp_path / "two.npz")) == ["é", "b"]
    )
    (tmp_path / "curve.csv").write_text("q;I\n0,5;40\n1,5;\n")
    options = {"separator": ";", "decimal": ",", "missing": True, "dtype": "f4"}
    same(claret.load(tmp_path / "curve.csv", **options), np.float32([[0.5, 40], [1.5, np.nan]]))
    same(claret.load_all(tmp_path / "curve.csv", **options)["q"], np.float32([0.5, 1.5]))
    with pytest.raises(FileNotFoundError, match="absent.npy"):
        claret.load(tmp_path / "absent.npy")
    with pytest.raises(ValueError, match="extension|\\.npy"):
        claret.save(tmp_path / "x.png", x)


def test_printing(x):
    assert repr(x) == "Array([[1., 0., 4.],\n       [2., 5., 0.]], dtype=float32)"
    assert (str(x), str(x[0, 0]), repr(x[0, 0])) == (str(HOST), "1.0", "Scalar(1., dtype=float32)")
    assert repr(Tagged(x[:0])) == "Tagged([], shape=(0, 3), dtype=float32)"
    assert repr(Tagged.__new__(Tagged)) == "<unbound Tagged>"
    for shape in (2000,), (1 << 21,), (1 << 19, 4), (7, 1 << 18):
        large = np.arange(np.prod(shape), dtype="f4").reshape(shape)
        assert str(claret.asarray(large)) == str(large)
    assert repr(claret.asarray(large)).endswith("shape=(7, 262144), dtype=float32)")
