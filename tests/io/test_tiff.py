"""TIFF files: those that tifffile and Pillow write, ours as they read them, and damaged ones."""

import gzip
import os
import struct

import claret
import numpy as np
import pytest
import tifffile
from checks import same, sample
from frames import NUMBERS, check_frames, survives_damage
from PIL import Image

GRAY = {"photometric": "minisblack"}


@pytest.fixture
def path(tmp_path, capfd):
    yield tmp_path / "x.tif"
    assert capfd.readouterr() == ("", "")


def counts(rng, *shape):
    return rng.poisson(900, shape).astype(np.uint16)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", NUMBERS)
def test_dtypes(path, rng, dtype, order):
    host = sample(rng, (3, 19, 21), dtype)
    for layout in {}, {"tile": (16, 16)}, {"compression": "zlib", "rowsperstrip": 4}:
        tifffile.imwrite(path, host, byteorder=order, **GRAY, **layout)
        same(claret.load(path), host)


@pytest.mark.parametrize("predictor", [False, True])
@pytest.mark.parametrize("compression", ["lzw", "zlib", "deflate", "packbits", "zstd", "lzma"])
def test_compressions(path, rng, compression, predictor):
    for host in counts(rng, 5, 40, 50), rng.normal(size=(5, 40, 50)).astype(np.float32):
        for layout in {"rowsperstrip": 7, "bigtiff": True}, {"tile": (16, 32), "byteorder": ">"}:
            predicts = predictor and compression != "packbits"
            tifffile.imwrite(path, host, compression=compression, predictor=predicts, **layout)
            same(claret.load(path), host)


@pytest.mark.parametrize("dtype", ["i1", ">u2", "i4", ">i4"])
def test_differences(path, rng, dtype):
    for shape, options in ((2, 20, 33), GRAY), ((20, 33, 3), {"photometric": "rgb"}):
        host = rng.integers(-(2**31), 2**31, shape).astype(dtype)
        tifffile.imwrite(path, host, compression="lzw", predictor=2, rowsperstrip=7, **options)
        check_frames(path, host.astype(host.dtype.newbyteorder("=")), rng)
    tifffile.imwrite(path, host[..., 0], compression="packbits", predictor=2)
    with pytest.raises(claret.UnsupportedError, match="PackBits with a predictor"):
        claret.load(path)


LAYOUTS = {
    "one run": {},
    "no description": {"metadata": None},
    "big": {"bigtiff": True, "byteorder": ">"},
    "strips": {"compression": "lzw", "rowsperstrip": 5},
    "tiles": {"tile": (16, 16)},
    "only the first page's tags": {"truncate": True},
    "ImageJ": {"imagej": True, "metadata": {"axes": "ZYX"}},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_frames(path, rng, layout):
    host = counts(rng, 7, 37, 45)
    tifffile.imwrite(path, host, **LAYOUTS[layout])
    check_frames(path, host, rng)


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"tile": (256, 256)}])
def test_large_enough_for_threads_and_mapping(path, rng, options):
    host = rng.integers(0, 50, (5, 700, 1100), np.uint16)
    tifffile.imwrite(path, host, byteorder=">", **options)
    for frames in ..., np.s_[1:4, 100:650], np.s_[:, ::3, 5:9], np.s_[::2, :, ::2]:
        same(claret.load(path, frames=frames), host[frames])


@pytest.mark.parametrize(
    "shape", [(9,), (1, 9), (9, 1), (1, 1, 5, 6), (2, 1, 3, 5, 6), (5, 6, 1), (2, 5, 1, 6), (1,)]
)
def test_described_shapes(path, rng, shape):
    host = counts(rng, *shape)
    tifffile.imwrite(path, host, **(GRAY if host.ndim > 1 else {}))
    same(claret.load(path), host)
    same(claret.load(path, frames=-1), host[-1])


@pytest.mark.parametrize("options", [{}, {"tile": (16, 16), "compression": "lzw"}])
def test_colours(path, rng, options):
    for shape, planes in ((2, 20, 21, 3), "contig"), ((2, 3, 20, 21), "separate"):
        host = counts(rng, *shape)
        for metadata in {}, None:
            tifffile.imwrite(
                path, host, photometric="rgb", planarconfig=planes, metadata=metadata, **options
            )
            check_frames(path, host, rng)


def test_jpeg_gives_rgb(path):
    y, x = np.mgrid[:48, :64]
    tifffile.imwrite(path, np.dstack([3 * x, 4 * y, x + y]).astype(np.uint8), compression="jpeg")
    assert (
        np.abs(claret.load(path).get().astype(int) - tifffile.imread(path)).max() <= 5
    )  # by the decoder


