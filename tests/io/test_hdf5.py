"""HDF5 and NeXus files: those that h5py writes, ours as it reads them, and damaged ones."""

import gzip
import os
import threading

import claret
import h5py
import hdf5plugin
import numpy as np
import pytest
from checks import run_python, same, sample
from frames import NUMBERS, check_frames
from numpy.testing import assert_array_equal

X = np.arange(24, dtype=np.int32).reshape(2, 3, 4)


@pytest.fixture
def path(tmp_path, capfd):
    yield tmp_path / "x.h5"
    assert capfd.readouterr() == ("", "")


def write(path, host, name="data", **options):
    with h5py.File(path, "w") as file:
        file.create_dataset(name, data=host, **options)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", NUMBERS)
def test_dtypes(path, rng, dtype, order):
    host = sample(rng, (3, 9, 11), dtype)
    for options in (
        {},
        {"chunks": (2, 4, 5)},
        {"chunks": (2, 4, 5), "compression": 1, "shuffle": True},
    ):
        write(path, host.astype(host.dtype.newbyteorder(order)), **options)
        same(claret.load(path), host)


STORAGE = {
    "contiguous": {},
    "chunks": {"chunks": (2, 8, 16)},
    "whole chunks": {"chunks": (1, 37, 15)},
    "gzip": {"chunks": (3, 10, 45), "compression": "gzip"},
    "shuffle": {"chunks": (1, 37, 45), "compression": "gzip", "shuffle": True},
    "checksum": {"chunks": (2, 8, 16), "compression": "lzf", "fletcher32": True},
    "lzf": {"chunks": (2, 20, 16), "compression": "lzf", "shuffle": True},
    "scale": {"chunks": (2, 8, 16), "scaleoffset": 0},
    "szip": {"chunks": (2, 8, 16), "compression": "szip"},
    "growing": {"chunks": (16, 64, 64), "maxshape": (None, None, None), "compression": "gzip"},
    "bitshuffle": {"chunks": (1, 37, 45), **hdf5plugin.Bitshuffle()},
    "lz4": {"chunks": (2, 8, 16), **hdf5plugin.LZ4()},
    "zstd": {"chunks": (2, 8, 16), **hdf5plugin.Zstd()},
    "bzip2": {"chunks": (4, 20, 45), **hdf5plugin.BZip2()},
    "blosc": {"chunks": (2, 20, 45), **hdf5plugin.Blosc()},
    "blosc2": {"chunks": (4, 20, 45), **hdf5plugin.Blosc2()},
}


@pytest.mark.parametrize("storage", STORAGE)
def test_frames(path, rng, storage):
    host = rng.poisson(2, (7, 37, 45)).astype(np.uint32)
    host[3] = rng.integers(0, 2**31, (37, 45))  # which a filter may pass over
    write(path, host, **STORAGE[storage])
    check_frames(path, host, rng)


@pytest.mark.parametrize(
    "options", [{}, {"compression": 1, "shuffle": True}, hdf5plugin.Bitshuffle()]
)
def test_large_enough_for_threads_and_mapping(path, rng, options):
    host = rng.integers(0, 50, (5, 700, 1100), np.uint16)
    write(path, host, **options)
    for frames in ..., np.s_[1:4, 100:650], np.s_[:, ::3, 5:9]:
        same(claret.load(path, frames=frames), host[frames])


