"""An .npy file of a MiB or more stays open while it is read, and one of over 4 MiB is written in
pieces."""

import claret
import numpy as np
import pytest

MIB = 1 << 20


def random_bytes(count):
    return np.random.default_rng(count).integers(0, 256, count, np.uint8)


@pytest.mark.parametrize("file_bytes", [MIB - 1, MIB, 5 * MIB + 3])
def test_both_sides_of_the_threshold(tmp_path, file_bytes):
    path, host = tmp_path / "x.npy", random_bytes(file_bytes - 128)
    np.save(path, host)
    assert path.stat().st_size == file_bytes
    assert np.array_equal(claret.load(path).get(), host)
    assert np.array_equal(claret.load(path, frames=np.s_[5::1001]).get(), host[5::1001])
    assert claret.list_arrays(path) == {"data": (host.shape, host.dtype)}
    with pytest.raises(ValueError, match="more than the limit"):
        claret.load(path, limit=MIB // 2)
    with path.open("r+b") as file:
        file.truncate(file_bytes - 1)
    with pytest.raises(ValueError, match="cut off"):
        claret.load(path)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<i4", ">i2", ">c16", "?", "u1,>i4"])
def test_every_kind_of_element(tmp_path, dtype, order):
    host = random_bytes(11 * 317 * 400 * np.dtype(dtype).itemsize) % 100
    host = host.view(dtype).reshape((11, 317, 400), order=order)
    np.save(tmp_path / "x.npy", host)
    for frames in ..., np.s_[3], np.s_[2:9:3, 5:, ::7]:
        got = claret.load(tmp_path / "x.npy", frames=frames).get()
        assert got.shape == host[frames].shape
        assert (got == host[frames].astype(got.dtype)).all()
    parts = [part.get() for part in claret.load_parts(tmp_path / "x.npy", length=4)]
    assert (np.concatenate(parts) == host.astype(got.dtype)).all()


def test_a_frame_of_a_file_that_no_memory_holds(tmp_path):
    shape = (1 << 20, 512, 512)
    sparse = np.lib.format.open_memmap(tmp_path / "x.npy", "w+", np.uint32, shape)
    sparse[-2] = 7
    del sparse
    frame = claret.load(tmp_path / "x.npy", frames=-2)
    (tmp_path / "x.npy").unlink()
    assert (frame.get() == 7).all()


@pytest.mark.parametrize("count", [4 * MIB, 4 * MIB + 6, 9 * MIB])
def test_saving_in_pieces(tmp_path, count):
    host = random_bytes(count).view(np.uint16)
    array, rows = claret.asarray(host), host[1 : 1 + (len(host) - 1) // 2 * 2].reshape(-1, 2)
    padded = np.zeros(count // 8, np.dtype("u1,u4", align=True))
    padded["f0"], padded["f1"] = host[: len(padded)] >> 8, host[-len(padded) :]
    cases = {
        "whole": (array, host),
        "fortran": (array[1 : 1 + rows.size].reshape(-1, 2).T, rows.T),
        "reversed": (array[::-1], host[::-1]),
        "padded": (claret.asarray(padded), padded.astype("u1,u4")),
    }
    claret.save(tmp_path / "x.npz", {name: ours for name, (ours, _) in cases.items()})
    with np.load(tmp_path / "x.npz") as archive:
        for name, (ours, expected) in cases.items():
            claret.save(tmp_path / "x.npy", ours)
            assert np.array_equal(np.load(tmp_path / "x.npy"), expected), name
            assert np.array_equal(archive[name], expected), name
