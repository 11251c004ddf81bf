"""Scans in parts, and what TIFF and HDF5 share: atomic saves and missing libraries."""

import os

import claret
import h5py
import numpy as np
import pytest
import tifffile
from checks import run_python, same
from numpy.testing import assert_array_equal

SCAN = np.random.default_rng(5).poisson(900, (11, 13, 17)).astype(np.uint16)
CONTAINERS = ["x.h5", "x.nxs", "x.tif"]


def peer_reads(path):
    if path.suffix == ".tif":
        return tifffile.imread(path)
    with h5py.File(path) as file:
        return file["data" if path.suffix == ".h5" else "entry/data/data"][()]


@pytest.mark.parametrize("name", ["x.h5", "x.tif", "x.npy", "x.npz"])
def test_parts_along_each_axis(tmp_path, name):
    path = tmp_path / name
    claret.save(path, np.asfortranarray(SCAN), compress=name != "x.npy")
    for frames, axis, length in (..., 0, 4), (np.s_[1::2, 2:], 1, 5), (3, -1, 17), (..., 2, None):
        parts = claret.load_parts(path, frames=frames, axis=axis, length=length)
        wanted = SCAN[frames]
        assert (parts.shape, parts.dtype) == (wanted.shape, wanted.dtype)
        pieces = np.split(wanted, range(parts.length, wanted.shape[axis], parts.length), axis)
        assert len(parts) == len(pieces)
        for part, piece in zip(list(parts), pieces, strict=True):
            same(part, piece)
    assert list(claret.load_parts(path, frames=slice(0))) == []