def test_small_and_odd_datasets(path):
    table = np.zeros(3, [("q", ">f8"), ("n", "u1"), ("at", "<f4", (3,)), ("in", [("z", "c8")])])
    table["q"], table["at"], table["in"]["z"] = [1, 2, 3], [4, 5, 6], 2j
    with h5py.File(path, "w", userblock_size=1024) as file:
        file["scalar"], file["empty"], file["table"], file["plain"] = (
            2.5,
            np.zeros((0, 3)),
            table,
            X,
        )
        file["title"], file["nothing"] = "text", h5py.Empty("f4")
        file.create_dataset("unwritten", (2, 3), "i2", fillvalue=7)
        file.create_dataset("gaps", (5, 3), "i2", chunks=(2, 2), compression=1, fillvalue=7)[0] = 1
        file.create_dataset("holes", (4, 3), "i2", chunks=(2, 3), fillvalue=7)[0] = 1
        file.create_dataset("kinds", data=[0, 4], dtype=h5py.enum_dtype({"a": 0, "b": 4}, ">i2"))
    arrays = {name: array.get() for name, array in claret.load_all(path).items()}
    with h5py.File(path) as file:
        assert set(arrays) == set(file) - {"title", "nothing"}
        for name in arrays.keys() - {"table"}:
            assert_array_equal(arrays[name], file[name][()])
            assert arrays[name].shape == file[name].shape
    for field in "q", "n", "at":
        assert_array_equal(arrays["table"][field], table[field])
    assert_array_equal(arrays["table"]["in"]["z"], table["in"]["z"])
    with pytest.raises(TypeError, match="dataset title: it holds text"):
        claret.load(path, name="title")


def test_names(path):
    with h5py.File(path, "w") as file:
        file["a/b/frames"], file["title"] = X, "text"
        file["hard"], file["soft"] = file["a/b/frames"], h5py.SoftLink("/a/b/frames")
        file["a/ring"] = file["a"]
    same(claret.load(path), X)
    with h5py.File(path, "a") as file:
        file["a/angles"], file["c/frames"] = [0.0, 1.0], X + 1
    listed = r"3 arrays.*: a/b/frames int32 \(2, 3, 4\), c/frames .*, a/angles float64 \(2,\)$"
    with pytest.raises(ValueError, match=listed):
        claret.load(path)
    for name in "/a/b/frames", "a/b/frames", "b/frames", "soft", "a/b/", "a/ring/ring/b/frames":
        same(claret.load(path, name=name), X)
    with pytest.raises(ValueError, match="frames could be a/b/frames or c/frames"):
        claret.load(path, name="frames")
    with pytest.raises(KeyError, match="nothing is named rames; its arrays are: a/b/frames"):
        claret.load(path, name="rames")
    assert list(claret.load_all(path, name="c")) == ["c/frames"]
    everything = claret.load_all(path)
    assert claret.may_share_memory(everything["soft"], everything["hard"])


@pytest.mark.parametrize("style", ["default", "signal", "old", "bytes", "linked"])
def test_nexus(path, style):
    with h5py.File(path, "w") as file:
        file["entry/instrument/counts"], file["entry/data/angle"] = X, [0.0, 1.0]
        data = file["entry/data"]
        data["counts"] = file["entry/instrument/counts"]
        if style == "old":
            data["counts"].attrs["signal"] = 1
        else:
            data.attrs["signal"] = np.array([b"counts"]) if style == "bytes" else "counts"
        if style in ("default", "linked"):
            file["another/data/y"] = X + 1
            file["another/data"].attrs["signal"] = "y"
            file["entry/plot"] = h5py.SoftLink("/entry/data")
            file.attrs["default"] = "entry"
            file["entry"].attrs["default"] = "plot" if style == "linked" else "data"
    same(claret.load(path), X)
    same(claret.load(path, name="entry"), X)


def test_two_signals_need_a_name(path):
    with h5py.File(path, "w") as file:
        for entry in "ab":
            file[f"{entry}/y"] = X
            file[entry].attrs["signal"] = "y"
    with pytest.raises(ValueError, match="2 arrays"):
        claret.load(path)