def test_imagej_hyperstacks(path, rng):
    for shape, axes in ((2, 3, 2, 8, 9), "TZCYX"), ((4, 1, 2, 8, 9), "TZCYX"), ((8, 9), "YX"):
        for truncate in False, True:
            tifffile.imwrite(
                path, counts(rng, *shape), imagej=True, metadata={"axes": axes}, truncate=truncate
            )
            same(claret.load(path), tifffile.imread(path))


def handmade(path, rows, bits, order, signed):
    """One strip of samples that are packed from each byte's highest bit."""
    if bits == 24:
        name = "little" if order == "<" else "big"
        data = b"".join(int(v).to_bytes(3, name, signed=signed) for v in rows.flat)
    else:
        places = (rows[..., None].astype(np.int64) >> np.arange(bits)[::-1]) & 1
        data = np.packbits(places.reshape(len(rows), -1).astype(np.uint8), axis=1).tobytes()
    tags = {256: rows.shape[1], 257: len(rows), 258: bits, 259: 1, 262: 1, 273: 8}
    tags |= {278: len(rows), 279: len(data), 339: 1 + signed}
    data += b"\0" * (len(data) % 2)
    head = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(data))
    entries = b"".join(struct.pack(order + "HHII", tag, 4, 1, value) for tag, value in tags.items())
    path.write_bytes(head + data + struct.pack(order + "H", len(tags)) + entries + bytes(4))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("bits", "dtype"),
    [(2, "u1"), (4, "i1"), (10, "u2"), (12, "u2"), (12, "i2"), (24, "i4"), (27, "u4")],
)
def test_packed_samples(path, rng, bits, dtype, order):
    signed = dtype[0] == "i"
    host = (rng.integers(0, 2**bits, (6, 11)) - signed * 2 ** (bits - 1)).astype(dtype)
    handmade(path, host, bits, order, signed)
    if not signed:
        same(claret.asarray(tifffile.imread(path)), host)
    same(claret.load(path), host)
    same(claret.load(path, frames=np.s_[2:5, 3:]), host[2:5, 3:])


@pytest.mark.parametrize("compression", [None, "group4", "tiff_lzw"])
def test_pillows_bilevel_pages(path, rng, compression):
    host = rng.random((3, 30, 43)) < 0.3
    first, *others = map(Image.fromarray, host)
    first.save(path, save_all=True, append_images=others, compression=compression)
    same(claret.load(path), host)


def test_pages_that_differ(path, rng):
    a, b = counts(rng, 4, 20, 30), rng.normal(size=(2, 5, 6))
    with tifffile.TiffWriter(path) as file:
        file.write(a[0])
        file.write(b[0])
        file.write(a[1], compression="lzw", rowsperstrip=3)
        file.write(a[2], tile=(16, 16))
        file.write(b[1])
        file.write(a[3], metadata=None)
    with pytest.raises(ValueError, match=r"stack0 uint16 \(4, 20, 30\), stack1 float64 \(2, 5, 6"):
        claret.load(path)
    check_frames(path, a, rng, name="stack0")
    same(claret.load_all(path)["stack1"], b)
    with pytest.raises(KeyError, match="nothing is named x; its arrays are: stack0"):
        claret.load(path, name="x")


def test_named_series_and_thumbnails(path, rng):
    a, b = counts(rng, 5, 20, 30), counts(rng, 2, 20, 30)
    with tifffile.TiffWriter(path) as file:
        file.write(a, truncate=True, metadata={"name": "scan", "more": {"shape": [1]}})
        file.write(b, metadata={"name": "flats"})
    assert claret.list_arrays(path) == {"scan": (a.shape, a.dtype), "flats": (b.shape, b.dtype)}
    same(claret.load(path, name="scan"), a)
    same(claret.load(path, name="flats"), b)
    with tifffile.TiffWriter(path) as file:
        file.write(a[0, ::4, ::4], subfiletype=1)
        file.write(a)
    same(claret.load(path), a)


def test_a_description_that_was_copied_with_one_page(path, rng):
    host = counts(rng, 20, 30)
    for description in '{"shape": [7, 20, 30]}', "ImageJ=1.53\nimages=7\n", '{"shape": [3, 4]}':
        tifffile.imwrite(path, host, description=description, metadata=None)
        same(claret.load(path), host)