def test_a_scan_of_many_times_the_memory(tmp_path):
    """The pool's limit stands for a small device."""
    host = np.random.default_rng(0).integers(0, 99, (96, 256, 256), np.uint16)
    claret.save(tmp_path / "x.tif", host)
    pool = claret.Pool(limit=host.nbytes // 3)
    queue = claret.Queue(pool=pool)
    with pytest.raises(MemoryError):
        claret.load(tmp_path / "x.tif", device=queue)
    parts = claret.load_parts(tmp_path / "x.tif", length=4, device=queue)
    claret.save_parts(tmp_path / "y.h5", (part + 1 for part in parts))
    assert_array_equal(peer_reads(tmp_path / "y.h5"), host + 1)


def test_mistakes_in_frames(tmp_path):
    path = tmp_path / "x.h5"
    claret.save(path, SCAN)
    for options, error, words in [
        ({"frames": 11}, IndexError, "11 is out of range for axis 0"),
        ({"frames": (0, 0, 0, 0)}, IndexError, "too many"),
        ({"frames": np.s_[::-1]}, ValueError, "forwards"),
        ({"frames": [1, 2]}, TypeError, "integers and slices"),
        ({"frames": (None,)}, ValueError, "integers and slices"),
        ({"axis": 3}, np.exceptions.AxisError, "axis 3"),
        ({"length": 0}, ValueError, "at least 1"),
    ]:
        with pytest.raises(error, match=words):
            claret.load_parts(path, **options)
    (tmp_path / "t.txt").write_text("1 2\n3 4\n")
    with pytest.raises(ValueError, match="a table has no frames"):
        claret.load(tmp_path / "t.txt", frames=0)


def test_the_usual_part_is_bounded_and_ends_with_a_chunk(tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file.create_dataset("data", (10**6, 500, 500), "u2", chunks=(7, 50, 50))
    parts = claret.load_parts(tmp_path / "x.h5")
    assert parts.length % 7 == 0
    assert 0 < parts.length * 500 * 500 * 2 <= 128 << 20


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("name", CONTAINERS)
def test_a_scan_from_file_to_file(tmp_path, name, compress):
    path = tmp_path / name
    claret.save(path, SCAN)
    claret.save_parts(path, (p + 1 for p in claret.load_parts(path, length=2)), compress=compress)
    assert_array_equal(peer_reads(path), SCAN + 1, strict=True)
    same(claret.load(path), SCAN + 1)


@pytest.mark.parametrize("name", ["x.h5", "x.tif"])
def test_a_part_may_be_empty_or_be_overwritten_at_once(tmp_path, name):
    def parts():
        yield SCAN[:0]
        room = claret.empty((1, 13, 17), np.uint16)
        for frame in SCAN:
            room[0] = frame
            yield room

    claret.save_parts(tmp_path / name, parts())
    assert_array_equal(peer_reads(tmp_path / name), SCAN, strict=True)


def test_several_names(tmp_path):
    parts = [{"a": SCAN[i : i + 4], "b": SCAN[i : i + 4, :2]} for i in range(0, 11, 4)]
    claret.save_parts(tmp_path / "x.h5", parts)
    same(claret.load(tmp_path / "x.h5", name="b"), SCAN[:, :2])
    with pytest.raises(ValueError, match="must follow one another"):
        claret.save_parts(tmp_path / "x.tif", parts)
    claret.save_parts(tmp_path / "x.tif", [{name: p[name]} for name in "ab" for p in parts])
    same(claret.load(tmp_path / "x.tif", name="a"), SCAN)
    same(claret.load(tmp_path / "x.tif", name="b"), SCAN[:, :2])


@pytest.mark.parametrize("name", ["x.h5", "x.tif"])
def test_a_failure_leaves_the_old_file(tmp_path, name):
    path = tmp_path / name
    path.write_text("old")
    descriptors = len(os.listdir("/proc/self/fd"))
    for parts, error, words in [
        ((SCAN[: 1 // i] for i in (1, 0)), ZeroDivisionError, "zero"),
        ([SCAN, SCAN[:, 1:]], ValueError, r"shape \(11, 12, 17\) cannot follow"),
        ([SCAN, SCAN.astype(int)], ValueError, "int64 .* cannot follow one of uint16"),
        ([1.5], ValueError, "needs an axis"),
        (SCAN, TypeError, "iterable of parts"),
    ]:
        with pytest.raises(error, match=words):
            claret.save_parts(path, parts)
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == [name]
    assert len(os.listdir("/proc/self/fd")) <= descriptors + 1  # libhdf5's copy keeps one


def test_where_they_cannot_be_written(tmp_path):
    with pytest.raises(ValueError, match="cannot be written in parts"):
        claret.save_parts(tmp_path / "x.npy", [SCAN])
    with pytest.raises(ValueError, match="take no .gz"):
        claret.save(tmp_path / "x.h5.gz", SCAN)
    (tmp_path / "null.tif").symlink_to(os.devnull)
    with pytest.raises(ValueError, match="pipe or a device"):
        claret.save(tmp_path / "null.tif", SCAN)


def test_a_full_disk_and_a_kill_leave_the_old_file(tmp_path, capfd):
    for name in CONTAINERS:
        (tmp_path / name).write_text("old")
    source = """
        import errno, os, resource, signal, sys, numpy as np, pytest, claret
        scan = claret.asarray(np.random.default_rng(0).integers(0, 9999, (8, 99, 99), np.uint16))
        claret.save_parts("whole.h5", [scan])
        os.remove("whole.h5")
        for size in 0, 1000, 20000, 99000:
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
            for name in sys.argv[1:]:
                for compress in False, True:
                    for save, data in (claret.save, scan), (claret.save_parts, [scan, scan]):
                        with pytest.raises(OSError, match=name) as raised:
                            save(name, data, compress=compress)
                        assert raised.value.errno == errno.EFBIG, raised.value
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        claret.save("whole.h5", scan)
        assert (claret.load("whole.h5").get() == scan.get()).all()
        os.remove("whole.h5")
        claret.save_parts(sys.argv[1], (os._exit(0) if i == 3 else scan for i in range(4)))
    """
    run_python(source, *CONTAINERS, cwd=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        CONTAINERS, "old"
    )


def test_a_cards_way_in_pieces_and_an_exit_while_reading(tmp_path):
    """Pieces are 64 chunks of CLARET_STAGING, so here 4 KiB."""
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file.create_dataset("data", data=np.tile(SCAN, (9, 1, 1)), chunks=(4, 5, 6), compression=1)
    source = """
        import h5py, numpy as np, claret
        host = h5py.File("x.h5")["data"][()]
        claret.save("x.tif", host)
        for name in "x.h5", "x.tif":
            for frames in ..., np.s_[3:90:2], np.s_[1::5, 2:], np.s_[2:3]:
                assert (claret.load(name, frames=frames).get() == host[frames]).all()
        parts = claret.load_parts("x.h5", length=40)
        assert (next(parts).get() == host[:40]).all()
    """
    run_python(source, cwd=tmp_path, env=os.environ | {"CLARET_STAGING": "from=256,chunk=64"})


def test_a_missing_library_says_what_to_install(tmp_path):
    source = """
        import pytest, claret
        for name, words in ("x.h5", "pip install h5py"), ("x.tif", "pip install pillow"):
            with pytest.raises(claret.UnsupportedError, match=words):
                claret.save(name, [1])
    """
    absent = {"CLARET_HDF5": "/no/libhdf5.so", "CLARET_LIBTIFF": "libm.so.6"}
    run_python(source, cwd=tmp_path, env=os.environ | absent)
    assert not os.listdir(tmp_path)