def test_links(path, monkeypatch):
    other = path.with_name("other.h5")
    write(other, X, "entry/frames")
    for target, name in ("/entry/frames", "link"), ("/entry", "link/frames"):
        with h5py.File(path, "w") as file:
            file["link"] = h5py.ExternalLink(other.name, target)
        assert list(claret.list_arrays(path)) == [name]
        same(claret.load(path), X)
    monkeypatch.chdir(path.parent)
    parts = claret.load_parts(path.name)
    monkeypatch.chdir("/")
    same(next(parts), X)
    other.unlink()
    for name in None, "link", "link/frames":
        with pytest.raises(OSError, match="link to /entry in other.h5, which is missing"):
            claret.load(path, name=name)
    with h5py.File(path, "w") as file:
        file["data"], file["angles"] = h5py.SoftLink("/gone"), [1.0]
    with pytest.raises(ValueError, match=r" data \(unusable\)"):
        claret.load(path)
    with pytest.raises(ValueError, match="link to /gone, which is missing"):
        claret.load_all(path)


@pytest.fixture
def virtual(path):
    """Two files of two frames each, and a fifth frame that nothing is mapped to."""
    layout = h5py.VirtualLayout((5, 3, 4), X.dtype)
    for i in range(2):
        write(path.with_name(f"{i}.h5"), X + 100 * i, **hdf5plugin.Bitshuffle())
        layout[2 * i : 2 * i + 2] = h5py.VirtualSource(f"{i}.h5", "data", X.shape)
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("scan", layout, fillvalue=-1)
    return np.concatenate([X, X + 100, np.full((1, 3, 4), -1, X.dtype)])


def test_virtual_datasets(path, virtual, rng):
    check_frames(path, virtual, rng)


MAPPINGS = {
    "single frames": [(i, i % 2, np.s_[5 - i]) for i in range(6)],
    "from the middle": [(np.s_[:2], 0, np.s_[3:5]), (np.s_[2:], 1, np.s_[1:5])],
    "out of order": [(np.s_[3:], 0, np.s_[:3]), (np.s_[:3], 1, np.s_[:3])],
    "overlapping": [(np.s_[:4], 0, np.s_[:4]), (np.s_[2:], 1, np.s_[:4])],
    "interleaved": [(np.s_[::2], 0, np.s_[:3]), (np.s_[1::2], 1, np.s_[:3])],
    "every other": [(np.s_[:3], 0, np.s_[::2]), (np.s_[3:], 1, np.s_[1::2])],
    "modules": [(np.s_[:, :2], 0, np.s_[:, 1:3]), (np.s_[:, 3:], 1, np.s_[:, :2])],
    "reshaped": [(np.s_[:3], 0, np.s_[:3]), (np.s_[3:], 2, ...)],
    "converted": [(np.s_[:3], 0, np.s_[:3]), (np.s_[3:], 3, np.s_[:3])],
}


@pytest.mark.parametrize("kind", MAPPINGS)
def test_mappings(path, rng, kind):
    hosts = [rng.integers(0, 999, shape, np.int32) for shape in [(6, 5, 4), (6, 5, 4), (15, 4)]]
    hosts.append(hosts[0].astype(">i2"))
    for i, host in enumerate(hosts):
        write(path.with_name(f"{i}.h5"), host, compression=i % 2 or None)
    layout = h5py.VirtualLayout((6, 5, 4), np.int32)
    for place, i, taken in MAPPINGS[kind]:
        layout[place] = h5py.VirtualSource(f"{i}.h5", "data", hosts[i].shape)[taken]
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("scan", layout)
    with h5py.File(path) as file:
        wanted = file["scan"][()]
    check_frames(path, wanted, rng)