def test_gzip_and_pipes(path, rng):
    host = counts(rng, 2, 20, 30)
    tifffile.imwrite(path, host)
    reader, writer = os.pipe()
    os.write(writer, gzip.compress(path.read_bytes()))
    os.close(writer)
    same(claret.load(f"/dev/fd/{reader}"), host)
    os.close(reader)


def test_a_range_is_read_without_the_rest(path, rng):
    host = counts(rng, 6, 20, 30)
    tifffile.imwrite(path, host, compression="zlib")
    with tifffile.TiffFile(path) as file:
        spoilt = file.pages[4].dataoffsets[0]
    with open(path, "r+b") as file:
        file.seek(spoilt)
        file.write(bytes(50))
    same(claret.load(path, frames=slice(4)), host[:4])
    with pytest.raises(ValueError, match="x.tif: the TIFF file is damaged"):
        claret.load(path)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_truncation_is_refused(path, rng, layout):
    host = counts(rng, 5, 17, 18)
    tifffile.imwrite(path, host, **LAYOUTS[layout])
    whole = path.read_bytes()
    for length in range(8, len(whole), 23):
        path.write_bytes(whole[:length])
        try:
            loaded = claret.load(path)
        except ValueError as error:
            assert "truncated" in str(error)
        else:  # only padding or a tag's value was lost
            same(loaded, host)


@pytest.mark.parametrize("layout", ["one run", "strips", "tiles", "big"])
def test_damage(path, rng, layout):
    tifffile.imwrite(path, counts(rng, 2, 9, 10), **LAYOUTS[layout])
    survives_damage(path, rng)


def test_pages_in_a_ring(path, rng):
    handmade(path, np.ones((2, 2), np.uint8), 4, "<", False)
    whole = path.read_bytes()
    path.write_bytes(whole[:-4] + whole[4:8])
    with pytest.raises(ValueError, match="ring"):
        claret.load(path)


def test_what_cannot_be_decoded_is_named(path, rng):
    tifffile.imwrite(path, counts(rng, 20, 30), compression="jpeg2000")
    with pytest.raises(claret.UnsupportedError, match=r"JPEG 2000 \(34712\)"):
        claret.load(path)


def test_sizes_are_checked_first(path, rng):
    tifffile.imwrite(path, counts(rng, 5, 20, 30), compression="zlib")
    with pytest.raises(ValueError, match="6000 bytes, more than the limit"):
        claret.load(path, limit=5999)
    assert claret.load(path, limit=5999, frames=slice(4)).shape == (4, 20, 30)
    tifffile.imwrite(path, counts(rng, 20, 30), compression="zlib", metadata=None)
    with tifffile.TiffFile(path, mode="r+b") as file:
        for name in "ImageWidth", "ImageLength", "RowsPerStrip":
            file.pages[0].tags[name].overwrite(2**22)
    with pytest.raises(MemoryError):
        claret.load(path)


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("dtype", NUMBERS)
def test_tifffile_reads_ours(path, rng, dtype, compress):
    for shape in (), (7,), (5, 11), (2, 1, 3, 5, 11), (2, 5, 11, 3), (5, 2, 4), (2, 49, 51):
        host = sample(rng, shape, dtype)
        claret.save(path, claret.asarray(host), compress=compress)
        same(claret.load(path), host)
        same(claret.asarray(tifffile.imread(path)), host)


def test_what_we_write_is_ordinary(path, rng):
    picture = rng.integers(0, 256, (300, 200, 3), np.uint8)
    claret.save(path, picture, compress=True)
    with Image.open(path) as image:
        assert image.mode == "RGB"
        assert (np.asarray(image) == picture).all()
    arrays = {"scan": counts(rng, 3, 8, 9), "größe": counts(rng, 8, 9)}
    claret.save(path, arrays)
    with tifffile.TiffFile(path) as file:
        assert not file.is_bigtiff
        assert {s.name: s.asarray().tolist() for s in file.series} == {
            name: array.tolist() for name, array in arrays.items()
        }
    assert list(claret.load_all(path)) == list(arrays)


@pytest.mark.parametrize(
    ("data", "error", "words"),
    [
        (np.zeros((0, 3)), ValueError, "empty"),
        ({}, ValueError, "at least one page"),
        ({'a"b': np.ones(2)}, ValueError, "quote"),
        (np.zeros(2, [("a", "f4"), ("b", "i4")]), TypeError, "holds numbers"),
    ],
)
def test_what_tiff_cannot_hold_leaves_the_old_file(path, data, error, words):
    path.write_text("old")
    with pytest.raises(error, match=words):
        claret.save(path, data)
    assert path.read_text() == "old"
    assert os.listdir(path.parent) == [path.name]