def test_more_sources_than_descriptors(path):
    with h5py.File(path, "w") as file:
        frames, columns = (h5py.VirtualLayout((80, 80), int) for _ in range(2))
        for i in range(80):
            write(path.with_name(f"{i}.h5"), np.full(80, i))
            frames[i] = columns[:, i] = h5py.VirtualSource(f"{i}.h5", "data", (80,))
        file.create_virtual_dataset("frames", frames)
        file.create_virtual_dataset("columns", columns)
    source = """
        import resource, sys, pytest, claret
        claret.zeros(1).get()
        resource.setrlimit(resource.RLIMIT_NOFILE, (70, 70))
        assert claret.load(sys.argv[1], name="frames").get()[:, 0].tolist() == list(range(80))
        with pytest.raises(OSError, match="Too many open files"):
            claret.load(sys.argv[1], name="columns")
    """
    run_python(source, path, env=os.environ | {"LC_ALL": "C"})


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (os.unlink, "the file is missing"),
        (lambda source: write(source, X, "other"), "the dataset is missing"),
        (lambda source: write(source, X[:1]), r"it has the shape \(1, 3, 4\)"),
        (lambda source: os.truncate(source, 900), "the HDF5 file is truncated"),
    ],
)
def test_a_bad_source_is_never_fill_values(path, virtual, spoil, words):
    spoil(path.with_name("1.h5"))
    for frames in ..., slice(4):
        with pytest.raises((OSError, ValueError), match=f"scan: its source data in 1.h5: {words}"):
            claret.load(path, frames=frames)
    same(claret.load(path, frames=slice(2)), X)


def test_numbered_sources_and_rings(path):
    def create(file, name, *mappings):
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        for start, pattern in mappings:
            space = h5py.h5s.create_simple((0, 4), (h5py.h5s.UNLIMITED, 4))
            space.select_hyperslab((start, 0), (h5py.h5s.UNLIMITED, 1), (2, 1), (1, 4))
            properties.set_virtual(space, pattern, b"data", h5py.h5s.create_simple((1, 4)))
        h5py.h5d.create(file.id, name, h5py.h5t.STD_I32LE, space, dcpl=properties)

    for i in range(4):
        write(path.with_name(f"{'ab'[i % 2]}{i // 2}.h5"), X[0, :1] + i)
    with h5py.File(path, "w") as file:
        create(file, b"scan", (0, b"a%b.h5"), (1, b"b%b.h5"))
    same(claret.load(path), X[0, 0] + np.arange(4, dtype=np.int32)[:, None])
    path.with_name("a1.h5").unlink()
    with pytest.raises(OSError, match="a1.h5: the file is missing"):
        claret.load(path)
    layout = h5py.VirtualLayout(X.shape, X.dtype)
    layout[:] = h5py.VirtualSource(".", "scan", X.shape)
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("scan", layout)
    with pytest.raises(ValueError, match="ring"):
        claret.load(path)


def test_a_missing_filter_is_named(path):
    with h5py.File(path, "w") as file:
        file.create_dataset(
            "data", (4,), "u1", chunks=(4,), compression=33333, allow_unknown_filter=True
        ).id.write_direct_chunk((0,), b"abcd")
        file.create_dataset("eiger", data=X, **hdf5plugin.Bitshuffle())
    with pytest.raises(claret.UnsupportedError, match=r"\(33333\), which is missing"):
        claret.load(path, name="data")
    source = """
        import sys, pytest, claret
        claret._core._set_package_folders([])
        with pytest.raises(claret.UnsupportedError, match="bitshuffle.*install hdf5plugin|libhdf5"):
            claret.load(sys.argv[1], name="eiger")
    """
    run_python(source, path, env=os.environ | {"HDF5_PLUGIN_PATH": str(path.parent)})


@pytest.mark.parametrize("storage", ["gzip", "checksum", "bitshuffle", "zstd"])
def test_a_damaged_chunk_spoils_only_its_frames(path, rng, storage):
    host = rng.poisson(2, (7, 37, 45)).astype(np.uint32)
    write(path, host, **STORAGE[storage])
    with h5py.File(path) as file:
        chunk = file["data"].id.get_chunk_info_by_coord((6, 0, 0))
    with open(path, "r+b") as file:
        file.seek(chunk.byte_offset + {"bitshuffle": 16, "zstd": 7}.get(storage, 0))
        file.write(b"\xff" * 30)
    same(claret.load(path, frames=slice(6)), host[:6])
    with pytest.raises(ValueError, match="damaged"):
        claret.load(path)


def test_truncated_files(path):
    write(path, X)
    whole = path.read_bytes()
    for length in range(8, len(whole), 97):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="x.h5: the HDF5 file is (truncated|damaged)"):
            claret.load(path)
    for old, new in (b"\r\n", b"\n"), (b"\n", b"\r\n"):
        path.write_bytes(whole.replace(old, new))
        with pytest.raises(ValueError, match="transfer in text mode"):
            claret.load(path)
    path.write_bytes(gzip.compress(whole))
    same(claret.load(path), X)


def test_sizes_are_checked_first(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("data", (2**24, 2**24), "f4", chunks=(64, 64))
    with pytest.raises(MemoryError):
        claret.load(path)
    with pytest.raises(ValueError, match="more than the limit"):
        claret.load(path, frames=0, limit=1 << 20)
    assert claret.load(path, frames=np.s_[-2:, -3:]).shape == (2, 3)


def test_a_file_that_is_being_written(path):
    with h5py.File(path, "w") as file:
        file["data"] = X
        file.flush()
        with pytest.raises(OSError, match="open for writing"):
            claret.load(path)


def test_beside_h5py_on_other_threads(path, rng):
    host = rng.poisson(2, (7, 37, 45))
    write(path, host, chunks=(1, 5, 9), fletcher32=True)
    wrong = []

    def read(load):
        try:
            for _ in range(15):
                assert_array_equal(load(), host)
        except Exception as error:
            wrong.append(error)

    with h5py.File(path) as file:
        loads = [lambda: file["data"][()], lambda: claret.load(path).get()] * 2
        threads = [threading.Thread(target=read, args=[load]) for load in loads]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        parts = claret.load_parts(path)
        assert h5py.h5f.get_obj_count(types=h5py.h5f.OBJ_FILE) == 1  # ours is another library's
        parts.close()
    assert not wrong


@pytest.mark.parametrize("compress", [False, True])
def test_h5py_reads_ours(path, rng, compress):
    arrays = {f"all/{np.dtype(dtype)}": sample(rng, (3, 5, 7), dtype) for dtype in NUMBERS}
    arrays |= {"größe": np.float32(2), "none": np.zeros((2, 0)), "turned": X.T}
    table = np.array([(1, 2.5), (3, 4.5)], claret.struct_dtype("pair", [("n", "u1"), ("x", "f4")]))
    claret.save(path, arrays | {"table": table}, compress=compress)
    loaded = claret.load_all(path)
    with h5py.File(path) as file:
        for name, host in arrays.items():
            assert_array_equal(file[name][()], host, strict=True)
            same(loaded[name], host)
        assert file["table"][()].tolist() == loaded["table"].get().tolist() == table.tolist()
        assert file["turned"].compression == ("gzip" if compress else None)


def test_nexus_is_written_with_its_attributes(path):
    path = path.with_suffix(".nxs")
    claret.save(path, {"counts": X, "angle": np.arange(2.0), "entry/sample/t": np.ones(1)})
    with h5py.File(path) as file:
        entry = file[file.attrs["default"]]
        data = entry[entry.attrs["default"]]
        assert (entry.attrs["NX_class"], data.attrs["NX_class"]) == ("NXentry", "NXdata")
        assert_array_equal(data[data.attrs["signal"]], X)
        assert list(data) == ["angle", "counts"]
        assert "t" in entry["sample"]
    same(claret.load(path), X)


def test_names_that_clash_leave_the_old_file(path):
    path.write_text("old")
    with pytest.raises(ValueError, match="no dataset can be named /a/b"):
        claret.save(path, {"a": X, "a/b": X})
    assert path.read_text() == "old"
    assert os.listdir(path.parent) == [path.name]
